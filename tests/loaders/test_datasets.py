"""Swiss Dwellings and ResPlan."""

import csv
import pickle
import random

import networkx
import numpy as np
import pytest
from shapely import MultiPolygon, box
from shapely.affinity import scale

from rfpa_catalog import read_plans
from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.errors import OtherFormatError, UnreadableError
from tests.support.shared import DATA, needs_shared
from tests.support.tables import plans, read

SWISS_FLAT = [
    ("area", "ROOM", box(0, 0, 5, 4)),
    ("area", "ROOM", box(5.2, 0, 8.2, 4)),
    ("area", "KITCHEN", box(0, 4.02, 3, 6.5)),
    ("area", "SHAFT", box(3.2, 4.2, 4, 5)),
    ("feature", "KITCHEN", box(0, 5.9, 3, 6.5)),
    ("separator", "WALL", box(5, 0, 5.2, 4)),
    ("opening", "DOOR", box(5, 1, 5.2, 1.9)),
    ("opening", "ENTRANCE_DOOR", box(-0.2, 1, 0, 2)),
    ("opening", "WINDOW", box(6, -0.3, 7, 0)),
]


def swiss(path, flats, *, geometry="geometry", delimiter=",", title="", shuffle=True, building=""):
    """`flats` holds the site, apartment, floor, elevation, usage and entities of each storey of a flat."""
    rows = [[building, *flat, *entity] for *flat, entities in flats for entity in entities]
    if shuffle:
        random.Random(0).shuffle(rows)
    headings = [
        "building_id",
        "site_id",
        "apartment_id",
        "floor_id",
        "elevation",
        "unit_usage",
        "entity_type",
        "entity_subtype",
    ]
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        file.write(title)
        csv.writer(file, delimiter=delimiter).writerows([[*headings, geometry], *rows])
    return path


def joined(plan):
    return sorted((*sorted([plan.rooms[a].type, plan.rooms[b].type]), kind) for a, b, kind, _ in plan.links)


@pytest.mark.parametrize(
    "saved", [{}, {"geometry": "geom"}, {"geometry": "GEOM", "delimiter": ";", "title": "Flats\n\n"}]
)
def test_swiss_flats_are_gathered_from_scattered_rows(tmp_path, saved):
    flats = [
        (1, name, 1, 0, usage, SWISS_FLAT)
        for name, usage in [("5.0", "RESIDENTIAL"), ("b", ""), ("", "PUBLIC"), ("shop", "COMMERCIAL")]
    ]
    found = plans(swiss(tmp_path / "geometries.csv", flats, **saved))
    assert [plan.dwelling for plan in found] == ["5", "b"]
    for plan in found:
        assert joined(plan) == [("bedroom", "living", "door"), ("kitchen", "living", "open")]
        assert {opening.kind for opening in plan.openings} >= {"door", "entrance", "window"}
        assert review_reasons(plan) == []


def test_two_sites_may_use_one_apartment_id(tmp_path):
    found = plans(swiss(tmp_path / "g.csv", [(site, "a", site, 0, "", SWISS_FLAT) for site in (1, 2)]))
    assert [(plan.dwelling, len(plan.rooms)) for plan in found] == [("1-a", 3), ("2-a", 3)]


def test_a_swiss_maisonette_is_joined_by_its_stair(tmp_path):
    stairs = ("feature", "STAIRS", box(1, 1, 2, 3.5))
    upstairs = [("area", "CORRIDOR", box(0, 0, 5, 4)), stairs]
    (plan,) = plans(
        swiss(tmp_path / "g.csv", [(1, "a", 9, 0, "", [*SWISS_FLAT, stairs]), (1, "a", 3, 2.9, "", upstairs)])
    )
    assert ("hall", "living", "stair") in joined(plan)
    assert [room.storey for room in plan.rooms if room.type == "hall"] == [1]


def test_a_broken_swiss_row_costs_only_its_flat(tmp_path):
    path = swiss(tmp_path / "g.csv", [(1, name, 1, 0, "", SWISS_FLAT) for name in "ab"], shuffle=False)
    path.write_bytes(path.read_bytes()[:-20])
    good, bad = read(path)
    assert good.error is None
    assert "WINDOW on line 19" in bad.error


def swiss_block(path, elevations):
    """Two mirrored flats a floor, with a stair and a lift between them. Floor ids run downwards."""
    mirrored = [(*row[:2], scale(row[2], -1, 1, origin=(-1.5, 0))) for row in SWISS_FLAT]
    core = [("area", "STAIRCASE", box(-2.8, 0, -0.2, 4)), ("area", "ELEVATOR", box(-2.4, 4.2, -0.3, 6))]
    parts = [("east", "RESIDENTIAL", SWISS_FLAT), ("west", "RESIDENTIAL", mirrored), ("", "PUBLIC", core)]
    flats = [
        (1, side and f"{side}{floor}", 9 - floor, elevation, usage, rows)
        for floor, elevation in enumerate(elevations)
        for side, usage, rows in parts
    ]
    return swiss(path, flats, building="7.0")


def test_swiss_flats_are_stored_with_their_building(tmp_path, catalog):
    catalog.ingest(swiss_block(tmp_path / "g.csv", [0, 2.9, 8.7]), project="p")
    (building,) = catalog.buildings()
    assert [floor["storey"] for floor in catalog.building(building["building_id"])["floors"]] == [0, 1, 3]
    asked = "MATCH (p:Plan)-[:HAS_ROOM]->(:Room)-[:{}]->({}) RETURN DISTINCT p.dwelling AS name ORDER BY name"
    assert len(catalog.query(asked.format("OPENS_ONTO", ":SharedSpace {type: 'stair'}"))) == 6
    assert list(catalog.query(asked.format("ABOVE", ":Room")).name) == ["east1", "west1"]
    (edited,) = catalog.edit("p/g.csv#east1", drop=["KITCHEN"])
    assert len(catalog.plan(edited["plan_id"]).rooms) == 2


def test_a_swiss_flat_reads_the_same_in_its_building_as_alone(tmp_path):
    (alone,) = plans(swiss(tmp_path / "alone.csv", [(1, "east0", 9, 0, "", SWISS_FLAT)], shuffle=False))
    within = read_plans(swiss_block(tmp_path / "g.csv", [0, 2.9]))[0]
    assert joined(within) == joined(alone)
    assert {(room.polygon, room.outlook) for room in within.rooms} == {
        (room.polygon, room.outlook) for room in alone.rooms
    }
    assert sorted(each.kind for each in within.openings) == sorted(each.kind for each in alone.openings)


def test_swiss_flats_make_no_building_where_their_places_are_not_told(tmp_path, catalog):
    swiss_block(tmp_path / "unordered.csv", [0, 0])
    swiss(tmp_path / "overlapping.csv", [(1, name, 1, 0, "", SWISS_FLAT) for name in "ab"], building="7")
    catalog.ingest(tmp_path, project="p")
    assert (len(catalog.find()), len(catalog.buildings())) == (6, 0)


def resplan(**changes):
    """A plan in units of 5 cm, whose living room trails a sliver round the kitchen."""
    kitchen = box(0, 80, 60, 130)
    return {
        "id": np.int64(7),
        "area": np.float64(41.5),
        "inner": box(0, 0, 166, 100),
        "living": MultiPolygon([box(0, 0, 100, 80) | (kitchen.buffer(0.6, join_style="mitre") - kitchen)]),
        "kitchen": kitchen,
        "bedroom": MultiPolygon([box(104, 0, 164, 80), box(168, 0, 228, 80)]),
        "balacony": box(0, -34, 100, -4),
        "storage": MultiPolygon(),
        "garden": box(0, -200, 200, -50),
        "door": MultiPolygon([box(100, 20, 104, 38), box(20, -4, 50, 0)]),
        "graph": networkx.path_graph(2),
    } | changes


def pickled(tmp_path, content):
    (tmp_path / "ResPlan.pkl").write_bytes(pickle.dumps(content))
    return tmp_path / "ResPlan.pkl"


def test_resplan_is_scaled_by_its_area(tmp_path):
    plan, unscaled = plans(pickled(tmp_path, [resplan(), resplan(area=np.float64("nan"))]))
    assert (plan.dwelling, unscaled.dwelling, unscaled.area) == ("7", "7-2", None)
    assert [room.area for room in plan.rooms] == pytest.approx([20, 12, 12, 7.5, 7.5], abs=0.01)
    assert joined(plan) == [
        ("balcony", "living", "door"),
        ("bedroom", "bedroom", "wall"),
        ("bedroom", "living", "door"),
        ("kitchen", "living", "open"),
    ]


def test_a_broken_resplan_plan_fails_alone(tmp_path):
    layouts = read(pickled(tmp_path, [resplan(bedroom="two"), 3, resplan(id=8)]))
    assert [bool(layout.error) for layout in layouts] == [True, True, False]


class MakesFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return type(self.path).mkdir, (self.path,)


def test_a_pickle_runs_nothing(tmp_path):
    with pytest.raises(UnreadableError, match="asks to run 'pathlib"):
        read(pickled(tmp_path, [resplan(graph=MakesFolder(tmp_path / "made"))]))
    assert not (tmp_path / "made").exists()


def test_other_and_cut_off_pickles(tmp_path):
    with pytest.raises(OtherFormatError):
        read(pickled(tmp_path, {"bedroom": 3}))
    path = pickled(tmp_path, [resplan()])
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(UnreadableError, match="cut off"):
        read(path)


@needs_shared
def test_the_real_samples():
    assert [(plan.count("bedroom"), plan.count("living")) for plan in plans(DATA / "resplan/sample.pkl")] == [
        (2, 1),
        (3, 1),
    ]
    (flat,) = plans(DATA / "swiss-dwellings/geometries.csv")
    assert (len(flat.rooms), flat.count("balcony")) == (16, 2)
    assert "NOT_DEFINED" in review_reasons(flat)[0]


def test_swiss_fittings_tell_a_wc_from_a_bathroom(tmp_path):
    rooms = [("area", "BATHROOM", box(x, -2.1, x + 1.7, -0.1)) for x in (0, 2)]
    kinds = {"TOILET": (0.2, 2.2), "BATHTUB": (1,)}
    fittings = [
        ("feature", kind, box(x, -2, x + 0.5, -1.3)) for kind, places in kinds.items() for x in places
    ]
    (plan,) = plans(swiss(tmp_path / "g.csv", [(1, "a", 1, 0, "", [*SWISS_FLAT, *rooms, *fittings])]))
    assert sorted(room.subtype for room in plan.rooms if room.type == "bathroom") == ["bath", "wc"]
