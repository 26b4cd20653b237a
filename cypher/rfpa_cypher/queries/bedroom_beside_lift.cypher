// Plans with a bedroom that has a wall with a lift.
// words: bedroom next to a lift, bedroom beside a lift, bedroom against a lift, bedroom next to a lift shaft, bedroom next to an elevator, bedroom beside an elevator
// needs: building, core
// settled: coalesce(p.bedrooms = 0, false)
// $length: the shortest wall that counts, in metres
MATCH (p:RfpaPlan)
WHERE EXISTS {
    MATCH (p)-[:HAS_ROOM]->(:Bedroom:RfpaRoom)-[side:PARTY_WALL {rfpa: true}]-(:RfpaSharedSpace {type: 'lift'})
    WHERE coalesce(side.length, 0) >= /*$length*/ 0
  }
MATCH (p)-[:HAS_ROOM]->(room:Bedroom:RfpaRoom)-[wall:PARTY_WALL {rfpa: true}]-(lift:RfpaSharedSpace {type: 'lift'})
WHERE coalesce(wall.length, 0) >= /*$length*/ 0
RETURN p.plan_id AS plan_id, room.name AS bedroom, room.storey AS storey, wall.length AS length,
  lift.inferred IS NOT NULL AS inferred
ORDER BY plan_id, bedroom, length DESC
