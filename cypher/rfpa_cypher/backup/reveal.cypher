// Give the nodes of one restore their own labels.
MATCH (n:RfpaRestoring {rfpa_restore: $restore})
SET n:$(n.rfpa_labels)
REMOVE n:RfpaRestoring, n.rfpa_restore, n.rfpa_labels
RETURN count(*) AS nodes
