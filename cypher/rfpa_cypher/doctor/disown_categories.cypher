// Take categories out of the catalog. A node that others have added to stays, as theirs.
UNWIND $nodes AS id
MATCH (c) WHERE elementId(c) = id
CALL (c) {
  MATCH (c)-[tie:WITHIN|IN_CATEGORY]-(:RfpaCategory|RfpaPlan)
  DELETE tie
}
REMOVE c:RfpaCategory:PlanCategory
WITH c WHERE all(key IN keys(c) WHERE key IN $properties) AND size(labels(c)) = 0 AND NOT EXISTS { (c)--() }
DELETE c
