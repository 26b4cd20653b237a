// Of format 1's sources that are copies of one file, the one that its plans were last read from stays.
MATCH (s:RfpaSource)
SET s.name_key = last(split(s.file_id, '/'))
WITH s.file_id AS file_id, collect(s) AS copies WHERE size(copies) > 1
WITH copies, COLLECT {
    MATCH (p:RfpaPlan) WHERE p.plan_id STARTS WITH file_id AND p.rfpa_file = file_id
    RETURN p.source ORDER BY p.changed_at DESC LIMIT 1
  } AS read_from
WITH copies, coalesce([s IN copies WHERE s.path IN read_from][0], copies[0]) AS kept
UNWIND copies AS copy
WITH copy, kept WHERE copy <> kept
DETACH DELETE copy
