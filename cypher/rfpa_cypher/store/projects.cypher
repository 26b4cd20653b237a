// The projects, with how many plans each has. The first test lets the index alone answer.
MATCH (p:RfpaPlan)
WHERE p.project IS NOT NULL AND ($projects IS NULL OR p.project IN $projects)
RETURN p.project AS project, count(*) AS plans
ORDER BY project
