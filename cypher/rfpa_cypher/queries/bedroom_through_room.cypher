// Plans with a bedroom that is reached only through another room.
// words: bedroom reached only through another room, bedroom only reached through another room, bedroom reached through another room, bedroom through another room, inner bedroom, captive bedroom
// needs: bedrooms, doors
MATCH (p:RfpaPlan)
WHERE p.doors_known AND NOT p:NeedsReview AND EXISTS {
    // A walk starts at the entrance or, where none is drawn, in any hall, stair or living room.
    WITH COLLECT { MATCH (p)-[:HAS_ROOM]->(way_in:RfpaRoom {entrance: true}) RETURN way_in } AS entrances
    WITH CASE WHEN entrances <> [] THEN entrances
      ELSE COLLECT {
        MATCH (p)-[:HAS_ROOM]->(way_in:RfpaRoom) WHERE way_in.type IN ['hall', 'stair', 'living'] RETURN way_in
      } END AS starts
    MATCH (p)-[:HAS_ROOM]->(bed:Bedroom:RfpaRoom)
    // A living room that holds the front door serves as the hall.
    WHERE NOT bed IN starts AND NOT EXISTS {
      MATCH (bed) (()-[:DOOR {rfpa: true}]-(via) WHERE via.type IN ['hall', 'stair', 'storage', 'other']){0,9}
        ()-[:DOOR {rfpa: true}]-(front)
      WHERE front IN starts AND NOT front.type IN ['bedroom', 'bathroom', 'kitchen', 'study']
    }
    WITH DISTINCT bed, starts
    UNWIND starts AS origin
    MATCH walk = shortestPath((bed)-[:DOOR*]-(origin))
    WHERE all(step IN relationships(walk) WHERE step.rfpa)
  }
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.area AS area
ORDER BY plan_id
