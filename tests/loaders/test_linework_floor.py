"""Rooms, doors and windows from plain linework."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest
import shapely
from shapely import LineString, box

from rfpa_catalog.layout import Gap
from rfpa_loaders.linework.drawing import Instance, Paths, SourceDrawing, Style
from rfpa_loaders.linework.floor import floor_from_walls, read_floor
from rfpa_loaders.linework.lines import Lines, Repeats
from rfpa_loaders.linework.room_names import RoomName
from rfpa_loaders.linework.swings import curves_in, swings_in
from tests.support.office_drawings import CHOICES, Manner, drawn, judge

PLAIN = vars(Manner())
SHELL = box(-0.2, -0.2, 8.2, 4.2) - box(0, 0, 8, 4)
TWO_ROOMS = SHELL | box(4, 1, 4.1, 4) | box(4, 0, 4.1, 0.15)
NAMES = [RoomName(2, 2, "Living", "living"), RoomName(6, 2, "Bed", "bedroom")]


def drawing_of(*shapes):
    lines = [
        part.coords for shape in shapes for part in shapely.get_parts(shape.boundary if shape.area else shape)
    ]
    return SourceDrawing(Paths.of(lines))


def summary(floor):
    rooms = sorted((space.name, space.polygon.area) for space in floor.spaces)
    return [name for name, _ in rooms], [area for _, area in rooms], sorted(gap.kind for gap in floor.gaps)


@pytest.mark.parametrize(
    ("part", "choice"), [(part, each) for part in CHOICES for each in dict.fromkeys(CHOICES[part])]
)
def test_each_manner_of_drawing_gives_the_flat_and_its_doors(part, choice):
    sample = drawn(1, "corridor-one-bed", **PLAIN | {part: choice})
    outcome, why, ways = judge(sample, read_floor(sample.drawing, sample.names))
    assert outcome == "right", why
    assert ways["both"] == ways["found"] == ways["true"]


@pytest.mark.parametrize("seed", range(6))
def test_a_reading_is_the_same_turned_mirrored_moved_and_exploded(seed):
    random, sample = Random(seed), drawn(seed, layers="numbered", block=False)
    angle, mirror = random.uniform(0, 2 * np.pi), random.choice((1, -1))
    cos, sin = np.cos(angle), np.sin(angle)
    transform = np.array([[cos * mirror, sin * mirror], [-sin, cos], [2.6e6, random.uniform(-1e6, 1e6)]])
    segments, path = sample.drawing.strokes.segments()
    strokes = Paths.of(segments, sample.drawing.strokes.style[path]).transformed(transform)
    moved = replace(sample.drawing, strokes=strokes, fills=sample.drawing.fills.transformed(transform))
    names = [
        RoomName(*(np.array(name[:2]) @ transform[:2] + transform[2]), *name[2:]) for name in sample.names
    ]
    before, after = summary(read_floor(sample.drawing, sample.names)), summary(read_floor(moved, names))
    assert (after[0], len(after[2])) == (before[0], len(before[2]))
    assert after[2].count("window") == before[2].count("window")
    assert after[1] == pytest.approx(before[1], rel=0.05)


def test_outlines_lie_on_the_walls_with_few_corners():
    sample = drawn(2, "corridor-one-bed", **PLAIN | {"furniture": True})
    rooms = {room.name: room.shape for room in sample.rooms}
    for space in read_floor(sample.drawing, sample.names).spaces:
        if space.name in ("Bedroom", "Bathroom", "Store"):
            assert len(space.polygon.exterior.coords) == 5
            assert space.polygon.hausdorff_distance(rooms[space.name]) < 0.02


def test_rooms_with_no_name_are_typed_by_the_shapes_in_them():
    sample = drawn(2, "corridor-one-bed", **PLAIN | {"furniture": True})
    typed = {space.type: space.typed_by for space in read_floor(sample.drawing, []).spaces}
    assert [typed.get(use) for use in ("bedroom", "bathroom", "hall")] == ["contents"] * 3


def test_a_block_is_known_by_its_name():
    walls, bed = drawing_of(TWO_ROOMS).strokes, Paths.of([box(6, 2, 7, 3).exterior.coords], 1, instance=0)
    view = SourceDrawing(Paths.joined([walls, bed]), styles=[Style(), Style(in_block=True)])
    view.instances.append(Instance("Doppelbett", "0", np.eye(3, 2)))
    assert {space.type for space in read_floor(view, NAMES[:1]).spaces} == {None, "bedroom"}


def test_a_name_with_no_walls_round_it_gets_no_room_and_a_doubt_at_its_place():
    floor = read_floor(drawing_of(TWO_ROOMS), [*NAMES, RoomName(20, 9, "Bed 2", "bedroom")])
    assert sorted(floor.named) == [(0,), (1,)]
    assert floor.doubts == [("no_room", pytest.approx(20), pytest.approx(9), "Bed 2")]


def test_two_bedrooms_with_no_wall_between_are_one_room_in_doubt():
    floor = read_floor(
        drawing_of(SHELL), [RoomName(2, 2, "Bed 1", "bedroom"), RoomName(6, 2, "Bed 2", "bedroom")]
    )
    assert floor.named == [(0, 1)]
    assert [doubt.kind for doubt in floor.doubts] == ["shared_room"]


def test_doors_are_unknown_where_none_is_drawn():
    floor = read_floor(drawing_of(SHELL | box(4, 0, 4.1, 4)), NAMES)
    assert (len(floor.spaces), floor.gaps, floor.doors_known) == (2, [], False)


def test_the_true_scale_scores_best():
    sample = drawn(3, "corridor-one-bed", **PLAIN)

    def score(scale):
        view = replace(sample.drawing, strokes=sample.drawing.strokes.transformed(np.eye(3, 2) * scale))
        return read_floor(
            view, [name._replace(x=name.x * scale, y=name.y * scale) for name in sample.names]
        ).score

    assert score(1) > max(score(0.4), score(2.54))


@pytest.mark.parametrize(
    "view", [SourceDrawing(), drawing_of(LineString([(0, 0), (0.01, 0)])), drawing_of(box(0, 0, 1, 1))]
)
@pytest.mark.parametrize("names", [[], NAMES])
def test_a_view_with_no_walls_has_no_rooms(view, names):
    floor = read_floor(view, names)
    assert (floor.spaces, floor.score, len(floor.doubts)) == ([], 0, len(names))


@pytest.mark.parametrize("seed", range(8))
def test_random_strokes_give_valid_rooms_or_none(seed):
    random = np.random.default_rng(seed)
    corners = random.uniform(0, 9, (40, 2)).round(1)
    shapes = [box(*at, *(at + random.choice([0.1, 0.2, 0.5, 3], 2))) for at in corners]
    shapes += [LineString(random.uniform(0, 9, (3, 2))) for _ in range(5)]
    floor = read_floor(drawing_of(*shapes), NAMES[: seed % 3])
    assert all(space.polygon.is_valid and space.polygon.area for space in floor.spaces)
    assert 0 <= floor.score <= 1


def test_a_models_door_opens_a_wall_that_is_not_broken_for_it():
    floor = floor_from_walls([SHELL, box(4, 0, 4.1, 4)], [Gap("door", box(4, 1, 4.1, 1.9))], NAMES)
    assert summary(floor) == (["Bed", "Living"], pytest.approx([15.6, 16], abs=0.1), ["door"])


def test_treads_are_a_stair_and_tiles_are_not():
    treads = [LineString([(1 + 0.27 * step, 3), (1 + 0.27 * step, 4)]) for step in range(9)]
    joints = [LineString([(1, y), (3.16, y)]) for y in (3, 3.25, 3.5, 3.75, 4)]
    (stair,) = read_floor(drawing_of(TWO_ROOMS, *treads), NAMES).stairs
    assert stair.bounds == pytest.approx((1, 3, 3.16, 4), abs=0.01)
    assert not read_floor(drawing_of(TWO_ROOMS, *treads, *joints), NAMES).stairs


def test_a_swing_is_found_where_it_runs_on_into_a_jamb():
    turns = np.linspace(0, np.pi / 2, 13)
    points = np.vstack([(0.8, -0.1), 0.8 * np.column_stack([np.cos(turns), np.sin(turns)])])
    segments = np.stack([points[:-1], points[1:]], axis=1)
    swing = swings_in(segments, curves_in(segments))[0]
    assert (*swing.hinge, swing.width) == pytest.approx((0, 0, 0.8), abs=0.001)


def test_the_lines_of_a_window_are_no_pattern_and_dashes_are_known():
    window = Lines.of(np.array([[(0, y), (1.5, y)] for y in np.arange(5) * 0.06]), np.zeros(5, int))
    dashed = Lines.of(np.array([[(x, 0), (x + 0.3, 0)] for x in np.arange(6) * 0.45]), np.zeros(6, int))
    assert not Repeats.among(window).inner.any()
    assert dashed.dashes().all()
    assert not window.dashes().any()


def test_walls_on_a_layer_that_is_named_for_notes_are_read_but_not_on_an_ignored_one():
    assert len(read_floor(drawing_of(TWO_ROOMS), NAMES, {"": "annotation"}).spaces) == 2
    assert not read_floor(drawing_of(TWO_ROOMS), NAMES, {"": "ignore"}).spaces


def test_labels_in_the_corners_of_a_bathroom_make_no_rooms():
    labels = [RoomName(5, 1, "Bath", "bathroom"), RoomName(7, 3, "Shower", "bathroom")]
    floor = read_floor(drawing_of(TWO_ROOMS), [NAMES[0], *labels, RoomName(5, 3, "Linen", "storage")])
    assert (sorted(floor.named), floor.doubts) == ([(0,), (1, 2, 3)], [])


@pytest.mark.parametrize("seed", [1, 3, 4, 5, 7])
def test_a_bedroom_that_has_lost_its_name_is_still_a_room(seed):
    sample = drawn(seed, **PLAIN)
    lost = next(name for name in reversed(sample.names) if name.use == "bedroom")
    floor = read_floor(sample.drawing, [name for name in sample.names if name is not lost])
    (space,) = (each for each in floor.spaces if each.polygon.contains(shapely.Point(lost[:2])))
    assert (space.name, space.type in (None, "bedroom")) == ("", True)


def test_a_corridor_with_no_name_is_a_hall_and_no_part_of_the_living_room():
    sample = drawn(1, **PLAIN | {"unnamed": "hall"})
    (hall,) = (room.shape for room in sample.rooms if room.type == "hall")
    (found,) = (space for space in read_floor(sample.drawing, sample.names).spaces if space.type == "hall")
    assert found.polygon.hausdorff_distance(hall) < 0.15


def test_floor_among_the_rooms_that_is_in_none_is_a_doubt():
    closed = (box(3, 0, 3.1, 4), box(5, 0, 5.1, 4), *(box(3, y, 5, y + 0.1) for y in (0.7, 1.5, 2.3, 3.1)))
    floor = floor_from_walls([SHELL, *closed], names=[NAMES[0], NAMES[1]._replace(x=7)])
    (doubt,) = floor.doubts
    assert (doubt.kind, 3 < doubt.x < 5) == ("no_owner", True)


def test_a_dining_corner_is_parted_from_the_living_room_only_by_a_drawn_line():
    names = [NAMES[0], RoomName(6, 2, "Dining", "dining")]
    assert read_floor(drawing_of(SHELL), names).named == [(0, 1)]
    parted = read_floor(drawing_of(SHELL, LineString([(5, 0), (5, 4)])), names)
    assert summary(parted) == (["Dining", "Living"], pytest.approx([12, 20], abs=0.1), ["opening"])


def test_a_bowl_is_a_lavatory_and_a_round_tag_is_not():
    def types(shape):
        walls = SHELL | box(6.4, 1, 6.5, 4) | box(6.4, 0, 6.5, 0.15)
        return {space.type for space in read_floor(drawing_of(walls, shape), NAMES[:1]).spaces}

    tag = shapely.Point(7.2, 3.55).buffer(0.18)
    assert types(shapely.affinity.scale(tag, 1, 1.4)) == {None, "bathroom"}
    assert types(tag) == {None}


def test_a_hatch_does_not_turn_the_plan():
    hatch = Paths.of([[(x, -2), (x + 0.6, -1.4)] for x in np.arange(0, 8, 0.01)], 1)
    view = SourceDrawing(Paths.joined([drawing_of(SHELL).strokes, hatch]), styles=[Style(), Style("Paving")])
    floor = read_floor(view, [NAMES[0], RoomName(6, 2, "Kitchen", "kitchen")])
    assert [space.polygon.envelope.area for space in floor.spaces] == pytest.approx([16, 16], abs=0.2)
