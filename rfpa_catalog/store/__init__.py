"""Plans in Neo4j. Everything here reads, changes and deletes only nodes that carry our own labels."""
