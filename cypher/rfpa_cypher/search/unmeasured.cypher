// One row if any plan was categorised by rules older than $since.
MATCH (p:RfpaPlan)
WHERE p.category_rules < $since
WITH p SKIP 0
WHERE $projects IS NULL OR p.project IN $projects
RETURN true LIMIT 1
