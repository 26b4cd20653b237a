// The drawings that are kept with no plan, but for those whose plans someone has edited away.
MATCH (b:RfpaBuilding)
WHERE ($project IS NULL OR b.project = $project) AND ($projects IS NULL OR b.project IN $projects)
  AND NOT EXISTS { (:RfpaPlan {rfpa_building: b.building_id}) }
  AND (b.rfpa_edits = '[]' OR NOT EXISTS { (:RfpaRetiredPlan {rfpa_building: b.building_id}) })
RETURN b.building_id AS building_id, b.project AS project, b.name AS name
ORDER BY project, name, building_id
