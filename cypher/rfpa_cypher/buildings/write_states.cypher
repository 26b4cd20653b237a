// Give buildings these properties. A new one notes the change that added it. Of any other, the state that the
// change replaces is kept, once.
MATCH (catalog:RfpaCatalog)
UNWIND $buildings AS row
MERGE (b:RfpaStoredBuilding {building_id: row.properties.building_id})
ON CREATE SET b.rfpa_added = $change
SET b += row.properties
WITH catalog, b, row WHERE b.rfpa_added <> $change
MERGE (kept:RfpaBuildingRevision {building_id: b.building_id, change: $change})
ON CREATE SET kept.state = row.before, kept.order = catalog.revision
