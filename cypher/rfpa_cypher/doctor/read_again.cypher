// Have the next ingest read these files again, though they have not changed.
UNWIND $file_ids AS file_id
MATCH (s:RfpaSource {file_id: file_id})
SET s.plans = -1
