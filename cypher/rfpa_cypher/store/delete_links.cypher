// Links that a revision no longer has.
UNWIND $links AS id
MATCH ()-[link]->() WHERE elementId(link) = id
DELETE link
