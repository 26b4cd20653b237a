"""From one view's linework to its rooms, doors, windows and walls.

`wall_candidates` reads each class of strokes as if it were the walls, and `wall_choice` tries the likeliest
sets. For each, as for a model's own walls, `tracing` grows the rooms and finds their doors, and `verdict`
scores the result. All lengths are in metres.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from rfpa_catalog.geometry.arrays import Floats, Geometries, Ints
from rfpa_catalog.geometry.wall_direction import mean_direction
from rfpa_catalog.layout import Gap, Space, Wall
from rfpa_loaders.linework import wall_candidates
from rfpa_loaders.linework.cuts import Cut, along, solid_walls
from rfpa_loaders.linework.drawing import Paths, SourceDrawing
from rfpa_loaders.linework.fittings import Fitting, flights, named_fittings
from rfpa_loaders.linework.furniture import DOUBLE_BED, shaped_fittings
from rfpa_loaders.linework.lines import Lines, Repeats, edges_of
from rfpa_loaders.linework.room_names import RoomName, places_of
from rfpa_loaders.linework.swings import curves_in, swings_in
from rfpa_loaders.linework.tracing import Evidence, Tracing
from rfpa_loaders.linework.verdict import (
    Doubt,
    doors_are_known,
    doubts_of,
    score_of,
    unowned_doubts,
    unparted,
)
from rfpa_loaders.linework.wall_candidates import ALL_STYLES
from rfpa_loaders.linework.wall_choice import best_reading, missing_partitions

# The factor on the score of walls that are taken from a layer with each role, or that are drawn so.
_CREDIT = {"walls": 1.1, "stairs": 0.9, "doors": 0.9, "furniture": 0.7, "sanitary": 0.7, "kitchens": 0.7}
_CREDIT |= {"annotation": 0.6, "north": 0.6}
_DASHED, _SINGLE_LINES, _ALL_STYLES = 0.6, 0.65, 0.82
_STRUCTURAL = 0.8  # the least credit of a class whose lines may be a window's or a railing's


@dataclass
class Floor:
    """What was read of one view, in the view's own coordinates and on storey 0.

    Attributes:
        spaces: Net of walls. Those with no name are typed by their contents, where those tell.
        named: For each space, the indices of the names in it.
        gaps: An open plan's rooms have `opening`s between them.
        doors_known: False where too many rooms have no way in.
        score: From 0 to 1, how like rooms the names' spaces are. It compares readings of one view.
        unparted: A line from each bedroom's or bathroom's name to another name that no wall parts it from.
    """

    spaces: list[Space] = field(default_factory=list)
    named: list[tuple[int, ...]] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    walls: list[Wall] = field(default_factory=list)
    stairs: list[shapely.Polygon] = field(default_factory=list)
    doors_known: bool = False
    score: float = 0.0
    doubts: list[Doubt] = field(default_factory=list)
    unparted: list[shapely.LineString] = field(default_factory=list)


def read_floor(view: SourceDrawing, names: Sequence[RoomName], roles: Mapping[str, str] = {}) -> Floor:
    """The floor that a view shows. It is in metres, and may lie at any angle.

    Args:
        roles: What layers hold, by their names, as `layers.role_of` tells. They are only hints.
    """
    role = [roles.get(style.layer, "") for style in view.styles]
    wanted = np.array([each != "ignore" for each in role])
    credit = np.array([_CREDIT.get(each, 1.0) for each in role])
    credit[[bool(style.line_type) for style in view.styles]] = _DASHED
    strokes, fills = (paths.take(wanted[paths.style]) for paths in (view.strokes, view.fills))
    drawn = Paths.joined([strokes, fills])
    segments, path = drawn.segments()
    frame = _Frame(segments, drawn.style[path])
    view = replace(
        view, strokes=strokes.transformed(frame.transform), fills=fills.transformed(frame.transform)
    )
    return frame.restored(_read_square(view, frame.names(names), credit))


def floor_from_walls(
    walls: Sequence[shapely.Geometry],
    gaps: Sequence[Gap] = (),
    names: Sequence[RoomName] = (),
    fittings: Sequence[Fitting] = (),
) -> Floor:
    """The floor between known walls, as a model has them. They need not be broken at its `gaps`.

    >>> from shapely import box
    >>> walls = [box(0, 0, 7, 4) - box(0.2, 0.2, 6.8, 3.8), box(4, 1.2, 4.1, 4)]
    >>> floor = floor_from_walls(walls, fittings=[Fitting("bed", box(5, 2, 6.5, 3.8))])
    >>> [(space.type, round(space.polygon.area, 1)) for space in floor.spaces], floor.gaps[0].kind
    ([(None, 13.7), ('bedroom', 9.7)], 'door')
    """
    if not len(walls):
        return _nothing(names)
    edges, _ = edges_of(walls)
    frame = _Frame(edges, np.zeros(len(edges), np.int64))
    known = [_cut_of(gap._replace(shape=frame.turned(gap.shape))) for gap in gaps if gap.shape.length]
    solid = solid_walls(np.array([frame.turned(wall) for wall in shapely.make_valid(walls)]))
    fittings = [each._replace(shape=frame.turned(each.shape)) for each in fittings]
    return frame.restored(_floor(solid, Evidence(frame.names(names), fittings, known=known)))


def _read_square(view: SourceDrawing, names: Sequence[RoomName], credit: Floats) -> Floor:
    """The floor of a view whose main walls run along the axes. `credit` has a factor for each style."""
    segments, path = view.strokes.segments()
    styles = view.strokes.style[path]
    drawn = Lines.of(segments, styles)
    drawn = drawn.take(~drawn.dashes())
    repeats = Repeats.among(drawn)
    lines = drawn.take(~repeats.inner)
    structural = lines.segments[credit[lines.style] > _STRUCTURAL]
    together = Lines.of(structural, np.zeros(len(structural), np.int64))
    curves, stairs = curves_in(segments), flights(drawn, repeats)
    fittings = [*named_fittings(view), *shaped_fittings(segments, styles, drawn, curves)]
    fittings += [Fitting("stair", each, by_shape=True) for each in stairs]
    evidence = Evidence(names, fittings, together, swings_in(segments, curves))

    pairs = list(wall_candidates.paired_lines(lines))
    found = [
        *pairs,
        *wall_candidates.thin_fills(view.fills, places_of(names)),
        *wall_candidates.hatching(drawn, repeats),
        *wall_candidates.wide_strokes(view.strokes),
        *wall_candidates.single_lines(lines, pairs),
        *wall_candidates.dense_strokes(segments, styles),
        *(each._replace(style=ALL_STYLES) for each in wall_candidates.paired_lines(together)),
    ]
    beds = [each.shape for each in fittings if each.kind == "bed" and each.shape.area > DOUBLE_BED]
    candidates = list(wall_candidates.without_leaves_and_fittings(found, evidence.swings, [*stairs, *beds]))
    if not candidates:
        return _nothing(names)
    credits = np.array(
        [_ALL_STYLES if each.style == ALL_STYLES else credit[each.style] for each in candidates]
    )
    credits[[each.drawn_as == "single lines" for each in candidates]] *= _SINGLE_LINES
    piers = wall_candidates.piers(lines, Paths.joined([view.strokes, view.fills]))
    hinges = shapely.points(np.reshape([swing.hinge for swing in evidence.swings], (-1, 2)))

    def read(shapes: Geometries) -> Floor:
        return _floor(solid_walls(shapes, piers), evidence)

    best = best_reading(candidates, credits, names, hinges, read)
    likely = [each for each, own in zip(candidates, credits, strict=True) if own > _DASHED]
    if len(partitions := missing_partitions(best.unparted, likely)):
        mended = read(np.concatenate([[wall.shape for wall in best.walls], partitions]))
        best = mended if mended.score > best.score else best
    rooms = [space.polygon for space in best.spaces]
    return replace(best, stairs=[stair for stair in stairs if shapely.intersects(rooms, stair).any()])


class _Frame:
    """Coordinates in which the main walls run along the axes, near the origin.

    Long lines vote for the direction, and no class outvotes the rest by numbers, as a hatch would.
    """

    def __init__(self, segments: Floats, styles: Ints) -> None:
        steps = segments[:, 1] - segments[:, 0]
        lengths = np.hypot(*steps.T)
        self.origin, angle = np.zeros(2), 0.0
        if lengths.any():
            self.origin = np.average(segments.mean(axis=1), axis=0, weights=lengths)
            directions = np.degrees(np.arctan2(steps[:, 1], steps[:, 0])) % 90
            votes = np.clip(lengths - 0.5, 0.01, 2.5) ** 3
            angle = np.radians(mean_direction(directions, votes / np.bincount(styles, votes)[styles] ** 0.5))
        self.turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        self.transform = np.vstack([self.turn, -self.origin @ self.turn])

    def turned(self, shape: shapely.Geometry) -> shapely.Geometry:
        return shapely.transform(shape, lambda points: (points - self.origin) @ self.turn)

    def names(self, names: Sequence[RoomName]) -> list[RoomName]:
        places = ((places_of(names) - self.origin) @ self.turn).tolist()
        return [name._replace(x=x, y=y) for name, (x, y) in zip(names, places, strict=True)]

    def restored(self, floor: Floor) -> Floor:
        """A floor in the view's own coordinates again."""

        def back(shape: shapely.Geometry) -> shapely.Geometry:
            return shapely.transform(shape, lambda points: points @ self.turn.T + self.origin)

        places = [back(shapely.Point(doubt.x, doubt.y)) for doubt in floor.doubts]
        return replace(
            floor,
            spaces=[space._replace(polygon=back(space.polygon)) for space in floor.spaces],
            gaps=[gap._replace(shape=back(gap.shape)) for gap in floor.gaps],
            walls=[Wall(back(wall.shape)) for wall in floor.walls],
            unparted=[back(line) for line in floor.unparted],
            stairs=[back(stair) for stair in floor.stairs],
            doubts=[doubt._replace(x=at.x, y=at.y) for doubt, at in zip(floor.doubts, places, strict=True)],
        )


def _cut_of(gap: Gap) -> Cut:
    """A model's door or window as a cut along its longer side."""
    corners = shapely.get_coordinates(shapely.oriented_envelope(gap.shape.buffer(0.02, cap_style="square")))
    if np.hypot(*(corners[1] - corners[0])) > np.hypot(*(corners[2] - corners[1])):
        corners = corners[1:]
    cut = along(
        corners[:2].mean(axis=0), corners[2:4].mean(axis=0), float(np.hypot(*(corners[1] - corners[0])))
    )
    return replace(cut, holds=gap.kind)


def _floor(walls: shapely.Geometry, evidence: Evidence) -> Floor:
    if walls.is_empty:
        return _nothing(evidence.names)
    tracing = Tracing(walls, evidence)
    return Floor(
        spaces=list(tracing.spaces.values()),
        named=[tuple(sorted(room.names)) for room in tracing.spaces],
        gaps=[Gap(kind, cut.shape) for kind, cut in {(way.kind, way.border.cut): 0 for way in tracing.ways}],
        walls=[Wall(part) for part in shapely.get_parts(walls)],
        doors_known=doors_are_known(tracing),
        score=score_of(tracing),
        doubts=[*doubts_of(tracing), *unowned_doubts(tracing)],
        unparted=list(unparted(tracing)),
    )


def _nothing(names: Sequence[RoomName]) -> Floor:
    return Floor(doubts=[Doubt("no_room", *name[:3]) for name in names])
