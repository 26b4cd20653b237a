// Make plans forget their category, so that the next revision files them afresh.
UNWIND $ids AS id
MATCH (p:RfpaPlan {plan_id: id})
REMOVE p.category
