// Plans whose file is not remembered, and files whose plans are not all from their latest reading.
MATCH (p:RfpaPlan)
WITH p, COLLECT { MATCH (s:RfpaSource {file_id: p.rfpa_file}) RETURN s.stamp } AS stamps
RETURN collect(CASE WHEN size(stamps) = 0 THEN p.plan_id END) AS unknown,
  collect(DISTINCT CASE WHEN size(stamps) > 0 AND NOT p.rfpa_stamp IN stamps THEN p.rfpa_file END) AS behind
