// The catalog's format, and how often it has been written to. No row before the first write.
MATCH (c:RfpaCatalog)
RETURN c.format AS format, c.revision AS revision, c.restoring AS restoring
