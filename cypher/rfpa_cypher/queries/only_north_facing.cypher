// Plans that look out only within 45° of north.
// words: only north-facing, north-facing only, only facing north, facing only north, facing north only, only faces north, faces only north, faces north only, solely north-facing
// needs: north, windows
// settled: p.windows_known AND (p.rfpa_aspects IS NULL OR any(one IN p.rfpa_aspects WHERE any(two IN p.rfpa_aspects WHERE 180 - abs(180 - abs(one - two)) > 2 * /*$angle*/ 45 + 0.05)))
// $angle: the most degrees from north
MATCH (p:RfpaPlan)
WHERE p.rfpa_aspects IS NOT NULL AND p.north IS NOT NULL
  AND all(way IN p.rfpa_aspects WHERE 180 - abs(180 - abs(way - p.north) % 360) <= /*$angle*/ 45 + 0.001)
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.area AS area
ORDER BY plan_id
