// The text and truth values of each of the properties $keys, with those in lists.
MATCH (p:RfpaPlan)
WHERE $projects IS NULL OR p.project IN $projects
UNWIND $keys AS key
UNWIND p[key] AS value
WITH key, value
WHERE value IS :: STRING OR value IS :: BOOLEAN
RETURN key, collect(DISTINCT value)
