// The room schedule of each plan, to check against a brief: sizes and quadrants and, where asked for, $doors,
// clear $widths and the other $measures, in the order of `evaluation.schedule.Measures`. The second item says
// whether the plan was stored with widths and measures.
UNWIND $ids AS id
MATCH (p:RfpaPlan {plan_id: id})
WHERE $projects IS NULL OR p.project IN $projects
RETURN collect([
  id,
  $widths AND p.category_rules >= $measured_since,
  {bedrooms: NOT p:NeedsReview, north: NOT p:NorthUnknown, area: p.area IS NOT NULL, doors: p.doors_known},
  [(p)-[:HAS_ROOM]->(room:RfpaRoom) | [
    room.rfpa_index, room.room_id, room.name, room.type, room.area,
    coalesce(room.rfpa_nominal_size, [room.width, room.depth]), room.quadrant,
    room.type = 'balcony' OR coalesce(room.subtype IN ['garage', 'porch', 'juliet'], false),
    CASE WHEN $widths THEN room.clear_width END
  ]],
  CASE WHEN $doors
    THEN [(p)-[:HAS_ROOM]->(a:RfpaRoom)-[:DOOR {rfpa: true}]->(b) | [a.rfpa_index, b.rfpa_index]]
    ELSE []
  END,
  CASE WHEN $measures
    THEN [p.gia, [(p)-[:HAS_ROOM]->(each:RfpaRoom) | [
      each.rfpa_index, each.subtype, each.bedspaces, each.height, each.storey,
      each.typed_by = 'unknown', 'wardrobe' IN coalesce(each.rfpa_fittings, [])
    ]]]
  END
]) AS plans
