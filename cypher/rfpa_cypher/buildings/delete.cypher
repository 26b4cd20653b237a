// Delete buildings, with their floors, shared spaces, earlier states, readings and source lines.
UNWIND $ids AS id
CALL (id) {
  MATCH (n:RfpaStoredBuilding {building_id: id}) USING INDEX SEEK n:RfpaStoredBuilding(building_id)
  RETURN n
  UNION ALL
  MATCH (n:RfpaBuildingPart) USING INDEX SEEK n:RfpaBuildingPart(rfpa_part) WHERE n.rfpa_part STARTS WITH id
  RETURN n
  UNION ALL
  MATCH (n:RfpaBuildingRevision {building_id: id}) USING INDEX SEEK n:RfpaBuildingRevision(building_id)
  RETURN n
  UNION ALL
  MATCH (n:RfpaPacked) USING INDEX SEEK n:RfpaPacked(key) WHERE n.key STARTS WITH id
  RETURN n
}
DETACH DELETE n
