"""The lines along which the floor between the walls may part into rooms.

A cut carries a wall on from its end or its corner to the next wall. Some lie in doorways and windows, and
most cross a room for no reason: `joining` takes those away again.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import shapely

from rfpa_catalog.geometry.arrays import Flags, Floats, Geometries
from rfpa_loaders.linework.lines import Lines, cross, dot, edges_of, grown, left_of, united
from rfpa_loaders.linework.swings import Swing

# Lengths are in metres.
NARROWEST_DOOR, WIDEST_DOOR = 0.5, 1.35
_HAIRLINE = 0.035  # half the widest crack between two pieces of one wall
_THICKEST_WALL, _COMMON_WALL = 0.75, 0.25
_WIDEST_OPENING, _WIDEST_WINDOW = 5.0, 9.0
_WIDEST_GLAZING = 3.5  # between two jambs, with nothing drawn
_SMALLEST_WALL = 1.6  # across a wall that stands free; a smaller thing is a pier or furniture
_LARGEST_FURNITURE, _RAGGED = 6.0, 0.3  # across, and the share of its outline that is so
_MISSING_CORNER = 1.3  # between the ends of its two walls
_SLIT = 0.24  # between two walls: too narrow for a way through
_FRAME = 0.2  # between a jamb and the leaf or the glass
_COLUMN = 0.42  # across; a wider gap may be a door
_BESIDE = 0.06  # by which a window's or a leaf's line may lie outside its wall
_THIN = 0.02  # a cut that has no wall's thickness
_GRID = 0.7  # by which a line that is no part of a door or window outruns it
_SHORTEST_ASKEW = 0.45  # of a wall's face that runs along neither axis
_PARALLEL = 0.07  # the sine of the angle between lines that run one way

Origin = Literal["jambs", "end", "corner", "line"]


@dataclass(frozen=True, eq=False)
class Cut:
    """A strip across the floor, from the middle of its near end along `direction`.

    Attributes:
        origin: `jambs` between two walls' ends that face each other, `end` from one wall's end, `corner`
            from a corner, and `line` where only a drawn line or a door's swing says so.
        lines: How many drawn lines run along it: none in a bare gap, three or more in most windows.
        holds: What is known to be in it.
        leaf: The width of the door that swings in it.
        slides: Its lines are leaves that each shut a part of it, with no sill along the whole.
    """

    start: Floats
    direction: Floats
    length: float
    thickness: float
    origin: Origin
    lines: int = 0
    holds: Literal["", "door", "opening", "entrance", "window"] = ""
    leaf: float = 0.0
    slides: bool = False

    @property
    def middle(self) -> Floats:
        return self.start + self.direction * self.length / 2

    @property
    def is_marked(self) -> bool:
        """Whether the drawing shows that a wall's line runs here: by a door, a window or two jambs."""
        return bool(
            self.holds or self.lines > 1 or (self.origin == "jambs" and self.length <= _WIDEST_GLAZING)
        )

    @property
    def is_doorway(self) -> bool:
        """Whether it is a gap of a door's width in a wall, with no window's lines in it."""
        most_lines = {"jambs": 2, "end": 0}.get(self.origin, -1)
        return self.lines <= most_lines and NARROWEST_DOOR < self.length <= WIDEST_DOOR

    @cached_property
    def shape(self) -> shapely.Polygon:
        return shapely.Polygon(self.corners())

    @cached_property
    def patch(self) -> shapely.Polygon:
        """Its shape, a hair wider, to join the floors on its two sides."""
        return replace(self, thickness=self.thickness + 0.002).shape

    def corners(self, longer: float = 0.0) -> Floats:
        """Its corners, with each end moved out by `longer`."""
        along = self.direction * (self.length / 2 + longer)
        across = left_of(self.direction) * self.thickness / 2
        return np.array([-along - across, along - across, along + across, across - along]) + self.middle


def solid_walls(shapes: Geometries, piers: Geometries | None = None) -> shapely.Geometry:
    """Walls' footprints as one shape, with the cracks and the gaps too narrow for a door filled.

    Of `piers`, those at which a wall ends are added.
    """
    parts = shapely.get_parts(shapely.simplify(grown(united(grown(shapes, _HAIRLINE)), -_HAIRLINE), 0.012))
    walls = shapely.multipolygons(parts[~_are_furniture(parts)])
    if walls is None or walls.is_empty:
        return shapely.Polygon()
    outline = _Outline(walls)
    middles = shapely.points(outline.edges[outline.is_end].mean(axis=1))
    joined = list(_junctions(outline))
    if piers is not None:
        joined += list(piers[np.unique(shapely.STRtree(piers).query(middles, "dwithin", _HAIRLINE)[1])])
    narrow = [
        cut.corners(_THIN)
        for cut in _from_ends(outline)
        if cut.length < (NARROWEST_DOOR if cut.origin == "jambs" else NARROWEST_DOOR - 0.15)
    ]
    walls = united([walls, *joined, *map(shapely.Polygon, narrow)])
    return shapely.simplify(grown(grown(walls, _SLIT / 2), -_SLIT / 2), 0.02)


def _are_furniture(parts: Geometries) -> Flags:
    """Which free-standing things have ragged outlines that follow no wall: a table, a car or a tree."""
    edges, part = edges_of(parts)
    steps = np.abs(edges[:, 1] - edges[:, 0])
    lengths = np.hypot(*steps.T)
    ragged = (steps.min(axis=1) > _PARALLEL * lengths) & (lengths < _SHORTEST_ASKEW)
    shares = np.bincount(part, lengths * ragged, len(parts)) / shapely.length(parts)
    across = 2 * shapely.minimum_bounding_radius(parts)
    return np.asarray((shares > _RAGGED) & (across > _THICKEST_WALL) & (across < _LARGEST_FURNITURE))


def find_cuts(
    walls: shapely.Geometry, lines: Lines, swings: Sequence[Swing] = (), known: Sequence[Cut] = ()
) -> list[Cut]:
    """The cuts of a floor, the surest first. Each of the others ends where it meets an earlier one.

    Args:
        lines: All that are drawn, which show the windows.
        known: Doors and windows that the source gives.
    """
    outline = _Outline(walls)
    ends = list(_from_ends(outline))
    ends = _with_lines([*ends, *_missing_corners(ends)], lines)
    corners = _with_lines(list(_from_corners(outline)), lines)
    doors = list(_doorways(swings, [*ends, *corners], outline, lines))
    hinges = shapely.multipoints(np.reshape([swing.hinge for swing in swings], (-1, 2)))
    doors += [
        replace(cut, holds="door", leaf=cut.length)
        for cut in ends
        if _has_leaf(cut, walls, lines) and not shapely.dwithin(hinges, cut.shape, _FRAME)
    ]
    others = [cut for cut in [*ends, *corners] if cut.lines or cut.length <= _WIDEST_OPENING]
    parts = shapely.get_parts(walls)
    small = shapely.multipolygons(parts[shapely.minimum_bounding_radius(parts) < _SMALLEST_WALL / 2])
    shapely.prepare(small)
    others = [
        cut
        for cut in others
        if cut.origin == "jambs"
        or cut.lines > 1
        or not shapely.dwithin(small, shapely.Point(cut.start), _THIN)
    ]
    return _uncrossed([*known, *doors], sorted(others, key=_doubtfulness))


def along(start: Floats, end: Floats, thickness: float = _THIN) -> Cut:
    """A cut along a line."""
    length = float(np.hypot(*(end - start)))
    return Cut(start, (end - start) / length, length, thickness, "line")


class _Outline:
    """The walls' edges, each with its wall on the left, and the turn to the left at the end of each."""

    def __init__(self, walls: shapely.Geometry) -> None:
        self.walls = walls
        shapely.prepare(walls)
        self.edges = edges_of(shapely.orient_polygons(walls))[0]
        steps = self.edges[:, 1] - self.edges[:, 0]
        self.length = np.hypot(*steps.T)
        self.direction = steps / np.maximum(self.length, 1e-9)[:, None]
        self.next = np.arange(1, len(steps) + 1)
        sizes = shapely.get_num_coordinates(shapely.get_rings(shapely.get_parts(walls))) - 1
        self.next[np.cumsum(sizes) - 1] -= sizes
        self.previous = np.argsort(self.next)
        onward = self.direction[self.next]
        self.turn = np.degrees(np.arctan2(cross(self.direction, onward), dot(self.direction, onward)))
        square = (self.turn > 40) & (self.turn < 140)
        sided = np.maximum(self.length[self.previous], self.length[self.next]) > _BESIDE
        self.is_end = square & square[self.previous] & sided & (self.length <= _THICKEST_WALL)
        for side in self.previous, self.next:  # the face of a stub beside a door is not its end
            self.is_end = self.is_end & ~(self.is_end[side] & (self.length[side] < 0.45 * self.length))
        # A short edge that is askew is a chamfer, and no wall's face.
        self.is_face = (self.length > _SHORTEST_ASKEW) | (np.abs(self.direction).min(axis=1) < _PARALLEL)
        self.tree = shapely.STRtree(shapely.linestrings(self.edges))

    def squared(self, place: Floats, direction: Floats) -> Floats | None:
        """A direction set along a wall near a place, or square to it; None where it is far from both."""
        near = self.direction[self.tree.query(shapely.Point(place), "dwithin", _COMMON_WALL + _BESIDE)]
        ways = np.vstack([near, -near, left_of(near), -left_of(near)])
        ways = ways[np.abs(cross(ways, direction)) < 2.5 * _PARALLEL]
        return ways[(ways @ direction).argmax()] if len(ways) else None

    def cast(self, starts: Floats, directions: Floats) -> tuple[Floats, Floats]:
        """How far each ray runs before it enters a wall, and whether it meets a wall's end there."""
        rays = shapely.linestrings(np.stack([starts, starts + directions * _WIDEST_WINDOW], axis=1))
        ray, edge = self.tree.query(rays)
        slant = cross(directions[ray], self.direction[edge])
        ray, edge, slant = ray[slant < -0.05], edge[slant < -0.05], slant[slant < -0.05]
        to_edge = self.edges[edge, 0] - starts[ray]
        distance, at = cross(to_edge, self.direction[edge]) / slant, cross(to_edge, directions[ray]) / slant
        met = np.flatnonzero((distance > 0) & (at >= 0) & (at <= self.length[edge]))
        met = met[np.argsort(-distance[met])]  # so that the nearest is written last
        reach, facing = np.full(len(starts), np.inf), np.zeros(len(starts))
        reach[ray[met]], facing[ray[met]] = distance[met], self.is_end[edge[met]] & (slant[met] < -0.9)
        return reach, facing


def _junctions(outline: _Outline) -> Iterator[shapely.Polygon]:
    """What joins each wall's end to the walls that begin just ahead on either side, as round a column."""
    sides = np.minimum(outline.length[outline.previous], outline.length[outline.next])
    free = outline.is_end & (sides > np.maximum(outline.length, _COMMON_WALL))
    ends, sideways = outline.edges[free], outline.direction[free, None]
    ahead, wide = -left_of(sideways), ends + sideways * np.array([[-_FRAME], [_FRAME]])
    reach = shapely.polygons(np.hstack([wide + ahead * _FRAME / 2, wide[:, ::-1] + ahead * _COLUMN]))
    for end in np.unique(outline.tree.query(reach, "intersects")[0]):
        near = shapely.get_coordinates(outline.walls & reach[end])
        if (hull := shapely.multipoints([*ends[end], *near]).convex_hull).area:
            yield hull.envelope if np.abs(sideways[end]).min() < _PARALLEL else hull


def _from_ends(outline: _Outline) -> Iterator[Cut]:
    """A cut from each wall's end, as thick as the part of it that has the nearest wall in front."""
    ends = np.flatnonzero(outline.is_end)
    before, after = outline.previous[ends], outline.next[ends]
    faces = outline.length + outline.is_face
    longer = (faces[before] > faces[after])[:, None]
    directions = np.where(longer, outline.direction[before], -outline.direction[after])
    squarely = -left_of(outline.direction[ends])
    directions = np.where((outline.is_face[before] | outline.is_face[after])[:, None], directions, squarely)
    shares = np.linspace(0.1, 0.9, 5)[:, None]
    starts = outline.edges[ends, None, 0] * (1 - shares) + outline.edges[ends, None, 1] * shares
    reach, facing = outline.cast(starts.reshape(-1, 2), np.repeat(directions, len(shares), axis=0))
    rays = zip(ends, starts, directions, reach.reshape(-1, 5), facing.reshape(-1, 5), strict=True)
    for end, start, direction, reached, faced in rays:
        near = reached <= reached.min() + _FRAME / 2
        thickness = outline.length[end] * near.mean()
        origin: Origin = "jambs" if faced[near].any() else "end"
        yield Cut(start[near].mean(axis=0), direction, reached[near].max(), thickness, origin)


def _missing_corners(ends: Sequence[Cut]) -> Iterator[Cut]:
    """The two sides of each corner that walls stop short of, as they do at a column that is not drawn."""
    free = [cut for cut in ends if cut.length > _WIDEST_OPENING]
    starts, directions = (
        np.reshape([getattr(cut, each) for cut in free], (-1, 2)) for each in ("start", "direction")
    )
    near = shapely.STRtree(shapely.points(starts)).query(shapely.points(starts), "dwithin", _MISSING_CORNER)
    for one, other in near.T:
        between, slant = starts[other] - starts[one], cross(directions[one], directions[other])
        if abs(slant) > 0.9:
            own, theirs = cross(between, directions[[other, one]]) / slant
            if own > 0 and theirs > 0:
                yield replace(free[one], length=own + free[other].thickness / 2, origin="end")


def _from_corners(outline: _Outline) -> Iterator[Cut]:
    """A cut along each face of a corner that juts into the floor."""
    before = np.flatnonzero((outline.turn > 25) & ~outline.is_end & ~outline.is_end[outline.next])
    faces = np.concatenate([before, outline.next[before]])
    directions = outline.direction[faces] * np.repeat([1, -1], len(before))[:, None]
    starts = np.tile(outline.edges[before, 1], (2, 1)) + left_of(outline.direction[faces]) * _THIN
    reach, _ = outline.cast(starts, directions)
    for each in np.flatnonzero((outline.length[faces] >= _FRAME) & outline.is_face[faces] & (reach > _THIN)):
        yield Cut(starts[each], directions[each], reach[each], _THIN, "corner")


def _with_lines(cuts: list[Cut], lines: Lines) -> list[Cut]:
    """The cuts with their lines counted. One may also end where its lines do, as at a corner window."""
    found = []
    for cut in cuts:
        length = min(cut.length, _WIDEST_WINDOW)
        reach = _COMMON_WALL if cut.origin == "corner" else cut.thickness / 2 + _BESIDE
        offsets, starts, ends = _lines_along(replace(cut, length=length, thickness=2 * reach), lines)
        # A grid line runs on through the middle of the walls at both ends.
        passing = (starts < -_GRID) & (ends > length + _GRID)
        drawn = ~passing | (np.abs(offsets) > cut.thickness / 2 - _THIN)
        offsets, starts, ends, passing = offsets[drawn], starts[drawn], ends[drawn], passing[drawn]
        covered = 0.0
        for start, end in sorted(zip(starts.tolist(), ends.tolist(), strict=True)):
            covered = max(covered, end) if start <= covered + _FRAME else covered
        whole = covered >= length - _FRAME and covered > length / 2
        if whole or covered > NARROWEST_DOOR:
            span = min(covered, length)
            shares = np.clip(np.minimum(ends, span) - np.maximum(starts, 0), 0, None) / span
            _, row = np.unique(np.where(passing, np.inf, np.rint(offsets / 0.01)), return_inverse=True)
            rows = np.bincount(row, shares)
            count = max(1, int((rows >= 0.4).sum()))
            if whole and cut.length <= _WIDEST_WINDOW:
                cut = replace(cut, lines=count, slides=bool(count > 1 and rows.max() < 0.8))
            elif count > 1 and cut.origin != "corner":
                found.append(replace(cut, length=min(span + _BESIDE, length), lines=count, origin="end"))
        if cut.length <= _WIDEST_WINDOW:
            found.append(cut)
    return found


def _lines_along(cut: Cut, lines: Lines) -> tuple[Floats, Floats, Floats]:
    """Of each line that runs along a cut: how far to its left it is, where it starts and where it ends."""
    near = lines.tree.query(cut.shape)
    ends = lines.segments[near[np.abs(cross(cut.direction, lines.direction[near])) < _PARALLEL]] - cut.start
    offsets, spans = cross(cut.direction, ends.mean(axis=1)), np.sort(dot(cut.direction, ends), axis=1)
    inside = np.abs(offsets) <= cut.thickness / 2
    return offsets[inside], spans[inside, 0], spans[inside, 1]


def _doorways(swings: Sequence[Swing], gaps: list[Cut], outline: _Outline, lines: Lines) -> Iterator[Cut]:
    """The doorway of each swing that hangs on a wall: the gap that it shuts, or the shut leaf's place."""
    middles = np.reshape([cut.middle for cut in gaps], (-1, 2))
    directions = np.reshape([cut.direction for cut in gaps], (-1, 2))
    lengths, thicknesses = np.array([cut.length for cut in gaps]), np.array([cut.thickness for cut in gaps])
    marks = np.array([{"jambs": 3.0, "end": 2.5}.get(cut.origin, 1.8) for cut in gaps])
    marked = np.array([cut.is_marked and cut.origin == "jambs" for cut in gaps], bool)
    tips = np.reshape([swing.tips for swing in swings], (-1, 2))
    hinges = np.repeat(np.reshape([swing.hinge for swing in swings], (-1, 2)), 2, axis=0)
    for swing in swings:
        options: list[tuple[float, Cut]] = []
        for tip, other in (swing.tips, swing.tips[::-1]):
            shut = along(swing.hinge, tip, 2 * _BESIDE)
            away = left_of(shut.direction) * -np.sign(cross(shut.direction, other - swing.hinge))
            partners = (np.hypot(*(tips - tip).T) < _FRAME / 2) & (dot(hinges - tip, shut.direction) > _FRAME)
            width = swing.width + np.hypot(*(hinges - tips)[partners].T).max(initial=0)
            middle = swing.hinge + shut.direction * width / 2
            spare, to_middle = np.abs(lengths - width), middle + away * _BESIDE / 2 - middles
            within = np.abs(cross(directions, shut.direction)) < 0.25
            within &= np.abs(cross(directions, to_middle)) < thicknesses / 2 + _FRAME * 0.6
            within &= np.abs(dot(directions, to_middle)) < spare / 2 + _FRAME / 2
            fits = within & (spare < min(2.5 * _FRAME, width / 2))
            wider = np.flatnonzero(within & (lengths > width) & marked)
            # An open leaf is drawn as a line of its length, clear of the wall.
            off_wall = outline.walls.distance(shapely.Point(shut.middle))
            merit = 2.0 * partners.any() - 0.9 * (_is_drawn(shut, lines) and off_wall > _THIN)
            if fits.any():
                gap = int(np.where(fits, marks - spare, -np.inf).argmax())
                options.append((merit + marks[gap] - spare[gap], gaps[gap]))
            elif len(wider):  # beside a sidelight, a post or another door
                cut = gaps[wider[0]]
                start = cut.start + cut.direction * ((middle - cut.start) @ cut.direction - width / 2)
                options.append((merit + 1.5, replace(cut, start=start, length=width)))
            elif (
                swing.width >= NARROWEST_DOOR
                and (way := outline.squared(swing.hinge, shut.direction)) is not None
            ):
                centre, ways = swing.hinge + way * width / 2 + away * _BESIDE, np.array([-way, way])
                beyond = centre + ways * (width / 2 + _BESIDE)
                posts = shapely.distance(outline.walls, shapely.points(beyond))
                posts = np.where(posts < _FRAME, posts, outline.cast(beyond, ways)[0])
                if posts.max() < 2 * _FRAME:
                    first, last = beyond + ways * posts[:, None]
                    in_wall = off_wall < _THIN and _has_jambs(shut, lines)
                    merit += (
                        0.7
                        + 0.5 * in_wall
                        + 1.1 * (off_wall > _FRAME)
                        - 2 * posts.sum()
                        - 4 * min(off_wall, 0.1)
                    )
                    if (
                        in_wall
                        or off_wall > _THIN
                        or _is_drawn(along(swing.hinge, other, 2 * _BESIDE), lines)
                    ):
                        options.append((merit, along(first, last, 2 * _BESIDE)))
        if options:
            yield replace(max(options, key=lambda option: option[0])[1], holds="door", leaf=swing.width)


def _has_leaf(gap: Cut, walls: shapely.Geometry, lines: Lines) -> bool:
    """Whether a door with no arc stands open in a gap: a line of its width, from one of its jambs."""
    if gap.lines > 2 or not NARROWEST_DOOR + 0.05 < gap.length < WIDEST_DOOR:
        return False
    near = lines.tree.query(gap.shape, "dwithin", _FRAME / 2)
    near = near[np.abs(lines.length[near] / gap.length - 0.95) < 0.15]
    near = near[np.abs(cross(gap.direction, lines.direction[near])) > 0.3]
    ends = lines.segments[near] - gap.middle
    across, ahead = np.abs(cross(gap.direction, ends)), np.abs(dot(gap.direction, ends))
    hinged = (across < gap.thickness / 2 + _BESIDE) & (np.abs(ahead - gap.length / 2) < _FRAME / 2)
    leaves = near[hinged.any(axis=1) & (ahead.max(axis=1) < gap.length / 2 + _BESIDE)]
    return not shapely.dwithin(walls, shapely.centroid(lines.tree.geometries[leaves]), _THIN).all()


def _is_drawn(leaf: Cut, lines: Lines) -> bool:
    """Whether a line of a leaf's own length lies there."""
    _, starts, ends = _lines_along(leaf, lines)
    return bool(((np.abs(starts) < _FRAME / 2) & (np.abs(ends - leaf.length) < _FRAME * 0.7)).any())


def _has_jambs(cut: Cut, lines: Lines) -> bool:
    """Whether a line crosses the wall at each end of a cut."""
    ends = shapely.points([cut.start, cut.start + cut.direction * cut.length])
    end, line = lines.tree.query(ends, "dwithin", _FRAME / 2)
    return len(set(end[np.abs(lines.direction[line] @ cut.direction) < _PARALLEL])) == 2


def _doubtfulness(cut: Cut) -> float:
    """The cut's length, counted for less the more there is to say that a wall's line runs there."""
    by_origin = {"jambs": 0.4, "end": 1.0, "line": 1.0, "corner": 1.3}[cut.origin]
    return cut.length * by_origin * (0.3 if cut.lines > 1 else 0.8 if cut.lines else 1)


def _uncrossed(sure: list[Cut], others: list[Cut]) -> list[Cut]:
    """The cuts without repeats, each of the `others` stopped at the first earlier one that it meets."""
    kept: list[Cut] = []
    table = np.empty((len(sure) + len(others), 6))
    for index, cut in enumerate([*sure, *others]):
        earlier = table[: len(kept)]
        to_start, directions, lengths, thicknesses = (
            earlier[:, :2] - cut.start,
            earlier[:, 2:4],
            *earlier[:, 4:].T,
        )
        slant = cross(cut.direction, directions)
        parallel = np.abs(slant) < 0.25
        if index >= len(sure):
            slant = np.where(parallel, 1, slant)
            distance, at = cross(to_start, directions) / slant, cross(to_start, cut.direction) / slant
            met = (
                ~parallel
                & (distance > -thicknesses / 2)
                & (distance < cut.length - _THIN)
                & (at > 0)
                & (at < lengths)
            )
            if met.any():
                origin: Origin = "end" if cut.origin == "jambs" else cut.origin
                cut = replace(cut, length=float(distance[met].min()), origin=origin)
        to_middle = cut.middle - cut.start - to_start
        beside = np.abs(cross(directions, to_middle)) < (thicknesses + cut.thickness) / 2 + _FRAME / 2
        at = dot(directions, to_middle)
        shared = np.minimum(at + cut.length / 2, lengths) - np.maximum(at - cut.length / 2, 0)
        if (
            cut.length > _THIN
            and not (parallel & beside & (shared > cut.length - _FRAME * min(1, cut.length))).any()
        ):
            table[len(kept)] = *cut.start, *cut.direction, cut.length, cut.thickness
            kept.append(cut)
    return kept
