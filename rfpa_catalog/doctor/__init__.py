"""Checking the installation and a catalog's invariants, and saying how to mend what is wrong."""

from rfpa_catalog.doctor.examination import examine
from rfpa_catalog.doctor.findings import Finding

__all__ = ["Finding", "examine"]
