// Plans whose kitchen is a room of its own, behind a door or a doorway.
// words: closed kitchen, separate kitchen, enclosed kitchen
// needs: doors, kitchen
// excludes: open_kitchen
// settled: EXISTS { (p)-[:HAS_ROOM]->(:RfpaRoom {has_kitchen: true}) }
// $width: the narrowest opening, in metres, that makes two rooms one
MATCH (p:RfpaPlan)
WHERE EXISTS { (p)-[:HAS_ROOM]->(:Kitchen:RfpaRoom)-[:DOOR {rfpa: true}]-() } AND NOT EXISTS {
    MATCH (p)-[:HAS_ROOM]->(cook:RfpaRoom)
    WHERE cook.has_kitchen OR (cook:Kitchen AND EXISTS {
      MATCH (cook)-[gap:DOOR {rfpa: true, kind: 'open'} WHERE gap.width >= /*$width*/ 1.2 - 0.001]-{1,2}(shared)
      WHERE shared:Living OR shared:Dining
    })
  }
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.area AS area
ORDER BY plan_id
