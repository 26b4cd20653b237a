// The buildings that a change added or changed.
CALL () {
  MATCH (r:RfpaBuildingRevision {change: $number}) RETURN r.building_id AS id
  UNION
  MATCH (b:RfpaStoredBuilding {rfpa_added: $number}) RETURN b.building_id AS id
}
WITH id ORDER BY id
RETURN collect(id) AS ids
