// Give the relationships that people have added to one room's node to another.
UNWIND $rooms AS row
MATCH (old) WHERE elementId(old) = row.old
MATCH (new) WHERE elementId(new) = row.new
CALL (old, new) {
  MATCH (old)-[before]-(other)
  WHERE before.rfpa IS NULL
    AND NOT (other:RfpaPlan|RfpaRetiredPlan AND type(before) IN ['HAS_ROOM', 'HAD_ROOM', 'RETIRED_ROOM'])
  WITH DISTINCT before
  WITH before, [end IN [startNode(before), endNode(before)] | CASE WHEN end = old THEN new ELSE end END] AS ends
  WITH before, ends[0] AS a, ends[1] AS b
  CREATE (a)-[after:$(type(before))]->(b)
  SET after = properties(before)
  DELETE before
}
