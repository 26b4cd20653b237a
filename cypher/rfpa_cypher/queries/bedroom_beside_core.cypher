// Plans with a bedroom that has a wall with a lift or a common stair.
// words: bedroom next to a lift or stair, bedroom beside a lift or stair, bedroom next to a stair or lift, bedroom beside a stair or lift, bedroom next to a core, bedroom beside a core
// needs: building, core
// settled: coalesce(p.bedrooms = 0, false)
// $length: the shortest wall that counts, in metres
MATCH (p:RfpaPlan)
WHERE EXISTS {
    MATCH (p)-[:HAS_ROOM]->(:Bedroom:RfpaRoom)-[side:PARTY_WALL {rfpa: true}]-(well:RfpaSharedSpace)
    WHERE well.type IN ['lift', 'stair'] AND coalesce(side.length, 0) >= /*$length*/ 0
  }
MATCH (p)-[:HAS_ROOM]->(room:Bedroom:RfpaRoom)-[wall:PARTY_WALL {rfpa: true}]-(space:RfpaSharedSpace)
WHERE space.type IN ['lift', 'stair'] AND coalesce(wall.length, 0) >= /*$length*/ 0
RETURN p.plan_id AS plan_id, room.name AS bedroom, room.storey AS storey, space.type AS beside,
  wall.length AS length, space.inferred IS NOT NULL AS inferred
ORDER BY plan_id, bedroom, beside, length DESC
