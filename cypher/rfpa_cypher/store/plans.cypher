// Whole plans by id: enough to draw, compare and export them.
UNWIND $ids AS id
MATCH (p:RfpaPlan {plan_id: id})
USING INDEX SEEK p:RfpaPlan(plan_id)
WHERE $projects IS NULL OR p.project IN $projects
RETURN properties(p) AS properties,
  [(p)-[:HAS_ROOM]->(room:RfpaRoom) | properties(room)] AS rooms,
  [(p)-[:HAS_ROOM]->(a:RfpaRoom)-[link:DOOR|WALL {rfpa: true}]->(b) |
    [a.rfpa_index, b.rfpa_index, coalesce(link.kind, 'wall'), coalesce(link.width, link.length)]] AS links
