// Plans as they stand, with all that others have added, before they are changed or removed.
UNWIND $ids AS id
MATCH (p:RfpaPlan {plan_id: id})
USING INDEX SEEK p:RfpaPlan(plan_id)
RETURN
  [elementId(p), properties(p), labels(p),
    [(p)-[tie]-(other) WHERE NOT (type(tie) IN ['HAS_ROOM', 'HAD_ROOM'] AND other:RfpaRoom
      OR type(tie) = 'IN_CATEGORY' AND other:RfpaCategory) | type(tie)]] AS plan,
  [(p)-[:HAS_ROOM|HAD_ROOM]->(room:RfpaRoom) |
    [elementId(room), properties(room), labels(room),
      [(room)-[tie]-(other) WHERE tie.rfpa IS NULL
        AND NOT (other = p AND type(tie) IN ['HAS_ROOM', 'HAD_ROOM']) | type(tie)]]] AS rooms,
  [(p)-[:HAS_ROOM]->(a:RfpaRoom)-[link:DOOR|WALL {rfpa: true}]->(b) |
    [elementId(link), a.rfpa_index, b.rfpa_index, type(link), properties(link)]] AS links
