// The canonical form of each graph within some programs.
UNWIND $programs AS signature
MATCH (program:RfpaCategory {signature: signature})
RETURN signature, [(program)<-[:WITHIN]-(graph:RfpaCategory) | graph.form] AS forms
