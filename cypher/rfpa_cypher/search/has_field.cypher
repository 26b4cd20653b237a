// One row if any plan has the property $key; with a $value, only if the property is or holds that.
MATCH (p:RfpaPlan)
WHERE p[$key] IS NOT NULL AND ($projects IS NULL OR p.project IN $projects)
  AND ($value IS NULL OR any(item IN [] + p[$key] WHERE item = $value OR toStringOrNull(item) = $value))
RETURN true LIMIT 1
