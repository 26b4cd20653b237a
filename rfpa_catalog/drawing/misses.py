"""A plan with its misses of a brief marked on it."""

import math
from collections import defaultdict
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import shapely

from rfpa_catalog.drawing import svg
from rfpa_catalog.drawing.dwelling import BADGE_RADIUS, draw_margin, draw_on
from rfpa_catalog.drawing.palette import FLOORS, PAPER, UNCHOSEN, UNSIZED, WARNING
from rfpa_catalog.drawing.sheet import Sheet
from rfpa_catalog.geometry.arrays import Geometries
from rfpa_catalog.plan import Plan, Point
from rfpa_catalog.text import legible

_STEP = 2.3 * BADGE_RADIUS  # pens from one badge to the next


class Mark(NamedTuple):
    """A miss, of the `door` between some rooms, or else of a `room`, or else of the whole dwelling."""

    words: str
    room: int | None = None
    door: tuple[int, ...] = ()


def draw_misses(plan: Plan, marks: Sequence[Mark]) -> str:
    """A plan as SVG with a numbered badge for each mark, from 1.

    A room that misses is red and a door that misses has a red line. The dwelling's own misses stand at the
    corner of a dashed frame round it.
    """
    sheet = Sheet.of(plan)
    shapes, pen = sheet.rooms(plan), sheet.pen
    lines, red = "", set()
    places: dict[Point, list[int]] = defaultdict(list)
    for number, mark in enumerate(marks, 1):
        doors = [each for each in plan.openings if each.kind != "window" and {*each.rooms} == {*mark.door}]
        if doors:
            door = max(doors, key=lambda each: math.dist(each.start, each.end))
            start, end = sheet.points([door.start, door.end], [door.storey]).tolist()
            lines += svg.stroked(svg.line([start, end]), WARNING, 5 * pen)
            places[(start[0] + end[0]) / 2, (start[1] + end[1]) / 2].append(number)
        elif mark.room is not None:
            red.add(mark.room)
            places[_corner(shapes[mark.room], 1.5 * BADGE_RADIUS * pen)].append(number)
        else:
            frame, corner = _frame(shapes, pen)
            lines += frame * (corner not in places)
            places[corner].append(number)
    badges = "".join(
        _badge(number, marks[number - 1].words, (x + place * _STEP * pen, y), pen)
        for (x, y), numbers in places.items()
        for place, number in enumerate(numbers)
    )
    fills = [
        UNSIZED if index in red else UNCHOSEN if red else FLOORS[room.type]
        for index, room in enumerate(plan.rooms)
    ]
    body = draw_on(sheet, plan, fills=fills) + draw_margin(sheet, plan) + svg.group("misses", lines + badges)
    return sheet.document(body, f"Floor plan of {plan.plan_id}, with its misses marked")


def _corner(shape: shapely.Polygon, inset: float) -> Point:
    """A point just inside a room's top left corner, clear of its label."""
    inner = shape.buffer(-inset, join_style="mitre")
    points = shapely.get_coordinates(shape.point_on_surface() if inner.is_empty else inner)
    x, y = min(points.tolist(), key=sum)
    return x, y


def _frame(shapes: Geometries, pen: float) -> tuple[str, Point]:
    """A dashed line round all the rooms, and its top left corner."""
    frame = shapely.box(*shapely.total_bounds(shapes)).buffer(60, join_style="mitre")
    line = svg.stroked(svg.loop(frame.exterior.coords[:-1]), WARNING, 1.3 * pen, svg.dashed(6 * pen, 4 * pen))
    return line, (frame.bounds[0], frame.bounds[1])


def _badge(number: int, words: str, at: Point, pen: float) -> str:
    disc = svg.circle(at, BADGE_RADIUS * pen, f'fill="{WARNING}" stroke="{PAPER}" stroke-width="{pen:.1f}"')
    digits = svg.text(str(number), *at, 11 * pen, f'fill="{PAPER}" font-weight="600"')
    return f'<g data-miss="{number}"><title>{escape(legible(words))}</title>{disc}{digits}</g>'
