// A row if a project has any plan.
MATCH (p:RfpaPlan {project: $project})
WHERE $projects IS NULL OR $project IN $projects
RETURN true LIMIT 1
