// The plans whose type keys lie in some ranges, which do not overlap.
UNWIND $ranges AS keys
MATCH (p:RfpaPlan)
USING INDEX SEEK p:RfpaPlan(rfpa_type_key)
WHERE keys[0] <= p.rfpa_type_key <= keys[1] AND ($projects IS NULL OR p.project IN $projects)
RETURN collect([p.plan_id, p.rfpa_type_key, p.rfpa_measures])
