// New categories of one level, each within its parent if it has one.
CYPHER replan=skip
UNWIND $categories AS row
CREATE (c:PlanCategory:RfpaCategory)
SET c = row.properties
WITH c, row
MATCH (parent:RfpaCategory {signature: row.parent})
USING INDEX SEEK parent:RfpaCategory(signature)
CREATE (c)-[:WITHIN]->(parent)
