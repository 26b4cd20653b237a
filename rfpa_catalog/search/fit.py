"""The plans that fit an outline, those that fill most of it first.

The index is walked down from the outline's own area, a band of footprints at a time, until enough plans fit.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from shapely import Polygon, affinity, get_coordinates

from rfpa_catalog.errors import UsageError
from rfpa_catalog.footprint.encoding import BAND, FRAME, SIDE_CELL, Frame, band_of, fit_key, unpack
from rfpa_catalog.footprint.orientations import TurnedOutline, corner_cut, turned_outlines
from rfpa_catalog.footprint.placing import Placement, Sides, placements
from rfpa_catalog.geometry.wall_direction import outline_directions
from rfpa_catalog.plan import COMPASS, Plan, Point
from rfpa_catalog.search.filters import Clause, Search
from rfpa_catalog.search.find import Found, left_out, rows_of
from rfpa_catalog.search.logic import YES, knows
from rfpa_catalog.store.store import Store
from rfpa_catalog.text import suggestion
from rfpa_cypher import statement

_SIDES = {
    **{word: side for side, name in COMPASS.items() for word in (side.lower(), name)},
    **{"top": "N", "right": "E", "bottom": "S", "left": "W"},
}
_PLANS_A_ROUND, _MOST_BANDS = 32, 16  # each round takes the bands that should bring about so many plans
_FIRST_BATCH, _LARGEST_BATCH = 48, 512  # footprints that are bounded together
_MOST_SEEKS = 48  # in one band; beyond that it is quicker to pass over the keys between them


def fit(
    store: Store,
    outline: Polygon,
    search: Search,
    *,
    entrance: str | None = None,
    windows: str | Sequence[str] = (),
    k: int = 20,
) -> Found:
    """The `k` matching plans that fit and cover most of the outline, then by `plan_id`.

    A row has find's columns, and:
        overlap: The share of the outline under the plan's rooms, balconies apart.
        width, depth: Of the box round those rooms, as they are placed.
        mirrored, turn, x, y: The placement, which `placed` carries out.
    """
    if k < 0:
        raise UsageError("k cannot be negative.")
    sides = Sides(_parse_sides(entrance or ()), _parse_sides(windows))
    if len(sides.entrance) > 1:
        raise UsageError(f"The entrance is on one side, not on {_in_words(sides.entrance, 'and')}.")
    search = search._replace(conditions=[*_conditions(outline, sides), *search.conditions])
    least, greatest, unscaled = _read(store, "fit/key_range", search)[0]
    bands = [(key or 0) // fit_key(1, 0, 0) for key in (least, greatest)]
    fitting = _fitting(store, turned_outlines(outline), search, sides, *bands)
    best = {
        plan_id: _placement_columns(outline, frame, placement)
        for plan_id, frame, placement in islice(fitting, k)
    }
    rows = [{"plan_id": row["plan_id"], **best[row["plan_id"]], **row} for row in rows_of(store, list(best))]
    missed = ({"area": unscaled} if unscaled else {}) | left_out(store, search)
    return Found(rows, reading=search, left_out=missed)


def placed(plan: Plan, row: Mapping[str, Any]) -> Plan:
    """A plan where a row of `fit` puts it: mirrored in x if need be, turned clockwise, then moved by x and y.

    Its north is then the outline's, which is up, and no room keeps its outlook.

    >>> from rfpa_catalog.metrics.sample import sample_plan
    >>> placed(sample_plan(), {"mirrored": True, "turn": 0, "x": 10, "y": 0}).rooms[0].polygon.bounds
    (6.0, 0.0, 10.0, 6.0)
    """
    mirror, turn = -1 if row["mirrored"] else 1, math.radians(row["turn"])
    a, b, d, e = mirror * math.cos(turn), math.sin(turn), -mirror * math.sin(turn), math.cos(turn)

    def moved(point: Point) -> Point:
        return a * point[0] + b * point[1] + row["x"], d * point[0] + e * point[1] + row["y"]

    matrix = a, b, d, e, row["x"], row["y"]
    rooms = [
        room._replace(polygon=affinity.affine_transform(room.polygon, matrix), outlook=())
        for room in plan.rooms
    ]
    openings = [each._replace(start=moved(each.start), end=moved(each.end)) for each in plan.openings]
    return replace(plan, rooms=tuple(rooms), openings=tuple(openings), north=0.0, north_source="convention")


def _parse_sides(given: str | Sequence[str]) -> str:
    """`south`, `S,E`, `north and south` or `NS`, as letters."""
    words = re.findall(r"[^\s,;+/]+", (given if isinstance(given, str) else " ".join(given)).lower())
    found: set[str] = set()
    for word in words:
        if word in _SIDES or set(word) <= set("nesw"):
            found.update(_SIDES.get(word, word.upper()))
        elif word not in ("and", "or"):
            hint = suggestion(word, _SIDES)
            raise UsageError(f"{word!r} is no side.{hint} Use north, east, south and west, or N, E, S and W.")
    return "".join(side for side in COMPASS if side in found)


def _in_words(sides: str, conjunction: str) -> str:
    return f" {conjunction} ".join(COMPASS[side] for side in sides)


def _conditions(outline: Polygon, sides: Sides) -> Iterator[Clause]:
    """Conditions that only put the request in words and name what a plan must know. All plans pass them."""
    angle = outline_directions(get_coordinates(outline.exterior))[0]
    squared = affinity.rotate(outline, -angle, use_radians=True)
    west, south, east, north = squared.bounds
    size = f"{round(east - west, 2):g} × {round(north - south, 2):g} m"
    rectangular = outline.area > 0.999 * squared.envelope.area
    words = size if rectangular else f"an outline of {outline.area:,.1f} m², {size} overall"
    yield Clause(f"fits {words}", YES)
    if sides.entrance:
        yield Clause(f"entrance to the {COMPASS[sides.entrance]}", knows("entrance"))
    if sides.windows:
        words = f"windows only to the {_in_words(sides.windows, 'or')}"
        yield Clause(words, knows("windows"))


def _read(store: Store, name: str, search: Search, **parameters: Any) -> list[Any]:
    cypher = statement(name).replace(" $matches\n", f" {search.where()}\n")
    return store.connection.read(cypher, **search.parameters, **parameters)


def _fitting(
    store: Store, outlines: list[TurnedOutline], search: Search, sides: Sides, lowest: int, highest: int
) -> Iterator[tuple[str, Frame, Placement]]:
    """Every plan that fits, largest first. It reads lower bands only as more plans are asked for."""
    boxes = [box for turned in outlines[::8] for box in _size_limits(turned)]
    top, bands, batch = min(band_of(outlines[0].polygon.area), highest), 2, _FIRST_BATCH
    while top >= lowest:
        some_bands = range(max(top - bands + 1, lowest), top + 1)
        ranges = [keys for band in some_bands for keys in _key_ranges(band, boxes)]
        rows = _read(store, "fit/candidates", search, ranges=ranges, boxes=boxes)[0][0]
        top, bands = top - bands, min(bands * _PLANS_A_ROUND // (len(rows) + 1) + 1, 2 * bands, _MOST_BANDS)
        rows.sort(key=lambda row: (-FRAME.unpack_from(row[1])[2], row[0]))
        while rows:
            some, rows, batch = rows[:batch], rows[batch:], min(2 * batch, _LARGEST_BATCH)
            footprints = unpack([stored for _, stored in some])
            for placement in placements(footprints, outlines, sides):
                index = placement.footprint
                yield some[index][0], Frame(*footprints.frames[index].tolist()), placement


def _size_limits(turned: TurnedOutline) -> list[list[int]]:
    """For a plan lying either way: the most cm for its short and long sides, and each less its notch.

    A plan that reaches into the outline's cut corner in both directions needs a notch for the lesser reach.
    """
    (width, depth), (across, along) = np.ceil(100 * np.array([turned.size, turned.size - corner_cut(turned)]))
    limits = np.array([[min(width, depth), depth, across, along], [min(width, depth), width, along, across]])
    boxes: list[list[int]] = limits.astype(int).tolist()
    return boxes


def _key_ranges(band: int, boxes: list[list[int]]) -> list[list[int]]:
    """The ranges of fit keys, in one band, whose envelopes can hold its area and are within the limits."""
    short, long = max(box[0] for box in boxes), max(box[1] for box in boxes)
    least = int(BAND**band * 1e4 / (long + 1) - 1) if band else 0
    cells = range(max(least, 0) // SIDE_CELL * SIDE_CELL, short + 1, SIDE_CELL)
    ranges = [[fit_key(band, cell, 0), fit_key(band, cell, long + 1) - 1] for cell in cells]
    return ranges if len(ranges) <= _MOST_SEEKS else [[ranges[0][0], ranges[-1][1]]]


def _placement_columns(outline: Polygon, frame: Frame, placement: Placement) -> dict[str, Any]:
    turned = placement.outline
    cos, sin = math.cos(frame.angle), math.sin(frame.angle)
    matrix = turned.matrix @ [[cos, sin], [-sin, cos]]
    x, y = (turned.matrix @ (placement.shift + turned.corner) - matrix @ (frame.x, frame.y)).tolist()
    across = turned.sides[0] in "EW"
    return {
        "overlap": round(min(frame.area / outline.area, 1.0), 6),
        "width": round(frame.width if across else frame.depth, 3),
        "depth": round(frame.depth if across else frame.width, 3),
        "mirrored": bool(np.linalg.det(matrix) < 0),
        "turn": round(math.degrees(math.atan2(matrix[0, 1], matrix[1, 1])), 10) % 360,
        "x": round(x, 6),
        "y": round(y, 6),
    }
