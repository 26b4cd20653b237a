// Put `own_` before each of a firm's fields whose name the catalog now uses, as often as it takes to be free.
MATCH (p:RfpaPlan|RfpaRetiredPlan)
UNWIND [name IN $names WHERE p[name] IS NOT NULL] AS name
WITH p, name, reduce(free = name, key IN keys(p) | CASE WHEN p[free] IS NULL THEN free ELSE 'own_' + free END) AS free
SET p[free] = p[name]
REMOVE p[name]
