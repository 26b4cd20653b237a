// The ids of the files that have plans, and the plans' own names.
MATCH (p:RfpaPlan)
WHERE $projects IS NULL OR p.project IN $projects
RETURN collect(DISTINCT p.rfpa_file), collect(DISTINCT p.dwelling)
