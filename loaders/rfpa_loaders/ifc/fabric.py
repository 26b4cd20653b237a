"""A model's walls, doors, windows and stairs, as footprints on storeys."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from rfpa_catalog.layout import Gap, Stair, Wall
from rfpa_catalog.plan import OpeningKind
from rfpa_loaders.ifc.bodies import Body, bodies, stated_body, with_parts
from rfpa_loaders.ifc.levels import Levels
from rfpa_loaders.ifc.parsing import Entity, Model

_WAIST = 1.3  # m: a lower wall is a counter or a parapet
_HEADROOM = 1.7  # m: a hole that can be walked through is at least so high,
_THRESHOLD = 0.45  # and begins no further above the floor
_WIDEST_DOOR = 1.3  # m
_FLIGHT = 0.8  # m: a lesser rise is a few steps


class Fabric:
    """What stands between and round the spaces of one or more files of a project."""

    def __init__(self, models: list[Model], levels: Levels) -> None:
        self.walls: list[Wall] = []
        self.gaps: list[Gap] = []
        self.stairs: list[Stair] = []
        self.shapeless_doors = 0
        self._levels = levels
        self._has_doors = any(model.by_type("IfcDoor") for model in models)
        self._holes: list[Gap] = []
        for model in models:
            self._add_gaps(model, self._add_walls(model))
            self._add_stairs(model)
        self.gaps += _unfilled(self._holes, self.gaps)

    def _add_walls(self, model: Model) -> dict[int, BaseGeometry]:
        """Returns each wall's footprint by its id. A curtain wall's panes are windows as well."""
        walls = {
            wall: with_parts(wall) for wall in model.by_type("IfcWall") + model.by_type("IfcCurtainWall")
        }
        made_of = {
            wall: [wall] if wall.Representation else [p for p in parts if not p.is_a("IfcMember")]
            for wall, parts in walls.items()
        }
        solids = bodies(model, [part for parts in made_of.values() for part in parts])
        footprints = {}
        for wall, parts in made_of.items():
            built = [(part, solids[part.id()]) for part in parts if part.id() in solids]
            if not built:
                continue
            if wall.is_a("IfcCurtainWall"):
                shape = shapely.union_all(
                    [body.hull.buffer(0.06, cap_style="square", join_style="mitre") for _, body in built]
                )
                for part, body in built:
                    if part.is_a("IfcPlate") and body.top - body.bottom > 0.8:
                        self._add_gap("window", body.hull, body)
            else:
                shapes = [body.footprint for _, body in built]
                shape = footprints[wall.id()] = shapes[0] if len(shapes) == 1 else shapely.union_all(shapes)
            bottom, top = min(body.bottom for _, body in built), max(body.top for _, body in built)
            if shape:
                storeys = self._levels.floors_beside(shape, bottom - _WAIST, top - _WAIST)
                self.walls += [Wall(shape, storey) for storey in storeys]
        return footprints

    def _add_gaps(self, model: Model, walls: dict[int, BaseGeometry]) -> None:
        """A door is where its hole in the wall is. Its own shape, often an open leaf, is second best."""
        hosts = {
            link.RelatedOpeningElement: link.RelatingBuildingElement
            for link in model.by_type("IfcRelVoidsElement")
            if link.RelatedOpeningElement and link.RelatingBuildingElement
        }
        fillings = defaultdict(list)
        for link in model.by_type("IfcRelFillsElement"):
            if link.RelatedBuildingElement:
                fillings[link.RelatingOpeningElement].append(link.RelatedBuildingElement)
        kinds: dict[Entity, OpeningKind] = dict.fromkeys(model.by_type("IfcDoor"), "door")
        kinds |= dict.fromkeys(model.by_type("IfcWindow"), "window")
        solids = bodies(model, hosts)
        placed = set()
        for hole, host in hosts.items():
            body, wall = solids.get(hole.id()), walls.get(host.id())
            filled = [filling for filling in fillings[hole] if filling in kinds]
            if host.is_a("IfcSlab") or host.is_a("IfcRoof") or host.is_a("IfcCovering"):
                placed.update(filled)  # skylights and trapdoors
            elif body:
                cut = body.hull if wall is None else shapely.convex_hull(body.hull & wall)
                if len({kinds[filling] for filling in filled}) == 1:
                    self._add_gap(kinds[filled[0]], cut if cut.area else body.hull, body)
                    placed.update(filled)
                elif not fillings[hole] and wall and cut.area and _goes_through(cut, wall):
                    self._add_hole(cut, body)

        self._add_loose(model, {filling: kind for filling, kind in kinds.items() if filling not in placed})

    def _add_loose(self, model: Model, kinds: dict[Entity, OpeningKind]) -> None:
        """Doors and windows that fill no hole by themselves, as in a curtain wall, but for skylights."""
        made_of = {filling: with_parts(filling) for filling in kinds}
        solids = bodies(model, [part for parts in made_of.values() for part in parts])
        for filling, parts in made_of.items():
            built = [solids[part.id()].points for part in parts if part.id() in solids]
            body = Body(np.concatenate(built)) if built else stated_body(model, filling)
            if body is None:
                self.shapeless_doors += kinds[filling] == "door"
                continue
            deepest = 0.5 if kinds[filling] == "window" else body.top - body.bottom
            if math.hypot(*_sides(body.hull)[0]) < deepest:
                self._add_gap(kinds[filling], body.hull, body)

    def _add_hole(self, cut: BaseGeometry, body: Body) -> None:
        """An empty hole is a way through. In a model with no doors, holes stand for doors and windows."""
        under = self._levels.under(cut, body.bottom + _THRESHOLD)
        width = math.hypot(*_sides(cut)[1])
        if not under or width < 0.5:
            return
        if body.bottom - under[1] <= _THRESHOLD and body.top - under[1] >= _HEADROOM:
            door = not self._has_doors and width <= _WIDEST_DOOR
            self._holes.append(Gap("door" if door else "opening", cut, under[0]))
        elif not self._has_doors and body.top - body.bottom >= 0.5:
            self._holes.append(Gap("window", cut, under[0]))

    def _add_gap(self, kind: OpeningKind, shape: BaseGeometry, body: Body) -> None:
        if under := self._levels.under(shape, min(body.bottom + 1.2, (body.bottom + body.top) / 2)):
            self.gaps.append(Gap(kind, shape, under[0]))

    def _add_stairs(self, model: Model) -> None:
        """Flights that touch are one stair, from each storey that they rise from to the next."""
        wholes = model.by_type("IfcStair") + model.by_type("IfcStairFlight")
        parts = {part for whole in wholes for part in with_parts(whole) if not part.is_a("IfcRailing")}
        flights: dict[tuple[int, int], list[Body]] = defaultdict(list)
        for body in bodies(model, parts).values():
            for pair in self._storeys_between(body):
                flights[pair].append(body)
        for (lower, upper), pieces in flights.items():
            low, high = self._levels.floors[lower], self._levels.floors[upper]
            shapes = shapely.buffer([piece.hull for piece in pieces], 0.05, join_style="mitre")
            for stair in shapely.get_parts(shapely.union_all(shapes)):
                own = [piece for piece in pieces if stair.intersects(piece.hull)]
                bottom, top = min(piece.bottom for piece in own), max(piece.top for piece in own)
                rise = min(high, top) - max(low, bottom)
                if rise >= max(_FLIGHT, 0.4 * (high - low)):
                    self.stairs.append(Stair(stair.buffer(-0.05, join_style="mitre"), lower, upper))

    def _storeys_between(self, body: Body) -> Iterator[tuple[int, int]]:
        """The pairs of floors, one over the other, between which part of a stair lies."""
        around = body.hull.envelope.buffer(2.0, join_style="mitre")
        floors = self._levels.floors_beside(around, body.bottom - 4.0, body.top + 4.0)
        for (lower, low), (upper, high) in pairwise(sorted(floors.items())):
            inside = min(body.top, high) - max(body.bottom, low)
            if inside >= min(0.5 * (body.top - body.bottom), 0.5 * (high - low)):
                yield lower, upper


def _sides(shape: BaseGeometry) -> list[tuple[float, float]]:
    """Two sides of the least rectangle round a shape, as vectors, the shorter first."""
    corners = shapely.get_coordinates(shapely.oriented_envelope(shape))[:3]
    sides = [(0.0, 0.0), (0.0, 0.0), *map(tuple, np.diff(corners, axis=0).tolist())][-2:]
    return sorted(sides, key=lambda side: math.hypot(*side))


def _goes_through(cut: BaseGeometry, wall: BaseGeometry) -> bool:
    """Whether a hole leaves nothing of the wall before or behind it, as a niche would."""
    across = np.array(_sides(cut)[0])
    reach = across * (0.5 + 0.015 / math.hypot(*across))
    centre = shapely.get_coordinates(cut.centroid)[0]
    return not shapely.contains_xy(wall, np.array([centre + reach, centre - reach])).any()


def _unfilled(holes: list[Gap], filled: list[Gap]) -> list[Gap]:
    """The holes with no door or window in or next to them. A wall in layers has a hole in each."""
    tree = shapely.STRtree([gap.shape for gap in filled])
    return [
        hole
        for hole in holes
        if all(
            filled[near].storey != hole.storey
            for near in tree.query(hole.shape.centroid, predicate="dwithin", distance=0.35)
        )
    ]
