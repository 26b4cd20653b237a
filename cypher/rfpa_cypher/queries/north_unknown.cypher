// Plans whose source does not say where north is.
// words: unknown north, north unknown
MATCH (p:RfpaPlan)
WHERE p:NorthUnknown
RETURN p.plan_id AS plan_id, p.rfpa_file AS file
ORDER BY plan_id
