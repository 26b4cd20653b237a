// The ids of sources that have no plan and no building.
MATCH (s:RfpaSource)
WITH DISTINCT s.file_id AS file_id
WHERE NOT EXISTS { MATCH (p:RfpaPlan) WHERE p.plan_id STARTS WITH file_id AND p.rfpa_file = file_id }
  AND NOT EXISTS { (:RfpaRetiredPlan {rfpa_file: file_id}) }
  AND NOT EXISTS { (:RfpaStoredBuilding {file_id: file_id}) }
RETURN collect(file_id) AS ids
