// Take the catalog's nodes out of sight, to be swept away later.
MATCH (n:RfpaCatalog|RfpaSource|RfpaPlan|RfpaRoom|RfpaCategory)
REMOVE n:$(labels(n))
SET n:RfpaRestoring
