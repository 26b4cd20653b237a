// The buildings that have no live plan, of a project or with these ids: the element id and id of each, and of
// each of its retired plans.
MATCH (b:RfpaStoredBuilding)
WHERE (b.project = $project OR b.building_id IN $ids) AND ($projects IS NULL OR b.project IN $projects)
  AND NOT EXISTS { (:RfpaPlan {rfpa_building: b.building_id}) }
WITH b ORDER BY b.file_id, b.building_id
RETURN elementId(b) AS element, b.building_id AS building_id,
  COLLECT { MATCH (p:RfpaRetiredPlan {rfpa_building: b.building_id}) RETURN [elementId(p), p.plan_id] } AS retired
