// Replace the labels of some old nodes, so that no query finds them. The RfpaCatalog node goes last.
MATCH (n:RfpaCatalog|RfpaSource|RfpaPlan|RfpaRoom|RfpaCategory|RfpaRetiredPlan|RfpaRetiredRoom
  |RfpaChange|RfpaRevision|RfpaSourceRevision|RfpaFormerId|RfpaOriginal|RfpaOriginalPart
  |RfpaStoredBuilding|RfpaBuildingPart|RfpaBuildingRevision|RfpaPacked)
WHERE (n:RfpaCatalog) = $last
WITH n LIMIT $limit
REMOVE n:$(labels(n))
SET n:RfpaReplaced
RETURN count(*) AS nodes
