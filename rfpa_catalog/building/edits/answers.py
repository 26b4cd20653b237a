"""Which edit answers which reason for review.

Those in `DERIVED` and `OF_ITS_ROOMS` are worked out again after every edit. Those in `ONLY_ACCEPTED` tell of
the file or its history, and no edit answers them. All others arose once, in reading, and stay until the edit
that is named beside them settles them.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

import shapely

from rfpa_catalog.building.edits.draft import Draft
from rfpa_catalog.geometry.outlines import overlapping_pairs
from rfpa_catalog.reasons import Place, Reason

DERIVED = (
    *("unknown_name", "unknown_name_unscaled", "no_name", "no_name_unscaled", "may_be_bedroom"),
    *("bedroom_too_small", "bedroom_too_large", "bedroom_too_narrow", "bedroom_in_basement"),
    *("bedroom_may_be_two", "bedroom_other_use", "bedroom_of_staff", "bedroom_part", "bedroom_part_of"),
    *("only_generic_names", "repeated_name", "no_main_room", "in_pieces", "size_unlike_home"),
    *("doors_unlike_home", "no_bedroom", "balcony_walked_through", "mostly_nameless"),
    *("neighbours_in_doubt", "door_into_hole", "edit_does_not_fit"),
)
OF_ITS_ROOMS = (
    *("no_kitchen_or_living", "no_bathroom", "no_kitchen", "no_living_room", "stair_and_no_bedroom"),
    *("several_kitchens", "two_living_rooms", "door_to_other_dwelling", "rooms_overlap"),
)
SEVERAL_DWELLINGS = ("several_kitchens", "two_living_rooms", "shared_hall")  # split, merge
WHOSE_BY_DOORS = ("no_door_to_rooms", "owner_unclear_by_doors")  # a door to those rooms, or as `WHOSE`
# Saying whose the rooms are: split, add, share, drop
WHOSE = (
    *WHOSE_BY_DOORS,
    "owner_unclear_by_numbers",
    "rooms_beside",
    "bedroom_apart",
    "rooms_may_be_dwelling",
)
NO_OUTLINE = ("outline_missing", "outline_not_a_number", "outline_too_large", "outline_without_area")
MISSING_ROOM = (
    *NO_OUTLINE,
    "name_outside_rooms",
    "space_without_shape",
    "space_missing",
    "view_unread",
    "floor_in_no_room",
)  # add it
# Drawing the room again, dividing, joining or dropping it
OUTLINE = (
    *("outline_crossed", "outline_crossed_at", "outline_in_parts"),
    *("room_not_closed", "size_disagrees", "several_names", "also_named_bedroom"),
)
OVERLAP = ("same_outline", "rooms_overlap")  # dropping, joining or redrawing one of the two
TYPE = ("also_named_bedroom", "no_known_name")  # setting the type
SCALE = ("unit_unclear", "size_disagrees")  # setting the scale
WHICH_VIEWS = ("views_unclear", "storeys_uneven", "bedrooms_drawn_apart")  # setting a storey; a mere copy
MISSING_STOREY = ("storey_not_drawn",)  # setting a storey
# A mere copy, which answers `view_unread` too if it is that view.
COPY = (*WHICH_VIEWS, "copies_differ", "copy_may_be_twin")
ONLY_ACCEPTED = (
    *("unread_content", "row_without_plan", "other"),
    *("dropped_from_file", "unsure_match", "renamed_after_correction"),
)


_ACROSS_A_HALL = 2.0  # m: rooms of one group are no further from one another


def settle(
    draft: Draft,
    codes: Collection[str] | None,
    where: Callable[[Reason, Collection[int] | None], bool] = lambda *_: True,
) -> bool:
    """Take away the doubts that have these codes, or any, and say whether there were some.

    Args:
        where: Picks among them, given a doubt and the spaces that it is held for; None for the building.
    """

    def left(doubts: Iterable[str], holder: Collection[int] | None) -> tuple[str, ...]:
        read = ((doubt, Reason.read(doubt)) for doubt in doubts)
        return tuple(
            doubt for doubt, it in read if not ((codes is None or it.code in codes) and where(it, holder))
        )

    settled = False
    if len(kept := left(draft.doubts, None)) < len(draft.doubts):
        draft.doubts, settled = list(kept), True
    for owner, dwelling in enumerate(draft.dwellings):
        if dwelling.doubts and (kept := left(dwelling.doubts, dwelling.spaces)) != dwelling.doubts:
            draft.set_dwelling(owner, dwelling._replace(doubts=kept))
            settled = True
    for index, space in enumerate(draft.spaces):
        if space.doubt and not left([space.doubt], [index]):
            draft.spaces[index], settled = space._replace(doubt=None), True
            draft.touched.add(space.storey)
    return settled


def settle_in(draft: Draft, codes: Collection[str], rooms: Collection[int]) -> bool:
    """Settle the doubts about some rooms: those placed in them, or with no place, held for them by name."""
    names = [repr(draft.spaces[room].name.strip()) for room in rooms]

    def is_about(doubt: Reason, holder: Collection[int] | None) -> bool:
        if doubt.place:
            return is_in(draft, doubt.place, rooms)
        if holder is not None:
            return any(room in holder for room in rooms)
        return not {"name", "rooms"} & doubt.values.keys() or any(name in doubt for name in names)

    return settle(draft, codes, is_about)


def settle_whose(draft: Draft, codes: Collection[str], rooms: Collection[int]) -> None:
    """Settle the doubts of whose some rooms are. One that names other possible bedrooms as well stays."""
    storeys, names = {draft.spaces[room].storey for room in rooms}, {draft.called(room) for room in rooms}

    def is_about(doubt: Reason, holder: Collection[int] | None) -> bool:
        if not doubt.place:
            subjects = [room for room in holder or () if draft.called(room) in doubt]
        elif doubt.place.storey in storeys and (
            is_in(draft, doubt.place, rooms) or any(n in doubt for n in names)
        ):
            subjects = named_rooms(draft, doubt)
        else:
            return False
        open_question = [room for room in subjects if draft.spaces[room].use in ("bedroom", "room", None)]
        return bool(subjects) and all(room in rooms for room in open_question or subjects[:1])

    settle(draft, codes, is_about)


def settle_overlaps(draft: Draft, rooms: Collection[int]) -> None:
    """Settle the overlaps that changing some rooms has ended."""

    def has_ended(doubt: Reason, holder: Collection[int] | None) -> bool:
        named = any(repr(draft.spaces[room].name.strip()) in doubt for room in rooms)
        if holder is None or not (named or any(room in holder for room in rooms)):
            return False
        owned = [room for owner in draft.owners(*holder) for room in draft.dwellings[owner].spaces]
        return not any(
            overlapping_pairs(list(draft.polygons(owned)), [draft.spaces[i].storey for i in owned])
        )

    settle(draft, OVERLAP, has_ended)


def named_rooms(draft: Draft, doubt: Reason) -> list[int]:
    """The room at a doubt's place, and then those of its group that the doubt names."""
    if not doubt.place:
        return []
    rooms = rooms_at(draft, doubt.place)[:1]
    text = doubt.values.get("rooms", "")
    for room in rooms:
        space = draft.spaces[room]
        for other in draft.near(space.storey, space.polygon, _ACROSS_A_HALL):
            name = repr(draft.spaces[other].name.strip())
            unclaimed = text.count(name) > sum(
                repr(draft.spaces[each].name.strip()) == name for each in rooms
            )
            if (
                unclaimed
                and other not in rooms
                and _owner_as_read(draft, other) == _owner_as_read(draft, room)
            ):
                rooms.append(other)
    return rooms


def rooms_at(draft: Draft, place: Place) -> list[int]:
    """The spaces that a place lies in, the smallest first."""
    around = (
        room for room in draft.near(place.storey, shapely.Point(place[:2])) if is_in(draft, place, [room])
    )
    return sorted(around, key=lambda room: draft.spaces[room].polygon.area)


def is_in(draft: Draft, place: Place, rooms: Iterable[int]) -> bool:
    """Whether a place lies in any of some rooms."""
    spaces = (draft.spaces[room] for room in rooms)
    return any(
        s.storey == place.storey and shapely.intersects_xy(s.polygon, place.x, place.y) for s in spaces
    )


def _owner_as_read(draft: Draft, room: int) -> int | None:
    return next((owner for owner, each in enumerate(draft.base.dwellings) if room in each.spaces), None)
