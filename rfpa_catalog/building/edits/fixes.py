"""The likely fixes for each reason for review, and the same fix for a flat's copies on other floors."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import shapely

from rfpa_catalog.building.edits.draft import Draft
from rfpa_catalog.building.edits.edited import EditedBuilding
from rfpa_catalog.building.edits.marks import likeness, match
from rfpa_catalog.building.edits.suggestions import Fix, FlatInDoubt
from rfpa_catalog.building.edits.values import (
    AddRoom,
    Edit,
    MereCopy,
    SetScale,
    SetStorey,
    moved,
)
from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.errors import UsageError
from rfpa_catalog.geometry.motion import Motion
from rfpa_catalog.plan import Plan
from rfpa_catalog.reasons import Place, Reason

_MOST_FIXES = 5  # for one reason
_SAME_ROOM = 0.9  # intersection over union, of a room and its copy


class Doubt(NamedTuple):
    """A reason for review, where to look, and its likely fixes, the likeliest first."""

    reason: Reason
    place: Place
    fixes: list[Fix]


def doubts_of(edited: EditedBuilding, dwelling: int, plan: Plan | None = None) -> list[Doubt]:
    """The reasons for review of one of a building's dwellings.

    Each fix has been tried, unless it adds a room or sets the scale, which takes a while.

    Args:
        plan: The dwelling as it is stored, with its corrections and accepted reasons.
    """
    building = edited.building
    derived = building.plans_on(building.storeys_of_dwellings[dwelling])[dwelling]
    reasons = [Reason.read(each) for each in review_reasons(plan or derived)]
    if not reasons:
        return []
    placed = {
        doubt: doubt for doubt in derived.doubts if isinstance(doubt, Reason)
    }  # stored ones lack places
    flat, doubts = FlatInDoubt(edited, dwelling, plan or derived), []
    for reason in (placed.get(each, each) for each in reasons):
        room = flat.room_of(reason)
        mark = flat.mark(flat.largest if room is None else room)
        fixes = {fix.label: fix for fix in flat.fixes(reason, room)}.values()
        possible = islice((fix for fix in fixes if _is_possible(edited, fix)), _MOST_FIXES)
        doubts.append(Doubt(reason, reason.place or Place(mark.x, mark.y, mark.storey), list(possible)))
    return doubts


def on_copies(edited: EditedBuilding, edits: Sequence[Edit]) -> list[Fix]:
    """New edits of one floor, moved to each other floor that has the same dwellings and that they fit.

    Args:
        edited: The building before those edits.
    """
    draft = edited.draft
    marks = [mark for edit in edits for mark in (*edit.rooms, getattr(edit, "to", None)) if mark]
    rooms = {room for mark in marks if (room := match(draft, mark)) is not None}
    for edit in edits:
        if isinstance(edit, AddRoom) and (at := edit.at or next(iter(edit.outline), None)):
            point, here = shapely.Point(at), (i for i in draft.on(edit.storey) if draft.owners(i))
            rooms.update(sorted(here, key=lambda room: draft.spaces[room].polygon.distance(point))[:1])
    if not rooms or any(isinstance(edit, SetScale | SetStorey | MereCopy) for edit in edits):
        return []
    owners = draft.owners(*rooms)
    rooms.update(room for owner in owners for room in draft.dwellings[owner].spaces)
    first = draft.spaces[max(rooms, key=lambda room: draft.spaces[room].polygon.area)]
    fixes = []
    for storey in sorted(draft.storeys - {draft.spaces[room].storey for room in rooms}):
        # A table may draw its floors side by side, so a copy need not lie straight above.
        twins = (draft.spaces[i] for i in draft.on(storey))
        shifts = (
            (
                twin.polygon.bounds[0] - first.polygon.bounds[0],
                twin.polygon.bounds[1] - first.polygon.bounds[1],
            )
            for twin in twins
            if twin.use == first.use and abs(twin.polygon.area / first.polygon.area - 1) < 1 - _SAME_ROOM
        )
        for x, y in sorted(shifts, key=lambda shift: abs(complex(*shift)))[:1]:
            motion = Motion(x=x, y=y, storeys=storey - first.storey)
            if (abs(complex(x, y)) < 0.5 or _is_side_by_side(draft, first.storey, storey)) and _is_copy(
                draft, rooms, owners, motion
            ):
                fix = Fix(f"Storey {storey}", tuple(moved(edit, motion) for edit in edits))
                fixes += [fix] if _is_possible(edited, fix) else []
    return fixes


def _is_possible(edited: EditedBuilding, fix: Fix) -> bool:
    if any(isinstance(edit, AddRoom | SetScale) for edit in fix.edits):
        return True
    try:
        edited.then(fix.edits)
    except UsageError:
        return False
    return True


def _is_side_by_side(draft: Draft, storey: int, other: int) -> bool:
    """Whether two storeys are drawn apart, and not one over the other."""
    a, b = (shapely.box(*shapely.total_bounds(draft.polygons(draft.on(each)))) for each in (storey, other))
    return not a.intersects(b)


def _is_copy(draft: Draft, rooms: set[int], owners: list[int], motion: Motion) -> bool:
    """Whether a motion takes each of some rooms to one like it, and their dwellings to whole dwellings."""
    twin = {}
    for room in rooms:
        space = draft.spaces[room]
        there = motion.shapes(space.polygon)
        near = (
            i for i in draft.near(space.storey + motion.storeys, there) if draft.spaces[i].use == space.use
        )
        if (
            found := next((i for i in near if likeness(draft.spaces[i].polygon, there) >= _SAME_ROOM), None)
        ) is None:
            return False
        twin[room] = found
    copies = {frozenset(draft.dwellings[owner].spaces) for owner in draft.owners(*twin.values())}
    return copies == {frozenset(twin[room] for room in draft.dwellings[owner].spaces) for owner in owners}
