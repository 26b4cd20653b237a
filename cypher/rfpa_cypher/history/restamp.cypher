// Count plans as read from their source again, where a change that left them as they were has been undone.
UNWIND $sources AS source
CALL (source) {
  MATCH (p:RfpaPlan)
  USING INDEX SEEK p:RfpaPlan(plan_id)
  WHERE p.plan_id STARTS WITH source.file_id AND p.rfpa_file = source.file_id
  RETURN p
  UNION ALL
  MATCH (p:RfpaRetiredPlan {rfpa_file: source.file_id})
  USING INDEX SEEK p:RfpaRetiredPlan(rfpa_file)
  WHERE p.rfpa_withdrawn
  RETURN p
}
WITH p, source WHERE p.rfpa_stamp IN $stamps
SET p.rfpa_stamp = source.stamp, p.source = source.path
