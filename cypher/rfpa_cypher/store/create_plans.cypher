// New plans with their rooms and links. Rooms are held in a list, so that links look nothing up.
CYPHER replan=skip
UNWIND $plans AS row
MATCH (category:RfpaCategory {signature: row.properties.location_signature})
USING INDEX SEEK category:RfpaCategory(signature)
CREATE (plan:Plan:RfpaPlan:$(row.labels))-[:IN_CATEGORY]->(category)
SET plan = row.properties
WITH plan, row
CALL (plan, row) {
  UNWIND row.rooms AS properties
  CREATE (plan)-[:HAS_ROOM]->(room:Room:RfpaRoom:$($room_labels[properties.type]))
  SET room = properties
  RETURN collect(room) AS rooms
}
CALL (row, rooms) {
  UNWIND row.doors AS link
  WITH rooms[link[0]] AS a, rooms[link[1]] AS b, link
  CREATE (a)-[:DOOR {kind: link[2], width: link[3], rfpa: true}]->(b)
}
CALL (row, rooms) {
  UNWIND row.walls AS link
  WITH rooms[link[0]] AS a, rooms[link[1]] AS b, link
  CREATE (a)-[:WALL {length: link[3], rfpa: true}]->(b)
}
