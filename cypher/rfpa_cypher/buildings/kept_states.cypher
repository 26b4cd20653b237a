// The states that changes have replaced of a building, oldest first.
MATCH (r:RfpaBuildingRevision {building_id: $id})
RETURN elementId(r) AS element, r.state AS state ORDER BY r.order
