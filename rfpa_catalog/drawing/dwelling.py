"""A dwelling's drawing: its floors, walls and stairs, with the room graph and the quadrants as overlays."""

from collections.abc import Sequence
from html import escape

import numpy as np
import shapely

from rfpa_catalog.drawing import margin, svg
from rfpa_catalog.drawing.labels import Label, draw_labels, place_labels, room_name
from rfpa_catalog.drawing.openings import draw_openings
from rfpa_catalog.drawing.palette import DOOR_LINK, FLOORS, INK, PAPER, QUADRANT, WALL_LINK
from rfpa_catalog.drawing.sheet import Sheet
from rfpa_catalog.drawing.walls import Walls
from rfpa_catalog.geometry.arrays import Geometries
from rfpa_catalog.metrics.location import origin
from rfpa_catalog.metrics.location import quadrants as room_quadrants
from rfpa_catalog.plan import Plan, Point

RAILING_WIDTH = 7.0  # cm
TREAD_DEPTH = 26.0  # cm
MOST_TREADS = 40
TWO_FLIGHTS_WIDTH = 170.0  # cm; a stair at least this wide turns on a landing
BADGE_RADIUS = 8.5  # pens
PAGE_ARROWS = {"N": "↑", "E": "→", "S": "↓", "W": "←", "C": "C"}  # for quadrants where north is unknown


def draw(plan: Plan, *, graph: bool = False, quadrants: bool = False, thumbnail: bool = False) -> str:
    """A plan as a self-contained SVG drawing, with its storeys side by side.

    It is turned so that its main walls are square to the page, with north as near to up as that allows. It
    has no ids and no style sheet, so any number can stand in one page. `graph` draws the DOOR and WALL links
    over it, and `quadrants` the quadrants. A `thumbnail` has no names, areas or scale bar.

    >>> from rfpa_catalog.plan import Room
    >>> ">20.0 m²</text>" in draw(Plan((Room("Living", "living", shapely.box(0, 0, 4, 5)),)))
    True
    """
    sheet = Sheet.of(plan, small=thumbnail)
    body = draw_on(sheet, plan, graph=graph, quadrants=quadrants, labelled=not thumbnail)
    if thumbnail:
        body += margin.north_arrow(sheet, known_north(plan), worded=False)
    else:
        body += draw_margin(sheet, plan)
    name = plan.plan_id or plan.dwelling
    rooms = ", ".join(room_name(room) for room in plan.rooms)
    return sheet.document(body, f"Floor plan of {name}: {rooms}" if name else f"Floor plan: {rooms}")


def draw_on(
    sheet: Sheet,
    plan: Plan,
    *,
    fills: Sequence[str] | None = None,
    graph: bool = False,
    quadrants: bool = False,
    labelled: bool = True,
) -> str:
    """The markup of a plan without its margin. `fills` gives each room a colour in place of its type's."""
    shapes = sheet.rooms(plan)
    fills = fills or [FLOORS[room.type] for room in plan.rooms]
    walls = Walls.of(plan, shapes)
    openings, swings = draw_openings(plan, sheet, shapes, fills, walls)
    body = (
        _draw_rooms(plan, shapes, fills, walls, sheet.pen) + openings + draw_stairs(plan, shapes, sheet.pen)
    )
    labels = place_labels(plan, walls.visible_floors(plan, shapes), swings, sheet.pen) if labelled else None
    if graph or quadrants:
        nodes = _node_places(shapes, labels, sheet.pen)
        body += _draw_graph(plan, nodes, sheet.pen) if graph else ""
        body += _draw_quadrants(plan, sheet, nodes) if quadrants else ""
    return body + draw_labels(labels, fills) if labels else body


def draw_margin(sheet: Sheet, plan: Plan) -> str:
    """The north arrow, the storeys' captions and, where there is a scale, its bar."""
    arrow = margin.north_arrow(sheet, known_north(plan))
    return arrow + margin.captions(sheet) + (margin.scale_bar(sheet) if plan.scaled else "")


def known_north(plan: Plan) -> float | None:
    """A plan's north in degrees; None if it is unknown."""
    return None if plan.north_source == "unknown" else plan.north


def _draw_rooms(plan: Plan, shapes: Geometries, fills: Sequence[str], walls: Walls, pen: float) -> str:
    """Floors, railings and walls. Each floor carries its room's index, and its name as a tooltip."""
    outlines = svg.outlines(shapes)
    floors = [
        f'<path d="{data}" fill="{fill}" data-room="{index}"><title>{escape(room_name(room))}</title></path>'
        for index, (room, data, fill) in enumerate(zip(plan.rooms, outlines, fills, strict=True))
    ]
    outdoors = [index for index, room in enumerate(plan.rooms) if room.type == "balcony"]
    # The largest goes first, so that a room drawn inside another stays in sight.
    indoors = [index for index in np.argsort(-shapely.area(shapes)).tolist() if index not in outdoors]
    railing, enclosed = "".join(outlines[index] for index in outdoors), [outlines[index] for index in indoors]
    rails = svg.stroked(railing, INK, RAILING_WIDTH + pen) + svg.stroked(
        railing, PAPER, RAILING_WIDTH - pen / 2
    )
    balconies = svg.group("rooms", "".join(floors[index] for index in outdoors), svg.HOLES)
    rooms = svg.group("rooms", "".join(floors[index] for index in indoors), svg.HOLES)
    return balconies + svg.group("railings", rails) + walls.under(enclosed) + rooms + walls.over(enclosed)


def draw_stairs(plan: Plan, shapes: Geometries, pen: float) -> str:
    """Each stair's outline and treads."""
    stairs = shapes[[room.type == "stair" for room in plan.rooms]]
    lines = "".join([*svg.outlines(stairs), *map(_treads, stairs)]) if len(stairs) else ""
    return svg.group("stairs", svg.stroked(lines, INK, 0.5 * pen))


def _treads(shape: shapely.Polygon) -> str:
    """Treads across a stair. Which end is the foot is not known, so no arrow is drawn."""
    corners = shapely.get_coordinates(shapely.oriented_envelope(shape))
    if len(corners) < 5:
        return ""
    across, along = sorted((corners[1] - corners[0], corners[3] - corners[0]), key=np.linalg.norm)
    count = min(max(round(float(np.linalg.norm(along)) / TREAD_DEPTH), 2), MOST_TREADS)
    starts = corners[0] + np.arange(1, count)[:, None] / count * along
    lines = [(start, start + across) for start in starts]
    if np.linalg.norm(across) >= TWO_FLIGHTS_WIDTH:
        lines.append((starts[0] + across / 2, starts[-1] + across / 2))
    parts = shapely.get_parts(shapely.intersection(shapely.linestrings(lines), shapely.make_valid(shape)))
    return "".join(svg.line(shapely.get_coordinates(part).tolist()) for part in parts if part.length)


def _node_places(shapes: Geometries, labels: Sequence[Label] | None, pen: float) -> list[Point]:
    """Where each room's node stands: in the room, beside its label if it has one."""
    if labels is None:
        return [(x, y) for x, y in shapely.get_coordinates(shapely.point_on_surface(shapes)).tolist()]
    points = []
    for shape, label in zip(shapes, labels, strict=True):
        (left, top, right, bottom), x, y = label.box, label.x, label.y
        step = BADGE_RADIUS * pen if label.size else 0
        places = [(x, top - step), (x, bottom + step), (left - step, y), (right + step, y)]
        inside = (place for place in places if shapely.contains_xy(shape, *place))
        points.append(next(inside, places[0]))
    return points


def _draw_graph(plan: Plan, points: Sequence[Point], pen: float) -> str:
    """DOOR links as solid red lines, WALL links as dashed blue ones, and a dot for each room."""
    data = {1: "", 2: ""}
    for link in plan.links:
        data[link.weight] += svg.line([points[link.a], points[link.b]])
    walls = svg.stroked(data[1], WALL_LINK, 1.3 * pen, svg.dashed(5 * pen, 4 * pen))
    dot = f'fill="{PAPER}" stroke="{INK}" stroke-width="{1.5 * pen:.1f}"'
    dots = "".join(svg.circle(point, 4.5 * pen, dot) for point in points)
    return svg.group("graph", walls + svg.stroked(data[2], DOOR_LINK, 2.2 * pen) + dots)


def _draw_quadrants(plan: Plan, sheet: Sheet, points: Sequence[Point]) -> str:
    """The diagonals between the quadrants, on every storey, and each room's quadrant as a badge."""
    pen, centre, diagonals = sheet.pen, origin(plan), ""
    far = sheet.width + sheet.height
    ways = far * np.array([sheet.heading(plan.north + turn) for turn in range(45, 360, 90)])
    for storey, (left, top, right, bottom) in sheet.panels.items():
        (start,) = sheet.points([centre], [storey])
        rays = shapely.linestrings([(start, start + way) for way in ways])
        for ray in shapely.clip_by_rect(rays, left + 20, top + 20, right - 20, bottom - 20):
            diagonals += svg.line(ray.coords) if ray.length else ""
    badges = ""
    for point, quadrant in zip(points, room_quadrants(plan), strict=True):
        letter = PAGE_ARROWS[quadrant] if plan.north_source == "unknown" else quadrant
        badges += svg.circle(point, BADGE_RADIUS * pen, f'fill="{QUADRANT}"') + svg.text(
            letter, *point, 11 * pen
        )
    lines = svg.stroked(diagonals, QUADRANT, 1.1 * pen, 'stroke-opacity=".7"')
    return svg.group("quadrants", lines + badges, f'fill="{PAPER}" font-weight="600"')
