// Put each category within this parent, if it has one, and no other.
UNWIND $links AS link
MATCH (c) WHERE elementId(c) = link[0]
CALL (c) {
  MATCH (c)-[before:WITHIN]->(:RfpaCategory)
  DELETE before
}
MATCH (parent) WHERE elementId(parent) = link[1]
CREATE (c)-[:WITHIN]->(parent)
