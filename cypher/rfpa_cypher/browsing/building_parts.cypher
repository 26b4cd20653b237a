// A building's plans, with these properties of each, and its shared spaces.
MATCH (b:RfpaStoredBuilding {building_id: $id})
RETURN COLLECT {
  MATCH (b)-[:HAS_FLOOR]->(f:RfpaFloor)<-[:ON_FLOOR {rfpa: true}]-(p:RfpaPlan)
  WITH p, f ORDER BY f.storey
  WITH p, collect(f.storey) AS storeys
  RETURN [[key IN $keys | p[key]], storeys] ORDER BY storeys[0], p.plan_id
} AS plans, COLLECT {
  MATCH (b)-[:HAS_FLOOR]->(:RfpaFloor)-[:HAS_SPACE]->(s:RfpaSharedSpace)
  RETURN s {.type, .name, .storey, .area, .open_air, .polygon, inferred: s.inferred IS NOT NULL}
  ORDER BY s.storey, s.type, s.name, s.polygon
} AS shared
