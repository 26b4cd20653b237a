"""Each edit: what it makes, which doubt it settles, and when it is refused."""

from dataclasses import replace

import pytest
import shapely

from rfpa_catalog import limits
from rfpa_catalog.building.edits import answers
from rfpa_catalog.building.edits.edited import EditedBuilding, building_of
from rfpa_catalog.building.edits.marks import mark_of, view_mark
from rfpa_catalog.building.edits.values import (
    AddDoor,
    AddRoom,
    AddRooms,
    Divide,
    Drop,
    Join,
    Mark,
    MereCopy,
    RemoveDoor,
    SetEntrance,
    SetScale,
    SetStorey,
    SetType,
    Share,
    Split,
    changed,
    read_edits,
)
from rfpa_catalog.building.edits.wording import in_words
from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.errors import UsageError
from rfpa_catalog.geometry.motion import Motion
from rfpa_catalog.layout import Gap, Space, SpareView
from rfpa_catalog.reasons import WORDINGS, Reason
from tests.support.editing import drawn, flat, floor, marks, merged, outcome, read, stored, unread, without
from tests.support.plans import door, moved, room, two_bed


def link(plan, first, second):
    ends = {i for i, each in enumerate(plan.rooms) if each.name in (first, second)}
    return next((each for each in plan.links if set(each[:2]) == ends), None)


def entrances(plan):
    return [plan.rooms[each.rooms[0]].name for each in plan.openings if each.kind == "entrance"]


def test_a_split_settles_the_door_between_the_two_flats():
    before = read(merged())
    assert outcome(before) == [(4, "several_kitchens")]
    after = before.then([Split(rooms=marks(before, "B"))])
    assert outcome(after) == [(2,), (2,)]
    assert entrances(after.building.plans[0]) == ["Hall A"]
    assert outcome(before) == [(4, "several_kitchens")]
    assert in_words(after.edits[0]) == "make a dwelling of 'Hall B', 'Kitchen B', 'Bath B' and 3 more"


def test_a_split_raises_the_doubts_of_what_it_leaves():
    before = read(merged())
    after = before.then([Split(rooms=marks(before, "Living B", "Kitchen B", "Bedroom 1 B"))])
    assert "no_bathroom" in outcome(after)[1]


def test_a_door_between_flats_is_a_doubt_until_it_is_removed_or_they_are_merged():
    before = read(floor())
    between = marks(before, "Bedroom 2 A", "Living B")
    joined = before.then([AddDoor(rooms=between)])
    assert outcome(joined) == [(2, "door_to_other_dwelling")] * 2
    assert outcome(joined.then([RemoveDoor(rooms=between)])) == [(2,), (2,)]
    assert outcome(joined.then([AddRooms(rooms=marks(before, "B"), to=between[0])])) == [(4,)]


def test_an_edit_settles_only_its_own_doubt():
    elsewhere = Reason("room_not_closed", name="Bedroom 1 B").at(15, 4)
    before = read(merged(), doubts=[elsewhere])
    assert outcome(before.then([Split(rooms=marks(before, "B"))])) == [(2,), (2, "room_not_closed")]


def test_the_doubts_of_a_dropped_dwelling_go_with_it():
    before = read(floor(), doubts=[Reason("unread_content", name="X").at(15, 4)])
    assert outcome(before.then([Drop(rooms=marks(before, "B"))])) == [(2,)]


def test_a_dropped_room_leaves_no_hole_and_can_come_back():
    before = read(floor())
    bedroom = marks(before, "Bedroom 1 A")
    dropped = before.then([Drop(rooms=bedroom)])
    assert outcome(dropped) == [(1,), (2,)]
    back = dropped.then([AddRooms(rooms=bedroom, to=marks(before, "Hall A")[0])])
    assert back.building.plans == before.building.plans


def test_a_shared_room_gets_its_kind():
    before = read(floor())
    after = before.then([Share(rooms=marks(before, "Bedroom 2 A"), kind="lift")])
    assert outcome(after) == [(1,), (2,)]
    assert [each.use for each in after.building.spaces if each.name == "Bedroom 2 A"] == ["lift"]


def test_typing_a_space_of_no_plan_as_a_bedroom_gives_it_to_the_flat_that_it_opens_into():
    parts = [*without(floor(), "Bedroom 2 A"), room("Shaft", 7, 2, 10, 7)]
    before = read(parts)
    assert outcome(before.then([SetType(rooms=marks(before, "Shaft"), type="bedroom")])) == [(2,), (2,)]


def test_a_corrected_type_supplies_what_a_plan_lacked():
    (plan,) = read([*without(flat("A", 0), "Bath A"), room("Store", 8, 0, 10, 2)]).building.plans
    assert [reason.code for reason in review_reasons(plan)] == ["no_bathroom"]
    rooms = (r._replace(type="bathroom", typed_by="user") if r.name == "Store" else r for r in plan.rooms)
    assert review_reasons(replace(plan, rooms=tuple(rooms))) == []


def test_a_removed_door_leaves_its_wall_and_an_added_one_settles_the_doubt():
    before = read(floor())
    pair = marks(before, "Hall A", "Bedroom 1 A")
    closed = before.then([RemoveDoor(rooms=pair)])
    assert link(closed.building.plans[0], "Hall A", "Bedroom 1 A")[2:] == ("wall", 3.0)
    assert outcome(closed)[0] == (2, "no_door_to_rooms")
    opened = closed.then([AddDoor(rooms=pair, kind="opening")])
    assert link(opened.building.plans[0], "Hall A", "Bedroom 1 A")[2:] == ("open", pytest.approx(3.0))
    assert outcome(opened) == [(2,), (2,)]


@pytest.mark.parametrize("stated", [None, False])
def test_added_doors_are_known_only_once_they_lead_to_every_room(stated):
    edited = read([part for part in flat("A", 0) if isinstance(part, Space)], doors_known=stated)
    walls = edited.building.plans[0].links
    for name in ("Kitchen A", "Bath A", "Living A", "Bedroom 1 A", "Bedroom 2 A"):
        (plan,) = edited.building.plans
        assert (plan.doors_known, plan.links, outcome(edited)) == (False, walls, [(2,)])
        edited = edited.then([AddDoor(rooms=marks(edited, "Hall A", name))])
    (plan,) = edited.building.plans
    assert plan.doors_known
    assert sum(each.kind == "door" for each in plan.links) == 5


def test_removing_the_only_door_leaves_the_doors_known():
    before = read([room("Living", 0, 0, 4, 5), room("Bath", 4, 0, 6, 2), door(4, 0.5, 4, 1.3)])
    assert before.then([RemoveDoor(rooms=marks(before, "Living", "Bath"))]).building.plans[0].doors_known


def test_one_of_two_doors_that_are_drawn_as_one_shape_is_removed_alone():
    parts = [part for part in flat("A", 0) if not (isinstance(part, Gap) and part.shape.bounds[1] == 2)]
    before = read([*parts, door(3, 2, 5, 2), door(7.1, 2, 7.9, 2)])
    (plan,) = before.then([RemoveDoor(rooms=marks(before, "Hall A", "Living A"))]).building.plans
    assert [link(plan, "Hall A", name).kind for name in ("Living A", "Bedroom 1 A")] == ["wall", "door"]


def test_the_entrance_that_is_set_is_the_only_one():
    before = read(floor())
    after = before.then([SetEntrance(rooms=marks(before, "Kitchen A"))])
    assert [entrances(plan) for plan in after.building.plans] == [["Kitchen A"], ["Hall B"]]
    outside = after.then([SetEntrance(rooms=marks(before, "Living A"), at=(2, 7.2))])
    assert entrances(outside.building.plans[0]) == ["Living A"]
    assert entrances(outside.then([SetEntrance(rooms=marks(before, "Hall A"))]).building.plans[0]) == [
        "Hall A"
    ]


def test_each_part_of_a_divided_room_takes_its_caption():
    parts = [*without(flat("A", 0), "Bedroom 1 A", "Bedroom 2 A"), room("Bedroom 1 A", 4, 2, 10, 7)]
    doubt = Reason("several_names", rooms="'Bedroom 1 A', 'Bedroom 2 A'").at(5.5, 4.5)
    before = read(parts, underlays=[drawn(flat("A", 0))], doubts=[doubt])
    after = before.then([Divide(rooms=marks(before, "Bedroom 1 A"), line=((7.05, 3), (6.95, 6)))])
    (plan,) = after.building.plans
    assert outcome(after) == [(2,)]
    assert link(plan, "Bedroom 1 A", "Bedroom 2 A")[2:] == ("wall", pytest.approx(5))
    without_lines = EditedBuilding(replace(before.as_read, underlays=()), stored(after))
    assert without_lines.building.plans == [plan]


def test_a_part_that_still_holds_two_names_is_still_in_doubt():
    beds = [room("Bedroom", x, 2, x + 2, 7) for x in (4, 6, 8)]
    parts = [*without(flat("A", 0), "Bedroom 1 A", "Bedroom 2 A"), room("Bedroom", 4, 2, 10, 7)]
    before = read(parts, underlays=[drawn(beds)])
    once = before.then([Divide(rooms=marks(before, "Bedroom"), line=((6, 2), (6, 7)))])
    assert outcome(once) == [(2, "several_names")]
    assert outcome(once.then([Divide(rooms=(Mark(x=9, y=4),), line=((8, 2), (8, 7)))])) == [(3,)]


def test_a_line_divides_only_the_arm_that_it_is_drawn_in():
    horseshoe = Space("Living", shapely.box(0, 0, 9, 6) - shapely.box(3, 2, 6, 6))
    before = read([horseshoe, room("Bath", 3, 2, 6, 4)])
    after = before.then([Divide(rooms=marks(before, "Living"), line=((0.5, 3), (2.5, 3)))])
    assert sorted(each.area for each in after.building.plans[0].rooms) == pytest.approx([6, 9, 33])


def test_joined_rooms_take_in_the_wall_between_them():
    thin = [
        p._replace(polygon=p.polygon.buffer(-0.1, join_style="mitre")) if isinstance(p, Space) else p
        for p in floor()
    ]
    before = read(thin)
    after = before.then([Join(rooms=marks(before, "Bedroom 1 A", "Bedroom 2 A"))])
    assert outcome(after) == [(1,), (2,)]
    assert after.building.plans[0].rooms[-1].area == pytest.approx(5.8 * 4.8, abs=0.01)
    assert after.building.plans[1] == before.building.plans[1]
    assert set(before.keys) - set(after.keys) == {"6"}


def test_a_joined_room_is_called_after_its_named_part_before_a_larger_guessed_one():
    guessed = {"type": "hall", "typed_by": "contents"}
    before = read([p._replace(**guessed) if getattr(p, "name", "") == "Living A" else p for p in floor()])
    after = before.then([Join(rooms=marks(before, "Living A", "Kitchen A"))])
    assert {"Living A", "Kitchen A"} & {space.name for space in after.building.spaces} == {"Kitchen A"}


@pytest.mark.parametrize("lines", [True, False])
def test_adding_the_missing_room_settles_the_hole(lines):
    parts = [*without(floor(), "Bedroom 1 A"), room("Balcony", 0, 7, 10, 8.5), door(1, 7, 2, 7)]
    before = read(parts, underlays=[drawn(floor())] * lines)
    assert outcome(before)[0] == (1, "door_into_hole")
    after = before.then([AddRoom(at=(5, 5), type=None if lines else "bedroom")])
    assert outcome(after) == [(2,), (2,)]
    added = after.building.spaces[-1]
    assert (added.name, added.polygon.area) == (
        ("Bedroom 1 A", pytest.approx(2.8 * 4.8)) if lines else ("", 15)
    )


def test_furniture_and_a_door_leaf_do_not_bound_a_room():
    underlay = drawn(flat("A", 0))
    bed, leaf = shapely.box(4.1, 4.5, 6.1, 6.1).exterior, shapely.LineString([(5, 2.1), (5, 3.1)])
    swing = shapely.Point(5, 2.1).buffer(1).exterior & shapely.box(5, 2.1, 7, 4)
    lines = shapely.MultiLineString(
        [*shapely.get_parts(underlay.lines), bed.coords, leaf, *shapely.get_parts(swing)]
    )
    before = read(without(flat("A", 0), "Bedroom 1 A"), underlays=[underlay._replace(lines=lines)])
    added = before.then([AddRoom(at=(5, 5))]).building.spaces[-1]
    assert added.polygon.bounds == pytest.approx((4.1, 2.1, 6.9, 6.9))
    assert added.polygon.area == pytest.approx(2.8 * 4.8)


@pytest.mark.parametrize("turn", [0, 27])
def test_a_drawing_with_no_rooms_is_traced_up_to_a_trusted_plan(turn):
    motion = Motion(turn=turn, x=500.0)
    parts = moved(flat("A", 0), motion.shapes)
    edited = unread(parts)
    for space in parts[:5]:
        edited = edited.then([AddRoom(at=space.polygon.centroid.coords[0])])
        assert len(outcome(edited)[0]) > 1
    assert outcome(edited) == [(1, "name_outside_rooms", *outcome(edited)[0][2:])]
    rough = tuple(map(motion.point, [(7.15, 2.2), (9.85, 2.05), (9.8, 6.85), (7.2, 6.95)]))
    edited = edited.then([AddRoom(outline=rough)])
    (plan,) = edited.building.plans
    assert outcome(edited) == [(2,)]
    assert plan.rooms[-1].area == pytest.approx(2.8 * 4.8, abs=0.01)
    assert (plan.doors_known, entrances(plan)) == (True, ["Hall A"])


def test_the_scale_is_set_from_one_length_and_other_edits_outlive_its_undoing():
    before = read(moved(floor(), Motion(scale=1 / 0.3048).shapes))
    assert all(len(each) > 1 for each in outcome(before))
    scaled = before.then([SetScale(line=((0, 0), (10 / 0.3048, 0)), metres=10)])
    assert outcome(scaled) == [(2,), (2,)]
    assert scaled.building.plans[0].area == pytest.approx(70)
    scale, drop = scaled.then([Drop(rooms=(Mark(x=5, y=5),))]).edits
    undone = EditedBuilding(before.as_read, [changed(scale, undone=True), drop])
    assert [each.name for each in undone.building.spaces if each.dropped] == ["Bedroom 1 A"]


def upstairs(x):
    rooms = [
        room("Stair", x + 2, 0, x + 4, 2),
        room("Bedroom 3", x, 2, x + 5, 7),
        room("Bath 2", x + 4, 0, x + 10, 2),
    ]
    return [
        *rooms,
        room("Bedroom 4", x + 5, 2, x + 10, 7),
        door(x + 2.5, 2, x + 3.4, 2),
        door(x + 6, 2, x + 7, 2),
        door(x + 4, 0.5, x + 4, 1.4),
    ]


def downstairs():
    hall = [room("Stair A", 2, 0, 4, 2), room("Hall A", 4, 0, 8, 2), door(4, 0.1, 4, 1.9, kind="opening")]
    return [*without(flat("A", 0), "Hall A"), *hall]


def test_a_view_beside_the_house_becomes_its_upper_storey():
    parts = [*downstairs(), *upstairs(30)]
    before = read(parts, underlays=[drawn(parts)], doubts=[Reason("views_unclear")])
    after = before.then([SetStorey(rooms=marks(before, "Bedroom 3"), storey=1)])
    (plan,) = after.building.plans
    assert outcome(after) == [(4,)]
    assert link(plan, "Stair A", "Stair").kind == "stair"
    assert plan.rooms[-1].polygon.bounds == pytest.approx((5, 2, 10, 7))
    assert [each.storey for each in after.building.underlays if each.lines.bounds[2] < 11] == [0, 1]
    assert outcome(before.then([MereCopy(rooms=marks(before, "Bedroom 3"))])) == [(2,)]


def test_a_spare_view_becomes_a_storey_or_is_a_mere_copy():
    parts = upstairs(0.7)
    view = SpareView("First floor", drawn(parts), tuple(parts[:4]), tuple(parts[4:]))
    before = read(downstairs(), spare_views=[view], doubts=[Reason("copies_differ")])
    after = before.then([SetStorey(view=view_mark(view), storey=1)])
    assert (outcome(after), after.building.spare_views) == ([(4,)], ())
    assert after.building.plans[0].rooms[-1].polygon.bounds == pytest.approx((5, 2, 10, 7))
    assert outcome(before.then([MereCopy(view=view_mark(view))])) == [(2,)]


def test_a_storey_of_bare_lines_is_in_doubt_until_it_is_traced():
    view = SpareView("", drawn(upstairs(0)))
    edited = read(downstairs(), spare_views=[view]).then([SetStorey(view=view_mark(view), storey=1)])
    for at in ((3, 1), (2, 4), (7, 4)):
        assert len(outcome(edited)[0]) > 1
        edited = edited.then([AddRoom(storey=1, at=at)])
    assert outcome(edited) == [(4,)]


def test_a_plan_with_no_building_can_be_edited():
    plan = two_bed()
    before = EditedBuilding(building_of(plan))
    assert before.building.plans == [plan]
    bedroom = next(each for each in plan.rooms if each.type == "bedroom")
    assert outcome(before.then([Drop(rooms=(mark_of(bedroom),))])) == [(1,)]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda at: Split(rooms=at("A")), "none would be left"),
        (lambda at: Split(rooms=at("Bath A")), "can be lived in"),
        (lambda at: Split(), "name a room"),
        (lambda at: Drop(rooms=(Mark(x=99, y=99),)), r"no room at \(99.00, 99.00\)"),
        (lambda at: AddRooms(rooms=at("Bath A"), to=at("Hall A")[0]), "already"),
        (lambda at: AddRooms(rooms=at("Bath A"), to=at("Common corridor")[0]), "in no dwelling"),
        (lambda at: AddRooms(rooms=at("C"), to=at("Hall A")[0]), "neither side by side"),
        (lambda at: Share(rooms=at("Common corridor")), "shared already"),
        (lambda at: AddDoor(rooms=at("Kitchen A", "Bath A")), "no wall between"),
        (lambda at: AddDoor(rooms=at("Hall A", "Bath A")), "already"),
        (lambda at: AddDoor(rooms=at("Hall A", "Hall A")), "two different rooms"),
        (lambda at: AddDoor(rooms=at("Living A", "Bedroom 1 A"), at=(20, 20)), "not by that wall"),
        (lambda at: RemoveDoor(rooms=at("Living A", "Bedroom 1 A")), "no door between"),
        (lambda at: SetEntrance(rooms=at("Common corridor")), "in no dwelling"),
        (lambda at: Join(rooms=at("Kitchen A", "Bath A")), "share no wall"),
        (lambda at: Divide(rooms=at("Living A"), line=((1, 3), (1, 3))), "two different points"),
        (lambda at: Divide(rooms=at("Living A"), line=((50, 3), (50, 5))), "does not cut"),
        (lambda at: AddRoom(at=(1, 3)), "'Living A' already"),
        (lambda at: AddRoom(at=(5, 20)), "do not close"),
        (lambda at: AddRoom(at=(5, 5), storey=9), "no storey 9"),
        (lambda at: AddRoom(outline=((0, 9), (3, 12), (3, 9), (0, 12))), "crosses itself"),
        (lambda at: AddRoom(outline=((0, 9), (1e8, 9), (0, 1e8))), "no room's"),
        (lambda at: AddRoom(outline=((0, 2), (3, 2), (3, 5))), "in other rooms"),
        (lambda at: SetScale(line=((1, 1), (1, 1)), metres=3), "cannot be 3 m long"),
        (lambda at: SetStorey(rooms=at("Hall A"), storey=1), "no other view"),
        (lambda at: MereCopy(rooms=at("Hall A")), "no dwelling would be left"),
    ],
)
def test_an_edit_that_makes_no_sense_is_refused_with_the_cause(edit, cause):
    before = read(floor(3))
    with pytest.raises(UsageError, match=cause):
        before.then([edit(lambda *names: marks(before, *names))])


@pytest.mark.parametrize(
    "value",
    [
        {"action": "drop"},
        [{"action": "burn"}],
        [{"action": "drop", "rooms": [{"x": float("nan"), "y": 0}]}],
        [{"action": "drop", "rooms": [{"x": 1e300, "y": 0}]}],
        [{"action": "drop", "room": []}],
        [{"action": "set_type", "type": "ballroom"}],
        [{"action": "add_room", "outline": [[0, 0]] * (limits.EDIT_POINTS + 1)}],
    ],
)
def test_bad_json_is_refused(value):
    with pytest.raises(UsageError, match="cannot be read"):
        read_edits(value)


def test_every_reason_is_worked_out_again_or_has_its_answer():
    answered = {
        code for name, codes in vars(answers).items() if name.isupper() and name[0] != "_" for code in codes
    }
    assert set(WORDINGS) == answered


def test_more_edits_than_the_limit_are_refused():
    before = read(floor())
    with pytest.raises(UsageError, match="over the limit"):
        before.then([Drop(rooms=marks(before, "Bath A"))] * (limits.EDITS_AT_ONCE + 1))


def test_a_room_that_is_no_rectangle_is_found_whole():
    corner = Space("Living", shapely.box(0, 0, 8, 7) - shapely.box(4, 3, 8, 7))
    edited = unread([corner, room("Bedroom", 4, 3, 8, 7), door(5, 3, 6, 3)]).then([AddRoom(at=(2, 5))])
    assert edited.building.spaces[0].polygon.area == pytest.approx(7.8 * 6.8 - 16)


def test_a_room_that_is_drawn_again_loses_the_doubt_of_its_outline():
    parts = [*without(flat("A", 0), "Living A"), room("Living A", 0, 2, 4, 12)]
    doubt = Reason("room_not_closed", name="Living A").at(2, 10)
    before = read(parts, underlays=[drawn(flat("A", 0))], doubts=[doubt])
    after = before.then([AddRoom(rooms=marks(before, "Living A"), at=(2, 4))])
    assert (outcome(after), after.keys) == ([(2,)], before.keys)
    assert after.building.plans[0].rooms[-1].area == pytest.approx(3.8 * 4.8)


def test_dropping_one_of_two_rooms_with_one_outline_settles_both():
    before = read([*flat("A", 0), room("Bedroom 3", 7, 2, 10, 7)])
    assert "same_outline" in outcome(before)[0]
    assert outcome(before.then([Drop(rooms=marks(before, "Bedroom 3"))])) == [(2,)]
