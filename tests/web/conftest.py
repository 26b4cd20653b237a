"""What the tests of pages share. A module with a library of its own makes its own `service`."""

from urllib.parse import quote

import pytest

from tests.support.files import write_plans
from tests.support.service import Service


@pytest.fixture
def service(catalog, tmp_path):
    """The pages and the API, on an empty catalog."""
    with Service(catalog, tmp_path) as started:
        yield started


@pytest.fixture
def ingest(catalog, tmp_path):
    """Store a file of `{dwelling: parts}`."""

    def add(plans, name="a.geojson", project="Mill", **columns):
        file = write_plans(tmp_path / quote(project, safe="") / name, plans, **columns)
        assert not catalog.ingest(file, project=project).failed

    return add
