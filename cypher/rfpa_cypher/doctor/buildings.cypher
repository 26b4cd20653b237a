// All buildings; those that lack what they were read as; and the ids of deleted ones of which something is left.
CALL () {
  MATCH (b:RfpaStoredBuilding)
  WITH b ORDER BY b.building_id
  RETURN collect(b.building_id) AS ids, collect(CASE
    WHEN any(key IN [b.rfpa_as_read, coalesce(b.rfpa_lines, b.rfpa_as_read)] WHERE NOT EXISTS { (:RfpaPacked {key: key}) })
    THEN b.building_id END) AS lacking
}
CALL () {
  MATCH (n:RfpaBuildingPart|RfpaPacked|RfpaBuildingRevision)
  WITH DISTINCT split(coalesce(n.rfpa_part, n.key, n.building_id), ' ')[0] AS id
  WHERE NOT EXISTS { (:RfpaStoredBuilding {building_id: id}) }
  RETURN collect(id) AS left
}
RETURN ids, lacking, left
