// The ids of the plans that came from each of these files.
CYPHER replan=skip
UNWIND $file_ids AS file_id
MATCH (p:RfpaPlan)
USING INDEX SEEK p:RfpaPlan(plan_id)
WHERE p.plan_id STARTS WITH file_id AND p.rfpa_file = file_id
RETURN file_id, collect(p.plan_id) AS ids
