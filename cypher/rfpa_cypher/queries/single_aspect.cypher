// Plans that look out in one direction only.
// words: single aspect
// needs: windows
// excludes: dual_aspect
// $angle: the least angle between two aspects, in degrees
MATCH (p:RfpaPlan)
WHERE p.rfpa_aspects IS NOT NULL
  AND all(one IN p.rfpa_aspects WHERE all(two IN p.rfpa_aspects WHERE 180 - abs(180 - abs(one - two)) < /*$angle*/ 60 - 0.05))
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.area AS area
ORDER BY plan_id
