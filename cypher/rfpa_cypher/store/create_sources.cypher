// Files that the catalog has not met.
UNWIND $sources AS properties
CREATE (s:RfpaSource)
SET s = properties
