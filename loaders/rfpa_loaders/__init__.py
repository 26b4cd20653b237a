"""A module a format. Each translates a file into `rfpa_catalog.layout.Layout`s and does no more."""
