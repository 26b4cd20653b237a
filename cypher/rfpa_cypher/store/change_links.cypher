// New kinds, widths and lengths for links that stay.
UNWIND $changes AS change
MATCH ()-[link]->() WHERE elementId(link) = change.link
SET link += change.properties
