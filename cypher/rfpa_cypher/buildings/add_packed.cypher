// Store packed readings and source lines. One key always has the same content.
CYPHER replan=skip
UNWIND $packed AS row
MERGE (p:RfpaPacked {key: row.key})
SET p.data = row.data
