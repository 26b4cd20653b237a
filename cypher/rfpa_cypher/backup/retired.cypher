// Note that the old nodes are all out of sight, so that any in sight are the restore's.
MATCH (c:RfpaCatalog)
SET c.retired = true
