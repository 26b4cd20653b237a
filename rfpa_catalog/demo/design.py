"""One design from designs.toml, worked up into rooms net of walls, with its doors and windows."""

import math
import operator
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import shapely
from shapely import LineString, Polygon, affinity
from shapely.geometry.base import BaseGeometry
from shapely.ops import substring

# Lengths are in metres.
HALF_PARTITION, OUTER_WALL = 0.05, 0.3
JAMB, BALCONY_JAMB = 0.14, 0.45  # from the centre line of the next wall to a door
DOOR, FRONT_DOOR, SINGLE_BALCONY_DOOR = 0.82, 0.95, 0.85
DOUBLE_DOOR_WALL = 4.1  # a balcony along a longer wall has a double door
WIDEST_WINDOW, SMALL_WINDOW = 2.6, 0.7
FAR = 50.0  # beyond any design

TYPES = {
    "living": ("Living", "Studio"),
    "bedroom": ("Bedroom",),
    "bathroom": ("Bathroom", "Shower", "En suite", "WC"),
    "kitchen": ("Kitchen",),
    "balcony": ("Balcony", "Loggia", "Terrace", "Patio"),
    "dining": ("Dining",),
    "study": ("Study",),
    "hall": ("Hall", "Landing"),
    "stair": ("Stair",),
    "storage": ("Store", "Utility", "Dressing"),
}
DOOR_WIDTHS = {"bathroom": 0.75, "storage": 0.7, "balcony": 1.5}
SIDES = {"N": (0, 1), "E": (1, 0), "S": (0, -1), "W": (-1, 0)}


class Feature(NamedTuple):
    """A feature of a GeoJSON file: a room as a polygon, or a door or window as a line."""

    name: str | None
    type: str | None
    storey: int
    shape: BaseGeometry


class Design:
    """A design at one size. Its `outlines` run along the centre lines of the walls."""

    def __init__(self, data: dict[str, Any], *, stretch: Sequence[float] = (1, 1)) -> None:
        self.rooms: dict[str, dict[str, Any]] = data["rooms"]
        self.types = {
            name: next(kind for kind, names in TYPES.items() if name.startswith(names)) for name in self.rooms
        }
        self.storeys: dict[str, int] = {name: room.get("storey", 0) for name, room in self.rooms.items()}
        self.outlines: dict[str, Polygon] = {}
        for name, room in self.rooms.items():
            boxes = [shapely.box(*room["at"][first : first + 4]) for first in range(0, len(room["at"]), 4)]
            outline = shapely.union_all(boxes).difference(_cut_away(data)).simplify(1e-6)
            self.outlines[name] = affinity.scale(outline, *stretch, origin=(0, 0))

    def features(self) -> list[Feature]:
        """Its rooms, then its doors, then its windows."""
        doors = [door for name in self.rooms for door in self._doors(name)]
        rooms = [
            Feature(name, self.types[name], self.storeys[name], self._net_outline(name))
            for name in self.rooms
        ]
        return rooms + doors + [window for name in self.rooms for window in self._windows(name, doors)]

    def _net_outline(self, name: str) -> Polygon:
        net = self.outlines[name].buffer(-HALF_PARTITION, join_style="mitre")
        if self.types[name] == "balcony":
            return net.difference(
                self._other_rooms(name).buffer(OUTER_WALL - HALF_PARTITION, join_style="mitre")
            )
        return net

    def _other_rooms(self, name: str) -> BaseGeometry:
        """The other indoor rooms on a room's storey."""
        storey = self.storeys[name]
        beside = [other for other in self.rooms if other != name and self.storeys[other] == storey]
        return shapely.union_all([self.outlines[other] for other in beside if self.types[other] != "balcony"])

    def _doors(self, name: str) -> Iterator[Feature]:
        room, storey = self.rooms[name], self.storeys[name]
        for other in room.get("open", ()):
            for wall in self._shared_walls(name, other):
                yield Feature(None, "opening", storey, _middle(wall, wall.length - 2 * HALF_PARTITION))
        for other in room.get("off", ()):
            wall = max(self._shared_walls(name, other), key=lambda wall: round(wall.length, 3))
            width, jamb = DOOR_WIDTHS.get(self.types[name], DOOR), JAMB
            if self.types[name] == "balcony":
                width, jamb = (width if wall.length > DOUBLE_DOOR_WALL else SINGLE_BALCONY_DOOR), BALCONY_JAMB
            # Beside a corner of the room that it opens into, which leaves the walls free for furniture.
            corners = shapely.multipoints(self.outlines[name].exterior.coords)
            ends = [substring(each, jamb, jamb + width) for each in (wall, wall.reverse())]
            door = min(ends, key=lambda door: (round(door.distance(corners), 3), -round(door.centroid.y, 3)))
            yield Feature(
                None, "door", storey, door if wall.length > width + 3 * jamb else _middle(wall, width)
            )
        if "entrance" in room:
            wall = self._facade_to(name, self._facades(name, ()), room["entrance"])
            yield Feature(None, "entrance", storey, _middle(wall, FRONT_DOOR))

    def _windows(self, name: str, doors: Sequence[Feature]) -> Iterator[Feature]:
        storey = self.storeys[name]
        for side in self.rooms[name].get("windows", ""):
            facades = self._facades(name, [door.shape for door in doors if door.storey == storey])
            if side == "C":
                panes = [wall for wall in facades if 0 not in map(operator.sub, *wall.coords)]
            else:
                wall = self._facade_to(name, facades, side)
                widest = SMALL_WINDOW if self.types[name] in ("bathroom", "storage") else WIDEST_WINDOW
                panes = [_middle(wall, min(widest, max(0.55 * wall.length, 1.1), wall.length - 0.4))]
            yield from (Feature(None, "window", storey, pane) for pane in panes)

    def _shared_walls(self, name: str, other: str) -> list[LineString]:
        return _straight_walls(self.outlines[name].exterior.intersection(self.outlines[other].exterior))

    def _facades(self, name: str, doors: Sequence[BaseGeometry]) -> list[LineString]:
        """The straight stretches of a room's outer wall, between its doors and the ends of balconies."""
        balconies = [self.outlines[other] for other in self.rooms if self.types[other] == "balcony"]
        ends = shapely.points(shapely.get_coordinates(balconies if self.storeys[name] == 0 else []))
        taken = shapely.union_all([self._other_rooms(name), *doors, *ends]).buffer(1e-3)
        return _straight_walls(self.outlines[name].exterior.difference(taken))

    def _facade_to(self, name: str, facades: Sequence[LineString], side: str) -> LineString:
        """The longest of a room's facades that looks to one side."""
        east, north = SIDES[side]
        looking = []
        for wall in facades:
            (x0, y0), (x1, y1) = wall.coords
            beyond = (x0 + x1 + east) / 2, (y0 + y1 + north) / 2
            outside = not shapely.contains_xy(self.outlines[name], *beyond)
            if outside and abs((x1 - x0) * east + (y1 - y0) * north) < wall.length / 2:
                looking.append(wall)
        return max(looking, key=lambda wall: round(wall.length, 3))


def _cut_away(data: dict[str, Any]) -> Polygon:
    """What a splayed wall or a rounded corner takes off a design."""
    if "splay" in data:
        x0, y0, x1, y1 = data["splay"]
        return Polygon([(x0, y0), (FAR, y0), (FAR, y1), (x1, y1)])
    if "curve" in data:
        x, y, radius = data["curve"]
        turns = [math.pi / 2 * step / 8 for step in range(9)]
        arc = [
            (round(x + radius * math.sin(turn), 3), round(y - radius * math.cos(turn), 3)) for turn in turns
        ]
        return Polygon([*arc, (FAR, y), (FAR, -FAR), (x, -FAR)])
    return Polygon()


def _straight_walls(lines: BaseGeometry) -> list[LineString]:
    parts = shapely.get_parts(shapely.normalize(shapely.line_merge(lines).simplify(1e-6)))
    return [LineString(ends) for part in parts for ends in pairwise(part.coords) if math.dist(*ends) > 0.3]


def _middle(wall: LineString, width: float) -> LineString:
    return substring(wall, (wall.length - width) / 2, (wall.length + width) / 2)
