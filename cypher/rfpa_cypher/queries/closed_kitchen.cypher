// Plans whose kitchen is a room of its own, behind a door or a doorway.
// words: closed kitchen, separate kitchen, enclosed kitchen
// needs: doors, kitchen
// excludes: open_kitchen
MATCH (p:RfpaPlan)
WHERE EXISTS { (p)-[:HAS_ROOM]->(:Kitchen:RfpaRoom)-[:DOOR {rfpa: true}]-() } AND NOT EXISTS {
    MATCH (p)-[:HAS_ROOM]->(cook:RfpaRoom)
    WHERE cook.has_kitchen OR (cook:Kitchen AND EXISTS {
      MATCH (cook)-[gap:DOOR {rfpa: true, kind: 'open'} WHERE gap.width >= 1.199]-{1,2}(shared)
      WHERE shared:Living OR shared:Dining
    })
  }
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.area AS area
ORDER BY plan_id
