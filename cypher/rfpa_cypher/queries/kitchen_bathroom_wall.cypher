// Plans whose kitchen shares a wall with a bathroom or WC.
// words: kitchen and bathroom sharing a wall, bathroom and kitchen sharing a wall, kitchen and bathroom share a wall, kitchen sharing a wall with a bathroom, bathroom sharing a wall with a kitchen, kitchen next to a bathroom, bathroom next to a kitchen, kitchen and bathroom back to back, back-to-back kitchen and bathroom
MATCH (p:RfpaPlan)
WHERE EXISTS {
    MATCH (p)-[:HAS_ROOM]->(:Kitchen:RfpaRoom)-[between:WALL|DOOR {rfpa: true}]-(:Bathroom)
    WHERE between:WALL OR between.kind = 'door'
  }
RETURN p.plan_id AS plan_id, p.bedrooms AS bedrooms, p.area AS area
ORDER BY plan_id
