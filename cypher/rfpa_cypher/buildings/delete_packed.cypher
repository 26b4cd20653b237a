// Delete packed readings by their keys.
UNWIND $keys AS key
MATCH (p:RfpaPacked {key: key})
DETACH DELETE p
