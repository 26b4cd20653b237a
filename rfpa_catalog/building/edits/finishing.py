"""From a `Draft` to a `Building`: surveying the redrawn storeys, and judging the mended dwellings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import shapely

from rfpa_catalog.building.building import Building, Dwelling, without_spaces
from rfpa_catalog.building.dwellings.doubts import own_doubts
from rfpa_catalog.building.dwellings.room_groups import Grouping
from rfpa_catalog.building.edits import answers
from rfpa_catalog.building.edits.draft import Draft, Way, reachable
from rfpa_catalog.building.review import SUPPLIED_BY
from rfpa_catalog.geometry.stairs import Stairwells
from rfpa_catalog.plan import Link, Opening
from rfpa_catalog.reasons import Reason

_OWN_STAIR = 0.3  # the share of a stair that must stand in a dwelling's rooms


def finish(draft: Draft) -> Building:
    """The building that a draft has become. What no edit has touched is taken over as it was read."""
    base, spaces = draft.base, list(draft.spaces)
    surveys = [draft.surveyed(storey) for storey in sorted(draft.redrawn)]
    kept = [space.storey not in draft.redrawn for space in base.spaces]
    links = [link for link in base.links if kept[link.a] and link.kind != "stair"]
    ways = [Way(i, *drawn) for i, drawn in enumerate(base.openings) if drawn[0].storey not in draft.redrawn]
    unpaired = [
        each
        for each in enumerate(base.unpaired_gaps, len(base.openings))
        if each[1].storey not in draft.redrawn
    ]
    for found in surveys:
        links += found.links
        ways += found.ways
        unpaired += found.unpaired
        for index, measured in found.measured.items():
            spaces[index] = measured._replace(doubt=spaces[index].doubt)
    ways.sort(key=lambda way: way.number)
    links += [link for link in draft.stair_links if not (spaces[link.a].dropped or spaces[link.b].dropped)]
    dwellings, links = _judged(draft, links, ways)
    untraced = [Reason("storey_not_drawn") for storey in draft.new_storeys if not draft.on(storey)]
    building = replace(
        base,
        spaces=tuple(spaces),
        dwellings=tuple(dwelling for dwelling in dwellings if dwelling.spaces),
        links=tuple(links),
        openings=tuple(way[1:] for way in ways),
        unpaired_gaps=tuple(gap for _, gap in sorted(unpaired, key=lambda each: each[0])),
        walls=draft.walls,
        stairs=draft.stairs,
        doubts=(*draft.doubts, *untraced, *(doubt for _, doubts in draft.misfits for doubt in doubts)),
        underlays=draft.underlays,
        spare_views=draft.spare_views,
    )
    return without_spaces(building, draft.gone) if draft.gone else building


def _judged(draft: Draft, links: list[Link], ways: list[Way]) -> tuple[list[Dwelling], list[Link]]:
    """The dwellings, each mended one with its doubts and whether its doors are known; and the links."""
    dwellings = list(draft.dwellings)
    owners = {room: owner for owner, dwelling in enumerate(dwellings) for room in dwelling.spaces}
    ways_of, walkable = defaultdict(list), defaultdict(list)
    for way in ways:
        for room in way.opening.rooms if way.opening.kind != "window" else ():
            ways_of[room].append(way)
    for link in links:
        for room in link[:2] if link.kind != "wall" else ():
            walkable[room].append(link)
    walled: dict[tuple[int, int], Link | None] = {}
    for owner, dwelling in enumerate(dwellings):
        beside_mended = "door_to_other_dwelling" in (Reason.read(doubt).code for doubt in dwelling.doubts)
        if not (dwelling.spaces and (dwelling.mended or beside_mended)):
            continue
        own_links = list(dict.fromkeys(link for room in dwelling.spaces for link in walkable[room]))
        own_ways = list({id(way): way for room in dwelling.spaces for way in ways_of[room]}.values())
        if not dwelling.mended:
            if not _opens_into_another(draft, owner, own_links, owners):
                doubts = tuple(d for d in dwelling.doubts if Reason.read(d).code != "door_to_other_dwelling")
                dwellings[owner] = dwelling._replace(doubts=doubts)
            continue
        stairs = _missing_stairs(draft, dwelling, own_links)
        links, own_links = links + stairs, own_links + stairs
        known = _doors_known(draft, dwelling, own_ways, own_links)
        doubts = _doubts(draft, owner, own_links, [way.opening for way in own_ways], owners)
        dwellings[owner] = dwelling._replace(doubts=doubts, doors_known=known)
        for link in own_links if known is False else ():
            storey = draft.spaces[link.a].storey
            if link.kind != "stair" and owners.get(link.a) == owners.get(link.b) and storey in draft.redrawn:
                walled[link[:2]] = draft.surveyed(storey).walls.get(link[:2])
    # Where the doors are not known, a link gives the length of its wall, and not the width of a door in it.
    return dwellings, [kept for link in links if (kept := walled.get(link[:2], link))] if walled else links


def _doors_known(draft: Draft, dwelling: Dwelling, ways: list[Way], links: list[Link]) -> bool | None:
    """Whether a dwelling's doors are known, where edits have made that other than the usual rule gives.

    Removing the last door leaves them known. Where the source draws none, those that a person adds make them
    known only once they lead to every room.
    """
    own = set(dwelling.spaces)
    inner = [way for way in ways if len(own.intersection(way.opening.rooms)) == 2]
    if draft.base.doors_known or not own.isdisjoint(draft.walled_up):
        return True
    if not any(way.number in draft.added for way in inner):
        return None
    if any(way.number not in draft.added and way.opening.kind != "entrance" for way in inner):
        return True
    return reachable(dwelling.spaces[:1], [link[:2] for link in links if own.issuperset(link[:2])]) == own


def _missing_stairs(draft: Draft, dwelling: Dwelling, links: list[Link]) -> list[Link]:
    """The links that a dwelling's own stairs make between storeys that nothing joins yet."""
    rooms = dwelling.spaces
    storeys = [draft.spaces[room].storey for room in rooms]
    if len(set(storeys)) == 1:
        return []

    def between(link: Link) -> frozenset[int]:
        return frozenset(draft.spaces[end].storey for end in link[:2])

    joined = {between(link) for link in links if link.kind == "stair" and link.a in rooms and link.b in rooms}
    if len(joined) >= len(set(storeys)) - 1:
        return []
    polygons = draft.polygons(rooms)
    floor = shapely.union_all(polygons)
    stairs = [
        s for s in draft.stairs if (shapely.make_valid(s.shape) & floor).area > _OWN_STAIR * s.shape.area
    ]
    found = Stairwells(polygons, storeys, stairs).links(
        [draft.spaces[room].use for room in rooms], one_dwelling=True
    )
    made = dict.fromkeys(
        Link(min(rooms[a], rooms[b]), max(rooms[a], rooms[b]), "stair") for a, b, *_ in found
    )
    return [link for link in made if between(link) not in joined and frozenset(link[:2]) not in draft.parted]


def _opens_into_another(draft: Draft, owner: int, links: list[Link], owners: dict[int, int]) -> bool:
    """Whether a door that no person has passed joins a dwelling to another."""
    unpassed = (link for link in links if frozenset(link[:2]) not in draft.parted)
    return any(owners.get(end, owner) != owner for link in unpassed for end in link[:2])


def _doubts(
    draft: Draft, owner: int, links: list[Link], openings: Sequence[Opening], owners: dict[int, int]
) -> tuple[str, ...]:
    """A mended dwelling's doubts: those of its reading that still stand, and those that its rooms raise."""
    dwelling = draft.dwellings[owner]
    uses = {draft.spaces[room].use for room in dwelling.spaces}
    standing = [
        doubt
        for doubt in dwelling.doubts
        if (code := Reason.read(doubt).code) not in answers.OF_ITS_ROOMS
        or (code in SUPPLIED_BY and uses.isdisjoint(SUPPLIED_BY[code]) and code != "stair_and_no_bedroom")
    ]
    grouping, first = _grouping(draft, owner, links, openings, owners)
    if first is None:
        return tuple(standing)
    alone = len(set(owners.values())) == 1
    raised = (each for each in own_doubts(grouping, grouping.group_of[first], alone=alone))
    answered = answers.SEVERAL_DWELLINGS if owner in draft.merged else ()
    own = [each for each in raised if each.code in answers.OF_ITS_ROOMS and each.code not in answered]
    if alone and not draft.base.whole_floors:  # reading does not look for these in a file of one dwelling
        own = [each for each in own if each.code in (Reason.read(doubt).code for doubt in dwelling.doubts)]
    return tuple(dict.fromkeys([*standing, *own]))


def _grouping(
    draft: Draft, owner: int, links: list[Link], openings: Sequence[Opening], owners: dict[int, int]
) -> tuple[Grouping, int | None]:
    """A dwelling and all that it opens onto, as `dwellings.split` would leave them; and a room of its own."""
    dwelling = draft.dwellings[owner]
    links = [
        link
        for link in links
        if frozenset(link[:2]) not in draft.parted
        or not {*link[:2]} <= owners.keys()
        or owners[link.a] == owners[link.b]
    ]
    beyond = {end for link in links for end in link[:2]}
    neighbours = [
        draft.dwellings[other] for other in sorted({owners[i] for i in beyond if i in owners} - {owner})
    ]
    spaces = sorted({*beyond, *(room for each in (dwelling, *neighbours) for room in each.spaces)})
    number = {space: index for index, space in enumerate(spaces)}
    grouping = Grouping(
        draft.layout(spaces),
        [draft.spaces[space].use for space in spaces],
        [link._replace(a=number[link.a], b=number[link.b]) for link in links],
        [
            each._replace(rooms=tuple(number[room] for room in each.rooms if room in number))
            for each in openings
        ],
    )
    for room, group in grouping.group_of.items():
        group.common = spaces[room] not in owners
    first = None
    for each in (*neighbours, dwelling):
        rooms = [number[room] for room in each.spaces if number[room] in grouping.roles]
        if (first := rooms[0] if rooms else None) is not None:
            grouping.join(*(grouping.group_of[room] for room in rooms)).name = each.name
    return grouping, first
