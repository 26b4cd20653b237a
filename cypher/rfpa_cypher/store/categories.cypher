// Those of these categories that the catalog has met, with how many numbers each has given out.
CYPHER replan=skip
UNWIND $signatures AS signature
MATCH (c:RfpaCategory {signature: signature})
USING INDEX SEEK c:RfpaCategory(signature)
RETURN collect([signature, elementId(c), c.category, coalesce(c.rfpa_numbers, 0), c:PlanCategory]) AS categories
