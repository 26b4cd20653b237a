// The ids of all plans, or of some projects' plans.
MATCH (p:RfpaPlan)
WHERE $projects IS NULL OR p.project IN $projects
WITH p.plan_id AS id ORDER BY id
RETURN collect(id) AS ids
