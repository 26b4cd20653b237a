// Put `Own` before each of a firm's labels on plans that the catalog now sets itself.
MATCH (p:RfpaPlan|RfpaRetiredPlan)
UNWIND [label IN labels(p) WHERE label IN $labels] AS label
SET p:$('Own' + label)
REMOVE p:$(label)
