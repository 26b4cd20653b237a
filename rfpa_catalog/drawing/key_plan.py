"""A building's key plan: where each dwelling lies on its floor, coloured by its number of bedrooms."""

from collections.abc import Collection, Mapping, Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np
import shapely

from rfpa_catalog.drawing import margin, svg
from rfpa_catalog.drawing.dwelling import draw_stairs, known_north
from rfpa_catalog.drawing.labels import draw_labels, place_labels
from rfpa_catalog.drawing.palette import FIRST, GREY, INK, PAPER, SHARED, SIZES, UNCHOSEN, UNSIZED
from rfpa_catalog.drawing.sheet import METRE, Sheet
from rfpa_catalog.errors import NotFoundError
from rfpa_catalog.geometry.arrays import Geometries
from rfpa_catalog.geometry.doorsteps import doorstep
from rfpa_catalog.geometry.enclosure import enclosed
from rfpa_catalog.plan import Plan, Room
from rfpa_catalog.search.buildings import building, size_name
from rfpa_catalog.store.buildings import building_id_of
from rfpa_catalog.store.store import Store
from rfpa_catalog.text import legible

_THICKEST_PARTITION = 0.6 * METRE
_ARROW = 0.45  # m, the length of the arrow before a front door
_PIXELS = 640  # across one floor, which needs less detail than a dwelling's drawing


class Unit(NamedTuple):
    """A dwelling on a key plan. `bedrooms` is None where it needs review."""

    plan: Plan
    label: str
    bedrooms: int | None


def key_plan(store: Store, name: str, *, storey: int | None = None) -> str:
    """The SVG key plan of a stored building, or of one storey. A plan's id marks it on its own floors."""
    found = building(store, building_id_of(store, name))
    chosen = store.current_ids([name]).get(name)
    own = next((row["storeys"] for row in found["plans"] if row["plan_id"] == chosen), None)
    storeys = [storey] if storey is not None else own or [floor["storey"] for floor in found["floors"]]
    rows = [row for row in found["plans"] if not set(storeys).isdisjoint(row["storeys"])]
    shared = [space for space in found["shared_spaces"] if space["storey"] in storeys]
    if not rows and not shared:
        lack = "no plan yet, so no key plan" if storey is None else f"nothing on storey {storey}"
        raise NotFoundError(f"The building {found['name']!r} has {lack}.")
    plans = store.plans(row["plan_id"] for row in rows)
    units = [
        Unit(plan, row["name"].rpartition("#")[2], row["bedrooms"])
        for plan, row in zip(plans, rows, strict=True)
    ]
    return draw_key_plan(units, shared, storeys, title=f"Key plan of {found['name']}", chosen=chosen)


def draw_key_plan(
    units: Sequence[Unit],
    shared: Sequence[Mapping[str, Any]],
    storeys: Collection[int],
    *,
    title: str,
    chosen: str | None = None,
) -> str:
    """Some storeys side by side. Each dwelling is a group with its `plan_id` as `data-plan`.

    Args:
        shared: The shared spaces on them, as they are stored.
        chosen: The id of the one plan to colour.
    """
    common = [
        Room(each["name"], each["type"], shapely.from_wkt(each["polygon"]), each["storey"]) for each in shared
    ]
    rooms = [[room for room in unit.plan.rooms if room.storey in storeys] for unit in units]
    everything = [*common, *(room for own in rooms for room in own)]
    norths = {known_north(unit.plan) for unit in units}
    north = norths.pop() if len(norths) == 1 else None
    sheet = Sheet.around(everything, north=north or 0)
    sheet = Sheet.around(everything, north=north or 0, least_pen=_panel_size(sheet) / _PIXELS)
    body = _draw_shared(sheet, Plan(tuple(common)), [bool(each["open_air"]) for each in shared])
    for unit, own in zip(units, rooms, strict=True):
        body += _draw_unit(sheet, unit, own, chosen)
    arrows = "".join(_entrance_arrows(sheet, unit.plan) for unit in units)
    body += (
        svg.group("entrance", svg.filled(arrows, INK))
        + margin.captions(sheet)
        + margin.north_arrow(sheet, north)
    )
    scaled = bool(units) and all(unit.plan.scaled for unit in units)
    return sheet.document(body + (margin.scale_bar(sheet) if scaled else ""), title)


def _panel_size(sheet: Sheet) -> float:
    return max(max(right - left, bottom - top) for left, top, right, bottom in sheet.panels.values())


def _draw_shared(sheet: Sheet, spaces: Plan, open_air: Sequence[bool]) -> str:
    """The shared spaces in grey, and decks white. A stair has treads, a lift a cross, and others a name."""
    if not spaces.rooms:
        return ""
    shapes, pen = sheet.rooms(spaces), sheet.pen
    fills = [PAPER if deck else SHARED for deck in open_air]
    body = "".join(
        f"<g><title>{escape(legible(room.name) or room.type)}</title>"
        f"{svg.stroked(data, GREY, 0.8 * pen, svg.HOLES, fill=fill)}</g>"
        for room, data, fill in zip(spaces.rooms, svg.outlines(shapes), fills, strict=True)
    )
    crosses = ""
    for lift in shapes[[room.type == "lift" for room in spaces.rooms]]:
        corners = shapely.get_coordinates(shapely.oriented_envelope(lift)).tolist()
        crosses += svg.line(corners[0:3:2]) + svg.line(corners[1:4:2])
    named = [
        index for index, room in enumerate(spaces.rooms) if room.type in ("corridor", "other") and room.name
    ]
    body += svg.stroked(crosses, INK, 0.5 * pen) + draw_stairs(spaces, shapes, pen)
    if named:
        labels = place_labels(
            Plan(tuple(spaces.rooms[i] for i in named), scaled=False), shapes[named], {}, 0.8 * pen
        )
        body += svg.group("names", draw_labels(labels, [fills[i] for i in named]), f'fill="{GREY}"')
    return svg.group("shared", body)


def _draw_unit(sheet: Sheet, unit: Unit, rooms: Sequence[Room], chosen: str | None) -> str:
    """A dwelling's outline on each storey, with its rooms in faint lines, its balconies and its label."""
    plan_id, pen = unit.plan.plan_id, sheet.pen
    size = "needs review" if unit.bedrooms is None else size_name(unit.bedrooms)
    fill = UNSIZED if unit.bedrooms is None else SIZES[min(unit.bedrooms, len(SIZES) - 1)]
    fill = fill if chosen in (None, plan_id) else UNCHOSEN
    ink, width = (FIRST, 3 * pen) if chosen == plan_id else (INK, 1.5 * pen)
    shapes = sheet.rooms(Plan(tuple(rooms)))
    outdoors = np.array([room.type == "balcony" for room in rooms])
    body = svg.stroked(
        "".join(svg.outlines(shapes[outdoors])), ink, 0.6 * pen, 'fill-opacity=".45"', fill=fill
    )
    for storey in sorted({room.storey for room in rooms if room.type != "balcony"}):
        indoors = shapes[~outdoors & [room.storey == storey for room in rooms]]
        parts: Geometries = shapely.get_parts(enclosed(indoors, _THICKEST_PARTITION))
        outline = "".join(svg.outlines(parts))
        body += svg.stroked(outline, ink, 0, svg.HOLES, fill=fill)
        body += svg.stroked("".join(svg.outlines(indoors)), INK, 0.5 * pen, 'stroke-opacity=".22"')
        body += svg.stroked(outline, ink, width)
        largest = parts[np.argsort(-shapely.area(parts))[:1]]
        whole = Plan(tuple(Room(unit.label, "other", part) for part in largest))
        labels = place_labels(whole, largest, {}, pen, notes=[size] * len(largest))
        body += svg.group("unit", draw_labels(labels, [fill] * len(labels)), 'font-weight="600"')
    tooltip = escape(legible(f"{unit.label}: {size}"))
    return f'<g data-plan="{escape(legible(plan_id))}"><title>{tooltip}</title>{body}</g>'


def _entrance_arrows(sheet: Sheet, plan: Plan) -> str:
    """Path data for an arrow before each front door."""
    data = ""
    for door in plan.openings:
        if door.kind == "entrance" and door.rooms and door.storey in sheet.panels:
            room = plan.rooms[door.rooms[0]].polygon
            ends = [doorstep(door, room, distance) for distance in (0.0, _ARROW)]
            tip, tail = sheet.points(ends, [door.storey])
            across = (tail - tip)[::-1] * (0.6, -0.6)
            data += svg.loop(np.array([tip, tail + across, tail - across]).tolist())
    return data
