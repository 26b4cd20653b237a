"""A catalog that release 0.2.0 served, with its tokens and its change log, needs no step to go on."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from rfpa_catalog import Catalog, examine, server
from rfpa_catalog.errors import RefusedError
from rfpa_catalog.reading.loaders import fingerprint
from rfpa_catalog.store import migration
from rfpa_catalog.store.properties import FORMAT
from rfpa_catalog.store.restore import restore
from tests.support.files import ONE_BED, STUDY, counts, shifted, write_plans
from tests.support.plans import TWO_BED

# Flats A to C were uploaded to Open and to Hidden. One request gave both A a north, and made their kitchens
# studies. In Open, B got a client and C was removed.
SERVED = Path(__file__).parents[1] / "stored" / "format-1-served.rfpa"
FLATS = {"A": ONE_BED, "B": shifted(TWO_BED, 30), "C": shifted(ONE_BED + STUDY, 60)}
A, B = "Open/a.geojson#A", "Open/a.geojson#B"


@pytest.fixture
def access_file(catalog, database, tmp_path, monkeypatch):
    """The token file of that catalog, which is now restored."""
    monkeypatch.setenv("RFPA_ACCESS_FILE", str(tmp_path / "access.sqlite"))
    status = server.status(database)
    with Catalog.open(status.uri, auth=("neo4j", status.password)) as opened:
        restore(SERVED, opened.store.connection)
    return tmp_path / "access.sqlite"


def stored_format(cypher):
    return cypher("MATCH (c:RfpaCatalog) RETURN c.format AS format")[0]["format"]


def test_it_is_read_as_it_is_and_migrated_by_its_first_write(catalog, access_file, cypher):
    assert catalog.find(where={"client": "Ng"}).ids == [B]
    assert [(row["revision"], row["change"]) for row in catalog.history(A)] == [(1, None)]
    assert [finding for finding in examine(catalog.store.connection) if finding.status == "fault"] == []
    assert stored_format(cypher) == 1
    catalog.set(A, fields={"status": "built"})
    assert stored_format(cypher) == FORMAT
    rows = catalog.log()
    assert [(row["change"], row["action"], row["undoable"]) for row in rows[:3]] == [
        (7, "correct", True),
        (6, "remove", False),
        (5, "correct", False),
    ]
    assert [row["change"] for row in catalog.log(plan=A)] == [7, 3]
    with pytest.raises(RefusedError, match="before the catalog kept history"):
        catalog.undo(5)
    with closing(sqlite3.connect(access_file)) as tokens:
        assert tokens.execute("SELECT name FROM tokens ORDER BY name").fetchall() == [("ann",), ("bo",)]
    assert b"client" not in access_file.read_bytes()


def test_its_log_tells_no_one_of_other_projects_and_forgets_what_is_removed(catalog, access_file):
    rows = catalog.acting_as("ann", projects=["Open"]).log()
    assert [row["summary"] for row in rows] == [
        "Removed Open/a.geojson#C",
        f"Corrected {B}: client = Ng",
        f"Corrected {A}: north 90°, {A}:4 as study",
        "Uploaded Open/a.geojson",
    ]
    assert "Hidden" not in json.dumps(rows)
    catalog.remove(B, force=True)
    assert "Ng" not in json.dumps(catalog.log())


@pytest.mark.parametrize("step", ["copy_log", "drop_log"])
def test_a_migration_that_is_cut_short_loses_and_doubles_nothing(
    catalog, access_file, cypher, monkeypatch, step
):
    copy_log = migration.copy_log

    def killed(*arguments):
        if step == "copy_log":
            copy_log(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(migration, step, killed)
        catalog.set(A, fields={"status": "built"})
    assert stored_format(cypher) == (1 if step == "copy_log" else FORMAT)
    catalog.set(A, fields={"status": "built"})
    catalog.import_log(access_file)
    assert [row["change"] for row in catalog.log()] == [7, 6, 5, 4, 3, 2, 1]


def test_its_log_is_restored_where_the_tokens_in_use_stay(catalog, access_file, database):
    catalog.log()
    status = server.status(database)
    with Catalog.open(status.uri, auth=("neo4j", status.password)) as opened:
        restore(SERVED, opened.store.connection, force=True)
    assert catalog.log().total == 6


def test_a_correction_is_withdrawn_by_reading_the_file(catalog, access_file, cypher, tmp_path):
    file = write_plans(tmp_path / "a.geojson", FLATS)
    cypher(
        "MATCH (s:RfpaSource {project: 'Open'}), (p:Plan {project: 'Open'}) "
        "SET s.path = $path, s.digest = $digest, p.source = $path",
        path=str(file),
        digest=fingerprint(file)[0],
    )
    catalog.set(A, north=45)
    catalog.set(A, north="file", rooms={"Kitchen": None})
    shown = catalog.show(A)
    assert (shown["north"], shown["north_source"], shown["rooms"][3]["type"]) == (0, "convention", "kitchen")
    catalog.undo(catalog.log()[0]["change"])
    assert (catalog.show(A)["north"], catalog.show(A)["rooms"][3]["type"]) == (45, "study")


def test_without_the_file_north_is_unknown_until_it_is_ingested(catalog, access_file, tmp_path):
    with pytest.warns(UserWarning, match="file is gone"):
        catalog.set(A, north="file", rooms={"Kitchen": None})
    shown = catalog.show(A)
    assert (shown["north_source"], shown["rooms"][3]["type"]) == ("unknown", "kitchen")
    report = catalog.ingest(write_plans(tmp_path / "a.geojson", FLATS), project="Open", uploaded=True)
    assert counts(report)["added"] == 1
    assert (catalog.show(A)["north"], catalog.show(B)["fields"]) == (0, {"client": "Ng"})


def test_format_2_keeps_the_markers_of_superseded_files(catalog, cypher, tmp_path):
    catalog.ingest(first := write_plans(tmp_path / "p" / "P01.geojson"))
    catalog.ingest(write_plans(tmp_path / "p" / "P02.geojson"), supersedes=str(first))
    cypher("MATCH (c:RfpaCatalog) SET c.format = 2")
    assert counts(catalog.ingest(write_plans(tmp_path / "q" / "other.geojson"))) == {"added": 1}
    assert stored_format(cypher) == FORMAT
    assert counts(catalog.ingest(tmp_path / "p")) == {"unchanged": 1, "skipped": 1}
