// Plans with a bathroom or kitchen that lies more over a neighbour's dry rooms than over bathrooms and kitchens.
// words: unstacked bathroom or kitchen, unstacked kitchen or bathroom, unstacked wet rooms, bathrooms and kitchens that do not stack, wet rooms that do not stack
// needs: building, below
// $share: the share of a room that must lie over bathrooms and kitchens
MATCH (p:RfpaPlan)
WHERE EXISTS {
    MATCH (p)-[:HAS_ROOM]->(wet:RfpaRoom&(Bathroom|Kitchen))-[overlap:ABOVE {rfpa: true}]->(under:RfpaRoom)
    // A kitchen stacks over a living room that has one. With no scale, rooms are counted and not measured.
    WITH wet, coalesce(overlap.area, 1) AS size,
      under:Bathroom OR under:Kitchen OR (wet:Kitchen AND coalesce(under.has_kitchen, false)) AS stacks
    WITH wet, sum(CASE WHEN stacks THEN size ELSE 0.0 END) / sum(size) AS stacked
    WHERE stacked < /*$share*/ 0.5
    RETURN wet
  }
MATCH (p)-[:HAS_ROOM]->(room:RfpaRoom&(Bathroom|Kitchen))-[link:ABOVE {rfpa: true}]->(lower:RfpaRoom)
WITH p, room, lower, coalesce(link.area, 1) AS size,
  lower:Bathroom OR lower:Kitchen OR (room:Kitchen AND coalesce(lower.has_kitchen, false)) AS stacks
ORDER BY size DESC
WITH p, room, sum(CASE WHEN stacks THEN size ELSE 0.0 END) / sum(size) AS share,
  collect(DISTINCT CASE WHEN NOT stacks THEN lower.type END) AS over
WHERE share < /*$share*/ 0.5
RETURN p.plan_id AS plan_id, room.name AS room, room.storey AS storey, over, round(share, 4) AS stacked_share
ORDER BY plan_id, room
