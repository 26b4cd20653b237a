// Plans with a living room, bedroom, dining room or study that gets no daylight.
// words: habitable room with no window, habitable room without a window, windowless habitable room, windowless room, room with no window, room without a window
// needs: windows
// $width: the narrowest opening, in metres, that makes two rooms one
MATCH (p:RfpaPlan)
WHERE p.windows_known AND EXISTS {
    MATCH (p)-[:HAS_ROOM]->(dark:RfpaRoom)
    // A balcony door is part of a room's outlook, and a wide opening lets in the light of the next room.
    WHERE dark.type IN ['living', 'bedroom', 'dining', 'study'] AND dark.rfpa_outlook IS NULL AND NOT EXISTS {
      MATCH (dark)-[gap:DOOR {rfpa: true, kind: 'open'}]-(lit)
      WHERE gap.width >= /*$width*/ 1.2 - 0.001 AND lit.rfpa_outlook IS NOT NULL
    }
  }
RETURN p.plan_id AS plan_id, p.area AS area, COLLECT {
    MATCH (p)-[:HAS_ROOM]->(room:RfpaRoom)
    WHERE room.type IN ['living', 'bedroom', 'dining', 'study'] AND room.rfpa_outlook IS NULL
    RETURN room.name ORDER BY room.rfpa_index
  } AS rooms_without_windows
ORDER BY plan_id
