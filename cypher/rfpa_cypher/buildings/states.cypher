// The buildings, retired ones too, that have these ids or are of these files.
CYPHER replan=skip
CALL () {
  UNWIND $ids AS id
  MATCH (b:RfpaStoredBuilding {building_id: id})
  USING INDEX SEEK b:RfpaStoredBuilding(building_id)
  RETURN b
  UNION
  UNWIND $file_ids AS file_id
  MATCH (b:RfpaStoredBuilding {file_id: file_id})
  USING INDEX SEEK b:RfpaStoredBuilding(file_id)
  RETURN b
}
WITH b WHERE $projects IS NULL OR b.project IN $projects
WITH b ORDER BY b.file_id, b.rfpa_layout, b.building_id
RETURN collect([b.building_id, b.project, b.file_id, b.rfpa_layout, b.rfpa_as_read, b.rfpa_lines, b.rfpa_edits,
  b.rfpa_retired]) AS states
