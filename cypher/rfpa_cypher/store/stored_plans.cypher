// Plans by their ids, and live or retired ones by their element ids, with all that users have added to them.
CALL () {
  UNWIND $ids AS id
  MATCH (p:RfpaPlan {plan_id: id})
  USING INDEX SEEK p:RfpaPlan(plan_id)
  RETURN p
  UNION ALL
  UNWIND $elements AS id
  MATCH (p) WHERE elementId(p) = id
  RETURN p
}
WITH p WHERE p:RfpaPlan|RfpaRetiredPlan AND ($projects IS NULL OR p.project IN $projects)
RETURN
  [elementId(p), properties(p), labels(p),
    [(p)-[rel]-(other)
      WHERE NOT (type(rel) IN ['HAS_ROOM', 'HAD_ROOM', 'RETIRED_ROOM'] AND other:RfpaRoom|RfpaRetiredRoom
        OR type(rel) = 'IN_CATEGORY' AND other:RfpaCategory
        OR rel.rfpa IS NOT NULL AND size(keys(rel)) = 1) | type(rel)]] AS plan,
  [(p)-[:HAS_ROOM|HAD_ROOM|RETIRED_ROOM]->(room:RfpaRoom|RfpaRetiredRoom) |
    [elementId(room), properties(room), labels(room),
      [(room)-[rel]-(other) WHERE rel.rfpa IS NULL
          AND NOT (other = p AND type(rel) IN ['HAS_ROOM', 'HAD_ROOM', 'RETIRED_ROOM'])
        OR type(rel) IN ['OPENS_ONTO', 'PARTY_WALL', 'ABOVE', 'HAD_OPENS_ONTO', 'HAD_PARTY_WALL', 'HAD_ABOVE']
          AND any(key IN keys(rel) WHERE NOT key IN ['length', 'area', 'rfpa']) | type(rel)]]] AS rooms,
  [(p)-[:HAS_ROOM|HAD_ROOM|RETIRED_ROOM]->(a:RfpaRoom|RfpaRetiredRoom)
    -[link:DOOR|WALL|HAD_DOOR|HAD_WALL|RETIRED_DOOR|RETIRED_WALL {rfpa: true}]->(b) |
    [elementId(link), a.rfpa_index, b.rfpa_index, type(link), properties(link),
      [elementId(a), elementId(b)]]] AS links
