// For each of these buildings, the state that one change replaced, if any, and the changes that followed it.
UNWIND $ids AS id
WITH id, COLLECT {
  MATCH (r:RfpaBuildingRevision {building_id: id}) USING INDEX SEEK r:RfpaBuildingRevision(building_id)
  RETURN r
} AS kept
WITH id, kept, [r IN kept WHERE r.change = $number][0] AS own
RETURN id, own.state AS before, [r IN kept WHERE own IS NULL OR r.order > own.order | r.change] AS later
