"""Doors, windows, north, views and dwellings of DXF drawings."""

import math

import pytest
import shapely

from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.export import convention
from rfpa_catalog.metrics.category import categorize
from rfpa_catalog.metrics.program import program
from rfpa_catalog.reading.assembly import assemble
from rfpa_catalog.reading.profile import Profile
from rfpa_catalog.reading.review import review_reasons
from rfpa_loaders import dxf
from rfpa_loaders.storeys import TOP, storey_number
from tests.block_of_flats import block_of_flats
from tests.dxf_authoring import (
    DOORS,
    DOWNSTAIRS,
    FLAT,
    PROGRAM,
    UPSTAIRS,
    Draft,
    assert_the_flat,
    net,
    ways,
)
from tests.shared import DATA, needs_shared

HOUSE = "1-1-1-1-0-hall2"


def arc_and_leaf(block):
    block.add_arc((0, 0), 1, 0, 90)
    block.add_lwpolyline([(0, 0), (0.04, 0), (0.04, 1), (0, 1)], close=True)


def bulge_and_leaf(block):
    block.add_lwpolyline([(1, 0, math.tan(math.pi / 8)), (0, 1, 0), (0, 0, 0)], format="xyb")


def steps_and_leaf(block):
    arc = [(math.cos(step * math.pi / 16), math.sin(step * math.pi / 16)) for step in range(9)]
    block.add_lwpolyline([*arc, (0, 0)])


def ajar(block):
    block.add_arc((0, 0), 1, 0, 45)
    block.add_line((0, 0), (0.707, 0.707))


def sliding(block):
    block.add_lwpolyline([(0, 0), (0.55, 0), (0.55, 0.04), (0, 0.04)], close=True)
    block.add_lwpolyline([(0.45, 0), (1, 0), (1, -0.04), (0.45, -0.04)], close=True)


def double(block):
    for hinge, start in ((0, 0), (1, 90)):
        block.add_arc((hinge, 0), 0.5, start, start + 90)
        block.add_line((hinge, 0), (hinge, 0.5))


@pytest.mark.parametrize("draw", [arc_and_leaf, bulge_and_leaf, steps_and_leaf, ajar, sliding, double])
@pytest.mark.parametrize("mirror", [1, -1])
def test_door_blocks(tmp_path, draw, mirror):
    draft = Draft().rooms().names()
    draw(draft.doc.blocks.new("Door 900"))
    for (x0, y0), (x1, y1) in DOORS:
        width, turn = math.hypot(x1 - x0, y1 - y0), math.degrees(math.atan2(y1 - y0, x1 - x0))
        draft.space.add_blockref(
            "Door 900", (x0, y0), {"rotation": turn, "xscale": width, "yscale": mirror * width}
        )
    plans = draft.plans(tmp_path)
    assert_the_flat(plans)
    assert sorted(round(link.length, 1) for link in plans[0].links if link.kind == "door") == [
        0.8,
        *[0.9] * 4,
    ]
    assert [opening.kind for opening in plans[0].openings].count("entrance") == 1


@pytest.mark.parametrize("walled", [True, False])
def test_loose_arcs_are_doors_but_a_shower_tray_is_not(tmp_path, walled):
    draft = Draft().rooms().names().doors(layer="0")
    draft.space.add_arc((6.9, 9.5), 0.9, 270, 360)
    assert_the_flat((draft.walls() if walled else draft).plans(tmp_path))


def test_a_gap_in_a_wall_is_a_way_through(tmp_path):
    (plan,) = Draft().flat().walls(gaps=[*DOORS, ((5, 1), (5, 2.5))]).plans(tmp_path)
    opened = [link for link in plan.links if link.kind == "open"]
    assert [(plan.rooms[link.a].name, plan.rooms[link.b].name) for link in opened] == [
        ("Living room", "Kitchen")
    ]


def test_rooms_drawn_to_centre_lines_are_not_open_to_each_other(tmp_path):
    draft = Draft().names().doors()
    for _, box in FLAT:
        draft.outline(shapely.box(*box), "Rooms")
    assert_the_flat(draft.plans(tmp_path), tolerance=0.2)


def dart(space, layer="0"):
    space.add_lwpolyline([(0, 1), (-0.4, -1), (0, -0.5), (0.4, -1)], close=True, dxfattribs={"layer": layer})


def dart_to_the_east(space):
    space.add_lwpolyline([(1, 0), (-1, 0.4), (-0.5, 0), (-1, -0.4)], close=True)


def barbed_line(space):
    for end in ((0, -1), (-0.2, 0.6), (0.2, 0.6)):
        space.add_line((0, 1), end)


def arrow_with_drawn_letter(space):
    barbed_line(space)
    space.add_lwpolyline([(-0.15, 1.2), (-0.15, 1.6), (0.15, 1.2), (0.15, 1.6)])


def needle(space):
    space.add_circle((0, 0), 1)
    space.add_line((0, 0), (0, 1))


def rose_with_letter(space):
    corners = [(0, 1), (0.2, 0.2), (1, 0), (0.2, -0.2), (0, -1), (-0.2, -0.2), (-1, 0), (-0.2, 0.2)]
    space.add_lwpolyline(corners, close=True)
    space.add_text("N", height=0.3, dxfattribs={"insert": (-1.5, -0.15)})


def crossed_ring(space):
    space.add_circle((0, 0), 1)
    space.add_line((-1, 0), (1, 0))
    space.add_line((0, -1), (0, 1))


@pytest.mark.parametrize(
    ("draw", "placing", "north"),
    [
        (dart, {}, 0),
        (dart, {"rotation": 30}, 330),
        (dart, {"rotation": 30, "yscale": -1}, 150),
        (dart, {"rotation": 30, "extrusion": (0, 0, -1)}, 30),
        (dart_to_the_east, {"rotation": -20}, 110),
        (barbed_line, {"rotation": 200}, 160),
        (arrow_with_drawn_letter, {"rotation": 15}, 345),
        (needle, {"rotation": -75}, 75),
        (rose_with_letter, {"rotation": 10}, 260),
        (crossed_ring, {"rotation": 10}, None),
    ],
)
def test_north_blocks(tmp_path, draw, placing, north):
    draft = Draft().flat()
    draw(draft.doc.blocks.new("North arrow"))
    draft.space.add_blockref("North arrow", (20, 20), placing)
    (plan,) = draft.plans(tmp_path)
    assert plan.north_source == ("unknown" if north is None else "file")
    assert plan.north == pytest.approx(north or 0, abs=0.01)


@pytest.mark.parametrize(("second", "source"), [(31, "file"), (120, "unknown")])
def test_two_north_arrows_must_agree(tmp_path, second, source):
    draft = Draft().flat()
    dart(draft.doc.blocks.new("Nordpfeil"))
    for x, turn in ((20, 30), (30, second)):
        draft.space.add_blockref("Nordpfeil", (x, 0), {"rotation": turn})
    assert draft.layouts(tmp_path)[0].north_source == source


@pytest.mark.parametrize(("letter_at", "source"), [(1.2, "file"), (-1.5, "unknown")])
def test_a_loose_arrow_needs_its_letter_at_its_tip(tmp_path, letter_at, source):
    draft = Draft()
    dart(draft.space)
    draft.text("N", (-0.1, letter_at), height=0.3)
    assert draft.flat(at=(10, 10)).layouts(tmp_path)[0].north_source == source


@pytest.mark.parametrize(("block", "caption"), [("Plan North Arrow", ""), ("North arrow", "PROJECT NORTH")])
def test_project_north_is_not_north(tmp_path, block, caption):
    draft = Draft().flat()
    dart(draft.doc.blocks.new(block))
    draft.space.add_blockref(block, (20, 0))
    draft.text(caption, (19.5, -1.5))
    assert draft.layouts(tmp_path)[0].north_source == "unknown"
    dart(draft.doc.blocks.new("True north"))
    draft.space.add_blockref("True north", (30, 0), {"rotation": -40})
    assert draft.layouts(tmp_path)[0].north == pytest.approx(40)


def test_a_grid_line_called_n_is_no_arrow(tmp_path):
    draft = Draft().flat()
    draft.space.add_circle((4, 12), 0.4)
    draft.line((4, 11.6), (4, 10), "0")
    draft.text("N", (3.9, 11.85), height=0.3)
    assert draft.layouts(tmp_path)[0].north_source == "unknown"


def test_windows_say_which_way_rooms_face(tmp_path):
    draft = Draft().flat().windows()
    dart(draft.doc.blocks.new("North"))
    draft.space.add_blockref("North", (20, 0), {"rotation": -90})
    (plan,) = draft.plans(tmp_path)
    assert [plan.facing(room) for room in plan.rooms] == [["E"], ["E"], [], ["W"], ["W"], []]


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
        ("Dachgeschoss", TOP),
        ("Rez-de-chaussée", 0),
        ("Planta primera", 1),
        ("1. KERROS", 1),
        ("FLOOR PLAN 1:50", None),
        ("Floor 1:50", None),
        ("Flat 2 floor plan", None),
        ("House 1 Floor 2", 2),
        ("Geschoss", None),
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


def sample(name):
    (layout,) = dxf.read(DATA / "dxf" / f"{name}.dxf", Profile())
    return layout, assemble(layout)


@needs_shared
def test_swiss_five_flats():
    layout, found = sample("swiss-five-flats")
    assert sorted(plan.count("bedroom") for plan in found.plans) == [1, 2, 3, 3, 3]
    rooms = [room for plan in found.plans for room in plan.rooms]
    assert len(rooms) == 47
    assert max(abs(room.area - room.declared_area) for room in rooms) < 0.3
    assert not found.unpaired_doors
    assert not any(map(review_reasons, found.plans))
    assert layout.north == pytest.approx(80, abs=1)


@needs_shared
def test_swiss_two_flats():
    layout, found = sample("swiss-two-flats")
    assert sorted(plan.count("bedroom") for plan in found.plans) == [2, 4]
    assert sorted(room.name for room in found.shared) == ["Lift", "Stair"]
    assert not any(map(review_reasons, found.plans))
    assert layout.north == pytest.approx(315, abs=1)


@needs_shared
def test_types_in_layer_names():
    layout, found = sample("types-in-layer-names")
    (plan,) = found.plans
    assert {"HALLWAY", "UTILITY", "PANTRY"} < {room.name for room in plan.rooms}
    assert layout.origins["units"].startswith("millimetres")
    assert review_reasons(plan)  # it is only the ground floor


@needs_shared
def test_simple_rooms():
    assert [(len(plan.rooms), plan.count("bedroom")) for plan in sample("simple-rooms")[1].plans] == [(13, 3)]


@needs_shared
def test_walls_and_labels():
    layout, found = sample("walls-and-labels")
    (plan,) = found.plans
    assert (plan.count("bedroom"), plan.count("bathroom"), review_reasons(plan)) == (3, 3, [])
    assert layout.origins["units"].startswith("inches")


@needs_shared
@pytest.mark.parametrize("name", ["walls-only", "plumbing"])
def test_drawings_with_no_rooms(name):
    with pytest.raises(UnreadableError, match=r"no (room )?outlines.*draw each room"):
        sample(name)
