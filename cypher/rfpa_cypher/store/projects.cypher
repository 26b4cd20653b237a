// The projects, with how many plans each has.
MATCH (p:RfpaPlan)
WHERE $projects IS NULL OR p.project IN $projects
RETURN p.project AS project, count(*) AS plans
ORDER BY project
