// How many hidden nodes a restore has loaded or not yet deleted.
RETURN COUNT { (:RfpaRestoring|RfpaReplaced) } AS nodes
