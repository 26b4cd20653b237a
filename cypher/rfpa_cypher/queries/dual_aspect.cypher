// Plans that look out in two directions, 60° or more apart.
// words: dual aspect, double aspect, dual facing
// needs: windows
// excludes: single_aspect
// $angle: the least angle between two aspects, in degrees
MATCH (p:RfpaPlan)
WHERE p.rfpa_aspects IS NOT NULL
  AND any(one IN p.rfpa_aspects WHERE any(two IN p.rfpa_aspects WHERE 180 - abs(180 - abs(one - two)) > /*$angle*/ 60 - 0.05))
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.area AS area
ORDER BY plan_id
