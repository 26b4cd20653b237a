// A building's packed reading or source lines.
MATCH (p:RfpaPacked {key: $key})
USING INDEX SEEK p:RfpaPacked(key)
RETURN p.data AS data
