// Plans with a bathroom or WC that opens straight onto a kitchen, living room or dining room.
// words: WC opening onto a kitchen or living room, WC opening onto a living room or kitchen, toilet opening onto a kitchen or living room, bathroom opening onto a kitchen or living room, WC that opens onto a kitchen or living room, WC off a kitchen or living room
// needs: doors
// settled: p.bathrooms = 0
MATCH (p:RfpaPlan)
WHERE EXISTS {
    MATCH (p)-[:HAS_ROOM]->(:Bathroom:RfpaRoom)-[way:DOOR {rfpa: true}]-(onto)
    WHERE way.kind <> 'stair' AND (onto:Kitchen OR onto:Living OR onto:Dining)
  }
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.bathrooms AS bathrooms, p.area AS area
ORDER BY plan_id
