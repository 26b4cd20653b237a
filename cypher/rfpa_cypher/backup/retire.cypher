// Take some of the catalog's nodes out of sight, to be swept away. Its own node goes last.
MATCH (n:RfpaCatalog|RfpaSource|RfpaPlan|RfpaRoom|RfpaCategory)
WHERE (n:RfpaCatalog) = $last
WITH n LIMIT $limit
REMOVE n:$(labels(n))
SET n:RfpaReplaced
RETURN count(*) AS nodes
