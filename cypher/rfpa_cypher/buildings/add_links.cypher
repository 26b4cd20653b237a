// Links between nodes that are given by their element ids.
CYPHER replan=skip
UNWIND $links AS row
MATCH (a) WHERE elementId(a) = row[1]
MATCH (b) WHERE elementId(b) = row[2]
CREATE (a)-[link:$(row[0])]->(b)
SET link = row[3], link.rfpa = true
