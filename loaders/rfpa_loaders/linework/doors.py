"""What the borders between rooms are: doors, openings with no wall, windows, or only wall.

A swing or a bare gap is a way through. A gap with lines along it may be a window, a sliding door, a threshold
or a pier, and is taken for a door only where some rooms would otherwise have no way in.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from rfpa_catalog.plan import OpeningKind
from rfpa_loaders.linework.cuts import NARROWEST_DOOR, WIDEST_DOOR, Cut, along
from rfpa_loaders.linework.lines import Lines, grown, left_of
from rfpa_loaders.linework.regions import Border, Region
from rfpa_loaders.linework.room_names import OPEN_AIR, PRIVATE, RoomName

# Lengths are in metres.
_WINDOW_WIDTH = 0.4, 5.0
_PLASTER = 0.02
_JAMB = 0.07  # from the end of a pane to the line across the wall
_THICKEST_WALL = 0.8
_PASSAGES = ("hall", "living", "dining", "stair", "shared", None)
_NEVER_ENTERED = ("shaft", "void", "roof")


class Way(NamedTuple):
    """A border, and what it is."""

    kind: OpeningKind
    border: Border


def panes_in(walls: shapely.Geometry, lines: Lines) -> list[Cut]:
    """Windows and doors that are drawn over an unbroken wall: a line inside it, with a jamb at each end."""
    core = grown(walls, -_PLASTER)
    shapely.prepare(core)
    inside = lines.tree.query(core, "contains")
    inside = inside[(lines.length[inside] >= _WINDOW_WIDTH[0]) & (lines.length[inside] <= _WINDOW_WIDTH[1])]
    found: list[Cut] = []
    for line in inside[np.argsort(-lines.length[inside])]:
        pane = replace(
            along(lines.segments[line, 0], lines.segments[line, 1], 2 * _JAMB), origin="jambs", lines=3
        )
        near = [lines.tree.query(end, "dwithin", _JAMB) for end in shapely.points(lines.segments[line])]
        jambs = all((np.abs(lines.direction[each] @ pane.direction) < 0.1).any() for each in near)
        beyond = pane.middle + np.outer([-1, 1], pane.direction) * (pane.length / 2 + 1.5 * _JAMB)
        flanks = beyond[:, None] + np.outer([-1, 1], left_of(pane.direction)) * _THICKEST_WALL * 0.7
        between_walls = shapely.dwithin(walls, shapely.points(flanks), _JAMB).any(axis=1).all()
        if jambs and shapely.contains_xy(walls, *beyond.T).all() and not between_walls:
            others = [each.shape for each in found]
            if not shapely.dwithin(others, shapely.Point(pane.middle), 2 * _JAMB).any():
                found.append(pane)
    return found


def borders_through(cuts: Sequence[Cut], rooms: Sequence[Region]) -> Iterator[Border]:
    """The borders that cuts inside unbroken walls make, between the nearest rooms on their two sides."""
    tree, outside = shapely.STRtree([room.shape() for room in rooms]), Region([], 0.0, outside=True)
    for cut in cuts:
        sides = []
        for sign in (1, -1):
            probe = shapely.LineString(
                [cut.middle, cut.middle + left_of(cut.direction) * sign * _THICKEST_WALL * 0.6]
            )
            met = tree.query(probe, "intersects")
            distances = shapely.distance(tree.geometries[met], shapely.Point(cut.middle))
            sides.append(rooms[met[distances.argmin()]] if len(met) else outside)
        if sides[0] is not sides[1]:
            yield Border(cut, sides[0], sides[1], cut.length)


def ways_through(
    borders: Sequence[Border], uses: Mapping[Region, str | None], names: Sequence[RoomName]
) -> list[Way]:
    """The doors, openings and windows among the borders. `uses` has every room, typed or not."""
    ways, doubtful = [], []
    for border in borders:
        cut, sides = border.cut, [side for side in border.sides if side in uses]
        if not sides or border.width < min(NARROWEST_DOOR, cut.length) * 0.7:
            continue
        if cut.leaf and cut.lines > 1 and len(sides) == 1 and uses[sides[0]] in PRIVATE:
            ways.append(Way("window", border))  # a casement
        elif cut.holds:
            ways.append(Way(cut.holds, border))
        elif len(sides) == 1:
            if (border.one.outside or border.other.outside) and (kind := _to_outside(cut, uses[sides[0]])):
                ways.append(Way(kind, border))
        elif (
            cut.slides and cut.origin == "jambs" and {uses[side] for side in sides}.isdisjoint(_NEVER_ENTERED)
        ):
            ways.append(Way("door", border))
        elif cut.lines or _seldom_joined(uses[border.one], uses[border.other]):
            doubtful.append(border)
        elif border.width >= NARROWEST_DOOR:
            ways.append(Way(_bare(cut), border))
    doubtful.sort(key=lambda border: _unlikeness(border, uses, names))
    needed, reached = _needed(doubtful, ways, uses)
    for border in doubtful:
        cut, one, other, width = border
        # Within one home, a line or two across a gap is a threshold, a beam or a change of flooring.
        marked = cut.lines < 3 and reached[one] is reached[other] and width >= NARROWEST_DOOR
        marked &= all(uses[side] in (*_PASSAGES, "kitchen") for side in (one, other))
        if border in needed or (marked and (cut.origin == "jambs" or width > WIDEST_DOOR)):
            ways.append(Way("door" if cut.lines > 2 else _bare(cut), border))
        elif cut.lines > 1:
            ways.append(Way("window", border))
    front_door = _front_door(ways, uses)
    return [way._replace(kind="entrance") if way is front_door else way for way in ways]


def _front_door(ways: list[Way], uses: Mapping[Region, str | None]) -> Way | None:
    """The one door of a nameless stairwell, where it is the only way into a whole home."""
    doors = [way for way in ways if way.kind != "window"]
    on_stair = [
        way for way in doors if any(uses.get(side) == "stair" and not side.names for side in way.border.sides)
    ]
    outer = any(side.outside for way in doors if way not in on_stair for side in way.border.sides)
    on_stair = [way for way in on_stair if not any(side.outside for side in way.border.sides)]
    whole = {"living", "bathroom"} <= {*uses.values()} and bool({"bedroom", "room"} & {*uses.values()})
    return on_stair[0] if len(on_stair) == 1 and on_stair[0].border.cut.leaf and whole and not outer else None


def _seldom_joined(one: str | None, other: str | None) -> bool:
    """Whether a bare gap between two such rooms is more likely a pier that was missed than a way through."""
    twins = one == other and one in ("kitchen", "bathroom", "balcony")
    return twins or bool({one, other} & {*_NEVER_ENTERED}) or {one, other} == {"lift", "balcony"}


def _bare(cut: Cut) -> OpeningKind:
    return "door" if cut.length <= WIDEST_DOOR and cut.origin in ("jambs", "end") else "opening"


def _to_outside(cut: Cut, use: str | None) -> OpeningKind | None:
    if use in OPEN_AIR or (cut.origin == "corner" and not cut.lines):
        return None
    return "door" if not cut.lines and _bare(cut) == "door" and use not in PRIVATE else "window"


def _needed(
    doubtful: list[Border], ways: list[Way], uses: Mapping[Region, str | None]
) -> tuple[list[Border], dict[Region, set[Region]]]:
    """The first of the doubtful borders that give every room a way in, and join no two homes.

    With them come the rooms that can then be reached from each.
    """
    reached = {room: {room} for room in uses}

    def join(one: Region, other: Region) -> None:
        both = reached[one] | reached[other]
        reached.update(dict.fromkeys(both, both))

    walked = [
        border for kind, border in ways if kind != "window" and all(side in uses for side in border.sides)
    ]
    entered = {side for border in walked for side in border.sides}
    for _, one, other, _ in walked:
        if not {uses[one], uses[other]} & {*OPEN_AIR}:
            join(one, other)
    needed: list[Border] = []
    for border in doubtful:
        cut, one, other, width = border
        pair = [uses[one], uses[other]]
        if width < NARROWEST_DOOR + 0.05 or {*pair} & {*_NEVER_ENTERED} or reached[one] is reached[other]:
            continue
        if balconies := [side for side in (one, other) if uses[side] in OPEN_AIR]:
            # A strip with several names serves as many homes.
            (balcony, *_), room = balconies, other if one in balconies else one
            users = [side for each in [*walked, *needed] if balcony in each.sides for side in each.sides]
            wanted = len(balconies) == 1 and "lift" not in pair and reached[room].isdisjoint(users)
            wanted &= len({*users} - {balcony}) < max(1, len(balcony.names))
        else:
            homes = [{uses[room] for room in reached[side]} for side in (one, other)]
            wanted = not all(map(_is_home, homes))
            wanted &= cut.lines < 3 or all(uses[side] or side in entered for side in (one, other))
            if wanted:
                join(one, other)
        if wanted:
            needed.append(border)
            entered |= {one, other}
    return needed, reached


def _is_home(uses: set[str | None]) -> bool:
    """Whether rooms with these uses could be lived in by themselves."""
    return len(uses & {"kitchen", "bathroom"}) + min(2, len(uses & {"living", "bedroom", "room"})) > 2 or (
        "kitchen" in uses and not uses.isdisjoint(("bathroom", "bedroom", "room"))
    )


def _unlikeness(border: Border, uses: Mapping[Region, str | None], names: Sequence[RoomName]) -> float:
    """How unlike a way through a border with lines along it is."""
    cut, pair = border.cut, [uses[border.one], uses[border.other]]
    if "balcony" in pair:
        balcony = border.sides[pair.index("balcony")]
        away = min((math.dist(names[each][:2], cut.middle) for each in balcony.names), default=0)
        return 10 + 5 * ("bathroom" in pair) - 3 * cut.slides - border.width + away / 2
    passages = sum(use in _PASSAGES for use in pair)
    by_use = 1.0 if passages == 1 else 0.5 if passages else 1.5 if {*pair} == {"bedroom", "bathroom"} else 3.0
    by_width = 0 if 0.6 <= border.width <= WIDEST_DOOR or passages == 2 else 1
    return by_use + by_width + 0.3 * min(cut.lines, 4) + 0.5 * (cut.origin != "jambs")
