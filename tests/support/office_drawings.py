"""Known flats and blocks, drawn as plain linework in the manners of many offices.

`drawn(seed)` picks one of the demo's designs or a seeded house, and a `Manner`, and returns the drawing in
metres with the right answer. Nothing in it outlines a room.
"""

import math
import tomllib
from collections import Counter
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from itertools import pairwise
from random import Random

import numpy as np
import shapely
from shapely import LineString, Point, affinity, box

from rfpa_catalog.building.assembly import assemble
from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.demo.design import Design, Feature
from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.layout import Layout
from rfpa_loaders.linework.drawing import Paths, SourceDrawing, Style, Text
from rfpa_loaders.linework.room_names import RoomName
from tests.support.houses import house

CHOICES = {
    "walls": ("double", "double", "filled", "hatched", "single", "unbroken", "untrimmed", "plastered"),
    "doors": (
        "arcs",
        "arcs",
        "chords",
        "leaves",
        "gaps",
        "sliding",
        "thresholds",
        "ajar",
        "ovals",
        "triangles",
        "panels",
    ),
    "windows": (3, 3, 4, 5, 1),  # lines
    "layers": ("named", "numbered", "numbered", "one"),
    "outer_wall": (0.15, 0.23, 0.3, 0.45),
    "railing": (1, 2, "parapet"),
    "columns": ("", "", "filled", "outlined"),
    "unnamed": ("", "", "hall", "balcony"),
    "names_off_centre": (False, False, True),
    "sloppy": (False, False, True),
    "built_in": (False, False, True),
    "sunshades": (False, False, True),
    "centre_lines": (False, False, False, True),
    "partitions_apart": (False, False, True),
    "furniture": (True, True, False),
    "dimensions": (False, True),
    "wiring": (False, False, True),
    "tiles": (False, True),
    "grid": (False, False, True),
    "plot_wall": (False, False, False, True),
    "block": (False, False, True),
}
LAYERS = (
    "Walls",
    "Partitions",
    "Doors",
    "Windows",
    "Furniture",
    "Dimensions",
    "Wiring",
    "Tiles",
    "Grid",
    "Site",
    "Columns",
)


@dataclass(frozen=True)
class Manner:
    """How an office draws. `CHOICES` lists what each may be."""

    walls: str = "double"
    doors: str = "arcs"
    windows: int = 3
    layers: str = "numbered"
    outer_wall: float = 0.23
    railing: int | str = 1
    columns: str = ""
    unnamed: str = ""
    names_off_centre: bool = False
    sloppy: bool = False
    built_in: bool = False
    sunshades: bool = False
    centre_lines: bool = False
    partitions_apart: bool = False
    furniture: bool = False
    dimensions: bool = False
    wiring: bool = False
    tiles: bool = False
    grid: bool = False
    plot_wall: bool = False
    block: bool = False


@dataclass
class Drawn:
    """A drawing, and what it shows: `dwellings` like flats with these rooms and ways through between them."""

    drawing: SourceDrawing
    manner: Manner
    names: list[RoomName]
    rooms: list[Feature]
    dwellings: int
    ways: Counter

    def count(self, kind):
        return sum(room.type == kind for room in self.rooms) // self.dwellings

    @property
    def area(self):
        """Of one dwelling, without its balconies."""
        return (
            sum(room.shape.area for room in self.rooms if room.type not in ("balcony", "shared"))
            / self.dwellings
        )


def drawn(seed, design=None, **manner):
    """A seeded drawing. A design's name, or any part of the manner, may be given."""
    random = Random(seed)
    manner = Manner(**{each.name: random.choice(CHOICES[each.name]) for each in fields(Manner)} | manner)
    designs = [name for name, data in _designs().items() if not manner.block or _faces_corridor(data)]
    from_demo = design or manner.block or random.random() < 0.5
    data = _designs()[design or random.choice(designs)] if from_demo else house(random)
    plan = Design(data, stretch=[random.uniform(0.95, 1.15) for _ in "xy"])
    features = plan.features()
    ways = Counter(
        frozenset((plan.types[name], plan.types[other]))
        for name, room in plan.rooms.items()
        for other in (*room.get("off", ()), *room.get("open", ()))
    )
    if manner.block:
        features = _round_corridor(features)
    pen = _Pen(manner, random)
    pen.draw(features)
    rooms = [each for each in features if each.name]
    names = []
    for room in (room for room in rooms if room.type != manner.unnamed):
        middle = shapely.maximum_inscribed_circle(room.shape, 0.05)
        at = room.shape.centroid if room.shape.centroid.distance(room.shape.exterior) > 0.4 else middle
        x, y = (at if room.shape.contains(at) else middle).coords[0]
        clear = room.shape.exterior.distance(Point(x, y))
        slip = 0.7 * max(0, clear - 0.15) if manner.names_off_centre else min(0.5, clear / 3)
        names.append(
            RoomName(x + random.uniform(-slip, slip), y + random.uniform(-slip, slip), room.name, room.type)
        )
    texts = [
        Text(name.name, name.x, name.y, 0.15, 0.11 * len(name.name), style=pen.style("Names"))
        for name in names
    ]
    drawing = SourceDrawing(pen.paths(pen.strokes), pen.paths(pen.fills), texts, pen.styles, unit=1.0)
    return Drawn(drawing, manner, names, rooms, 2 if manner.block else 1, ways)


@cache
def _designs():
    """The demo's designs of one storey."""
    designs = tomllib.loads((files("rfpa_catalog.demo") / "designs.toml").read_text(encoding="utf-8"))
    return {
        name: data
        for name, data in designs.items()
        if not any(room.get("storey") for room in data["rooms"].values())
    }


def _faces_corridor(data):
    """Whether a design has its front door, and no window, in a north wall that nothing juts past."""
    rooms = data["rooms"].values()
    top = max(max(room["at"][3::4]) for room in rooms)
    blind = not any("N" in room.get("windows", "") for room in rooms)
    return blind and any(room.get("entrance") == "N" and room["at"][3] == top for room in rooms)


def _round_corridor(features):
    """A flat, its mirror image, and the corridor between them."""
    left, _, right, top = shapely.total_bounds(
        [each.shape for each in features if each.name and each.type != "balcony"]
    )
    corridor = box(left, top + 0.2, right, top + 1.9)
    mirrored = [
        each._replace(shape=affinity.scale(each.shape, 1, -1, origin=(0, top + 1.05))) for each in features
    ]
    way_in = Feature(None, "entrance", 0, LineString([(left - 0.05, top + 0.55), (left - 0.05, top + 1.55)]))
    return [*features, *mirrored, Feature("Common corridor", "shared", 0, corridor), way_in]


def _grown(shape, by):
    return shape.buffer(by, join_style="mitre")


def _arc(centre, start, end, chords):
    """A quarter of a circle or an ellipse, from the radius `start` to the radius `end`."""
    turns = np.linspace(0, math.pi / 2, chords + 1)[:, None]
    return centre + start * np.cos(turns) + end * np.sin(turns)


def _oval(x, y, width, depth):
    return affinity.scale(Point(x, y).buffer(0.5, quad_segs=6), width, depth)


# Each stands against a wall along y = 0, about x = 0.
FURNITURE = {
    "bedroom": (
        [
            box(-0.75, 0, 0.75, 2),
            box(-0.68, 0.08, -0.05, 0.48),
            box(0.05, 0.08, 0.68, 0.48),
            box(0.8, 0, 1.2, 0.4),
        ],
        [box(-0.8, 0, 0.8, 0.6), LineString([(-0.8, 0.3), (0.8, 0.3)])],
    ),
    "living": (
        [box(-1, 0, 1, 0.85), box(-0.85, 0.2, 0, 0.85), box(0, 0.2, 0.85, 0.85), box(-0.5, 1.2, 0.5, 1.7)],
        [box(-0.8, 0, 0.8, 0.4)],
    ),
    "kitchen": (
        [box(-0.85, 0, 0.85, 0.6), box(0.2, 0.1, 0.7, 0.5)]
        + [_oval(x, y, 0.18, 0.18) for x in (-0.6, -0.33) for y in (0.17, 0.43)],
    ),
    "bathroom": ([box(-0.22, 0, 0.22, 0.18), _oval(0, 0.44, 0.37, 0.52)], [box(-0.4, 0, 0.4, 0.8)]),
    "dining": ([box(-0.7, 0.7, 0.7, 1.5), box(-0.2, 0.25, 0.2, 0.65), box(-0.2, 1.55, 0.2, 1.95)],),
    "study": ([box(-0.7, 0, 0.7, 0.65)],),
}


class _Pen:
    def __init__(self, manner, random):
        self.manner, self.random = manner, random
        self.strokes, self.fills, self.styles = [], [], []

    def style(self, layer, fill=""):
        number = LAYERS.index(layer) + 1 if layer in LAYERS else 0
        style = Style({"named": layer, "numbered": f"L{number}", "one": "0"}[self.manner.layers], fill=fill)
        self.styles += [style] * (style not in self.styles)
        return self.styles.index(style)

    def line(self, layer, *shapes):
        for shape in shapes:
            shape = shape if isinstance(shape, shapely.Geometry) else LineString(shape)
            for part in shapely.get_parts(shape.boundary if shape.area else shape):
                sloppy = self.manner.sloppy and layer in ("Walls", "Partitions")
                for points in map(self.by_eye, pairwise(part.coords)) if sloppy else [part.coords]:
                    if part.length:
                        self.strokes.append((points, self.style(layer), len(self.strokes)))

    def by_eye(self, ends):
        """A line that falls short of its ends or overshoots them, and is a little out of true."""
        start, end = np.array(ends)
        along = (end - start) / max(math.dist(start, end), 0.2)
        return [
            at + along * self.random.uniform(-0.03, 0.03) + along[::-1] * self.random.uniform(-0.006, 0.006)
            for at in (start, end)
        ]

    def paths(self, drawn):
        return Paths.of(
            [each[0] for each in drawn], [each[1] for each in drawn], entity=[each[2] for each in drawn]
        )

    def draw(self, features):
        manner = self.manner
        rooms = [each for each in features if each.name and each.type != "balcony"]
        floors = shapely.union_all([room.shape for room in rooms])
        inside = _grown(_grown(floors, 0.13), -0.13)
        whole = _grown(inside, manner.outer_wall)
        solid = whole - floors
        gaps = [each for each in features if not each.name]
        holes = [(gap, gap.shape.buffer(0.55, cap_style="flat") & solid) for gap in gaps]
        holes = [(gap, min(shapely.get_parts(hole), key=gap.shape.centroid.distance)) for gap, hole in holes]
        cut = [
            _grown(hole, 1e-4) for gap, hole in holes if manner.walls != "unbroken" or gap.type == "opening"
        ]
        cut += [gap.shape.buffer(0.051, cap_style="flat") for gap in gaps if gap.type == "opening"]
        walls = _grown(_grown(solid - shapely.union_all(cut), -0.01), 0.01)
        if manner.columns and manner.walls != "single":
            walls -= self.columns(rooms, shapely.union_all([hole for _, hole in holes]), walls)
        if manner.walls == "single":
            holes = [(gap, gap.shape.buffer(0.05, cap_style="flat")) for gap in gaps]
            lines = shapely.union_all(
                [shapely.set_precision(_grown(room.shape, 0.05), 0.001).exterior for room in rooms]
            )
            self.line(
                "Walls", lines - shapely.union_all([gap.shape.buffer(0.11, cap_style="flat") for gap in gaps])
            )
            whole = _grown(inside, 0.05)
        elif manner.partitions_apart:
            self.walls("Walls", walls - _grown(inside, 1e-4))
            self.walls("Partitions", walls & _grown(inside, -1e-4))
        else:
            self.walls("Walls", walls)
        for gap, hole in holes:
            self.gap(gap, hole, rooms)
        for balcony in (each.shape for each in features if each.type == "balcony"):
            reaching = _grown(_grown(balcony | whole, 0.2), -0.2)
            if manner.railing == "parapet":
                self.line(
                    "Walls", (_grown(reaching, 0.12) & _grown(balcony, 0.3)) - reaching - _grown(whole, 0.001)
                )
            for rail in range(0 if manner.railing == "parapet" else manner.railing):
                self.line(
                    "Site",
                    (_grown(reaching, 0.05 * rail).exterior & _grown(balcony, 0.3))
                    - _grown(whole, 0.05 * rail + 0.001),
                )
        self.clutter(
            features, rooms, whole, shapely.union_all([gap.shape for gap in gaps if gap.type != "window"])
        )

    def columns(self, rooms, holes, walls):
        """Draw a column at the corners of the larger rooms, and return their ground."""
        ground = shapely.Polygon()
        corners = (_grown(room.shape, 0.05).exterior.coords for room in rooms if room.shape.area > 8)
        for x, y in (corner for own in corners for corner in own):
            column = box(x - 0.15, y - 0.19, x + 0.15, y + 0.19)
            if column.intersects(walls) and not column.intersects(holes) and not column.dwithin(ground, 1):
                self.line("Columns", column)
                if self.manner.columns == "filled":
                    self.fills.append(
                        (column.exterior.coords, self.style("Columns", "solid"), len(self.fills))
                    )
                ground |= column
        return ground

    def walls(self, layer, walls):
        self.line(layer, walls)
        if self.manner.walls == "plastered":
            self.line(layer, _grown(walls, -0.02))
        if self.manner.walls == "untrimmed":  # each face runs on through the walls that it meets
            rings = shapely.get_rings(shapely.get_parts(walls))
            for start, end in (np.array(ends) for ring in rings for ends in pairwise(ring.coords)):
                beyond = (end - start) / math.dist(start, end) * 0.5
                self.line(layer, LineString([start - beyond, end + beyond]) & _grown(walls, -1e-3))
        if self.manner.walls == "filled":
            entity = len(self.fills)
            rings = shapely.get_rings(shapely.get_parts(walls))
            self.fills += [(ring.coords, self.style(layer, "solid"), entity) for ring in rings]
        if self.manner.walls == "hatched":
            left, bottom, right, top = walls.bounds
            starts = np.arange(left - (top - bottom), right, 0.1)
            hatch = shapely.multilinestrings([[(x, bottom), (x + top - bottom, top)] for x in starts])
            self.line(layer, hatch & walls)

    def gap(self, gap, hole, rooms):
        if gap.type == "opening":
            return
        start, end = np.array(gap.shape.coords)[:: self.random.choice((1, -1))]
        width = gap.shape.length
        across = (end - start)[::-1] * (-1, 1) / width * self.random.choice((1, -1))
        depths = (shapely.get_coordinates(hole) - start) @ across
        near, far = depths.min(), depths.max()

        def lengthways(layer, depth, first=0.0, last=1.0):
            self.line(layer, start + across * depth + np.outer([first, last], end - start))

        doors = self.manner.doors
        if self.manner.walls == "unbroken":
            self.line("Doors", *([at + across * near, at + across * far] for at in (start, end)))
            doors = doors if doors == "chords" else "arcs"
        if gap.type == "window":
            count = self.manner.windows
            for depth in np.linspace(near, far, count) if count > 1 else [(near + far) / 2]:
                lengthways("Windows", depth)
            if self.manner.sunshades:
                inward = any(
                    room.shape.contains(Point((start + end) / 2 + across * (far + 0.2))) for room in rooms
                )
                face, edge = (near, near - 0.45) if inward else (far, far + 0.45)
                corners = (-0.1, face), (-0.1, edge), (1.1, edge), (1.1, face)
                self.line("Walls", [start + (end - start) * at + across * depth for at, depth in corners])
        elif doors == "sliding" or width > 1.2:
            for depth, first in ((near + far) / 2 - 0.02, 0.0), ((near + far) / 2 + 0.02, 0.45):
                lengthways("Doors", depth - 0.012, first, first + 0.55)
                lengthways("Doors", depth + 0.012, first, first + 0.55)
        elif doors == "leaves":
            self.line(
                "Doors", [start + across * far, start + across * far + (end - start + across * width) * 0.7]
            )
        elif doors == "panels":
            lengthways("Doors", far)
            lengthways("Doors", far - 0.04)
        elif doors == "triangles":
            self.line("Doors", [start + across * far, start + across * (far + width), end + across * far])
        elif doors == "ajar":
            arc = _arc(start + across * far, end - start, across * width, 18)[:7]
            self.line("Doors", arc, [start + across * far, arc[-1]])
        elif doors != "gaps":
            hinge, reach = start + across * far, width * (0.8 if doors == "ovals" else 1)
            arc = _arc(hinge, end - start, across * reach, 5 if doors == "chords" else 12)
            self.line("Doors", *(pairwise(arc) if doors == "chords" else [arc]))
            self.line(
                "Doors",
                shapely.Polygon(
                    [hinge, arc[-1], arc[-1] + (end - start) * 0.04, hinge + (end - start) * 0.04]
                ),
            )
            if doors == "thresholds":
                lengthways("Doors", near)
                lengthways("Doors", far)

    def clutter(self, features, rooms, whole, doors):
        manner = self.manner
        left, bottom, right, top = shapely.total_bounds([whole, *(each.shape for each in features)])
        for room in rooms:
            x0, y0, x1, y1 = room.shape.bounds
            if manner.furniture:
                self.furnish(room, doors.buffer(0.6))
            if manner.centre_lines and room.type in ("living", "bedroom"):
                self.line("Grid", [(left - 1.5, y0 - 0.05), (right + 1.5, y0 - 0.05)])
                self.line("Grid", [(x1 + 0.05, bottom - 1.5), (x1 + 0.05, top + 1.5)])
            if manner.built_in and room.type in ("kitchen", "bedroom"):
                fronts = (LineString([(x0, y), (x1, y)]) & room.shape for y in (y0 + 0.55, y1 - 0.55))
                self.line("Walls", *[each for each in fronts if not each.dwithin(doors, 0.7)][:1])
            if manner.tiles and room.type in ("bathroom", "kitchen"):
                joints = [[(x, y0), (x, y1)] for x in np.arange(x0 + 0.2, x1, 0.3)]
                joints += [[(x0, y), (x1, y)] for y in np.arange(y0 + 0.1, y1, 0.3)]
                self.line("Tiles", shapely.multilinestrings(joints) & room.shape)
            if manner.wiring:
                lamp = np.array(room.shape.representative_point().coords[0])
                self.line("Wiring", _oval(*lamp, 0.3, 0.3), [lamp, (x0, y0 + 0.4)])
                self.line("Wiring", _arc(lamp - (0.9, 0), np.array([0.9, 0]), np.array([0, 0.9]), 8))
            if manner.dimensions:
                self.line("Dimensions", [(x0, y0 + 0.7), (x1, y0 + 0.7)])
                self.line("Dimensions", *([(x, bottom - 0.3), (x, bottom - 1.1)] for x in (x0, x1)))
            if manner.grid and room.type in ("living", "bedroom"):
                dashes = np.arange(bottom - 1.5, top + 1.5, 0.6)
                self.line("Grid", *([(x0 - 0.05, y), (x0 - 0.05, y + 0.45)] for y in dashes))
        if manner.dimensions:
            self.line("Dimensions", *([(left, bottom - at), (right, bottom - at)] for at in (0.6, 1.0)))
        if manner.plot_wall:
            plot = box(left - 1.5, bottom - 5, right + 1.2, top + 2.5)
            self.walls("Walls", _grown(plot, 0.2) - plot - box(left, bottom - 6, left + 3, bottom - 4))

    def furnish(self, room, taken):
        """Stand each piece against a wall where it fits."""
        corners = np.array(shapely.orient_polygons(room.shape).exterior.coords)
        for piece in FURNITURE.get(room.type, ()):
            for _ in range(12):
                side = self.random.randrange(len(corners) - 1)
                step = corners[side + 1] - corners[side]
                at, (cos, sin) = (
                    corners[side] + step * self.random.uniform(0.25, 0.75),
                    step / np.hypot(*step),
                )
                placed = [affinity.affine_transform(part, [cos, -sin, sin, cos, *at]) for part in piece]
                ground = shapely.geometrycollections(placed).convex_hull
                if _grown(room.shape, 0.001).contains(ground) and not ground.intersects(taken):
                    self.line("Furniture", *placed)
                    taken = taken | ground
                    break


def judge(sample, floor):
    """How a floor that was read from a drawing compares with its answer.

    Returns:
        "right", "flagged" or "wrong", why, and how many ways through were `found`, are `true`, and are `both`.
    """
    layout = Layout(floor.spaces, floor.gaps, walls=floor.walls, building=True, traced=True)
    layout.doors_known = floor.doors_known
    try:
        plans = assemble(layout).plans
    except UnreadableError as error:
        return "flagged", str(error), Counter()
    reasons = [reason for plan in plans for reason in review_reasons(plan)]
    reasons += [f"{doubt.kind}: {doubt.name}" for doubt in floor.doubts]
    if reasons:
        return "flagged", reasons[0], Counter()
    ways = Counter()
    for plan in plans:
        counts = [(plan.count(kind), sample.count(kind)) for kind in ("bedroom", "bathroom", "balcony")]
        if (
            len(plans) != sample.dwellings
            or any(a != b for a, b in counts)
            or abs(plan.area / sample.area - 1) > 0.1
        ):
            return (
                "wrong",
                f"{len(plans)} dwellings, {counts}, {plan.area:.0f} m² for {sample.area:.0f}",
                Counter(),
            )
        types = [room.type for room in plan.rooms]
        found = Counter(
            frozenset((types[link.a], types[link.b])) for link in plan.links if link.kind != "wall"
        )
        ways.update(found=found.total(), true=sample.ways.total(), both=(found & sample.ways).total())
    return "right", "", ways
