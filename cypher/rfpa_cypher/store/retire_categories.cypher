// A category with nothing in it keeps its number but is no PlanCategory, unless others have added to it.
UNWIND $signatures AS signature
MATCH (c:RfpaCategory {signature: signature})
USING INDEX SEEK c:RfpaCategory(signature)
WHERE all(key IN keys(c) WHERE key IN $properties) AND size(labels(c)) = 2
  AND NOT EXISTS { (c)<-[:WITHIN]-(:PlanCategory) }
  AND NOT EXISTS { (c)-[tie]-(other) WHERE NOT (type(tie) = 'WITHIN' AND other:RfpaCategory) }
REMOVE c:PlanCategory
RETURN collect(DISTINCT [(c)-[:WITHIN]->(parent:RfpaCategory) | parent.signature][0]) AS parents
