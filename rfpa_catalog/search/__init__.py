"""Asking the catalog: by phrase, by named query, and by likeness."""
