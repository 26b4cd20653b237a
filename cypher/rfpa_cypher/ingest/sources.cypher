// The sources at these paths or with these ids, each with how many plans it has: from its latest reading, and in all.
// The former counts those that a person has retired, for the file still holds them. Last is how many those are.
CYPHER replan=skip
CALL () {
  UNWIND $paths AS path
  MATCH (s:RfpaSource {path: path})
  USING INDEX SEEK s:RfpaSource(path)
  RETURN s
  UNION
  UNWIND $file_ids AS file_id
  MATCH (s:RfpaSource {file_id: file_id})
  USING INDEX SEEK s:RfpaSource(file_id)
  RETURN s
}
WITH s, s.file_id AS file_id
WITH s, COLLECT {
  MATCH (p:RfpaPlan) USING INDEX SEEK p:RfpaPlan(plan_id)
  WHERE p.plan_id STARTS WITH file_id AND p.rfpa_file = file_id
  RETURN p.rfpa_stamp
} AS stamps, COLLECT {
  MATCH (p:RfpaRetiredPlan {rfpa_file: file_id}) USING INDEX SEEK p:RfpaRetiredPlan(rfpa_file)
  WHERE p.rfpa_withdrawn
  RETURN p.rfpa_stamp
} AS withdrawn
RETURN collect([s.path, s.file_id, s.project, s.digest, s.options, s.loader, s.stamp, s.plans, s.frame,
  s.superseded, size([stamp IN stamps + withdrawn WHERE stamp = s.stamp]), size(stamps),
  size([stamp IN withdrawn WHERE stamp = s.stamp])]) AS sources
