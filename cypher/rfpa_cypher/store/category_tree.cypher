// Every location category that holds plans, with the graph and program above it.
MATCH (p:RfpaPlan)-[:IN_CATEGORY]->(location:RfpaCategory)
WHERE $projects IS NULL OR p.project IN $projects
WITH location, count(p) AS plans, count(p.north) AS oriented, min(p.plan_id) AS example
MATCH (location)-[:WITHIN]->(graph:RfpaCategory)-[:WITHIN]->(program:RfpaCategory)
RETURN collect([location.category, plans, example, oriented, location.form,
  [program.signature, graph.signature, location.signature],
  [program.description, graph.description, location.description]]) AS locations
