// One page of the buildings, or those with these ids, each with its floors and its plans' bedroom counts.
MATCH (b:RfpaBuilding)
WHERE ($projects IS NULL OR b.project IN $projects) AND ($ids IS NULL OR b.building_id IN $ids)
WITH b ORDER BY b.project, b.name, b.building_id
WITH collect(b) AS buildings
RETURN size(buildings) AS total, [b IN buildings[$offset..$offset + coalesce($limit, size(buildings))] | b {
  .building_id, .project, .name, .file_id,
  floors: [(b)-[:HAS_FLOOR]->(f:RfpaFloor) | f {.storey, .cores, .flats_per_core, .net_area, .gross_area,
    plans: [(f)<-[:ON_FLOOR {rfpa: true}]-(p:RfpaPlan) | [p.plan_id, p.bedrooms]]}]
}] AS buildings
