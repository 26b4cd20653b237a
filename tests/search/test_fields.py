"""Searching, sorting and counting by own fields and names; and what a limited viewer learns from it."""

import csv
import io
from dataclasses import replace

import pytest

from rfpa_catalog.errors import UsageError
from tests.conftest import emptied
from tests.support.command import Command
from tests.support.query_plans import row

FIELDS = {
    "a": {"status": "built", "cost": 200, "done": "2021-06-15", "scale": "1:50", "tags": ["x", "y"]},
    "b": {"status": "planned", "cost": "250.50", "done": "2022-01-01", "type": "=1+1"},
    "c": {"status": "built", "cost": 90.5},
    "d": {},
}


@pytest.fixture(scope="module")
def library(database):
    """Flats of 24, 36, 48 and 60 m², and a larger one in a project of its own."""
    with emptied(database) as catalog:
        plans = [replace(row("living", *["bedroom"] * n), plan_id=name) for n, name in enumerate(FIELDS, 1)]
        catalog.add(plans, project="Quay")
        catalog.add(
            [replace(row("living", *["bedroom"] * 9), plan_id="e", dwelling="Eyrie")], project="Hidden"
        )
        for name, fields in list(FIELDS.items())[:3]:
            catalog.set(f"Quay/{name}", fields=fields)
        catalog.set("Hidden/e", fields={"client": "Zenobia", "status": "mothballed"})
        yield catalog


@pytest.fixture(scope="module")
def quay(library):
    return library.acting_as("ann", projects=["Quay"])


def names(found):
    return "".join(each["name"] for each in found)


@pytest.mark.parametrize(
    ("where", "expected", "left_out"),
    [
        (["status=built"], "ac", 0),
        (["status!=built"], "bd", 0),
        (["area=30:50"], "bc", 0),
        (["bedrooms>2"], "cd", 0),
        (["cost=100:260"], "ab", 1),
        (["cost>=90.5", "cost<200"], "c", 1),
        (["done<=2021-06"], "a", 2),
        (["done>2021-06-15"], "b", 2),
        (["done=2022:"], "b", 2),
        (["scale=1:50"], "a", 0),
        (["tags=y"], "a", 0),
        ({"cost": (None, 200), "tags": ["x", "y"]}, "a", 0),
        ({"status": "') OR true //"}, "", 0),
    ],
)
def test_a_field_is_compared(quay, where, expected, left_out):
    found = quay.find(where=where)
    assert (names(found), found.left_out.get("field", 0)) == (expected, left_out)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("stauts=built", "Did you mean 'status'"),
        ("area=70:60", "backwards"),
        ("area=big", "range"),
        ("x", "form"),
    ],
)
def test_what_cannot_be_meant_is_refused(quay, where, message):
    with pytest.raises(UsageError, match=message):
        quay.find(where=[where])


def test_a_value_that_no_plan_has_is_said(quay):
    assert "did you mean 'built'" in quay.find(where=["status=bilt"]).reading


def test_a_phrase_names_values_and_flats_and_no_filter_is_reversed(library, quay):
    assert (names(quay.find("built 3 beds")), names(library.find("eyrie"))) == ("c", "e")
    assert names(quay.find("without balcony", conditions=["2 bed"])) == "b"


def test_any_column_sorts_either_way_with_missing_values_last(quay):
    orders = ("-area", "-id", "done", "-done", "-status")
    assert [names(quay.find(order=order, limit=4)) for order in orders] == [
        "dcba",
        "dcba",
        "abcd",
        "bacd",
        "bacd",
    ]


def test_a_field_is_a_facet(quay):
    assert quay.facets(fields=["status"])["field:status"] == [("built", 2), ("planned", 1)]


def test_a_limited_viewer_learns_nothing_of_other_projects(library, quay):
    assert ("client" in library.fields(), "client" in quay.fields()) == (True, False)
    for ask in (
        {"phrase": "zenobia"},
        {"phrase": "eyri"},
        {"phrase": "mothballd"},
        {"where": ["clint=x"]},
        {"order": "clint"},
    ):
        with pytest.raises(UsageError) as refusal:
            quay.find(**ask)
        assert not any(word in str(refusal.value) for word in ("Zenobia", "Eyrie", "mothballed", "client"))
    assert not any("Hidden" in each for each in quay.completions("2 bed in Hid"))
    assert (names(quay.find("big flat")), names(library.find("big flat"))) == ("d", "ed")
    assert "51.0 m²" in quay.find("big flat").reading


def test_each_field_has_a_column_that_no_spreadsheet_runs(library, database, tmp_path):
    done = Command(database)("find", "--where", "cost>100", "--sort", "-area", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [(each["status"], each["type"]) for each in rows] == [("planned", "'=1+1"), ("built", "")]
    library.export("Quay/b", tmp_path / "rooms.csv")
    first = next(csv.DictReader(io.StringIO((tmp_path / "rooms.csv").read_text("utf-8-sig"))))
    assert (first["type"], first["field:type"], "client" in first) == ("living", "'=1+1", False)
