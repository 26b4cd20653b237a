// Move the end of someone's link from a node that is being replaced to the one that replaces it.
UNWIND $rows AS row
MATCH (a)-[before]->(b) WHERE elementId(before) = row.link
OPTIONAL MATCH (node) WHERE elementId(node) = row.node
CALL (a, b, before, node, row) {
  WITH * WHERE node IS NOT NULL
  WITH before, CASE WHEN row.outward THEN node ELSE a END AS a2, CASE WHEN row.outward THEN b ELSE node END AS b2
  CREATE (a2)-[after:$(type(before))]->(b2)
  SET after = properties(before)
}
DELETE before
