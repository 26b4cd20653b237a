// Maisonettes and houses with a WC or a bathroom on the storey of the entrance.
// words: WC at entrance level, entrance-level WC, downstairs WC, downstairs loo, downstairs toilet, downstairs cloakroom, downstairs bathroom, WC downstairs, toilet downstairs, ground floor WC, ground floor toilet
// needs: entrance
// settled: p.storeys < 2
MATCH (p:RfpaPlan)
WHERE p.storeys >= 2 AND EXISTS {
    MATCH (p)-[:HAS_ROOM]->(way_in:RfpaRoom {entrance: true})
    MATCH (p)-[:HAS_ROOM]->(wc:Bathroom:RfpaRoom)
    WHERE wc.storey = way_in.storey
  }
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.storeys AS storeys, p.area AS area
ORDER BY plan_id
