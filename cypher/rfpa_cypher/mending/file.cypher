// What is known of a file, and the ids that its live plans have and its retired ones had.
MATCH (s:RfpaSource {file_id: $file_id})
USING INDEX SEEK s:RfpaSource(file_id)
WHERE s.superseded IS NULL
RETURN properties(s) AS source,
  COLLECT {
    MATCH (p:RfpaPlan) USING INDEX SEEK p:RfpaPlan(plan_id)
    WHERE p.plan_id STARTS WITH $file_id + '#' OR p.plan_id = $file_id
    RETURN p.plan_id
  } AS live,
  COLLECT {
    MATCH (p:RfpaRetiredPlan {rfpa_file: $file_id}) USING INDEX SEEK p:RfpaRetiredPlan(rfpa_file)
    RETURN p.plan_id
  } AS retired
