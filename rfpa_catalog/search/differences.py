"""How one plan differs from another, in an architect's words.

Doors, walls and directions are compared by kind of room, so no statement depends on which bedroom is taken
for which.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product

from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.geometry.aspects import aspects
from rfpa_catalog.geometry.bearings import angle_between
from rfpa_catalog.metrics.descriptions import (
    ACCESS_ORDER,
    joined_with_and,
    number_in_words,
    plural,
    rooms_in_words,
)
from rfpa_catalog.metrics.graph import room_graph
from rfpa_catalog.metrics.iou import match_rooms, rfp_iou
from rfpa_catalog.metrics.location import quadrants
from rfpa_catalog.plan import COMPASS, Plan, Room
from rfpa_catalog.search.spaces import DAY_ROOMS, Space, Spaces

NO_DIFFERENCE = "no difference to speak of"
LEAST_AREA_CHANGE = 0.5  # m²; a smaller change is not mentioned
LEAST_SHARE_RATIO = 1.2  # the same with no scale, as the ratio of a room's shares of the two plans
SIMILAR_SHAPE_IOU = 0.9  # below this, rooms of one size differ in shape
SAME_SHAPE_IOU = 0.99  # from this, one room is the other turned or mirrored

_SECOND_ASPECT = 59.9  # degrees from the first
_LESSER_KINDS = ("balcony", "study", "living", "dining", "garage", "porch", "storage", "other")
_KINDS = (
    *ACCESS_ORDER,
    "garage",
    "porch",
)  # of two with a door between them, the later opens off the earlier
_IN_TOTAL = {"hall": "halls and stairs", "storage": "stores", "balcony": "balconies"}


def differences(a: Plan, b: Plan) -> list[str]:
    """Statements that hold for `b` but not for `a`, "the original"; an empty list if there are none.

    First come bedrooms, area, aspect, bathrooms and kitchen; then other rooms, doors, sizes, directions,
    walls and shapes. Areas, directions, aspects and doors are mentioned only if both plans tell them.

    >>> from shapely import box
    >>> living, longer = (Room("Living", "living", box(0, 0, 4, depth)) for depth in (5, 6))
    >>> differences(Plan((living,)), Plan((longer,)))
    ['it is 4 m² larger', 'the living room is 4 m² larger']
    """
    oriented = "unknown" not in (a.north_source, b.north_source)
    if not oriented:  # then both are taken as they are drawn
        a, b = replace(a, north=0.0), replace(b, north=0.0)
    doors_known = a.doors_known and b.doors_known
    before, after = (Spaces(plan if doors_known else _without_doors(plan)) for plan in (a, b))
    words = [*_bedrooms(before, after), *_area(a, b), *_aspect(before, after, oriented)]
    words += [*_count(before, after, "bathroom"), *_kitchen(before, after, doors_known)]
    if (storeys := len(b.storeys)) != len(a.storeys):
        words.append(f"it is on {number_in_words(storeys)} storey{'s' * (storeys > 1)}")
    words += [each for kind in _LESSER_KINDS for each in _count(before, after, kind)]
    if bool(halls := after.count("hall")) != bool(before.count("hall")):
        words.append("it has a hall" if halls else "it has no hall")
    if a.doors_known != b.doors_known:
        drawn = "drawn, unlike the original's" if b.doors_known else "not drawn"
        words.append(f"its doors are {drawn}")
    words += [*_doors(before, after), *_sizes(before, after)]
    if directions := list(_moves(before, after)):
        words += directions if oriented else ["as drawn, some rooms lie on another side"]
    words += [*_walls(before, after, doors_known), *_shapes(before, after)]
    return list(dict.fromkeys(words)) or list(_rearranged(before.plan, after.plan))


def _without_doors(plan: Plan) -> Plan:
    links = [link._replace(kind="wall") for link in plan.links if link.kind != "stair"]
    return replace(plan, links=tuple(links))


def _bedrooms(before: Spaces, after: Spaces) -> Iterator[str]:
    """A count that needs review is not stated, of either plan."""
    if review_reasons(after.plan):
        yield "its bedroom count needs review"
    elif not review_reasons(before.plan):
        yield from _count(before, after, "bedroom")
    elif (count := after.count("bedroom")) != before.count("bedroom"):
        yield f"it has {rooms_in_words('bedroom', count)}"


def _area(a: Plan, b: Plan) -> Iterator[str]:
    if a.area is not None and b.area is not None and (change := _area_change(a.area, b.area)):
        yield f"it is {change}"


def _aspect(before: Spaces, after: Spaces, oriented: bool) -> Iterator[str]:
    """Whether it is dual aspect, and which way its living room faces."""
    bearings = aspects(before.plan), aspects(after.plan)
    was, now = (
        any(angle_between(*pair) > _SECOND_ASPECT for pair in combinations(each, 2)) for each in bearings
    )
    if all(bearings) and was != now:
        yield f"it is {'dual' if now else 'single'} aspect"
    if oriented and before.count("living") == after.count("living") == 1:
        (space,) = after.of_kind["living"]
        (old,) = before.of_kind["living"]
        faced = {side for room in old.rooms for side in before.plan.facing(before.plan.rooms[room]) or ()}
        faces = after.plan.facing(after.plan.rooms[space.rooms[0]])
        if faced and faces and faces[0] not in faced:
            yield f"the living room faces {COMPASS[faces[0]]}"


def _kitchen(before: Spaces, after: Spaces, doors_known: bool) -> Iterator[str]:
    """A plan that marks no kitchen may have one in its living room, so it is never said to have none."""
    was, now = before.kitchen, after.kitchen
    if now == "separate" != was:
        yield "it has a separate kitchen" if doors_known else "its kitchen is drawn as a room of its own"
    elif was == "separate" != now:
        yield "its kitchen is open-plan" if now else "no separate kitchen is drawn"
    elif was == now == "separate":
        yield from _count(before, after, "kitchen")


def _count(before: Spaces, after: Spaces, kind: str) -> Iterator[str]:
    had, has = before.count(kind), after.count(kind)
    if has == had:
        return
    if kind in ("living", "dining") and not has:  # the table may stand in another room
        yield f"it has no separate {plural(kind, 1)}"
    elif has and had:
        wcs = sum(after.plan.rooms[each.rooms[0]].subtype == "wc" for each in after.of_kind[kind])
        among = f" (counting {'a WC' if wcs == 1 else f'{number_in_words(wcs)} WCs'})" if wcs else ""
        yield f"it has {rooms_in_words(kind, has)}{among}, not {number_in_words(had)}"
    elif has:
        doors = [(room, hub) for room, hub in after.doors if room.kind == kind and _opens_off(room, hub)]
        off = f", off {_listed(after, [hub for _, hub in doors])}" if doors else ""
        rooms = f"a {plural(kind, 1)}" if has == 1 and kind != "other" else rooms_in_words(kind, has)
        yield f"it has {rooms}{off}"
    else:
        yield f"it has no {plural(kind, 1)}"


def _doors(before: Spaces, after: Spaces) -> Iterator[str]:
    """For each kind of room, the kinds that it now opens off, and those that it no longer does."""
    for kind, gained, lost, recounted in _link_changes(before, after, before.doors, after.doors):
        if after.count(kind) == 1 and gained and lost:
            whom = joined_with_and([_listed(after, hubs) for _, hubs in gained])
            yield f"{_listed(after, gained[0][0])} opens off {whom}, not {_any_of(after, lost)}"
            continue
        for rooms, hubs in gained:
            yield f"{_listed(after, rooms)} open{'s' * (len(rooms) == 1)} off {_listed(after, hubs, rooms)}"
        if lost:
            subject = _listed(after, after.of_kind[kind]) + " has no" if after.count(kind) == 1 else None
            yield f"{subject or f'no {plural(kind, 1)} has a'} door to {_any_of(after, lost)}"
        for hub, had, has in recounted:
            opens = f"open{'s' * (has == 1)} off {_any_of(after, [hub])}"
            yield f"{rooms_in_words(kind, has)} {opens}, not {number_in_words(had)}"


def _walls(before: Spaces, after: Spaces, doors_known: bool) -> Iterator[str]:
    """The kinds of room that now adjoin, or no longer do. What `_doors` says is not repeated."""
    touched, touching = before.walls | before.doors, after.walls | after.doors
    for kind, gained, lost, _ in _link_changes(before, after, touched, touching):
        for rooms, others in gained:
            if after.doors.isdisjoint(product(rooms, others)):
                one = len(rooms) == 1
                verb = f"share{'s' * one} a wall with" if doors_known else f"adjoin{'s' * one}"
                yield f"{_listed(after, rooms)} {verb} {_listed(after, others, rooms)}"
        if lost := [each for each in lost if not _links(before.doors, kind, each)]:
            subject = (
                _listed(after, after.of_kind[kind]) + " does not adjoin" if after.count(kind) == 1 else None
            )
            yield f"{subject or f'no {plural(kind, 1)} adjoins'} {_any_of(after, lost)}"


_Pairs = set[tuple[Space, Space]]
_Gained = list[tuple[list[Space], list[Space]]]


def _link_changes(
    before: Spaces, after: Spaces, old: _Pairs, new: _Pairs
) -> Iterator[tuple[str, _Gained, list[str], list[tuple[str, int, int]]]]:
    """For each kind that both plans have, how its links to the kinds before it have changed.

    That is: the spaces on both sides of each new kind of link; the kinds that it has lost all links to; and
    those to which another number of its spaces is linked, with both numbers.
    """
    shared = [kind for kind in _KINDS if before.count(kind) and after.count(kind)]
    for place, kind in enumerate(shared):
        gained, lost, recounted = [], [], []
        for other in shared[:place]:
            was, now = _links(old, kind, other), _links(new, kind, other)
            rooms, others = (list({pair[side] for pair in now}) for side in (0, 1))
            had = len({room for room, _ in was})
            if now and not was:
                gained.append((rooms, others))
            elif was and not now:
                lost.append(other)
            elif had != len(rooms) and before.count(kind) == after.count(kind):
                recounted.append((other, had, len(rooms)))
        yield kind, gained, lost, recounted


def _links(pairs: _Pairs, kind: str, other: str) -> list[tuple[Space, Space]]:
    return [pair for pair in pairs if (pair[0].kind, pair[1].kind) == (kind, other)]


def _opens_off(room: Space, hub: Space) -> bool:
    return _KINDS.index(room.kind) > _KINDS.index(hub.kind)


def _moves(before: Spaces, after: Spaces) -> Iterator[str]:
    """The sides that have more rooms of a kind than they had, where another side has fewer.

    Sides are seen from the living room, so they are comparable only if that is outlined alike in both.
    """
    if _day_rooms(before, "living") != _day_rooms(after, "living"):
        return
    was, now = _by_side(before), _by_side(after)
    for side, word in COMPASS.items():
        moved = [
            space
            for (kind, at), spaces in now.items()
            if at == side and len(spaces) > len(was.get((kind, side), ()))
            if any(
                other == kind and len(had) > len(now.get((kind, at), ())) for (other, at), had in was.items()
            )
            for space in spaces
        ]
        if moved:
            yield f"{_listed(after, moved)} lie{'s' * (len(moved) == 1)} to the {word}"


def _by_side(spaces: Spaces) -> dict[tuple[str, str], list[Space]]:
    """The spaces of one room each, by kind and quadrant."""
    found = defaultdict(list)
    for room, side in enumerate(quadrants(spaces.plan)):
        if (space := spaces.space_of.get(room)) and len(space.rooms) == 1:
            found[space.kind, side].append(space)
    return found


def _day_rooms(spaces: Spaces, kind: str) -> list[int]:
    """How many rooms make up each space of a kind."""
    return sorted(len(space.rooms) for space in spaces.of_kind.get(kind, ()))


def _sizes(before: Spaces, after: Spaces) -> list[str]:
    """Changes of size, the greatest first. With no scale, shares of the plan are compared."""
    scaled = before.plan.scaled and after.plan.scaled
    totals = [sum(space.area for space in set(each.space_of.values())) for each in (before, after)]
    changes = []
    for subject, old, new, than in _like_for_like(before, after):
        share = (new / totals[1]) / (old / totals[0])
        several = subject.startswith("its ")
        if scaled and (change := _area_change(old, new)):
            changes.append((abs(new - old), f"{subject} {'are' if several else 'is'} {change}{than}"))
        elif not scaled and max(share, 1 / share) >= LEAST_SHARE_RATIO:
            takes = f"take{'s' * (not several)} {'more' if share > 1 else 'less'} of the plan"
            changes.append((abs(new - old), f"{subject} {takes}{than}"))
    return [words for _, words in sorted(changes, key=lambda change: -round(change[0], 5))]


def _like_for_like(before: Spaces, after: Spaces) -> Iterator[tuple[str, float, float, str]]:
    """What can be compared in size: its words, its area in each plan, and any words for the original's."""
    same_day_rooms = all(before.count(kind) == after.count(kind) for kind in DAY_ROOMS)
    if not same_day_rooms and all(was_and_now := [_total(each, DAY_ROOMS) for each in (before, after)]):
        yield "its living, dining and kitchen areas together", was_and_now[0], was_and_now[1], ""
    for kind in _KINDS:
        olds, news = before.of_kind.get(kind), after.of_kind.get(kind)
        if not (olds and news) or (kind in DAY_ROOMS and not same_day_rooms):
            continue
        if kind in _IN_TOTAL and max(len(olds), len(news), len(olds[0].rooms), len(news[0].rooms)) > 1:
            subject = f"its {_IN_TOTAL[kind]}" if len(news) + len(news[0].rooms) > 2 else after.name(news[0])
            than = f" than the original's {_IN_TOTAL[kind]}" * (not subject.startswith("its "))
            yield subject, _total(before, [kind]), _total(after, [kind]), than
            continue
        for old, new in _resized(olds, news) if len(olds) == len(news) else [(olds[0], news[0])]:
            name, partner = after.name(new), before.name(old)
            name = partner if kind == "living" and len(olds) == len(news) == 1 < len(old.rooms) else name
            than = f" than the original's {partner.removeprefix('the ').removeprefix('one ')}"
            yield name, old.area, new.area, than * (name != partner and len(olds) > 1)


def _resized(olds: Sequence[Space], news: Sequence[Space]) -> Iterator[tuple[Space, Space]]:
    """Spaces of one kind, paired by rank of size, once those that both plans have at one size are paired."""
    left, right = list(olds), list(news)
    for old, new in sorted(product(olds, news), key=lambda pair: abs(pair[0].area - pair[1].area)):
        if old in left and new in right and not _area_change(old.area, new.area):
            left.remove(old)
            right.remove(new)
            yield old, new
    yield from zip(left, right, strict=True)


def _total(spaces: Spaces, kinds: Iterable[str]) -> float:
    return sum(space.area for kind in kinds for space in spaces.of_kind.get(kind, ()))


def _area_change(old: float, new: float) -> str | None:
    """`3.2 m² larger`; None for a change that is too small to mention."""
    change = round(abs(new - old), 5)
    return (
        f"{round(change, 1):g} m² {'larger' if new > old else 'smaller'}"
        if change >= LEAST_AREA_CHANGE
        else None
    )


def _shapes(before: Spaces, after: Spaces) -> Iterator[str]:
    """The rooms that differ from the original's best match for them in shape, though not in size."""
    for pair in match_rooms(before.plan, after.plan).rooms:
        old, new = before.space_of.get(pair.a), after.space_of.get(pair.b)
        if not (old and new and len(old.rooms) == len(new.rooms) == 1) or _area_change(old.area, new.area):
            continue
        if pair.iou < SIMILAR_SHAPE_IOU * min(old.area, new.area) / max(old.area, new.area):
            turned = _congruent(before.plan.rooms[pair.a], after.plan.rooms[pair.b])
            yield f"{after.name(new)} {'is turned or mirrored' if turned else 'differs in shape'}"


def _congruent(a: Room, b: Room) -> bool:
    if min(a.area, b.area) < SAME_SHAPE_IOU * max(a.area, b.area):
        return False
    return rfp_iou(Plan((a,)), Plan((b,)), any_orientation=True) >= SAME_SHAPE_IOU


def _rearranged(a: Plan, b: Plan) -> Iterator[str]:
    """What is left to say of plans whose rooms, kind by kind, have the same links and sides."""
    ours, theirs = room_graph(a), room_graph(b)
    if Counter(room.type for room in a.rooms) != Counter(room.type for room in b.rooms):
        return
    if ours.location_form(quadrants(a)) != theirs.location_form(quadrants(b)):
        yield "the same rooms are arranged a little differently"


def _listed(spaces: Spaces, listed: Sequence[Space], subjects: Sequence[Space] = ()) -> str:
    """Spaces by name: `bedroom 1 and the hall`. Several `subjects` may each have just one of them."""
    listed = sorted(set(listed), key=lambda space: (_KINDS.index(space.kind), spaces.name(space)))
    if len(subjects) > 1 and len(listed) > 1:
        return plural(listed[0].kind, 2)
    names = Counter((spaces.name(space), space.kind) for space in listed)
    return joined_with_and([rooms_in_words(kind, n) if n > 1 else name for (name, kind), n in names.items()])


def _any_of(spaces: Spaces, kinds: Iterable[str]) -> str:
    """Any space of these kinds: `the kitchen or a bedroom`."""
    names = [
        spaces.name(spaces.of_kind[kind][0]) if spaces.count(kind) == 1 else f"a {plural(kind, 1)}"
        for kind in kinds
    ]
    return " or ".join(names).replace("a other", "another")
