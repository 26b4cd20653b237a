"""From files into the catalog, by the rules of identity."""
