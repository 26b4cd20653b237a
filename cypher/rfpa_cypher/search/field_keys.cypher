// The keys of the plans' properties. Most plans have the same ones, so each list is taken apart only once.
MATCH (p:RfpaPlan)
WHERE $projects IS NULL OR p.project IN $projects
WITH DISTINCT keys(p) AS keys
UNWIND keys AS key
RETURN collect(DISTINCT key)
