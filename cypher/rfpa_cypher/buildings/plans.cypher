// The live plans that came from each of these buildings, with their rooms.
CYPHER replan=skip
UNWIND $ids AS id
MATCH (p:RfpaPlan {rfpa_building: id})
USING INDEX SEEK p:RfpaPlan(rfpa_building)
WITH id, p ORDER BY p.plan_id
RETURN id, collect([elementId(p), p.plan_id,
  [(p)-[:HAS_ROOM]->(room:RfpaRoom) | [elementId(room), room.room_id, room.storey, room.polygon]]]) AS plans
