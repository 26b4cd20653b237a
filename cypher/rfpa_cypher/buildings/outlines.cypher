// The storey and polygon of each room of a building's plans, live or retired.
CALL () {
  MATCH (p:RfpaPlan {rfpa_building: $id}) RETURN p
  UNION ALL
  MATCH (p:RfpaRetiredPlan {rfpa_building: $id}) RETURN p
}
MATCH (p)-[:HAS_ROOM|RETIRED_ROOM]->(room:RfpaRoom|RfpaRetiredRoom)
RETURN collect([room.storey, room.polygon]) AS rooms
