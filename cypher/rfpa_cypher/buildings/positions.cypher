// The values of some properties of these plans.
CYPHER replan=skip
UNWIND $elements AS element
MATCH (p) WHERE elementId(p) = element
RETURN collect([element, [key IN $keys | p[key]]]) AS plans
