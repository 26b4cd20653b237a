// Commit the catalog to a restore whose nodes are all loaded. Returns how many of them there are.
MATCH (c:RfpaCatalog)
SET c.restoring = $restore
RETURN COUNT { (:RfpaRestoring {rfpa_restore: $restore}) } AS nodes
