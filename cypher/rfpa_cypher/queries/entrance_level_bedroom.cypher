// Maisonettes and houses with a bedroom on the storey of the entrance.
// words: maisonette with a bedroom at entrance level, bedroom at entrance level, bedroom on the entrance level, bedroom at entry level, bedroom on the entrance floor, entrance-level bedroom, entry-level bedroom
// needs: bedrooms, entrance
// settled: p.storeys < 2 OR coalesce(p.bedrooms = 0, false)
MATCH (p:RfpaPlan)
WHERE p.storeys >= 2 AND NOT p:NeedsReview AND EXISTS {
    MATCH (p)-[:HAS_ROOM]->(way_in:RfpaRoom {entrance: true})
    MATCH (p)-[:HAS_ROOM]->(bed:Bedroom:RfpaRoom)
    WHERE bed.storey = way_in.storey
  }
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.storeys AS storeys, p.area AS area
ORDER BY plan_id
