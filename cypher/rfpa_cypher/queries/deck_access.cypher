// Plans whose front door opens onto an open deck or gallery.
// words: deck access, gallery access
// needs: building, deck
MATCH (p:RfpaPlan)
WHERE p.deck_access
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.area AS area, p.entrance_floor AS entrance_floor
ORDER BY plan_id
