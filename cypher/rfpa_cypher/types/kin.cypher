// The plans with one plan's rooms and doors, among which its whole type is.
MATCH (one:RfpaPlan {plan_id: $id})
MATCH (p:Plan:RfpaPlan {program: one.program})
WHERE coalesce(p.door_signature, '') = coalesce(one.door_signature, '')
  AND ($projects IS NULL OR p.project IN $projects)
RETURN collect([p.plan_id, p.rfpa_type_key, p.rfpa_measures])
