// Plans that look out in one direction only.
// words: single aspect
// needs: windows
// excludes: dual_aspect
MATCH (p:RfpaPlan)
WHERE p.rfpa_aspects IS NOT NULL
  AND all(one IN p.rfpa_aspects WHERE all(two IN p.rfpa_aspects WHERE cos(radians(one - two)) >= 0.501))
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.area AS area
ORDER BY plan_id
