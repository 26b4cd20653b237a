// The element ids of a building's plans, retired ones too, that have or had a room on one of these storeys.
CALL () {
  MATCH (p:RfpaPlan {rfpa_building: $building_id})
  USING INDEX SEEK p:RfpaPlan(rfpa_building)
  RETURN p
  UNION ALL
  MATCH (p:RfpaRetiredPlan {rfpa_file: $file_id})
  USING INDEX SEEK p:RfpaRetiredPlan(rfpa_file)
  WHERE p.rfpa_building = $building_id
  RETURN p
}
WITH p WHERE EXISTS { (p)-[:HAS_ROOM|HAD_ROOM|RETIRED_ROOM]->(room) WHERE room.storey IN $storeys }
RETURN collect(elementId(p)) AS elements
