// Plans by the share of their area that is hallway, least first.
// needs: area, hall
MATCH (p:RfpaPlan)
WHERE p.area > 0
MATCH (p)-[:HAS_ROOM]->(hall:Hall:RfpaRoom)
WITH p, sum(hall.area) AS hall_area
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.area AS area, round(hall_area, 4) AS hall_area,
  round(hall_area / p.area, 4) AS hall_share
ORDER BY hall_share, plan_id
