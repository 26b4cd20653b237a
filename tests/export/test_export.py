"""Exporting from a catalog, in Python and at the command line."""

import csv
from dataclasses import replace
from xml.etree import ElementTree

import networkx as nx
import openpyxl
import pytest

from rfpa_catalog import export
from rfpa_catalog.errors import NotFoundError, UsageError
from rfpa_catalog.export import schedules
from tests.conftest import emptied
from tests.support.command import Command
from tests.support.plans import two_bed, two_storey
from tests.support.query_plans import row
from tests.support.round_trip import FORMATS

NAMES = ["=HYPERLINK(1)", "#N/A", "</text><script>\x07", "+Küche"]
IDS = ["Quay/flat", "Quay/house", "Quay/odd"]
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def library(database):
    odd = row("living", "bedroom", "bathroom", "kitchen", north_source="unknown", scaled=False)
    odd = replace(
        odd, rooms=tuple(each._replace(name=name) for each, name in zip(odd.rooms, NAMES, strict=True))
    )
    plans = {"flat": two_bed(), "house": two_storey(), "odd": odd}
    with emptied(database) as catalog:
        catalog.add([replace(plan, plan_id=name) for name, plan in plans.items()], project="Quay")
        catalog.add([replace(two_bed(), plan_id="secret")], project="Mill")
        catalog.set("Quay/flat", north=90, rooms={"kitchen": "study"}, fields={"status": "built"})
        yield catalog


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_export_is_ingested_into_the_same_categories(library, tmp_path, suffix):
    library.export(IDS, tmp_path / f"quay{suffix}")
    library.ingest(tmp_path / f"quay{suffix}", project="Back")
    try:
        same = ("category", "bedrooms", "area", "north", "storeys", "review")
        before, after = (
            [[each[key] for key in same] for each in library.find(project=name)] for name in ("Quay", "Back")
        )
        if suffix == ".ifc":  # a model has one north, and the house is turned to it
            before[1][3] = 90
        assert after == before
    finally:
        library.remove(project="Back")


def test_a_csv_has_a_row_a_room_and_no_formulas(library, tmp_path):
    library.export(IDS, tmp_path / "rooms.CSV")
    with (tmp_path / "rooms.CSV").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 16
    assert [rows[0][key] for key in ("plan_id", "type", "area", "plan_bedrooms")] == [
        "Quay/flat",
        "living",
        "32.0",
        "2",
    ]
    assert [each["name"] for each in rows[-4:]] == ["'=HYPERLINK(1)", "#N/A", NAMES[2], "'+Küche"]
    assert {each[key] for each in rows[-4:] for key in ("area", "facing", "quadrant")} == {""}


def test_a_workbook_has_numbers_and_text_only_and_runs_on_to_more_sheets(library, tmp_path, monkeypatch):
    monkeypatch.setattr(schedules, "SHEET_ROWS", 15)
    library.export(IDS, tmp_path / "schedule.xlsx")
    book = openpyxl.load_workbook(tmp_path / "schedule.xlsx")
    assert set(book.sheetnames) >= {"Plans", "Rooms", "Rooms 2", "Links"}
    assert {cell.data_type for sheet in book for cells in sheet for cell in cells} == {"s", "n", "b"}
    flat = dict(zip(*list(book["Plans"].values)[:2], strict=False))
    assert (flat["bedrooms"], flat["area"], flat["status"]) == (2, 69.75, "built")
    assert [cells[2] for cells in book["Rooms"].values][-2:] == NAMES[:2]
    assert book["Rooms 2"].max_row == 3


@pytest.mark.parametrize("ids", [IDS[2:], IDS])
def test_an_svg_is_one_drawing_or_a_sheet(library, tmp_path, ids):
    library.export(ids, tmp_path / "plans.svg")
    root = ElementTree.parse(tmp_path / "plans.svg").getroot()
    assert len(root.findall(f".//{SVG}g[@class='rfpa-labels']")) == len(ids)
    assert all(plan_id in "".join(root.itertext()) for plan_id in ids)
    assert not root.findall(f".//{SVG}script")


def test_the_graph_has_a_component_a_plan(library):
    graph = library.to_networkx(IDS)
    assert sorted(map(len, nx.connected_components(graph))) == [4, 6, 6]
    living = library.show("Quay/flat")["rooms"][0]["room_id"]
    assert graph.nodes[living]["polygon"].area == graph.nodes[living]["area"] == 32
    assert {(edge["type"], edge["weight"]) for edge in graph[living].values()} == {("DOOR", 2)}


@pytest.mark.parametrize("suffix", export.SUFFIXES)
def test_an_interrupted_export_leaves_the_old_file_and_nothing_else(library, tmp_path, monkeypatch, suffix):
    def interrupt(done):
        if done == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr("rfpa_catalog.store.store.BATCH", 1)
    path = tmp_path / f"plans{suffix}"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        library.export(IDS, path, force=True, progress=interrupt)
    assert [(each, each.read_bytes()) for each in tmp_path.iterdir()] == [(path, b"old")]
    library.export(IDS, path, force=True)
    assert list(tmp_path.iterdir()) == [path]
    assert path.stat().st_size > 500


def test_what_cannot_be_exported_says_why(library, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "MOST_DRAWN", 2)
    (tmp_path / "folder.dxf").mkdir()
    for ids, name, error, message in [
        (IDS, "folder.dxf", UsageError, "is a folder"),
        (IDS, "plans.xls", UsageError, "Did you mean '.xlsx'"),
        (IDS, "absent/plans.csv", UsageError, "no folder"),
        (IDS, "plans.ifc", UsageError, "too many"),
        ([], "plans.csv", NotFoundError, "No plan matches"),
        (["Quay/flta"], "plans.csv", NotFoundError, "Did you mean 'Quay/flat'"),
    ]:
        with pytest.raises(error, match=message):
            library.export(ids, tmp_path / name)
    assert [each.name for each in tmp_path.iterdir()] == ["folder.dxf"]


def test_a_limited_user_exports_only_their_projects(library, tmp_path):
    limited = library.acting_as("guest", projects=["Quay"])
    with pytest.raises(NotFoundError):
        limited.export("Mill/secret", tmp_path / "plans.csv")
    with pytest.raises(NotFoundError):
        limited.to_networkx("Mill/secret")


def test_the_command_exports_a_search_and_says_what_it_left_out(library, database, tmp_path):
    rfpa = Command(database, cwd=tmp_path)
    done = rfpa("export", "--project", "Quay", "--find", "over 80 m2", "-o", "large.csv")
    assert "Left out 1 plan whose source has no scale" in done.stderr
    assert "Wrote 1 plan to large.csv" in done.stderr
    assert "Quay/house" in (tmp_path / "large.csv").read_text(encoding="utf-8")
    assert "nothing was written" in rfpa("export", "--find", "9 bed", "-o", "none.csv", code=1).stderr
    assert "Say which plans" in rfpa("export", "-o", "none.csv", code=2).stderr
    assert not (tmp_path / "none.csv").exists()
