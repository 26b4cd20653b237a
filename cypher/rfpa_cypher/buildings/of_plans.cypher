// The building that each of these plans came from, where it has one.
UNWIND $elements AS element
MATCH (p) WHERE elementId(p) = element AND p.rfpa_building IS NOT NULL
RETURN collect([element, p.rfpa_building]) AS buildings
