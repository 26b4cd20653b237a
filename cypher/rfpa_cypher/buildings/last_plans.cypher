// The buildings that go with these plans: those that have no other, and all of a file that has no other.
// Each comes with the element id of one of these plans.
UNWIND $elements AS element
MATCH (p) WHERE elementId(p) = element AND p.rfpa_building IS NOT NULL
WITH p.rfpa_file AS file_id, p.rfpa_building AS id, count(p) AS plans, max(element) AS element
WITH file_id, sum(plans) AS of_file, collect([id, plans, element]) AS buildings
CALL (file_id, of_file, buildings) {
  UNWIND buildings AS row
  WITH row[0] AS id, row[1] AS plans, row[2] AS element
  WHERE plans >= COUNT { (:RfpaPlan {rfpa_building: id}) } + COUNT { (:RfpaRetiredPlan {rfpa_building: id}) }
  RETURN id, element
  UNION ALL
  WITH file_id, of_file, buildings
  WHERE of_file >= COUNT { (:RfpaRetiredPlan {rfpa_file: file_id}) } + COUNT {
    MATCH (p:RfpaPlan) USING INDEX SEEK p:RfpaPlan(plan_id)
    WHERE p.plan_id STARTS WITH file_id AND p.rfpa_file = file_id
  }
  MATCH (b:RfpaStoredBuilding {file_id: file_id})
  RETURN b.building_id AS id, buildings[0][2] AS element
}
RETURN id, head(collect(element)) AS element
