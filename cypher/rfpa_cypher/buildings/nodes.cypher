// Each of these buildings' own node, then its floors and shared spaces, with the links that users gave them.
CYPHER replan=skip
UNWIND $ids AS id
MATCH (b:RfpaStoredBuilding {building_id: id})
USING INDEX SEEK b:RfpaStoredBuilding(building_id)
WITH id, [b] + COLLECT {
  MATCH (part:RfpaBuildingPart) USING INDEX SEEK part:RfpaBuildingPart(rfpa_part)
  WHERE part.rfpa_part STARTS WITH id
  RETURN part
} AS nodes
RETURN id, [n IN nodes | [elementId(n), properties(n), labels(n),
  [(n)-[rel]-() WHERE rel.rfpa IS NULL OR size(keys(rel)) > CASE WHEN rel.length IS NULL THEN 1 ELSE 2 END | type(rel)]
]] AS nodes
