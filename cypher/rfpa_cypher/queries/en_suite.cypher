// Plans with a bathroom that is entered only from one bedroom, perhaps through a dressing room.
// words: en-suite, ensuite, en-suite bathroom, ensuite bathroom, en-suite bath, ensuite bath, en-suite shower room, ensuite shower room, bathroom en-suite
// needs: bedrooms, doors
// settled: p.bathrooms = 0 OR coalesce(p.bedrooms = 0, false)
MATCH (p:RfpaPlan)
WHERE p.doors_known AND NOT p:NeedsReview AND EXISTS {
    MATCH (p)-[:HAS_ROOM]->(bath:Bathroom:RfpaRoom)
      (()-[:DOOR {rfpa: true}]-(via) WHERE via.type IN ['storage', 'other', 'hall']){0,2}
      ()-[:DOOR {rfpa: true}]-(bed:Bedroom)
    // With the bedroom shut, nothing but the suite can be reached. A hall is the suite's own lobby only
    // if the way in is known to be elsewhere.
    WHERE NOT EXISTS {
      MATCH (bath) (()-[:DOOR {rfpa: true}]-(onward) WHERE onward <> bed AND NOT onward:Balcony){0,4} (reached)
      WHERE reached.entrance OR NOT reached.type IN ['bathroom', 'storage', 'other', 'hall']
        OR (reached:Hall AND NOT EXISTS { (p)-[:HAS_ROOM]->(:RfpaRoom {entrance: true}) })
    }
  }
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.bathrooms AS bathrooms, p.area AS area
ORDER BY plan_id
