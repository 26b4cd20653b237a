// The programs that have plans. Only they hold a dash in their signature, which the index alone can tell.
MATCH (program:RfpaCategory)
WHERE program.signature CONTAINS '-'
WITH program
WHERE program:PlanCategory
RETURN collect(program.signature) AS programs
