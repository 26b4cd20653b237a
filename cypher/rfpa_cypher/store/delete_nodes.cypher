// Plans and rooms that are removed.
UNWIND $nodes AS id
MATCH (node) WHERE elementId(node) = id
DETACH DELETE node
