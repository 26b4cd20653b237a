"""A library of invented dwellings, from studios to a house, to try the catalog on."""

from rfpa_catalog.demo.library import write_library

__all__ = ["write_library"]
