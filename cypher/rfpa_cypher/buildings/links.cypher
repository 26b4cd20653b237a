// Our links in these buildings, those that are set aside too. Given `storeys`, only those with an end on one.
// A plan that has gone to another building is found by the floor that it is still on.
CYPHER replan=skip
UNWIND $buildings AS row
WITH row.id AS id, row.storeys AS storeys
CALL (id) {
  MATCH (n:RfpaStoredBuilding {building_id: id}) USING INDEX SEEK n:RfpaStoredBuilding(building_id)
  RETURN n
  UNION
  MATCH (part:RfpaBuildingPart) USING INDEX SEEK part:RfpaBuildingPart(rfpa_part)
  WHERE part.rfpa_part STARTS WITH id
  UNWIND [part] + [(p)-[:ON_FLOOR {rfpa: true}]->(part) | p] AS n
  RETURN n
  UNION
  MATCH (n:RfpaPlan {rfpa_building: id}) USING INDEX SEEK n:RfpaPlan(rfpa_building)
  RETURN n
}
UNWIND [n] + [(n)-[:HAS_ROOM|HAD_ROOM|RETIRED_ROOM]->(room:RfpaRoom|RfpaRetiredRoom) | room] AS a
MATCH (a)-[link:HAS_FLOOR|HAS_SPACE|ON_FLOOR|OPENS_ONTO|PARTY_WALL|ABOVE
  |HAD_HAS_FLOOR|HAD_HAS_SPACE|HAD_ON_FLOOR|HAD_OPENS_ONTO|HAD_PARTY_WALL|HAD_ABOVE]->(b)
WHERE (storeys IS NULL OR a.storey IN storeys OR b.storey IN storeys) AND link.rfpa
WITH DISTINCT link, a, b
RETURN collect([elementId(link), type(link), elementId(a), elementId(b), properties(link)]) AS links
