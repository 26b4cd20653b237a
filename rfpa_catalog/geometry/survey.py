"""The walls, openings, sizes and outlooks that a layout's geometry shows, for all its spaces at once."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely import LineString, Point, Polygon

from rfpa_catalog.geometry import facing
from rfpa_catalog.geometry.arrays import Floats, Geometries, Ints
from rfpa_catalog.geometry.doors import PairedGap, pair_gaps
from rfpa_catalog.geometry.edges import Edges, edges_of, widths_and_depths
from rfpa_catalog.geometry.facing import DISTANCE, OTHER, ROOM, WALL_THICKNESS, X0, X1, Y0, Y1
from rfpa_catalog.geometry.outlines import single_parts
from rfpa_catalog.layout import Gap, Layout, Wall
from rfpa_catalog.plan import Link, Opening

THICKEST_WALL = 2 * WALL_THICKNESS  # m: a door can lead through a wall too thick to count as shared
_WIDEST_STAIRWELL = 3.0  # m: in a building, a void this narrow between rooms is more likely indoors than out
UNBUILT = frozenset({"gross", "ignore", "roof", "outside"})  # outlines with no walls, which hide nothing,
_ALONE = 2**40  # so each is surveyed alone, on a storey of its own from here up
_NARROWEST_PASSAGE = 0.5  # m, between rooms with no wall
_THINNEST_WALL = 0.005  # m

Outlook = dict[float, float]  # the length that looks out on each bearing


class Survey(NamedTuple):
    """What was found. A space is given by its index in the layout.

    Attributes:
        links: At most one a pair, keyed by the pair.
        sizes: Each space's width and depth.
        unpaired_gaps: The gaps that lie in no space's outline.
        gaps: The gap that each of `openings` came from.
        walls: The length of each shared wall, be there a door in it or not.
    """

    links: dict[tuple[int, int], Link]
    openings: list[Opening]
    gaps: list[Gap]
    unpaired_gaps: list[Gap]
    sizes: list[list[float]]
    outlooks: list[Outlook]
    windows_known: bool
    walls: list[tuple[int, int, float]]


def survey(
    layout: Layout, polygons: Geometries, uses: Sequence[str | None], added: Sequence[Gap] = ()
) -> Survey:
    """Find the walls, openings, sizes and outlooks of a layout whose spaces have these valid polygons.

    The `added` gaps are a person's, and count even where the layout's doors are not known.
    """
    count = len(polygons)
    storeys = [_ALONE + i if uses[i] in UNBUILT else space.storey for i, space in enumerate(layout.spaces)]
    reach = _WIDEST_STAIRWELL if layout.building else THICKEST_WALL
    gaps = single_gaps(layout.gaps)
    if layout.doors_known is False:
        gaps = [gap for gap in gaps if gap.kind in ("entrance", "window")]
    gaps += added
    has_doors = (
        any(gap.kind != "window" for gap in gaps) if layout.doors_known is None else layout.doors_known
    )
    edges = _edges(polygons, storeys, gaps, reach)
    stretches, starts = facing.find_stretches(*edges, count, reach)
    if layout.open_within is not None and has_doors:
        gaps += _open_plan_gaps(stretches, storeys, [*layout.walls, *gaps], layout.open_within)
        edges = _edges(polygons, storeys, gaps, reach)

    walls = facing.shared_walls(stretches, starts)
    links = {(a, b): Link(a, b, "wall", length) for a, b, length in walls}
    openings, sources, views, paired = [], [], [], set()
    for index, room, other, x0, y0, x1, y1, thickness in _pair(layout, gaps, edges, stretches, starts):
        kind, _, storey = gap = gaps[index]
        if other >= 0 and uses[room] in ("balcony", "shared"):  # seen from indoors, the room is on the left
            room, other, x0, y0, x1, y1 = other, room, x1, y1, x0, y0
        width = math.hypot(x1 - x0, y1 - y0)
        beyond = uses[other] if other >= 0 else "outside"
        if beyond == "balcony" or (kind == "window" and beyond in ("outside", "shared")):
            views.append((room, round(math.degrees(math.atan2(y1 - y0, x0 - x1)), 3) % 360, width))
        rooms: tuple[int, ...] = (room,)
        if other >= 0 and kind != "window":
            rooms = pair = (room, other) if room < other else (other, room)
            link, old = Link(*pair, "open" if kind == "opening" else "door", width), links.get(pair)
            if old is None or old.kind == "wall" or width > old.length + 0.001:  # the widest way is the link
                links[pair] = link
        openings.append(Opening(kind, (x0, y0), (x1, y1), rooms, thickness, storey))
        sources.append(gap)
        paired.add(index)

    windows_known = layout.windows_known
    if windows_known is None:
        windows_known = any(opening.kind == "window" for opening in openings)
    balconies = [use == "balcony" for use in uses]
    looks = facing.exposures(stretches, starts, np.array(balconies))
    if windows_known:
        looks = [look for look in looks if balconies[look[0]]] + [v for v in views if not balconies[v[0]]]
    outlooks: list[Outlook] = [{} for _ in range(count)]
    for room, bearing, length in looks:
        outlooks[room][bearing] = outlooks[room].get(bearing, 0.0) + length
    unpaired_gaps = [gap for index, gap in enumerate(gaps) if index not in paired]
    sizes = widths_and_depths(edges.ends, edges.first, count).tolist()
    return Survey(links, openings, sources, unpaired_gaps, sizes, outlooks, windows_known, walls)


def single_gaps(gaps: Sequence[Gap]) -> list[Gap]:
    """The gaps as single polygons and lines. A point stands for a door of ordinary width."""
    simple = []
    for gap in gaps:
        if type(gap.shape) in (Polygon, LineString):
            simple.append(gap)
        elif gap.shape is not None:
            for part in single_parts(gap.shape):
                simple.append(gap._replace(shape=part.buffer(0.4, 2) if isinstance(part, Point) else part))
    return simple


def _edges(polygons: Geometries, storeys: list[int], gaps: list[Gap], reach: float) -> Edges:
    shapes = np.fromiter([*polygons, *(gap.shape for gap in gaps)], object, len(polygons) + len(gaps))
    return edges_of(shapes, np.array(storeys + [gap.storey for gap in gaps], np.int64), reach=reach)


def _pair(layout: Layout, gaps: list[Gap], edges: Edges, stretches: Floats, starts: Ints) -> list[PairedGap]:
    """Each gap with its rooms. Only in a building does a front door lead through a thick wall to a space."""
    entrance = THICKEST_WALL if layout.building else WALL_THICKNESS
    joins = layout.doors_known is not False
    thickest = [THICKEST_WALL if gap.kind != "entrance" else entrance if joins else -1.0 for gap in gaps]
    windows = np.array([gap.kind == "window" for gap in gaps], np.bool_)
    paired: list[PairedGap] = pair_gaps(*edges, stretches, starts, np.array(thickest, np.float64), windows)
    return paired


def _open_plan_gaps(
    stretches: Floats, storeys: Sequence[int], barriers: Sequence[Wall | Gap], within: float
) -> list[Gap]:
    """An `opening` wherever rooms face each other across less than `within` with no barrier between.

    Barriers are walls, and the doors and windows that fill holes in them. `storeys` has one for each room.
    """
    close = stretches[(stretches[:, OTHER] >= 0) & (stretches[:, DISTANCE] < within)]
    if not len(close):
        return []
    ends = close[:, [X0, Y0, X1, Y1]].reshape(-1, 2, 2)
    outward = (ends[:, 1] - ends[:, 0])[:, ::-1] * (1, -1)
    outward *= (close[:, DISTANCE] / 2 / np.hypot(*outward.T))[:, None]
    lines = shapely.linestrings(ends + outward[:, None])
    rooms = close[:, [ROOM, OTHER]].astype(int).tolist()
    on_storey, faces = defaultdict(list), defaultdict(list)
    for barrier in barriers:
        if barrier.shape and not (isinstance(barrier, Wall) and _is_room_separator(barrier.shape)):
            on_storey[barrier.storey].append(barrier.shape)
    trees = {storey: shapely.STRtree(shapes) for storey, shapes in on_storey.items()}
    for line, distance, (room, other) in zip(lines, close[:, DISTANCE], rooms, strict=True):
        if tree := trees.get(storeys[room]):
            margin = distance / 2 + 0.01
            near = tree.geometries[tree.query(line, predicate="dwithin", distance=margin)]
            for barrier in shapely.buffer(shapely.make_valid(near), margin, quad_segs=1):
                line -= barrier
        faces[room, other].append(line)
    gaps = []
    for (room, other), parts in faces.items():
        if room > other and (other, room) in faces:
            continue
        # Pieces of one curved or jogged boundary are joined by drawing them a little wide.
        for passage in shapely.get_parts(shapely.union_all(shapely.buffer(parts, 0.02, quad_segs=1))):
            if passage.length / 2 >= _NARROWEST_PASSAGE + 0.05:
                gaps.append(Gap("opening", passage, storeys[room]))
    return gaps


def _is_room_separator(wall: shapely.Geometry) -> bool:
    """Whether a wall is the millimetre-thick kind that parts open rooms in a model. A line is a real wall."""
    return bool(0 < 2 * wall.area < _THINNEST_WALL * wall.length)
