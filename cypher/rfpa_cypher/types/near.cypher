// The plans whose type keys lie in some ranges, which do not overlap, and end in sizes within those ranges'.
UNWIND $ranges AS keys
MATCH (p:RfpaPlan)
USING INDEX SEEK p:RfpaPlan(rfpa_type_key)
WHERE keys[0] <= p.rfpa_type_key <= keys[1]
  AND keys[2] <= p.rfpa_type_key / 256 % 256 <= keys[3] AND keys[4] <= p.rfpa_type_key % 256 <= keys[5]
WITH p SKIP 0
WHERE $projects IS NULL OR p.project IN $projects
RETURN collect([p.plan_id, p.rfpa_type_key, p.rfpa_measures])
