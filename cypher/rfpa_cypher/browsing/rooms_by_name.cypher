// Each room name in a project, with the plans in which it alone gave the type, and those in which a person did.
MATCH (p:RfpaPlan {project: $project})-[:HAS_ROOM]->(room:RfpaRoom)
WHERE ($projects IS NULL OR p.project IN $projects) AND room.typed_by IN ['name', 'unknown', 'user']
RETURN room.name AS name,
  collect(DISTINCT CASE WHEN room.typed_by <> 'user' THEN p.plan_id END) AS read,
  collect(DISTINCT CASE WHEN room.typed_by = 'user' THEN p.plan_id END) AS corrected
