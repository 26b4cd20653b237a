// The buildings that have this id, are of the file with this id, have this name in their project, or hold this plan.
CALL () {
  MATCH (b:RfpaStoredBuilding {building_id: $name}) RETURN b
  UNION
  UNWIND $file_ids AS file_id
  MATCH (b:RfpaStoredBuilding {file_id: file_id})
  WHERE $name IN [file_id, b.project + '/' + b.name]
  RETURN b
  UNION
  MATCH (:RfpaPlan {plan_id: $plan_id})-[:ON_FLOOR]->(:RfpaFloor)<-[:HAS_FLOOR]-(b:RfpaStoredBuilding) RETURN b
}
WITH b WHERE b:RfpaBuilding AND ($projects IS NULL OR b.project IN $projects)
RETURN b.building_id AS building_id ORDER BY b.name, building_id
