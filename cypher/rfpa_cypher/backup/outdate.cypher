// Give a replaced catalog a revision beyond any before, so that nothing cached passes for current.
MATCH (c:RfpaCatalog)
SET c.revision = timestamp()
