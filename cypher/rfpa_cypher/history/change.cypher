// The parts of one change, by its number or by its id and a space, with which their keys begin.
MATCH (c:RfpaChange)
WHERE c.number = $number OR (c.key STARTS WITH $key AND c.id + ' ' = $key)
RETURN c {.number, .id, .project, .action, .detail, .undoes, .imported} AS part
