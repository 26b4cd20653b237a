// Mark the catalog as migrated, which keeps earlier releases from writing to it.
MATCH (c:RfpaCatalog)
SET c.format = $format
