// Plans that look out only within 45° of north.
// words: only north-facing, north-facing only, only facing north, facing only north, facing north only, only faces north, faces only north, faces north only, solely north-facing
// needs: north, windows
MATCH (p:RfpaPlan)
WHERE p.rfpa_aspects IS NOT NULL AND p.north IS NOT NULL
  AND all(way IN p.rfpa_aspects WHERE cos(radians(way - p.north)) > 0.7071)
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.area AS area
ORDER BY plan_id
