// How many flats a core serves on each floor of each building, most first.
// needs: building, landing
// $flats: the fewest flats a core
MATCH (p:RfpaPlan)
WHERE p.flats_per_core IS NOT NULL
MATCH (p)-[:HAS_ROOM]->(:RfpaRoom)-[:OPENS_ONTO {rfpa: true}]->(:RfpaSharedSpace)<-[:HAS_SPACE]-(floor:RfpaFloor)
WITH floor, count(DISTINCT p) AS flats
WHERE floor.flats_per_core >= /*$flats*/ 0
MATCH (floor)<-[:HAS_FLOOR]-(building:RfpaBuilding)
RETURN building.building_id AS building_id, building.project AS project, building.name AS building,
  floor.storey AS storey, flats, floor.cores AS cores, floor.flats_per_core AS flats_per_core
ORDER BY flats_per_core DESC, project, building, storey
