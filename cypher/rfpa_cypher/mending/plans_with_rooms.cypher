// The ids of a building's plans that have one of these rooms, each given as its storey and its outline.
MATCH (p:RfpaPlan {rfpa_building: $building_id})
USING INDEX SEEK p:RfpaPlan(rfpa_building)
WHERE EXISTS { (p)-[:HAS_ROOM]->(room) WHERE [room.storey, room.polygon] IN $rooms }
WITH p ORDER BY p.plan_id
RETURN collect(p.plan_id) AS ids
