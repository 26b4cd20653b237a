// For each of these plans, what places it in the tree and what its drawing depends on.
UNWIND $ids AS id
MATCH (p:RfpaPlan {plan_id: id})
WHERE $projects IS NULL OR p.project IN $projects
RETURN collect([id, p.project, p.category, p.program, p.graph_signature, p.location_signature,
  p.rfpa_stamp + coalesce(p.rfpa_corrections, '') + coalesce(p.changed_at, '')]) AS cards
