"""Edits laid over a revision."""

import pytest

from rfpa_catalog.building.edits.edited import EditedBuilding
from rfpa_catalog.building.edits.revisions import lay_over, motion_between
from rfpa_catalog.building.edits.values import (
    AddDoor,
    AddRoom,
    Divide,
    Drop,
    Join,
    RemoveDoor,
    SetScale,
    Split,
)
from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.geometry.motion import Motion
from rfpa_catalog.layout import Space
from tests.support.editing import drawn, flat, floor, marks, merged, outcome, read, stored, unread, without
from tests.support.plans import door, moved, room

MOTIONS = [
    Motion(),
    Motion(x=2e6, y=-31.0),
    Motion(turn=90.0, x=5.0),
    Motion(turn=203.0, mirrored=True, y=7.0, storeys=3),
    Motion(turn=180.0, scale=1.1),
]


def revised(parts, motion):
    return [part._replace(storey=part.storey + motion.storeys) for part in moved(parts, motion.shapes)]


def parted():
    before = read(merged())
    return before.then([Split(rooms=marks(before, "B"))])


@pytest.mark.parametrize("motion", MOTIONS)
def test_two_flats_stay_parted_where_the_drawing_and_a_wall_have_moved(motion):
    bedrooms = [room("Bedroom 1 B", 14, 2, 16.6, 7), room("Guest bedroom", 16.6, 2, 20, 7)]
    revision = read(revised([*bedrooms, *without(merged(), "Bedroom 1 B", "Bedroom 2 B")], motion)).as_read
    assert motion_between(parted().as_read, revision).point((3, 4)) == pytest.approx(
        motion.point((3, 4)), abs=0.02
    )
    after = lay_over(parted(), revision)
    assert outcome(after) == [(2,), (2,)]
    assert EditedBuilding(revision, stored(after)).building.plans == after.building.plans


def test_rooms_that_a_revision_joins_or_adds_stay_with_their_flat():
    balcony = [room("Balcony", 10, 7, 14, 9), door(11, 7, 12, 7)]
    parts = [*without(merged(), "Bedroom 1 B", "Bedroom 2 B"), room("Suite bedroom", 14, 2, 20, 7), *balcony]
    after = lay_over(parted(), read(parts).as_read)
    assert outcome(after) == [(2,), (1,)]
    assert [plan.count("balcony") for plan in after.building.plans] == [0, 1]


def test_a_revision_may_carry_the_edits_out_itself():
    block = [*without(floor(), "Bedroom 1 A", "Bedroom 2 A", "Bath B"), room("Bedroom 1 A", 4, 2, 10, 7)]
    before = read([*block, room("Xyzzy", 20, 0, 24, 4), door(20, 2.5, 20, 3.4)], underlays=[drawn(floor())])
    edits = [
        Divide(rooms=marks(before, "Bedroom 1 A"), line=((7, 2), (7, 7))),
        Drop(rooms=marks(before, "Xyzzy")),
        AddRoom(at=(19, 1)),
        Join(rooms=marks(before, "Bedroom 1 B", "Bedroom 2 B")),
        AddDoor(rooms=marks(before, "Kitchen A", "Living A")),
        RemoveDoor(rooms=marks(before, "Kitchen A", "Hall A")),
    ]
    parts = [
        *without(floor(), "Bedroom 1 B", "Bedroom 2 B"),
        room("Bedroom 1 B", 14, 2, 20, 7),
        door(0.5, 2, 1.4, 2),
    ]
    parts.remove(door(2, 0.5, 2, 1.4))
    revision = read(parts, underlays=[drawn(parts)])
    assert lay_over(before.then(edits), revision.as_read).building.plans == revision.building.plans
    assert outcome(lay_over(parted(), read([*flat("A", 0), *flat("B", 10)]).as_read)) == [(2,), (2,)]


def test_an_edit_that_no_longer_fits_is_named_until_it_fits_again():
    before = read(floor())
    edited = before.then([AddDoor(rooms=marks(before, "Kitchen B", "Living B"))])
    parts = [*without(floor(), "Living B"), room("Living B", 12, 2, 14, 7), room("Store", 10, 2, 12, 7)]
    after = lay_over(edited, read(parts).as_read)
    assert [review_reasons(plan) for plan in EditedBuilding(after.as_read, stored(after)).building.plans] == [
        [],
        [
            "the edit \"add a door between 'Kitchen B' and 'Living B'\" no longer fits its file, and is left out"
        ],
    ]
    assert outcome(after.then([AddDoor(rooms=marks(after, "Kitchen B", "Store"))])) == [(2,), (2,)]
    assert lay_over(after, before.as_read).building.plans == edited.building.plans


def test_a_traced_room_is_kept_only_while_its_walls_are_drawn():
    edited = unread(flat("A", 0))
    edited = edited.then([AddRoom(at=part.polygon.centroid.coords[0]) for part in flat("A", 0)[:6]])
    assert outcome(lay_over(edited, unread(revised(flat("A", 0), MOTIONS[2])).as_read)) == [(2,)]
    smaller = unread([part for part in without(flat("A", 0), "Bedroom 2 A") if isinstance(part, Space)])
    assert outcome(lay_over(edited, smaller.as_read))[0][:2] == (1, "edit_does_not_fit")


def test_a_scale_is_not_applied_twice_where_the_revision_has_mended_its_unit():
    in_feet = read(moved(merged(), Motion(scale=1 / 0.3048).shapes))
    scaled = in_feet.then([SetScale(line=((0, 0), (1 / 0.3048, 0)), metres=1)])
    after = lay_over(scaled.then([Split(rooms=marks(scaled, "B"))]), read(merged()).as_read)
    assert outcome(after) == [(2,), (2,)]
    assert [plan.area for plan in after.building.plans] == pytest.approx([70, 70])
