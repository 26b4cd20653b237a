// Put `own_` before each of a firm's fields whose name the catalog now uses, as often as it takes to be free.
CALL () {
  MATCH (n:RfpaPlan|RfpaRetiredPlan) RETURN n, $of_plans AS names
  UNION ALL
  MATCH (n:RfpaRoom|RfpaRetiredRoom) RETURN n, $of_rooms AS names
}
UNWIND [name IN names WHERE n[name] IS NOT NULL] AS name
WITH n, name, reduce(free = name, key IN keys(n) | CASE WHEN n[free] IS NULL THEN free ELSE 'own_' + free END) AS free
SET n[free] = n[name]
REMOVE n[name]
