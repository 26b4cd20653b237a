"""What a person sees on one page or in one model space: the strokes, fills and texts of any drawing format.

All coordinates are in the drawing's own units, with y up: CAD units, or for a PDF millimetres of paper.
Blocks are in their places, clips are applied, and what is hidden is left out. Angles are in radians,
anticlockwise from +x.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

Points = NDArray[np.float64]
Indices = NDArray[np.intp]
Geometries = NDArray[Any]
Bounds = tuple[float, float, float, float]  # left, bottom, right, top

NO_BLOCK = -1

_AREAS = (shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON)


class Style(NamedTuple):
    """A class of strokes, fills or texts: all that were drawn in the same way.

    Attributes:
        layer: A CAD layer, or a PDF's optional content group. Empty in a PDF that has none.
        colour: As 0xRRGGBB on white paper, so CAD's colour 7 is black.
        pen: The line weight in millimetres of paper; 0 where none is stated.
        line_type: Empty for a continuous line; otherwise the line type's name, or "dashed".
        fill: Empty for strokes and texts; "solid", or "pattern" where only the boundary is handed over.
    """

    layer: str = ""
    colour: int = 0
    pen: float = 0.0
    line_type: str = ""
    fill: Literal["", "solid", "pattern"] = ""
    in_block: bool = False


class Instance(NamedTuple):
    """A block, or a PDF's form, where it is inserted.

    Attributes:
        name: For a dynamic block, that of its definition. Empty in a PDF.
        transform: A 3 × 2 array: where the block's x axis and y axis point, and where its base point lies.
        parent: The index of the instance that holds this one, or `NO_BLOCK`.
        attributes: Values by tag, invisible ones included. The visible ones are also among the texts.
    """

    name: str
    layer: str
    transform: Points
    parent: int = NO_BLOCK
    attributes: Mapping[str, str] = {}


class Text(NamedTuple):
    """One line of lettering, decoded. `x` and `y` are the middle of its extent.

    Attributes:
        height: That of a capital letter.
        width: Its length along the line; an estimate where the format leaves it to the font.
        style: An index into `SourceDrawing.styles`.
        instance: An index into `SourceDrawing.instances`, or `NO_BLOCK`.
        paragraph: Shared by the lines of one multi-line text, which follow each other from the top.
        tag: An attribute's tag.
        target: The point that its leader's arrow marks.
        anchor: The point that its entity is inserted at, where the format has one. A long name runs over
            walls, so the letters nearest to this are the surest to be in its room.
        recognised: True where it was read by OCR, and so may be misspelt.
    """

    text: str
    x: float
    y: float
    height: float
    width: float
    angle: float = 0.0
    style: int = 0
    instance: int = NO_BLOCK
    paragraph: int = -1
    tag: str = ""
    target: tuple[float, float] | None = None
    anchor: tuple[float, float] | None = None
    recognised: bool = False


class Dimension(NamedTuple):
    """A CAD dimension. Its lines and lettering are not among the strokes and texts.

    Attributes:
        text: What it shows, such as "3.60" or "12'-6\"".
        length: What it measures, in drawing units; along its own direction, so at most from start to end.
    """

    text: str
    length: float
    start: tuple[float, float]
    end: tuple[float, float]


class Viewport(NamedTuple):
    """A part of a PDF page for which the file states a scale, in its `/VP` entry.

    Attributes:
        scale: The model's units in one millimetre of paper.
        unit: The metres in one of those, where the file says. AutoCAD does not.
    """

    bounds: Bounds
    scale: float
    unit: float | None = None


class Unread(NamedTuple):
    """Something that a person would see and that could not be read. `bounds` is None where it is unknown.

    Of an xref only the insertion point is known, so its bounds have no size, and the names of its `layers`.
    """

    kind: Literal["xref", "proxy", "image"]
    name: str
    bounds: Bounds | None
    layers: tuple[str, ...] = ()


def _no_indices() -> Indices:
    return np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Paths:
    """Polylines in flat arrays, with curves flattened. A closed one ends where it starts.

    Attributes:
        points: The x and y of all of them, one after the other.
        starts: Path `i` is `points[starts[i]:starts[i + 1]]`, of two points or more.
        style: For each, an index into `SourceDrawing.styles`.
        instance: For each, the innermost of `SourceDrawing.instances` that holds it, or `NO_BLOCK`.
        entity: For each, a number that the paths of one entity share. The rings of one fill are filled
            by the even-odd rule. Higher numbers are drawn later.
        width: For each, how wide it is drawn, in drawing units: a polyline's own width or a PDF's pen.
    """

    points: Points = field(default_factory=lambda: np.empty((0, 2)))
    starts: Indices = field(default_factory=lambda: np.zeros(1, np.intp))
    style: Indices = field(default_factory=_no_indices)
    instance: Indices = field(default_factory=_no_indices)
    entity: Indices = field(default_factory=_no_indices)
    width: Points = field(default_factory=lambda: np.empty(0))

    @classmethod
    def of(
        cls,
        paths: Sequence[ArrayLike],
        style: ArrayLike = 0,
        *,
        instance: ArrayLike = NO_BLOCK,
        entity: ArrayLike | None = None,
        width: ArrayLike = 0.0,
    ) -> Self:
        """Paths from lists of points. Each other argument is one value for all, or one for each."""
        arrays = [np.asarray(path, float) for path in paths]
        count = len(arrays)
        return cls(
            np.concatenate([np.empty((0, 2)), *arrays]),
            np.cumsum([0, *map(len, arrays)], dtype=np.intp),
            np.full(count, style, np.intp),
            np.full(count, instance, np.intp),
            np.arange(count) if entity is None else np.full(count, entity, np.intp),
            np.full(count, width, float),
        )

    @classmethod
    def joined(cls, parts: Sequence[Paths]) -> Self:
        """The paths of all the parts, in order."""
        parts = [cls(), *parts]
        return cls(
            np.concatenate([part.points for part in parts]),
            np.cumsum(np.concatenate([[0], *(part.sizes for part in parts)]), dtype=np.intp),
            np.concatenate([part.style for part in parts]),
            np.concatenate([part.instance for part in parts]),
            np.concatenate([part.entity for part in parts]),
            np.concatenate([part.width for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.style)

    def __getitem__(self, index: int) -> Points:
        return self.points[self.starts[index] : self.starts[index + 1]]

    def __iter__(self) -> Iterator[Points]:
        return (self[index] for index in range(len(self)))

    @property
    def sizes(self) -> Indices:
        """How many points each path has."""
        return self.starts[1:] - self.starts[:-1]

    @property
    def owners(self) -> Indices:
        """For each point, the index of its path."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @property
    def closed(self) -> NDArray[np.bool_]:
        """Whether each path ends where it starts, having gone round something."""
        meet = (self.points[self.starts[:-1]] == self.points[self.starts[1:] - 1]).all(axis=1)
        return np.asarray(meet & (self.sizes > 3))

    def bounds(self) -> Points:
        """The left, bottom, right and top of each path."""
        if not len(self):
            return np.empty((0, 4))
        firsts = self.starts[:-1]
        return np.hstack([np.minimum.reduceat(self.points, firsts), np.maximum.reduceat(self.points, firsts)])

    def take(self, which: ArrayLike) -> Self:
        """Some of the paths, by a mask or by their indices."""
        chosen = np.arange(len(self))[np.asarray(which)] if np.size(which) else _no_indices()
        sizes = self.sizes[chosen]
        starts = np.concatenate([[0], np.cumsum(sizes)])
        points = np.repeat(self.starts[chosen] - starts[:-1], sizes) + np.arange(starts[-1])
        each = (self.style, self.instance, self.entity, self.width)
        style, instance, entity, width = (column[chosen] for column in each)
        return type(self)(self.points[points], starts, style, instance, entity, width)  # type: ignore[arg-type]

    def reaching(self, corners: Points) -> Self:
        """The paths that may reach into the rectangle round some points."""
        boxes, low, high = self.bounds(), corners.min(axis=0), corners.max(axis=0)
        return self.take((boxes[:, :2] <= high).all(axis=1) & (boxes[:, 2:] >= low).all(axis=1))

    def between(self, first: int, end: int) -> Self:
        """The paths from one index up to another, without copying their points."""
        own, starts = slice(first, end), self.starts[first : end + 1]
        points = self.points[starts[0] : starts[-1]]
        return type(self)(
            points, starts - starts[0], self.style[own], self.instance[own], self.entity[own], self.width[own]
        )

    def transformed(self, transform: Points) -> Self:
        """The paths under a 3 × 2 transform, as in `Instance`."""
        return replace(self, points=moved(self.points, transform), width=self.width * scale_of(transform))

    def segments(self) -> tuple[Points, Indices]:
        """The straight pieces that have a length, as (start, end) pairs, and the index of each one's path."""
        owners = self.owners
        kept = (owners[:-1] == owners[1:]) & (self.points[:-1] != self.points[1:]).any(axis=1)
        return np.stack([self.points[:-1][kept], self.points[1:][kept]], axis=1), owners[:-1][kept]

    def lines(self) -> Geometries:
        """A shapely line for each path."""
        if not len(self):
            return np.empty(0, object)
        return np.asarray(shapely.linestrings(self.points, indices=self.owners))

    def areas(self) -> tuple[Geometries, Indices]:
        """What each entity's closed paths enclose, as shapely areas, and the index of its first path."""
        rings = np.flatnonzero(self.closed)
        if not len(rings):
            return np.empty(0, object), rings
        rings = rings[np.argsort(self.entity[rings], kind="stable")]
        closed = self.take(rings)
        polygons = shapely.polygons(shapely.linearrings(closed.points, indices=closed.owners))
        invalid = ~shapely.is_valid(polygons)
        polygons[invalid] = shapely.make_valid(polygons[invalid], method="structure", keep_collapsed=False)
        _, firsts, counts = np.unique(closed.entity, return_index=True, return_counts=True)
        areas = polygons[firsts]
        for index in np.flatnonzero(counts > 1):
            own = polygons[firsts[index] : firsts[index] + counts[index]]
            areas[index] = reduce(shapely.symmetric_difference, own)
        collapsed = np.isin(shapely.get_type_id(areas), _AREAS, invert=True)
        areas[collapsed] = shapely.buffer(areas[collapsed], 0)
        return areas, rings[firsts]


@dataclass(frozen=True, eq=False)
class Arcs:
    """The true circular arcs among the strokes, where the format has them: a PDF has none.

    Attributes:
        start: The angle at which each begins.
        sweep: How far it runs anticlockwise from there; 2π for a circle.
        stroke: The index of the stroke that it is, or is a part of.
    """

    centre: Points = field(default_factory=lambda: np.empty((0, 2)))
    radius: Points = field(default_factory=lambda: np.empty(0))
    start: Points = field(default_factory=lambda: np.empty(0))
    sweep: Points = field(default_factory=lambda: np.empty(0))
    stroke: Indices = field(default_factory=_no_indices)

    def __len__(self) -> int:
        return len(self.radius)


@dataclass(eq=False)
class SourceDrawing:
    """One page or model space.

    Attributes:
        name: "page 3" or a paper space's name, where the file has several drawings; otherwise empty.
        fills: The boundaries of filled areas, as closed rings. A white fill may only mask what is under it.
        hidden_outlines: Closed strokes and fills' boundaries on layers that are off, frozen or not plotted.
            Offices keep their room outlines there.
        hidden_texts: The texts on those layers, and invisible attributes.
        unit: The metres in one drawing unit, as a CAD file declares. It is often false.
        paper: True where the units are millimetres of paper, at a scale that has to be found.
        north: The bearing of north in degrees, clockwise from +y, where the file has a geographic location.
        attached: By `Paths.entity`, the JSON that one of our exports attached to a stroke or fill.
    """

    strokes: Paths = field(default_factory=Paths)
    fills: Paths = field(default_factory=Paths)
    texts: list[Text] = field(default_factory=list)
    styles: list[Style] = field(default_factory=lambda: [Style()])
    arcs: Arcs = field(default_factory=Arcs)
    instances: list[Instance] = field(default_factory=list)
    dimensions: list[Dimension] = field(default_factory=list)
    hidden_outlines: Paths = field(default_factory=Paths)
    hidden_texts: list[Text] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    name: str = ""
    unit: float | None = None
    paper: bool = False
    viewports: list[Viewport] = field(default_factory=list)
    north: float | None = None
    attached: dict[int, str] = field(default_factory=dict)

    @property
    def has_lines(self) -> bool:
        """Whether anything but text is drawn."""
        return bool(len(self.strokes) or len(self.fills) or len(self.hidden_outlines))


def text_boxes(texts: Sequence[Text]) -> Geometries:
    """The extent of each text, as a shapely polygon."""
    x, y, height, width, angle = np.reshape([text[1:6] for text in texts], (-1, 5)).T[..., None]
    along, across = width * (-0.5, 0.5, 0.5, -0.5), height * (-0.5, -0.5, 0.5, 0.5)
    cos, sin = np.cos(angle), np.sin(angle)
    return np.asarray(
        shapely.polygons(np.dstack([x + along * cos - across * sin, y + along * sin + across * cos]))
    )


def moved(points: Points, transform: Points) -> Points:
    """Points under a 3 × 2 transform. Equal points stay exactly equal, so what was closed stays closed."""
    return np.asarray(points[..., :1] * transform[0] + points[..., 1:] * transform[1] + transform[2])


def scale_of(transform: Points) -> float:
    """How many times longer a 3 × 2 transform makes things, on average."""
    return float(abs(transform[0, 0] * transform[1, 1] - transform[0, 1] * transform[1, 0]) ** 0.5)
