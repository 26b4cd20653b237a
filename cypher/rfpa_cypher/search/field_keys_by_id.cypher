// The keys of these plans' properties.
UNWIND $ids AS id
MATCH (p:RfpaPlan {plan_id: id})
WHERE $projects IS NULL OR p.project IN $projects
UNWIND keys(p) AS key
RETURN collect(DISTINCT key)
