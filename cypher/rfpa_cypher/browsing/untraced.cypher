// The buildings that have no live plan, each with its edits and whether it once had a plan.
MATCH (b:RfpaBuilding)
WHERE ($project IS NULL OR b.project = $project) AND ($projects IS NULL OR b.project IN $projects)
  AND NOT EXISTS { (:RfpaPlan {rfpa_building: b.building_id}) }
WITH b ORDER BY b.project, b.name, b.building_id
RETURN b {.building_id, .project, .name} AS drawing, b.rfpa_edits AS edits,
  EXISTS { (:RfpaRetiredPlan {rfpa_building: b.building_id}) } AS had_plans
