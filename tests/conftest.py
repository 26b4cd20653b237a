"""One real Neo4j for the whole run, emptied for each test that uses it.

RFPA_TEST_CATALOG may name the folder of a throw-away private database to use and leave running.
"""

import os

import pytest
from hypothesis import settings

from rfpa_catalog import Catalog, server
from rfpa_catalog.store.connection import Connection
from tests.command import Command

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _away_from_the_users_catalog(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RFPA_CATALOG", str(tmp_path_factory.mktemp("unused") / "catalog"))
        patch.setenv("RFPA_IDLE_MINUTES", "10")
        for name in ("NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE", "RFPA_ACCESS_FILE"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def database(tmp_path_factory, _away_from_the_users_catalog):
    """The folder of a running private database."""
    kept = os.environ.get("RFPA_TEST_CATALOG")
    folder = kept or str(tmp_path_factory.mktemp("database") / "catalog")
    with Connection.open(folder):  # an open connection keeps it from idling out
        yield folder
    if not kept:
        server.stop(folder)


def emptied(folder):
    """The catalog in a folder, with no node left in its database."""
    with Connection.open(folder) as connection:
        connection.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 20000 ROWS")
    return Catalog.open(folder)


@pytest.fixture
def catalog(database):
    """An empty catalog. A module that fills one for all its tests makes its own fixture with `emptied`."""
    with emptied(database) as opened:
        yield opened


@pytest.fixture
def cypher(catalog):
    """Run any Cypher, as another of the database's users would, and get its rows as dicts."""
    return lambda text, **values: [row.data() for row in catalog.store.connection.run(text, **values)]


@pytest.fixture
def rfpa(catalog, database):
    """The `rfpa` command on an empty catalog."""
    return Command(database)
