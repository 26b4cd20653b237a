// The catalog's nodes, then the links among them.
MATCH (n:RfpaCatalog|RfpaSource|RfpaPlan|RfpaRoom|RfpaCategory|RfpaRetiredPlan|RfpaRetiredRoom
  |RfpaChange|RfpaRevision|RfpaSourceRevision|RfpaFormerId|RfpaOriginal|RfpaOriginalPart
  |RfpaStoredBuilding|RfpaBuildingPart|RfpaBuildingRevision|RfpaPacked)
RETURN elementId(n), labels(n), properties(n);
MATCH (a:RfpaCatalog|RfpaSource|RfpaPlan|RfpaRoom|RfpaCategory|RfpaRetiredPlan|RfpaRetiredRoom
  |RfpaChange|RfpaRevision|RfpaSourceRevision|RfpaFormerId|RfpaOriginal|RfpaOriginalPart
  |RfpaStoredBuilding|RfpaBuildingPart|RfpaBuildingRevision|RfpaPacked)-[r]->(b)
WHERE b:RfpaCatalog|RfpaSource|RfpaPlan|RfpaRoom|RfpaCategory|RfpaRetiredPlan|RfpaRetiredRoom
  |RfpaChange|RfpaRevision|RfpaSourceRevision|RfpaFormerId|RfpaOriginal|RfpaOriginalPart
  |RfpaStoredBuilding|RfpaBuildingPart|RfpaBuildingRevision|RfpaPacked
RETURN elementId(a), elementId(b), type(r), properties(r);
