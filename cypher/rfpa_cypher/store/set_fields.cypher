// Give plans these properties, and leave the rest. A null removes one.
UNWIND $ids AS id
MATCH (p:RfpaPlan {plan_id: id})
USING INDEX SEEK p:RfpaPlan(plan_id)
SET p += $fields
