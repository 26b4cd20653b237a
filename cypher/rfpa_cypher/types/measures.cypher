// What tells possible copies apart, for each plan that meets a search. $matches stands for the search's test.
MATCH (p:RfpaPlan)
WHERE $matches
RETURN collect([p.plan_id, p.rfpa_type_key, p.rfpa_measures])
