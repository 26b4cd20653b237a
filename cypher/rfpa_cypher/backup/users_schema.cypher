// The statements that make users' own constraints and indexes.
SHOW CONSTRAINTS YIELD name, createStatement
WHERE NOT name STARTS WITH 'rfpa_'
RETURN createStatement;
SHOW INDEXES YIELD name, createStatement, type, owningConstraint
WHERE NOT name STARTS WITH 'rfpa_' AND owningConstraint IS NULL AND type <> 'LOOKUP'
RETURN createStatement;
