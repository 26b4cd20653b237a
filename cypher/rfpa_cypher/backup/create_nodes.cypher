// Nodes from a backup. Returns their ids, in the same order.
UNWIND $rows AS row
CREATE (n:$(row[0]))
SET n = row[1]
RETURN collect(elementId(n)) AS ids
