// The links between the catalog's nodes and anyone else's, each with what identifies our end.
// For a plan or room that has revisions, that is also the plan's key and its first state.
MATCH (n:RfpaCatalog|RfpaSource|RfpaPlan|RfpaRoom|RfpaCategory|RfpaRetiredPlan|RfpaRetiredRoom
  |RfpaChange|RfpaRevision|RfpaSourceRevision|RfpaFormerId|RfpaOriginal|RfpaOriginalPart
  |RfpaStoredBuilding|RfpaBuildingPart|RfpaBuildingRevision|RfpaPacked)-[r]-(other)
WHERE NOT other:RfpaCatalog|RfpaSource|RfpaPlan|RfpaRoom|RfpaCategory|RfpaRetiredPlan|RfpaRetiredRoom
  |RfpaChange|RfpaRevision|RfpaSourceRevision|RfpaFormerId|RfpaOriginal|RfpaOriginalPart
  |RfpaStoredBuilding|RfpaBuildingPart|RfpaBuildingRevision|RfpaPacked
WITH n, r, coalesce(n.rfpa_key, [(p)-[:HAS_ROOM|HAD_ROOM|RETIRED_ROOM]->(n) | p.rfpa_key][0]) AS key
RETURN elementId(r) AS link, startNode(r) = n AS outward, labels(n) AS labels,
       n {.name, .path, .plan_id, .room_id, .signature, .key, .original_id, .building_id, .rfpa_part} AS properties, key,
       COLLECT {
         MATCH (kept:RfpaRevision {plan: key}) WHERE kept.state IS NOT NULL
         RETURN kept.state ORDER BY kept.order LIMIT 1
       }[0] AS first_state
