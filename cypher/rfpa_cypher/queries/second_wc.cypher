// Plans with two or more bathrooms or WCs.
// words: second WC, second toilet, second bathroom, second bath, 2nd WC, 2nd toilet, 2nd bathroom, extra WC, extra toilet
// $count: the fewest bathrooms and WCs
MATCH (p:RfpaPlan)
WHERE p.bathrooms >= /*$count*/ 2
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.bathrooms AS bathrooms, p.area AS area
ORDER BY plan_id
