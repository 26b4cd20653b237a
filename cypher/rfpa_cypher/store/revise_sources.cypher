// Remember a file's new state under every path that may revise it, or, where it is taken over, under one.
UNWIND $sources AS row
MERGE (s:RfpaSource {path: row.path})
SET s += row.properties
WITH s, row
MATCH (copy:RfpaSource {file_id: row.properties.file_id})
USING INDEX SEEK copy:RfpaSource(file_id)
WHERE copy <> s
SET copy += row.properties
WITH copy, row WHERE row.alone
DETACH DELETE copy
