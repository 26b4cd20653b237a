// Plans with a bedroom that is reached only through another room.
// words: bedroom reached only through another room, bedroom only reached through another room, bedroom reached through another room, bedroom through another room, inner bedroom, captive bedroom
// needs: bedrooms, doors
// settled: coalesce(p.bedrooms = 0, false)
MATCH (p:RfpaPlan)
WHERE p.doors_known AND NOT p:NeedsReview AND EXISTS {
    // Most bedrooms open off the room with the front door, and need no walk.
    MATCH (p)-[:HAS_ROOM]->(bed:Bedroom:RfpaRoom)
    WHERE NOT EXISTS { MATCH (bed)-[:DOOR {rfpa: true}]-(off {entrance: true}) WHERE off:Living OR off:Hall }
    // A walk starts at the entrance or, where none is drawn, in any hall, stair or living room.
    WITH DISTINCT p, bed
    WITH bed, [(p)-[:HAS_ROOM]->(own:RfpaRoom) | own] AS all_rooms
    WITH bed, all_rooms, [own IN all_rooms WHERE own.entrance] AS entrances
    WITH bed, CASE WHEN entrances <> [] THEN entrances
      ELSE [own IN all_rooms WHERE own.type IN ['hall', 'stair', 'living']] END AS starts
    // A living room that holds the front door serves as the hall.
    WHERE NOT bed IN starts AND NOT EXISTS {
      MATCH (bed) (()-[:DOOR {rfpa: true}]-(via) WHERE via.type IN ['hall', 'stair', 'storage', 'other']){0,9}
        ()-[:DOOR {rfpa: true}]-(front)
      WHERE front IN starts AND NOT front.type IN ['bedroom', 'bathroom', 'kitchen', 'study']
    }
    UNWIND starts AS origin
    MATCH walk = shortestPath((bed)-[:DOOR*]-(origin))
    WHERE all(step IN relationships(walk) WHERE step.rfpa)
  }
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.area AS area
ORDER BY plan_id
