"""The edits that say whose a room is, or what it is: split, add, share, drop and set the type."""

from __future__ import annotations

from collections.abc import Collection, Iterable

import shapely

from rfpa_catalog.building.building import Dwelling
from rfpa_catalog.building.checks import WIDEST_MISSING_HALL
from rfpa_catalog.building.edits import answers
from rfpa_catalog.building.edits.draft import Draft
from rfpa_catalog.building.edits.marks import find, find_all, find_region, match, outline_of, recorded, within
from rfpa_catalog.building.edits.values import AddRooms, Drop, Mark, SetType, Share, Split, changed
from rfpa_catalog.errors import UsageError
from rfpa_catalog.reading.names import read_name
from rfpa_catalog.reading.profile import NO_PROFILE, NOT_ROOMS
from rfpa_catalog.reasons import Place, Reason

_PASSAGES_AND_STORES = (
    "hall",
    "stair",
    "storage",
    "balcony",
)  # left over by themselves, they are no dwelling
_SHARED_USES = {"stair": "stair", "lift": "lift", "corridor": "hall", "shaft": "shaft", "other": "other"}


def split(draft: Draft, edit: Split, *, new: bool) -> Split:
    """Make some rooms a dwelling of their own."""
    rooms = _with_new_rooms(draft, find_region(draft, edit.rooms), edit)
    same = [owner for owner in draft.owners(*rooms) if set(draft.dwellings[owner].spaces) == set(rooms)]
    if new and same:
        raise UsageError("those are all the rooms of their dwelling, so none would be left; name only some")
    if new and all(draft.spaces[room].use in (*_PASSAGES_AND_STORES, "bathroom") for room in rooms):
        raise UsageError("none of those rooms can be lived in, so they make no dwelling; share or drop them")
    if same:
        owner = same[0]
    else:
        owner = len(draft.dwellings)
        draft.dwellings.append(Dwelling((), edit.name))
    _check_near(draft, rooms, [], new=new)
    parted = _hand_over(draft, rooms, owner, edit.beside)
    answers.settle(draft, answers.SEVERAL_DWELLINGS, lambda _, holder: holder is None)
    return changed(edit, rooms=recorded(draft, rooms), beside=recorded(draft, parted))


def add_rooms(draft: Draft, edit: AddRooms, *, new: bool) -> AddRooms:
    """Give some rooms to a dwelling."""
    rooms = _with_new_rooms(draft, find_region(draft, edit.rooms), edit)
    owner = dwelling_of(draft, anchor := find(draft, edit.to))
    own = draft.dwellings[owner].spaces
    if new and draft.owners(*rooms) == [owner] and set(rooms) <= set(own):
        raise UsageError("those rooms are in that dwelling already")
    _check_near(draft, rooms, own, new=new)
    parted = _hand_over(draft, rooms, owner, edit.beside)
    (to,) = recorded(draft, [anchor])
    return changed(edit, rooms=recorded(draft, rooms), to=to, beside=recorded(draft, parted))


def share(draft: Draft, edit: Share, *, new: bool) -> Share:
    """Make some rooms shared space."""
    rooms = find_region(draft, edit.rooms)
    if new and not (edit.kind or draft.owners(*rooms) or any(draft.spaces[room].dropped for room in rooms)):
        raise UsageError("those rooms are in no dwelling, so they are shared already")
    _release(draft, rooms)
    for room in rooms:
        if edit.kind:
            _set_use(draft, room, _SHARED_USES[edit.kind])
        elif draft.spaces[room].dropped:
            _make_room(draft, room)
    return changed(edit, rooms=recorded(draft, rooms))


def drop(draft: Draft, edit: Drop, *, new: bool) -> Drop:
    """Take some spaces out of the building. One that a revision has itself taken out is passed over."""
    marks = edit.rooms if new else [mark for mark in edit.rooms if not is_gone(draft, mark)]
    rooms = find_all(draft, marks, least=int(new))
    if new and all(draft.spaces[room].dropped for room in rooms):
        raise UsageError("those rooms are dropped already")
    drop_rooms(draft, rooms)
    return changed(
        edit, rooms=recorded(draft, rooms) + tuple(each for each in edit.rooms if each not in marks)
    )


def set_type(draft: Draft, edit: SetType, *, new: bool) -> SetType:
    """Type some spaces. One that was no room and becomes one joins the dwelling that it opens into."""
    rooms = find_all(draft, edit.rooms)
    if edit.type in NOT_ROOMS:
        _release(draft, rooms)
    for room in rooms:
        was_no_room = draft.spaces[room].use in NOT_ROOMS
        _set_use(draft, room, edit.type)
        if was_no_room and edit.type not in (*NOT_ROOMS, "hall", "stair", "other"):
            house(draft, room)
    answers.settle_in(draft, answers.TYPE, rooms)
    return changed(edit, rooms=recorded(draft, rooms))


def dwelling_of(draft: Draft, room: int) -> int:
    """The one dwelling that has a room.

    Raises:
        UsageError: None has it, or two share it.
    """
    owners = draft.owners(room)
    if len(owners) != 1:
        raise UsageError(f"{draft.called(room)} is in {'two dwellings' if owners else 'no dwelling'}")
    return owners[0]


def drop_rooms(draft: Draft, rooms: Collection[int]) -> None:
    """Drop some spaces, and with them the doubts about them."""
    answers.settle_in(draft, answers.OUTLINE, rooms)
    _release(draft, rooms)
    for room in rooms:
        _set_use(draft, room, "ignore")


def give(draft: Draft, rooms: Collection[int], owner: int | None) -> None:
    """Take rooms from whichever dwellings have them, and give them to one, or to none.

    The doubts of a dwelling that loses rooms go with those that they are nearest to.
    """
    moving = set(rooms)
    for source in (each for each in draft.owners(*rooms) if each != owner):
        dwelling = draft.dwellings[source]
        rest = tuple(room for room in dwelling.spaces if room not in moving)
        follow = [doubt for doubt in dwelling.doubts if not rest or _is_nearer(draft, doubt, moving, rest)]
        stay = tuple(doubt for doubt in dwelling.doubts if doubt not in follow)
        draft.set_dwelling(source, dwelling._replace(spaces=rest, doubts=stay, mended=True))
        if owner is not None:
            target = draft.dwellings[owner]
            name = target.name or (None if rest else dwelling.name)
            draft.dwellings[owner] = target._replace(name=name, doubts=(*target.doubts, *follow))
    if owner is not None:
        for room in rooms:
            _make_room(draft, room)
        target = draft.dwellings[owner]
        draft.set_dwelling(
            owner, target._replace(spaces=tuple(sorted({*target.spaces, *rooms})), mended=True)
        )
    draft.mend(*rooms)


def house(draft: Draft, room: int) -> None:
    """Give a new room to the dwelling that it opens into; or else, to the one that it lies against.

    Among several, it goes to the one with most wall along it, and all are in doubt. With none, it goes to the
    building's only dwelling, or begins one.
    """
    space = draft.spaces[room]
    ways = (way.opening for way in draft.ways_of(room) if way.opening.kind != "entrance")
    reach = space.polygon.buffer(0.6, join_style="mitre")
    beside = {i: (draft.spaces[i].polygon & reach).area for i in draft.built_near(space.storey, reach)}
    owners = draft.owners(*(other for opening in ways for other in opening.rooms))
    owners = owners or draft.owners(*(other for other, area in beside.items() if area > 0.1))
    if not owners:
        owners = [owner for owner, dwelling in enumerate(draft.dwellings) if dwelling.spaces]
        if len(owners) != 1:
            owners = [len(draft.dwellings)]
            draft.dwellings.append(Dwelling(()))
    give(
        draft,
        [room],
        max(owners, key=lambda i: sum(beside.get(each, 0) for each in draft.dwellings[i].spaces)),
    )
    point, name = space.polygon.point_on_surface(), space.name.strip() or "an unnamed room"
    doubt = Reason("owner_unclear_by_doors", rooms=repr(name)).at(point.x, point.y, space.storey)
    for owner in owners if len(owners) > 1 else ():
        draft.set_dwelling(
            owner, draft.dwellings[owner]._replace(doubts=(*draft.dwellings[owner].doubts, doubt))
        )


def is_gone(draft: Draft, mark: Mark) -> bool:
    """Whether a recorded room is no longer drawn, nor any other that may be it."""
    if match(draft, mark) is not None:
        return False
    outline = outline_of(mark.outline)
    inside = shapely.area(draft.polygons(within(draft, mark.storey, outline)))
    # The rooms inside a frame were there before; rooms that fill a room's place may be that room.
    renamed = any(
        draft.spaces[i].name == mark.name for i in draft.built_near(mark.storey, outline) if mark.name
    )
    return not renamed and not (0 < len(inside) <= 2 and inside.sum() > outline.area / 2)


def _hand_over(draft: Draft, rooms: list[int], owner: int, beside: Iterable[Mark]) -> list[int]:
    """Give rooms to a dwelling as a person's own choice, and return those behind a door that they leave.

    Where `beside` records those, a door to any other is no part of the choice.
    """
    sources = [each for each in draft.owners(*rooms) if each != owner]
    left = {room for source in sources for room in draft.dwellings[source].spaces} - set(rooms)
    known = {room for mark in beside if (room := match(draft, mark)) is not None}
    pairs = [way.opening.rooms for way in draft.ways_of(*rooms)] + [link[:2] for link in draft.stair_links]
    parted = [pair for pair in pairs if len(set(pair) & set(rooms)) == 1 and set(pair) & (known or left)]
    draft.parted.update(map(frozenset, parted))
    whole = [each for each in sources if set(draft.dwellings[each].spaces) <= set(rooms)]
    if len(whole) + bool(draft.dwellings[owner].spaces) > 1 and whole:
        draft.merged.add(owner)
    give(draft, rooms, owner)
    for source in sources:
        draft.merged.discard(source)
        rest = draft.dwellings[source].spaces
        if all(draft.spaces[room].use in _PASSAGES_AND_STORES for room in rest):
            give(draft, rest, None)
    concerned = {*left, *draft.dwellings[owner].spaces}
    answers.settle_whose(draft, answers.WHOSE, concerned if whole else rooms)
    if sources:
        answers.settle_in(draft, ["shared_hall"], concerned)
    answers.settle_overlaps(draft, rooms)
    return sorted({room for pair in parted for room in pair} - set(rooms))


def _release(draft: Draft, rooms: Collection[int]) -> None:
    """Take rooms out of their dwellings. The doubts that pointed at a dwelling which thus ends, end too."""
    ended = [each.spaces for each in draft.dwellings if each.spaces and set(each.spaces) <= set(rooms)]
    answers.settle_whose(draft, answers.WHOSE, rooms)
    give(draft, rooms, None)
    others = [room for dwelling in draft.dwellings for room in dwelling.spaces]
    gone = [room for own in ended for room in own]
    answers.settle(
        draft, None, lambda doubt, holder: holder is None and _is_nearer(draft, doubt, gone, others)
    )
    answers.settle_overlaps(draft, rooms)


def _with_new_rooms(draft: Draft, rooms: list[int], edit: Split | AddRooms) -> list[int]:
    """The rooms, with any that a revision has added and that can be reached only through them."""
    if not all(mark.outline for mark in edit.rooms):
        return rooms
    stay = {match(draft, mark) for mark in (*edit.beside, *([edit.to] if isinstance(edit, AddRooms) else ()))}
    sources = draft.owners(*rooms)
    if isinstance(edit, AddRooms):
        sources = [each for each in sources if match(draft, edit.to) not in draft.dwellings[each].spaces]
    left = {room for owner in sources for room in draft.dwellings[owner].spaces} - {*rooms, *stay}
    beyond = {room for way in draft.ways_of(*rooms) for room in way.opening.rooms} if left else set()
    only_through = [
        room
        for room in sorted(left & beyond)
        if all({*rooms, room}.issuperset(way.opening.rooms) for way in draft.ways_of(room))
    ]
    return rooms + only_through


def _check_near(draft: Draft, rooms: Collection[int], own: Collection[int], *, new: bool) -> None:
    """Refuse to make one dwelling of whole ones that lie neither side by side nor one over the other."""
    parts = [each.spaces for each in draft.dwellings if each.spaces and set(each.spaces) <= set(rooms)]
    for part in parts if new else ():
        others = {*rooms, *own} - set(part)
        pairs = ((draft.spaces[a], draft.spaces[b]) for a in part for b in others)
        near = (
            a.polygon.distance(b.polygon) <= WIDEST_MISSING_HALL
            for a, b in pairs
            if abs(a.storey - b.storey) < 2
        )
        if others and not any(near):
            raise UsageError(
                "those dwellings lie neither side by side nor one over the other; "
                "if one is another floor of the other, set its storey"
            )


def _is_nearer(draft: Draft, doubt: str, these: Iterable[int], those: Iterable[int]) -> bool:
    """Whether a doubt has a place, which is nearer to one set of rooms than to another."""
    place = doubt.place if isinstance(doubt, Reason) else None
    return place is not None and _distance(draft, place, these) < _distance(draft, place, those)


def _distance(draft: Draft, place: Place, rooms: Iterable[int]) -> tuple[float, float]:
    point, spaces = shapely.Point(place[:2]), (draft.spaces[room] for room in rooms)
    return min(
        ((abs(s.storey - place.storey), s.polygon.distance(point)) for s in spaces), default=(1e9, 0.0)
    )


def _set_use(draft: Draft, room: int, use: str) -> None:
    draft.put(room, draft.spaces[room]._replace(use=use, typed_by="generic" if use == "room" else "user"))


def _make_room(draft: Draft, room: int) -> None:
    """Make a room of a space that is none. One that was dropped gets back the use that it was read with."""
    space = draft.spaces[room]
    if space.use not in NOT_ROOMS:
        return
    if room < len(draft.base.spaces) and draft.base.spaces[room].name == space.name:
        use, typed_by = draft.base.spaces[room].use, draft.base.spaces[room].typed_by
    else:
        use = read_name(space.name, NO_PROFILE)
        typed_by = "generic" if use == "room" else "name"
    if use is None or use in NOT_ROOMS:
        use, typed_by = None, "unknown"
    draft.put(room, space._replace(use=use, typed_by=typed_by))
