// Plans with a bedroom against, under or over a neighbour's living room.
// words: bedroom next to a neighbouring living room, bedroom beside a neighbouring living room, bedroom next to a neighboring living room, bedroom next to a neighbour's living room, bedroom next to a neighbor's living room
// needs: building, neighbours
// settled: coalesce(p.bedrooms = 0, false)
MATCH (p:RfpaPlan)
WHERE EXISTS { (p)-[:HAS_ROOM]->(:Bedroom:RfpaRoom)-[:PARTY_WALL|ABOVE {rfpa: true}]-(:Living:RfpaRoom) }
MATCH (p)-[:HAS_ROOM]->(room:Bedroom:RfpaRoom)-[link:PARTY_WALL|ABOVE {rfpa: true}]-(living:Living:RfpaRoom),
  (living)<-[:HAS_ROOM]-(other:RfpaPlan)
RETURN p.plan_id AS plan_id, room.name AS bedroom,
  CASE WHEN link:PARTY_WALL THEN 'against' WHEN startNode(link) = room THEN 'over' ELSE 'under' END AS lies,
  other.plan_id AS neighbour, link.length AS length, link.area AS area
ORDER BY plan_id, bedroom, lies, neighbour
