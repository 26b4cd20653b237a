"""Buildings with known answers: their figures, key plans and named queries, by Python, command and HTTP."""

from dataclasses import replace
from xml.etree import ElementTree

import pytest

from rfpa_catalog.errors import NotFoundError
from rfpa_catalog.search.named_queries import named_queries
from tests.conftest import emptied
from tests.support.command import Command
from tests.support.floors import flat, row_of_flats, write_floors
from tests.support.plans import room, two_bed
from tests.support.service import Service, answer

BLOCK = "Mill Lane/block.geojson"
ODD_NAME = "<b>&amp"


@pytest.fixture(scope="module")
def library(database, tmp_path_factory):
    """A block, a lone floor, two flats with no landing, and a plan with no building.

    The block has two flats on each of three floors, and a lift by the bedroom of the second. On the top floor
    the first has its living room and bedroom the other way round. Below, the second has a room
    of unknown use in place of its kitchen.
    """
    folder = tmp_path_factory.mktemp("buildings")
    block = [part for storey in (0, 1) for part in row_of_flats(2, storey, corridor="Access deck")]
    block += [*flat(0, 2, living="Bedroom", bedroom="Living"), *flat(8, 2), *row_of_flats(2, 2)[-3:]]
    block += [room("Lift", 16, 3, 18, 5, storey) for storey in range(3)]
    block[block.index(room("Kitchen", 8, 0, 11, 3, 1))] = room("Xyzzy", 8, 0, 11, 3, 1)
    with emptied(database) as catalog:
        catalog.ingest(write_floors(folder / "block.geojson", block), project="Mill Lane")
        catalog.ingest(
            write_floors(folder / f"{ODD_NAME}.geojson", row_of_flats(1, 3) + flat(8, 3)), project="Other"
        )
        catalog.ingest(write_floors(folder / "pair.geojson", flat(0) + flat(12)), project="Other")
        catalog.add([replace(two_bed(), plan_id="bare")], project="Other")
        yield catalog


@pytest.fixture(scope="module")
def mill_lane(library):
    return library.acting_as("ann", projects=["Mill Lane"])


def flats(rows, *columns):
    """Each row as its flat's number, which runs from west to east and upwards, and some of its values."""
    return [(int(row["plan_id"].rpartition("#")[2]), *(row[key] for key in columns)) for row in rows]


def test_a_buildings_row(mill_lane):
    (row,) = mill_lane.buildings()
    assert row == {
        "building_id": row["building_id"],
        **{"project": "Mill Lane", "name": "block.geojson", "file_id": BLOCK, "floors": 3, "plans": 6},
        **{"unit_mix": {"1-bed": 5}, "needs_review": 1, "flats_per_core": 2, "untraced": False},
        **{"net_area": 336, "gross_area": 425, "net_to_gross": 0.791},
    }


def test_a_building_is_named_by_its_id_its_file_or_a_plan(library):
    found = library.building(BLOCK)
    assert library.building(found["building_id"]) == library.building(f"{BLOCK}#3") == found
    assert [(floor["storey"], floor["plans"], floor["cores"]) for floor in found["floors"]] == [
        (storey, 2, 1) for storey in range(3)
    ]
    assert flats(found["plans"], "entrance_floor", "top_floor", "entered_from")[3:5] == [
        (4, 1, False, "deck"),
        (5, 2, True, "corridor"),
    ]
    with pytest.raises(NotFoundError, match="no building 'Other/bare'"):
        library.building("Other/bare")


def test_what_is_not_drawn_gives_no_figure(library):
    row = library.building("Other/pair.geojson")
    assert (row["net_area"], row["net_to_gross"], row["flats_per_core"]) == (112, None, None)


def test_pages_and_projects(library, mill_lane):
    page = library.buildings(limit=1, offset=2)
    assert (page.total, [row["name"] for row in page]) == (3, ["pair.geojson"])
    assert library.buildings(project="Other").total == 2
    theirs = page[0]["building_id"]
    for ask in (mill_lane.building, mill_lane.key_plan, lambda _: mill_lane.buildings(project="Other")):
        with pytest.raises(NotFoundError):
            ask(theirs)


@pytest.mark.parametrize(
    ("name", "columns", "expected"),
    [
        ("bedroom_beside_lift", ["bedroom", "length"], [(n, "Bedroom", 2) for n in (2, 4, 6)]),
        ("bedroom_beside_core", ["beside"], [(n, "lift") for n in (2, 4, 6)]),
        ("bedroom_beside_living", ["lies"], [(1, "against"), (3, "against"), (3, "under"), (5, "over")]),
        ("unstacked_wet_rooms", ["room", "over"], [(6, "Kitchen", ["other"])]),
        ("deck_access", ["entrance_floor"], [(1, 0), (2, 0), (3, 1), (4, 1)]),
    ],
)
def test_named_queries(mill_lane, name, columns, expected):
    assert flats(mill_lane.query_rows(name), *columns) == expected
    phrase, matches = named_queries()[name].words[0], {row[0] for row in expected}
    found, others = mill_lane.find(phrase), mill_lane.find(f"without {phrase}")
    assert {number for (number,) in flats(found)} == matches
    assert matches.isdisjoint(number for (number,) in flats(others))
    assert len(found) + len(others) + sum(found.left_out.values()) == 6


def test_flats_a_core(mill_lane):
    rows = mill_lane.query_rows("flats_per_core")
    assert [(row["storey"], row["flats"], row["flats_per_core"]) for row in rows] == [
        (n, 2, 2) for n in range(3)
    ]


@pytest.mark.parametrize(
    ("name", "matches", "left_out"),
    [
        ("bedroom_beside_core", 0, {"core": 2}),
        ("bedroom_beside_living", 1, {"neighbours": 3}),
        ("unstacked_wet_rooms", 0, {"below": 2}),
        ("flats_per_core", 1, {"landing": 3}),
        ("deck_access", 0, {"deck": 4}),
    ],
)
def test_a_plan_that_cannot_tell_is_left_out_once(library, name, matches, left_out):
    found = library.acting_as("bo", projects=["Other"]).query_rows(name)
    assert (len(found), found.left_out) == (matches, {"building": 1, **left_out})


def drawn(svg):
    return [each.get("data-plan") for each in ElementTree.fromstring(svg).iter() if each.get("data-plan")]


def test_key_plans(library):
    assert drawn(library.key_plan(BLOCK)) == [f"{BLOCK}#{number}" for number in range(1, 7)]
    assert drawn(library.key_plan(BLOCK, storey=1)) == drawn(library.key_plan(f"{BLOCK}#4"))
    assert ">needs review<" in library.key_plan(BLOCK, storey=1)
    assert drawn(library.key_plan(f"Other/{ODD_NAME}.geojson"))[0] == f"Other/{ODD_NAME}.geojson#1"
    with pytest.raises(NotFoundError, match="nothing on storey 7"):
        library.key_plan(BLOCK, storey=7)


def test_the_commands(library, database, tmp_path):
    rfpa = Command(database)
    assert rfpa.json("buildings") == library.buildings()
    assert "1-bed: 5, 1 plan to review" in rfpa("buildings", "--project", "Mill Lane").stdout
    building = library.building(BLOCK)
    assert rfpa.json("show", building["building_id"], "-o", tmp_path / "key.svg") == building
    assert len(drawn((tmp_path / "key.svg").read_text(encoding="utf-8"))) == 6
    assert len(rfpa("show", BLOCK, "--format", "csv").stdout.splitlines()) == 4
    assert "no plan" in rfpa("show", "Mill Lane/none.geojson", code=1).stderr


def test_over_http_a_limited_token_sees_its_own_buildings(library, tmp_path):
    theirs = library.buildings(project="Other")[0]["building_id"]
    with Service(library, tmp_path) as service:
        client = service.client("ann", projects=["Mill Lane"])
        assert answer(client.get("/api/buildings")) == {"total": 1, "buildings": library.buildings(limit=1)}
        assert len(answer(client.get("/api/building", params={"id": BLOCK}))["plans"]) == 6
        assert len(drawn(client.get("/api/building/drawing", params={"id": BLOCK, "storey": 0}).text)) == 2
        for route in ("/api/building", "/api/building/drawing"):
            for name in (theirs, "Other/pair.geojson", "Other/pair.geojson#1"):
                assert client.get(route, params={"id": name}).status_code == 404
