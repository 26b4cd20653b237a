"""The views, storeys and dwellings of DXF drawings."""

import pytest
import shapely

from rfpa_catalog.building.assembly import assemble
from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.metrics.category import categorize
from rfpa_catalog.metrics.program import program
from rfpa_catalog.reading import convention
from rfpa_loaders.storey_titles import ATTIC, storey_number
from tests.support.block_of_flats import block_of_flats
from tests.support.dxf_authoring import (
    DOWNSTAIRS,
    FLAT,
    PROGRAM,
    UPSTAIRS,
    Draft,
    assert_the_flat,
    dart,
    net,
    ways,
)

HOUSE = "1-1-1-1-0-hall2"


@pytest.mark.parametrize(
    ("title", "number"),
    [
        ("GROUND FLOOR PLAN 1:100", 0),
        ("Proposed first floor", 1),
        ("2nd Floor", 2),
        ("Level -1", -1),
        ("Grundriss 3. OG", 3),
        ("Obergeschoss", 1),
        ("2. UG", -2),
        ("Dachgeschoss", ATTIC),
        ("Rez-de-chaussée", 0),
        ("Planta primera", 1),
        ("1. KERROS", 1),
        ("FLOOR PLAN 1:50", None),
        ("Floor 1:50", None),
        ("Flat 2 floor plan", None),
        ("House 1 Floor 2", 2),
        ("Geschoss", None),
        ("PLANTA BAIXA - TERREO", 0),
        ("2do NIVEL", 2),
        ("G.F PLAN", 0),
        ("FIRST FLOOR 850 SQ FT", 1),
        ("DENAH LANTAI II", 2),
        ("二层平面图", 1),
        ("План 1 этажа", 1),
        ("PISO 45x45", None),
    ],
)
def test_storey_titles(title, number):
    assert storey_number(title) == number


@pytest.mark.parametrize("titles", [("Ground floor", "First floor"), (None, None)])
@pytest.mark.parametrize("upstairs_at", [(14, 3), (0, 11), (-15, 0)])
def test_storeys_side_by_side_are_one_house(tmp_path, titles, upstairs_at):
    draft = Draft().storey(DOWNSTAIRS, (0, 0), titles[0]).storey(UPSTAIRS, upstairs_at, titles[1])
    (plan,) = draft.plans(tmp_path)
    assert (program(plan), plan.storeys, review_reasons(plan)) == (HOUSE, (0, 1), [])
    assert frozenset(("Hall", "Landing")) in ways(plan)
    rooms = {room.name: room.polygon for room in plan.rooms}
    assert (rooms["Bedroom"] ^ rooms["Living room"]).area < 1e-6


def test_stairs_come_before_outlines(tmp_path):
    wider = [*UPSTAIRS, ("Bedroom 2", (-3, 0, 0, 7)), ("Bedroom 3", (9, 0, 13, 7))]
    draft = Draft().storey(DOWNSTAIRS, (0, 0), "EG").storey(wider, (20, 0), "OG")
    (layout,) = draft.layouts(tmp_path)
    assert (layout.spaces[3].polygon ^ layout.spaces[0].polygon).area < 1e-6


def test_storeys_with_no_stair_go_by_their_outlines(tmp_path):
    draft = Draft().storey(DOWNSTAIRS, (0, 0), stair=False).storey(UPSTAIRS, (20, 5), stair=False)
    (layout,) = draft.layouts(tmp_path)
    assert (layout.spaces[3].polygon ^ layout.spaces[0].polygon).area < 1e-6
    (plan,) = draft.plans(tmp_path)
    assert program(plan) == HOUSE


def test_flats_side_by_side_stay_apart(tmp_path):
    plans = Draft().flat().flat(at=(14, 0)).plans(tmp_path)
    assert [(program(plan), plan.storeys, review_reasons(plan)) for plan in plans] == [
        (PROGRAM, (0,), [])
    ] * 2


def test_two_options_of_a_house_are_two_houses(tmp_path):
    draft = Draft()
    for x, option in ((0, "A"), (30, "B")):
        draft.storey(DOWNSTAIRS, (x, 0), f"Option {option}: ground floor")
        draft.storey(UPSTAIRS, (x + 15, 0), f"Option {option}: first floor")
    assert [(program(plan), review_reasons(plan)) for plan in draft.plans(tmp_path)] == [(HOUSE, [])] * 2


def test_two_versions_of_one_storey_are_doubted(tmp_path):
    draft = Draft().storey(DOWNSTAIRS, (0, 0), "Ground floor")
    draft.storey(UPSTAIRS, (15, 0), "First floor").storey(UPSTAIRS, (30, 0), "First floor, option 2")
    plans = draft.plans(tmp_path)
    assert plans
    assert all(review_reasons(plan) for plan in plans)


def test_untitled_storeys_of_two_houses_are_doubted(tmp_path):
    draft = Draft()
    for place, rooms in enumerate((DOWNSTAIRS, DOWNSTAIRS, UPSTAIRS, UPSTAIRS)):
        draft.storey(rooms, (14 * place, 0))
    plans = draft.plans(tmp_path)
    assert len(plans) == 2
    assert all(map(review_reasons, plans))


def test_an_untitled_storey_may_have_a_second_living_room(tmp_path):
    upstairs = [*UPSTAIRS, ("Family room", (9, 0, 13, 7))]
    (plan,) = Draft().storey(DOWNSTAIRS, (0, 0)).storey(upstairs, (14, 0)).plans(tmp_path)
    assert (plan.storeys, plan.count("living")) == ((0, 1), 2)


@pytest.mark.parametrize("more", [[], [("Bedroom", (9, 0, 13, 7))]])
def test_one_floor_of_a_house_is_doubted(tmp_path, more):
    (plan,) = Draft().storey([*DOWNSTAIRS, *more], (0, 0)).plans(tmp_path)
    assert "a storey that is not drawn" in review_reasons(plan)[0]


@pytest.mark.parametrize("section", ["Section A-A", ""])
def test_sections_and_ceiling_plans_are_no_dwellings(tmp_path, section):
    draft = Draft()
    for x, title in ((0, "Floor plan"), (15, "Reflected ceiling plan")):
        draft.flat(at=(x, 0)).text(title, (0, -2), height=0.4)
    cut = [("Living room", (0, 0, 5, 2.8)), ("Bedroom 1", (5, 0, 9, 2.8))]
    draft.at = 30, 0
    draft.rooms(cut, "0").names(cut).text(section, (0, -2), height=0.4)
    assert_the_flat(draft.plans(tmp_path))


def test_a_flat_number_goes_to_the_rooms_in_its_outline(tmp_path):
    draft = Draft()
    for x, number in ((0, "Whg 1.01"), (9, "Whg 1.02")):
        draft.flat(at=(x, 0)).outline(shapely.box(0, 0, 9, 9.6), "Brutto")
        draft.text(number, (1, 1))
    (layout,) = draft.layouts(tmp_path)
    assert [space.groups for space in layout.spaces] == [("Whg 1.01",)] * 6 + [("Whg 1.02",)] * 6


@pytest.mark.parametrize("outlined", [True, False])
@pytest.mark.parametrize("options", [{}, {"maisonette": True, "cellar": True}])
def test_a_block_of_flats_gives_the_same_dwellings(tmp_path, options, outlined):
    block = block_of_flats(8, **options)
    draft = Draft(unit=0.001, declares=4)
    for storey in block.storeys:
        draft.at = 45 * storey, 0
        draft.text(f"Level {storey}", (0, -14), height=0.6)
        rooms = [(room.name, room.box) for room in block.rooms if room.storey == storey]
        gaps = {
            kind: [(gap.start, gap.end) for gap in block.gaps if (gap.kind, gap.storey) == (kind, storey)]
            for kind in ("door", "window", "opening")
        }
        draft.rooms(rooms if outlined else []).names(rooms).doors(gaps["door"]).windows(gaps["window"])
        draft.walls(rooms, [ends for each in gaps.values() for ends in each])
        for stair in block.stairs:
            if storey in (stair.lower, stair.upper):
                draft.stair(stair.shape.bounds)
    plans = draft.plans(tmp_path)
    assert sorted(plan.count("bedroom") for plan in plans) == sorted(block.bedrooms.values())
    assert [reason for plan in plans for reason in review_reasons(plan)] == []
    ours, theirs = (categorize(each) for each in (plans, assemble(block.layout()).plans))
    assert sorted(each.location_signature for each in ours) == sorted(
        each.location_signature for each in theirs
    )


def test_the_layer_convention_is_read_exactly(tmp_path):
    draft = Draft()
    dart(draft.doc.blocks.new("NORTH"))
    storeys = [("A#1", 0, ["living", "bedroom"]), ("A#1", 1, ["other", "study"]), ("B", 0, ["hall", "hall"])]
    for place, (dwelling, storey, types) in enumerate(storeys):
        draft.at = 20 * place, 0
        draft.outline(shapely.box(-3, -3, 12, 9), convention.FRAMES)
        draft.text(dwelling, (-2, -2), convention.FRAMES)
        draft.text(f"Storey {storey}", (2, -2), convention.STOREYS)
        for room_type, (_, box) in zip(types, FLAT, strict=False):
            draft.outline(net(box), convention.room_layer(room_type))
        draft.names([("WC 12 m2", FLAT[0][1])], convention.NAMES)
        draft.line((5, 1), (5, 2), convention.OPENINGS["opening" if storey else "door"])
        if place == 0:
            draft.line((6, 0), (7, 0), convention.OPENINGS["entrance"])
            draft.outline(shapely.box(1, 1, 2, 2), convention.STAIRS)
            draft.space.add_blockref("NORTH", (10, 7), {"rotation": -50, "layer": convention.NORTH})
    first, second = draft.plans(tmp_path)
    assert (first.dwelling, first.north, first.north_source) == ("A#1", 50, "file")
    assert (program(first), first.rooms[0].name) == ("1-1-0-0-0-study1-other1", "WC 12 m2")
    links = {(*sorted(first.rooms[i].type for i in link[:2]), link.kind) for link in first.links}
    assert links == {("bedroom", "living", "door"), ("other", "study", "open"), ("living", "other", "stair")}
    assert [opening.kind for opening in first.openings].count("entrance") == 1
    assert (second.dwelling, program(second), second.north_source) == ("B", "0-0-0-0-0-hall2", "unknown")
