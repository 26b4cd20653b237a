"""The rooms that one set of walls gives, with their uses and the ways between them.

`cuts` closes the gaps in the walls, `growing` makes rooms of the cells, `railings` closes those that walls
do not, `snapping` draws their outlines, `doors` tells the ways through, and `unnamed` types the rest.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import shapely

from rfpa_catalog.layout import Space
from rfpa_catalog.reading.fittings import furnished
from rfpa_loaders.linework.cuts import NARROWEST_DOOR, Cut, find_cuts
from rfpa_loaders.linework.doors import borders_through, panes_in, ways_through
from rfpa_loaders.linework.fittings import Fitting
from rfpa_loaders.linework.growing import grow_rooms
from rfpa_loaders.linework.lines import Lines, grown, united
from rfpa_loaders.linework.railings import beyond_outer_doors, railed_floor, railings_round, unenclosed
from rfpa_loaders.linework.regions import Border, Region
from rfpa_loaders.linework.room_names import INDOORS, OPEN_AIR, PRIVATE, RoomName
from rfpa_loaders.linework.snapping import outline_of
from rfpa_loaders.linework.swings import Swing
from rfpa_loaders.linework.unnamed import LARGEST_ROOM, kinds_in, use_by_place

_ROOM_FITTINGS = ("bed", "wc", "bath", "shower")  # which show that a nameless place is a room
_FROM_WALL = 0.7  # m: how far out they may stand
_WIDEST_LOSS, _THICKEST_WALL = 2.6, 0.6  # m
_FAR_LARGER = 1.8  # times the size that is written under a name
_INDOOR_FITTINGS = ("bed", "hob", "fridge")  # which no yard has


@dataclass
class Evidence:
    """All that a view shows besides its walls.

    Attributes:
        known: Doors and windows that the source gives as such.
        railed: The floors found so far round names that walls do not enclose. They serve every set of walls.
    """

    names: Sequence[RoomName]
    fittings: Sequence[Fitting]
    lines: Lines = field(default_factory=lambda: Lines.of(np.empty((0, 2, 2)), np.empty(0, np.int64)))
    swings: Sequence[Swing] = ()
    known: Sequence[Cut] = ()
    railed: dict[RoomName, shapely.Polygon | None] = field(default_factory=dict)


class Tracing:
    """The rooms between some walls.

    Attributes:
        spaces: One for each room. Yards and nameless shafts are left out.
        uses: For each of those, its use by its name or else its contents.
    """

    def __init__(self, walls: shapely.Geometry, evidence: Evidence) -> None:
        self.walls, self.evidence = walls, evidence
        self.cuts = find_cuts(walls, evidence.lines, evidence.swings, evidence.known)
        rooms, borders = self._grow()
        floors = {*rooms, *(side for border in borders for side in border.sides if side.outside)}
        self.borders = self._with_doors_in_walls(rooms, floors, borders)
        others = shapely.STRtree([floor.shape() for floor in floors])
        self.outlines = {room: each for room in rooms if (each := outline_of(room.shape(), others)).area}
        self.spaces: dict[Region, Space] = {}
        self.uses: dict[Region, str | None] = {}
        self._indoors: set[Region] = set()
        self._type_by_names_and_fittings()
        self.ways = ways_through(self.borders, self.uses, evidence.names)
        self._type_by_place()
        self.ways = ways_through(self.borders, self.uses, evidence.names)

    def names_in(self, room: Region) -> list[RoomName]:
        """A room's names, the one that tells most first."""
        own = (self.evidence.names[each] for each in room.names)
        return sorted(
            own, key=lambda name: (name.use not in INDOORS, name.use in (*OPEN_AIR, "ignore", None))
        )

    @cached_property
    def unowned(self) -> shapely.Geometry:
        """What lies among the rooms, is wider than a wall, and is no room, shaft, stair or light well."""
        indoors = [space.polygon for room, space in self.spaces.items() if self.uses[room] not in OPEN_AIR]
        among = grown(grown(united(indoors), _WIDEST_LOSS / 2), -_WIDEST_LOSS / 2)
        stairs = [each.shape for each in self.evidence.fittings if each.kind == "stair"]
        lost = among - united([*self.outlines.values(), *stairs])
        parts = shapely.get_parts(grown(grown(lost, -_THICKEST_WALL / 2), _THICKEST_WALL / 2))
        windows = np.reshape([way.border.cut.middle for way in self.ways if way.kind == "window"], (-1, 2))
        return united(parts[~shapely.dwithin(parts, shapely.multipoints(windows), _THICKEST_WALL / 2)])

    def _grow(self) -> tuple[list[Region], list[Border]]:
        """Grow the rooms, and once more if drawn lines close some that the walls leave open."""
        names, railed = self.evidence.names, self.evidence.railed
        fittings = [each.shape for each in self.evidence.fittings if each.kind in _ROOM_FITTINGS]
        fittings = np.array(fittings, object)[shapely.dwithin(self.walls, fittings, _FROM_WALL)]
        marks = shapely.get_coordinates(shapely.centroid(fittings))
        rooms, borders = grow_rooms(self.walls, self.cuts, names, marks, self.evidence.lines)
        loose = unenclosed(names, rooms, borders)
        hopeless = len(loose) > max(3, len(names) / 2)
        loose += beyond_outer_doors(names, borders)
        if hopeless or not loose or not len(self.evidence.lines):
            return rooms, borders
        closed = (cut.shape for cut in self.cuts if cut.holds or (cut.is_marked and cut.origin == "jambs"))
        solid = united([self.walls, *closed])
        railed |= {
            name: railed_floor(name, solid, self.evidence.lines) for name in loose if name not in railed
        }
        floors = shapely.get_parts(united([floor for name in loose if (floor := railed[name])]))
        if railings := [cut for floor in floors for cut in railings_round(floor, solid)]:
            return grow_rooms(self.walls, [*self.cuts, *railings], names, marks, self.evidence.lines)
        return rooms, borders

    def _with_doors_in_walls(
        self, rooms: list[Region], floors: set[Region], borders: list[Border]
    ) -> list[Border]:
        """The borders, with those of the doors and windows that have wall in front of them or behind."""
        met = {
            border.cut
            for border in borders
            if border.width > min(border.cut.length / 2, NARROWEST_DOOR) and floors.issuperset(border.sides)
        }
        doors = [cut for cut in self.cuts if cut.holds]
        between_jambs = [border.cut for border in borders if border.cut.origin == "jambs"]
        unmet = dict.fromkeys(cut for cut in [*doors, *between_jambs] if cut not in met)
        taken = shapely.STRtree([cut.shape for cut in doors])
        panes = panes_in(self.walls, self.evidence.lines)
        panes = [cut for cut in panes if not len(taken.query(cut.shape, "intersects"))]
        # A sill or a step may lie between a window and the balcony beyond it.
        outer = (
            each.cut for each in borders if each.cut.lines > 1 and any(side.outside for side in each.sides)
        )
        through = borders_through([cut for cut in dict.fromkeys(outer) if cut not in unmet], rooms)
        inner = {each.cut: each for each in through if not any(side.outside for side in each.sides)}
        return [
            *(each for each in borders if each.cut not in unmet and each.cut not in inner),
            *inner.values(),
            *borders_through([*unmet, *panes], rooms),
        ]

    def _type_by_names_and_fittings(self) -> None:
        fittings = self.evidence.fittings
        places = shapely.STRtree(shapely.centroid([each.shape for each in fittings]))
        for room, outline in self.outlines.items():
            name = next(iter(self.names_in(room)), RoomName(0, 0, ""))
            space = Space(name.name, outline, declared_area=name.area)
            kinds = kinds_in(outline, fittings, places, bool(name.use))
            self.spaces[room] = furnished(space, kinds)
            if not kinds.isdisjoint(_INDOOR_FITTINGS):
                self._indoors.add(room)
            self.uses[room] = self.spaces[room].type or name.use

    def _type_by_place(self) -> None:
        """Type the empty, nameless rooms. A yard is left out even where it has a sofa, or a note, in it."""
        for room in self.outlines:
            named = room.names and (
                room.area < LARGEST_ROOM or self.uses[room] in ("living", "hall", "shared")
            )
            if named and self._is_next_door(room):
                room.outside = True
                del self.spaces[room], self.uses[room]
            if named:
                continue
            use = use_by_place(
                room,
                self.outlines,
                self.uses,
                self.ways,
                self.borders,
                self.walls,
                lived_in=room in self._indoors,
            )
            if use and not room.names and not self.uses[room] and use not in ("outside", "shaft"):
                self.spaces[room], self.uses[room] = (
                    self.spaces[room]._replace(type=use, typed_by="contents"),
                    use,
                )
            elif (use == "outside" and self.uses[room] not in PRIVATE) or (
                use == "shaft" and not self.uses[room]
            ):
                room.outside = use == "outside"
                del self.spaces[room], self.uses[room]

    def _is_next_door(self, room: Region) -> bool:
        """Whether a name stands beside its room, on a floor that is far too large and leads to no other."""
        stated = sum(name.area or np.inf for name in self.names_in(room))
        ways = (border for kind, border in self.ways if kind != "window" and room in border.sides)
        alone = all(any(side not in self.uses for side in border.sides) for border in ways)
        return bool(alone and room.area > _FAR_LARGER * stated and self.uses[room] != "balcony")
