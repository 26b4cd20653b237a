"""The private database: a real Neo4j for one catalog folder, fetched, started and stopped for the user."""

from rfpa_catalog.server.folder import default_folder
from rfpa_catalog.server.lifecycle import Status, start, status, stop

__all__ = ["Status", "default_folder", "start", "status", "stop"]
