// Give a file's plans and rooms the ids of another project.
UNWIND $moves AS move
CALL (move) {
  MATCH (s:RfpaSource {file_id: move.before})
  USING INDEX SEEK s:RfpaSource(file_id)
  SET s.file_id = move.after, s.project = move.project
}
MATCH (p:RfpaPlan)
USING INDEX SEEK p:RfpaPlan(plan_id)
WHERE p.plan_id STARTS WITH move.before AND p.rfpa_file = move.before
WITH p, move, move.after + substring(p.plan_id, size(move.before)) AS id
SET p.plan_id = id, p.project = move.project, p.name = substring(id, size(move.project) + 1),
  p.rfpa_file = move.after
WITH p, move
MATCH (p)-[:HAS_ROOM|HAD_ROOM]->(room:RfpaRoom)
SET room.room_id = move.after + substring(room.room_id, size(move.before))
