// The names and ids that the rooms of these plans answer to.
UNWIND $ids AS id
MATCH (:RfpaPlan {plan_id: id})-[:HAS_ROOM]->(room:RfpaRoom)
RETURN collect(DISTINCT room.name) + collect(CASE WHEN room.room_id IN $wanted THEN room.room_id END) AS names
