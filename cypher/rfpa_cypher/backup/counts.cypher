// How many plans and nodes the database holds, and how many of those nodes are the catalog's.
RETURN COUNT { (:RfpaPlan) } AS plans,
       COUNT { () } - COUNT { (:RfpaCatalog) } AS nodes,
       COUNT { (:RfpaSource|RfpaPlan|RfpaRoom|RfpaCategory|RfpaRetiredPlan|RfpaRetiredRoom
  |RfpaChange|RfpaRevision|RfpaSourceRevision|RfpaFormerId|RfpaOriginal|RfpaOriginalPart
  |RfpaStoredBuilding|RfpaBuildingPart|RfpaBuildingRevision|RfpaPacked) } AS ours
