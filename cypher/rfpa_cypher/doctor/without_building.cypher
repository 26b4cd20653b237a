// The files of the plans that came from one of these buildings, or from one that is gone.
MATCH (p:RfpaPlan) WHERE p.rfpa_building IS NOT NULL
WITH DISTINCT p.rfpa_building AS id, p.rfpa_file AS file_id
WHERE id IN $ids OR NOT EXISTS { (:RfpaStoredBuilding {building_id: id}) }
RETURN collect(DISTINCT file_id) AS file_ids
