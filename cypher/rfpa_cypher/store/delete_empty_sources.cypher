// Delete the sources of those files that have no plan or building left, live or retired, which frees their ids.
UNWIND $file_ids AS file_id
WITH file_id
WHERE NOT EXISTS {
    MATCH (p:RfpaPlan) USING INDEX SEEK p:RfpaPlan(plan_id)
    WHERE p.plan_id STARTS WITH file_id AND p.rfpa_file = file_id
  }
  AND NOT EXISTS { (:RfpaRetiredPlan {rfpa_file: file_id}) }
  AND NOT EXISTS { (:RfpaStoredBuilding {file_id: file_id}) }
CALL (file_id) {
  MATCH (s:RfpaSource {file_id: file_id})
  USING INDEX SEEK s:RfpaSource(file_id)
  DETACH DELETE s
}
RETURN collect(file_id) AS gone
