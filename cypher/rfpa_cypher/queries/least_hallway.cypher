// Plans by the share of their area that is hallway, least first.
// needs: area, hall
// $share: the largest share of the area that may be hallway
MATCH (p:RfpaPlan)
WHERE p.area > 0
WITH p, reduce(total = 0.0, area IN [(p)-[:HAS_ROOM]->(hall:Hall:RfpaRoom) | hall.area] | total + area) AS hall_area
WHERE 0 < hall_area <= /*$share*/ 1 * p.area + 0.001
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.area AS area, round(hall_area, 4) AS hall_area,
  round(hall_area / p.area, 4) AS hall_share
ORDER BY hall_share, plan_id
