// Those of these ids that are plans.
UNWIND $ids AS id
MATCH (p:RfpaPlan {plan_id: id})
USING INDEX SEEK p:RfpaPlan(plan_id)
WHERE $projects IS NULL OR p.project IN $projects
RETURN collect(id) AS ids
