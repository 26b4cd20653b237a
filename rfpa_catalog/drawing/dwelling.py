"""One dwelling's drawing, put together from the pieces."""

from collections.abc import Sequence

from rfpa_catalog.drawing import margin, overlays
from rfpa_catalog.drawing.labels import draw_labels, place_labels
from rfpa_catalog.drawing.openings import draw_openings
from rfpa_catalog.drawing.palette import FLOORS
from rfpa_catalog.drawing.rooms import draw_rooms, draw_stairs, room_name
from rfpa_catalog.drawing.sheet import Sheet
from rfpa_catalog.drawing.walls import Walls
from rfpa_catalog.plan import Plan


def draw(plan: Plan, *, graph: bool = False, quadrants: bool = False, thumbnail: bool = False) -> str:
    """A plan as a self-contained SVG drawing, with its storeys side by side.

    It is turned so that its main walls are square to the page, with north as near to up as that allows. It
    has no ids and no style sheet, so any number can stand in one page.

    Args:
        graph: Draw the DOOR and WALL links over it.
        quadrants: Draw the quadrants over it.
        thumbnail: For a grid of small pictures: no names, areas or scale bar.
    """
    sheet = Sheet.of(plan, small=thumbnail)
    body = draw_on(sheet, plan, graph=graph, quadrants=quadrants, lettered=not thumbnail)
    body += (
        margin.north_arrow(sheet, known_north(plan), worded=False) if thumbnail else draw_margin(sheet, plan)
    )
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
    lettered: bool = True,
) -> str:
    """The markup of a plan alone, for a sheet that may hold more.

    Args:
        fills: A colour for each room, in place of that of its type.
        lettered: Whether to write names and areas.
    """
    shapes = sheet.rooms(plan)
    fills = fills or [FLOORS[room.type] for room in plan.rooms]
    walls = Walls.of(plan, shapes)
    openings, swings = draw_openings(plan, sheet, shapes, fills, walls)
    body = draw_rooms(plan, shapes, fills, walls, sheet.pen) + openings + draw_stairs(plan, shapes, sheet.pen)
    labels = place_labels(plan, walls.in_sight(plan, shapes), swings, sheet.pen) if lettered else None
    if graph or quadrants:
        nodes = overlays.nodes(shapes, labels, sheet.pen)
        body += overlays.draw_graph(plan, nodes, sheet.pen) if graph else ""
        body += overlays.draw_quadrants(plan, sheet, nodes) if quadrants else ""
    return body + draw_labels(labels, fills) if labels else body


def draw_margin(sheet: Sheet, plan: Plan) -> str:
    """The north arrow, the storeys' captions and, where there is a scale, its bar."""
    arrow = margin.north_arrow(sheet, known_north(plan))
    return arrow + margin.captions(sheet) + (margin.scale_bar(sheet) if plan.scaled else "")


def known_north(plan: Plan) -> float | None:
    """A plan's north, or None where up merely stands in for it."""
    return None if plan.north_source == "unknown" else plan.north
