// Plans whose bedroom count is in doubt, and why.
// words: needs review, need review, needing review, for review, to review
MATCH (p:RfpaPlan)
WHERE p:NeedsReview
RETURN p.plan_id AS plan_id, p.review AS review
ORDER BY plan_id
