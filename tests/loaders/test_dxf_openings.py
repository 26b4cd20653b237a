"""The doors and windows of DXF drawings."""

import math

import pytest
import shapely

from tests.support.dxf_authoring import (
    DOORS,
    FLAT,
    Draft,
    assert_the_flat,
    dart,
)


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


@pytest.mark.parametrize(("faces", "opened"), [((), True), ((5.5, 5.7), False)])
def test_a_partition_on_a_layer_of_its_own_is_no_way_through(tmp_path, faces, opened):
    doors = [*DOORS[:4], DOORS[5]]
    draft = Draft().rooms().names().doors(doors).walls(gaps=[*doors, ((6.9, 5.6), (8.9, 5.6))])
    for y in faces:
        draft.line((6.9, y), (8.9, y), "K7")
    (plan,) = draft.plans(tmp_path)
    assert any(link.kind == "open" for link in plan.links) == opened


def test_rooms_drawn_to_centre_lines_are_not_open_to_each_other(tmp_path):
    draft = Draft().names().doors()
    for _, box in FLAT:
        draft.outline(shapely.box(*box), "Rooms")
    assert_the_flat(draft.plans(tmp_path), tolerance=0.2)


def test_windows_say_which_way_rooms_face(tmp_path):
    draft = Draft().flat().windows()
    dart(draft.doc.blocks.new("North"))
    draft.space.add_blockref("North", (20, 0), {"rotation": -90})
    (plan,) = draft.plans(tmp_path)
    assert [plan.facing(room) for room in plan.rooms] == [["E"], ["E"], [], ["W"], ["W"], []]
