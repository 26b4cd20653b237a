"""Subtypes, sizes and facing labels in the graph: stored, corrected, exported, refreshed and migrated."""

import csv
import json

import pytest
from shapely import LineString, box

from rfpa_catalog.store.properties import MEASURED_SINCE, PLAN_MEASURES, ROOM_MEASURES

ID = "p/flat.csv#A"
ROWS = [
    ("Living", box(0, 0, 4, 6), "2600", ""),
    ("Bedroom", box(4.1, 0, 8, 3.5), "2.45 m", ""),
    ("Bathroom", box(4.1, 3.6, 6.5, 6), "", "WC; bathtub"),
    ("Bathroom", box(6.6, 3.6, 8, 6), "n/a", "WC, basin"),
    ("Terrace", box(0, -2, 4, -0.3), "", ""),
    ("door", LineString([(4.05, 1), (4.05, 1.9)]), "2.1", ""),
]
ROOMS = [
    [None, 4, None, 2.6],
    [None, 3.5, 2, 2.45],
    ["bath", 2.4, None, None],
    ["wc", 1.4, None, None],
    ["terrace", 1.7, None, None],
]


@pytest.fixture
def flat(catalog, tmp_path):
    with (path := tmp_path / "flat.csv").open("w", newline="") as file:
        csv.writer(file).writerow(("plan", "name", "geometry", "Ceiling height", "fittings"))
        csv.writer(file).writerows(("A", *row) for row in ROWS)
    assert catalog.ingest(path, project="p").added == 1
    return path


@pytest.fixture
def column(cypher):
    return lambda query: [next(iter(row.values())) for row in cypher(query)]


def measures(catalog, plan_id=ID):
    shown = catalog.show(plan_id)
    rooms = [
        [room[key] for key in ("subtype", "clear_width", "bedspaces", "height")] for room in shown["rooms"]
    ]
    return shown["gia"], shown["bedspaces"], shown["wcs"], rooms


def test_measures_are_stored_and_follow_corrections(catalog, flat, column):
    assert measures(catalog) == (48, 2, 1, ROOMS)
    assert column("MATCH (p:SouthFacingBalcony) RETURN p.plan_id") == [ID]
    catalog.set(ID, north=300, rooms={f"{ID}:4": "storage"})
    assert column("MATCH (p:SouthFacingBalcony) RETURN p.plan_id") == []
    assert column("MATCH (:WestFacingBalcony)-->(r:Balcony) RETURN r.facing_point") == ["SW"]
    assert (catalog.show(ID)["wcs"], catalog.rooms(ID)["subtype"].count()) == (0, 2)
    catalog.undo(2)
    catalog.categorize(refresh=True)
    assert measures(catalog) == (48, 2, 1, ROOMS)


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg", ".dxf", ".ifc"])
def test_an_export_gives_the_same_measures_back(catalog, flat, tmp_path, suffix):
    catalog.export([ID], tmp_path / f"out{suffix}")
    catalog.ingest(tmp_path / f"out{suffix}", project="back")
    (plan_id,) = catalog.find(project="back").ids
    assert measures(catalog, plan_id) == (48, 2, 1, ROOMS)


def test_exports_carry_the_measures(catalog, flat, tmp_path):
    catalog.export([ID], tmp_path / "out.csv")
    catalog.export([ID], tmp_path / "out.geojson")
    row = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))[1]
    feature = json.loads((tmp_path / "out.geojson").read_text())["features"][1]["properties"]
    for cells in (row, feature):
        keys = ("clear_width", "bedspaces", "height", "plan_gia", "plan_wcs")
        assert [float(cells[key]) for key in keys] == [3.5, 2, 2.45, 48, 1]


def test_a_plan_of_format_2_gains_them_and_keeps_the_firms_own(catalog, flat, cypher, column):
    cypher(
        "MATCH (p:Plan)-->(r:Room), (c:RfpaCatalog) SET c.format = 2, p += $plan, r += $room, p:EastFacingBalcony "
        "REMOVE p:SouthFacingBalcony",
        plan={**dict.fromkeys(PLAN_MEASURES), "gia": "about 50", "category_rules": MEASURED_SINCE - 1},
        room={**dict.fromkeys([*ROOM_MEASURES, "subtype"]), "height": "tall"},
    )
    shown = catalog.show(ID)
    assert (shown["gia"], shown["fields"], catalog.plan(ID).rooms[0].height) == (
        None,
        {"gia": "about 50"},
        None,
    )
    assert (catalog.plan(ID).gia, catalog.plan(ID).wcs) == (48, 1)
    catalog.categorize(refresh=True)
    assert measures(catalog) == (48, 2, 1, [[*room[:3], None] for room in ROOMS])
    assert catalog.show(ID)["fields"] == {"own_gia": "about 50"}
    assert column("MATCH (r:Room) RETURN DISTINCT r.own_height") == ["tall"]
    labels = column("MATCH (p:Plan) UNWIND labels(p) AS label RETURN label")
    assert {each for each in labels if "Facing" in each} == {"OwnEastFacingBalcony", "SouthFacingBalcony"}
