// Plans whose kitchen is in the living room, or open to it or to the dining room for 1.2 m or more.
// words: open kitchen, open-plan kitchen, open-plan, open-plan living, open-plan living room, kitchen open to living room
// needs: doors, kitchen
// excludes: closed_kitchen
// settled: EXISTS { (p)-[:HAS_ROOM]->(:RfpaRoom {has_kitchen: true}) }
// $width: the narrowest opening, in metres, that makes two rooms one
MATCH (p:RfpaPlan)
WHERE EXISTS {
    MATCH (p)-[:HAS_ROOM]->(cook:RfpaRoom)
    WHERE cook.has_kitchen OR (cook:Kitchen AND EXISTS {
      MATCH (cook)-[gap:DOOR {rfpa: true, kind: 'open'} WHERE gap.width >= /*$width*/ 1.2 - 0.001]-{1,2}(shared)
      WHERE shared:Living OR shared:Dining
    })
  }
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.area AS area
ORDER BY plan_id
