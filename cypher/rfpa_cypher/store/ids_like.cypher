// Some ids that end or begin as a mistyped one does.
MATCH (p:RfpaPlan)
WHERE ($projects IS NULL OR p.project IN $projects)
  AND (toLower(p.plan_id) CONTAINS $tail OR p.plan_id STARTS WITH $head)
WITH p.plan_id AS id ORDER BY toLower(id) CONTAINS $tail DESC LIMIT 200
RETURN collect(id) AS ids
