"""Room names and areas, each set where it fits within its own room and clear of the doors.

No font is at hand to measure, so widths are generous estimates for a sans-serif face.
"""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import affinity

from rfpa_catalog.drawing import svg
from rfpa_catalog.drawing.openings import Box
from rfpa_catalog.drawing.palette import GREY
from rfpa_catalog.geometry.arrays import Geometries
from rfpa_catalog.plan import Plan, Room
from rfpa_catalog.text import legible

FONT_SIZE = 14.0  # pens
AREA_SIZE = 0.84  # of the name's font size
LEADING = 1.2  # ems from line to line
SMALLEST_SCALE = 0.42  # a label that must shrink further is left out
LONGEST_NAME = 40  # letters
CLEARANCE = 8.0  # cm, from a room's outline
OBLIQUE_STEP = 30.0  # cm, the pieces into which an oblique wall is cut

# What is left of a label's merit after each compromise.
_TWO_LINES, _NUMBER_ALONE, _TURNED, _OVER_A_DOOR, _NO_AREA, _CUT_SHORT = 0.97, 0.72, 0.66, 0.6, 0.55, 0.4
_OFF_CENTRE = 0.3  # the merit lost by moving a room's length from its centre
_NARROW_LETTERS = dict.fromkeys(" .,:;'!|ijl", 0.32) | dict.fromkeys("frt/-()²", 0.42)  # ems
_STEPS = np.linspace(0.1, 0.9, 9)
_GRID = np.stack(np.meshgrid(_STEPS, _STEPS), axis=-1).reshape(-1, 2)


class Setting(NamedTuple):
    """One way to typeset a label: the name's lines, the area, upright or turned, and a merit up to 1."""

    lines: tuple[str, ...]
    area: str
    upright: bool
    merit: float

    @property
    def extent(self) -> tuple[float, float]:
        """Its width and height on the page, in ems."""
        wide = max(AREA_SIZE * _ems(self.area), *map(_ems, self.lines), 0.5)
        high = LEADING * (len(self.lines) + AREA_SIZE * bool(self.area))
        return (wide, high) if self.upright else (high, wide)


class Label(NamedTuple):
    """A room's label: its centre, letter size and tilt in degrees. The size is 0 where nothing fits."""

    setting: Setting
    x: float
    y: float
    size: float
    tilt: float = 0.0

    @property
    def box(self) -> Box:
        """Its bounds, before any tilt."""
        dx, dy = (self.size * ems / 2 for ems in self.setting.extent)
        return self.x - dx, self.y - dy, self.x + dx, self.y + dy


def place_labels(
    plan: Plan,
    shapes: Geometries,
    swings: Mapping[int, Sequence[Box]],
    pen: float,
    *,
    notes: Sequence[str] = (),
) -> list[Label]:
    """A label for each room. Under its name stands its note, or its area unless the scale is nominal."""
    size = FONT_SIZE * pen
    centres = shapely.get_coordinates(shapely.centroid(shapes)).tolist()
    labels = []
    notes = notes or [square_metres(room.area) if plan.scaled else "" for room in plan.rooms]
    for room, area, (x, y) in zip(plan.rooms, notes, centres, strict=True):
        labels.append(Label(Setting((shortened(room_name(room), LONGEST_NAME),), area, True, 1), x, y, size))
    boxes = np.reshape([label.box for label in labels], (-1, 4)) + CLEARANCE * np.array([-1, -1, 1, 1])
    fits = shapely.contains(shapes, shapely.box(*boxes.T))
    for index, (left, top, right, bottom) in enumerate(boxes.tolist()):
        doors = swings.get(index, ())
        if not fits[index] or any(a < right and b < bottom and c > left and d > top for a, b, c, d in doors):
            fitted = _fitted(labels[index], shapes[index], doors)
            labels[index] = fitted if fitted.size else _tilted(labels[index], shapes[index])
    return labels


def draw_labels(labels: Sequence[Label], fills: Sequence[str]) -> str:
    """The labels, each with a halo in its floor's colour, which masks the lines that pass behind it."""
    markup = []
    for (setting, x, y, size, tilt), fill in zip(labels, fills, strict=True):
        if not size:
            continue
        top = y - size * setting.extent[setting.upright] / 2
        rows = [
            svg.text(words, x, top + (row + 0.5) * LEADING * size, size)
            for row, words in enumerate(setting.lines)
        ]
        if setting.area:
            middle = top + (len(rows) + AREA_SIZE / 2) * LEADING * size
            rows.append(svg.text(setting.area, x, middle, AREA_SIZE * size, f'fill="{GREY}"'))
        angle = tilt if setting.upright else tilt - 90
        turn = f' transform="rotate({angle:.0f} {x:.0f} {y:.0f})"' if angle else ""
        mask = f' stroke="{fill}" stroke-width="{size / 4:.0f}"'
        markup.append(f"<g{turn}{mask}>{''.join(rows)}</g>")
    return svg.group("labels", "".join(markup), 'paint-order="stroke" stroke-linejoin="round"')


def room_name(room: Room) -> str:
    """What a room is called on a drawing: the source's name, or its type where it has none."""
    name = legible(room.name) or room.type
    return name.capitalize() if name.islower() else name


def square_metres(area: float) -> str:
    """An area as text, `12.5 m²`. Float noise is rounded off first, so that copies read the same."""
    return f"{round(area, 5):.1f} m²"


def shortened(name: str, length: int) -> str:
    """A name cut to `length` letters, ending in an ellipsis if it was longer."""
    return name if len(name) <= length else name[: length - 1].rstrip() + "…"


def _fitted(label: Label, shape: shapely.Polygon, doors: Sequence[Box]) -> Label:
    """The best setting, place and size for a label that does not fit at its room's centre."""
    bounds = shapely.bounds(shape)
    span = bounds[2:] - bounds[:2]
    inner = shapely.get_coordinates(shapely.point_on_surface(shape))
    places = np.concatenate([[(label.x, label.y)], inner, bounds[:2] + _GRID * span])
    places = places[shapely.contains_xy(shape, places)]
    if not len(places):
        return label._replace(size=0)
    edges = _edges(shape)
    obstacles = np.concatenate([edges, np.reshape(doors, (-1, 4))])[:, :, None]
    dx = np.maximum(obstacles[:, 0] - places[:, 0], places[:, 0] - obstacles[:, 2]) - CLEARANCE
    dy = np.maximum(obstacles[:, 1] - places[:, 1], places[:, 1] - obstacles[:, 3]) - CLEARANCE
    settings = _settings(label.setting)
    halves = np.array([setting.extent for setting in settings])[:, :, None, None] * label.size / 2
    # For each setting, obstacle and place: the scale at which the label would touch the obstacle.
    touching = np.maximum(dx / halves[:, 0], dy / halves[:, 1])
    scales = np.minimum([touching.min(axis=1), touching[:, : len(edges)].min(axis=1)], 1)
    merits = np.outer([1, _OVER_A_DOOR], [setting.merit for setting in settings])
    off_centre = np.hypot(*(places - (label.x, label.y)).T) / span.max()
    scores = np.where(
        scales >= SMALLEST_SCALE, scales * merits[:, :, None] * (1 - _OFF_CENTRE * off_centre), 0
    )
    best = np.unravel_index(scores.argmax(), scores.shape)
    x, y = places[best[2]].tolist()
    return Label(settings[best[1]], x, y, float(int(label.size * scales[best])) if scores[best] > 0 else 0)


def _tilted(label: Label, shape: shapely.Polygon) -> Label:
    """A label that runs along a narrow, oblique room."""
    sides = np.diff(shapely.get_coordinates(shapely.oriented_envelope(shape)), axis=0).tolist()
    dx, dy = max(sides, key=lambda side: math.hypot(*side), default=(1, 0))
    tilt, pivot = round((math.degrees(math.atan2(dy, dx)) + 90) % 180 - 90), (label.x, label.y)
    level = _fitted(label, affinity.rotate(shape, -tilt, pivot), ())
    centre = affinity.rotate(shapely.Point(level.x, level.y), tilt, pivot)
    return level._replace(x=centre.x, y=centre.y, tilt=tilt)


def _edges(shape: shapely.Polygon) -> NDArray[np.float64]:
    """Small boxes that cover a room's outline, as obstacles for its label."""
    points = shapely.get_coordinates(shape)
    rings = np.zeros(len(points))
    if np.abs(np.diff(points, axis=0)).min(axis=1).max() > 2:
        cut = shapely.segmentize(shape.simplify(1), max(OBLIQUE_STEP, shape.length / 200))
        points, rings = shapely.get_coordinates(shapely.get_rings(cut), return_index=True)
    first = np.flatnonzero(rings[:-1] == rings[1:])
    starts, ends = points[first], points[first + 1]
    return np.hstack([np.minimum(starts, ends), np.maximum(starts, ends)], dtype=np.float64)


def _settings(whole: Setting) -> list[Setting]:
    """The ways to set a label: on one line or two, without its area, cut short, and turned."""
    name, area = whole.lines[0], whole.area
    forms: list[tuple[tuple[str, ...], float]] = [((name,), 1.0)]
    breaks = [index + 1 for index, letter in enumerate(name[:-1]) if letter in " /-_"]
    if breaks:
        split = min(breaks, key=lambda index: abs(index - len(name) / 2))
        stranded = len(name) - split <= 2  # a number alone on the second line
        forms.append(
            ((name[:split].strip(), name[split:].strip()), _NUMBER_ALONE if stranded else _TWO_LINES)
        )
    if len(name) > 9:
        forms.append(((shortened(name, 8),), _CUT_SHORT))
    return [
        Setting(
            lines, shown, upright, merit * (1 if upright else _TURNED) * (1 if shown == area else _NO_AREA)
        )
        for lines, merit in forms
        for shown in dict.fromkeys((area, ""))
        for upright in (True, False)
    ]


@lru_cache(maxsize=4096)
def _ems(words: str) -> float:
    return sum(map(_letter_ems, words))


def _letter_ems(letter: str) -> float:
    if letter in "MWmw@%…ЖШЩЮМжшщюм" or unicodedata.east_asian_width(letter) in "WF":
        return 1.0
    return _NARROW_LETTERS.get(letter, 0.74 if letter.isupper() else 0.61)
