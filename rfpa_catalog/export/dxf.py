"""A DXF in metres, by the layer convention that the DXF loader reads exactly."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
import shapely
from ezdxf.document import Drawing
from ezdxf.entities.dxfgfx import DXFGraphic
from ezdxf.enums import TextEntityAlignment as Alignment
from ezdxf.filemanagement import new
from ezdxf.units import M
from pydantic import BaseModel

from rfpa_catalog.drawing.labels import square_metres
from rfpa_catalog.drawing.openings import PRIVACY, TWO_LEAVES
from rfpa_catalog.drawing.sheet import METRE
from rfpa_catalog.drawing.walls import Walls
from rfpa_catalog.export.measures import Measures, plan_measures, room_measures
from rfpa_catalog.export.placing import Bounds, bounds, moved, shifts, stairs_of
from rfpa_catalog.plan import ROOM_TYPES, Opening, Plan, Point, Room
from rfpa_catalog.reading import convention
from rfpa_catalog.reading.convention import PlanFacts, RoomFacts, dxf_text, room_layer

SWINGS = "A-DOOR-SYMB"
NOTES = "A-ANNO-NOTE"
_ARROW = "NORTH"
_BORDER = 2  # m, from the rooms to their frame
_FRAME_SPACING = 1  # m, between the frames of one dwelling
_TEXT_HEIGHT = 0.2  # m
_MOST_XDATA = 15_000  # AutoCAD allows an entity 16 KB of extended data
_COLOURS = {  # AutoCAD's index, in shades that show on both black and white
    **dict(zip(map(room_layer, ROOM_TYPES), (42, 152, 132, 22, 82, 32, 192, 8, 8, 45, 8), strict=True)),
    **dict(zip(convention.OPENINGS.values(), (30, 1, 8, 150), strict=True)),
    **dict.fromkeys((convention.WALLS, convention.NAMES, convention.STOREYS, convention.NORTH), 7),
    **dict.fromkeys((convention.FRAMES, convention.STAIRS, SWINGS, NOTES), 8),
}


def write(plans: Sequence[Plan], path: Path) -> None:
    """Draw each storey of each plan in a frame. One plan alone keeps its coordinates on its lowest storey."""
    drawing = _new_drawing()
    boxes = [_frames(plan) for plan in plans]
    extents = [(*frames[0][:2], *frames[-1][2:]) for frames in boxes]
    corners = []
    for plan, frames, (dx, dy) in zip(plans, boxes, shifts(extents), strict=True):
        facts, totals, measures = PlanFacts.of(plan), plan_measures(plan), room_measures(plan)
        if len(_escaped(facts, totals)) > _MOST_XDATA:
            facts.memo = None
        for storey, (west, south, east, north) in zip(plan.storeys, frames, strict=True):
            floor = _StoreyDrawing(drawing, moved(plan, (dx + west - frames[0][0], dy)), storey)
            corners += [(west + dx, south + dy), (east + dx, north + dy)]
            floor.frame((*corners[-2], *corners[-1]), facts, totals)
            floor.draw(measures)
    (west, south), (east, north) = np.min(corners, axis=0).tolist(), np.max(corners, axis=0).tolist()
    drawing.modelspace().reset_extents((west, south, 0), (east, north, 0))
    drawing.set_modelspace_vport(max(north - south, east - west), ((west + east) / 2, (south + north) / 2))
    drawing.saveas(path)


def _new_drawing() -> Drawing:
    drawing = new("R2010", units=M)
    drawing.appids.add(convention.APPLICATION)
    drawing.styles.get("Standard").dxf.font = "arial.ttf"
    for layer, colour in _COLOURS.items():
        drawing.layers.add(layer, color=colour)
    drawing.layers.get(convention.WALLS).dxf.lineweight = 35
    arrow = drawing.blocks.new(_ARROW)
    arrow.add_circle((0, 0), 0.45)
    arrow.add_lwpolyline([(0, 0.45), (0.22, -0.36), (0, -0.18), (-0.22, -0.36)], close=True)
    arrow.add_lwpolyline([(-0.08, 0.53), (-0.08, 0.75), (0.08, 0.53), (0.08, 0.75)])
    return drawing


def _frames(plan: Plan) -> list[Bounds]:
    """A frame for each storey, in a row. The first lies round the plan."""
    west, south, east, north = np.add(bounds(plan), [-_BORDER, -_BORDER, _BORDER, _BORDER]).tolist()
    step = east - west + _FRAME_SPACING
    return [(west + n * step, south, east + n * step, north) for n in range(len(plan.storeys))]


def _escaped(facts: BaseModel, measures: Measures) -> str:
    """JSON in ASCII with no space or caret, so that any CAD program keeps it as it is."""
    known = {key: value for key, value in measures.items() if value is not None}
    text = json.dumps(facts.model_dump(exclude_defaults=True) | known, separators=(",", ":"))
    return text.replace(" ", r"\u0020").replace("^", r"\u005e").replace("+", r"\u002b")


class _StoreyDrawing:
    """Draws one storey of a plan. The plan has already been moved to that storey's frame."""

    def __init__(self, drawing: Drawing, plan: Plan, storey: int) -> None:
        self._model, self._plan, self._storey = drawing.modelspace(), plan, storey
        self._rooms = [room for room in plan.rooms if room.storey == storey]
        self._openings = [opening for opening in plan.openings if opening.storey == storey]

    def frame(self, box: Bounds, facts: PlanFacts, totals: Measures) -> None:
        """Draw the frame, with the plan's name, the storey's title and north."""
        west, south, east, north = box
        plan, left = self._plan, Alignment.MIDDLE_LEFT
        self._attach_facts(self._ring(shapely.box(*box).exterior, convention.FRAMES), facts, totals)
        name = dxf_text(plan.plan_id)
        height = min(0.4, (east - west - 1) / max(len(name), 1))
        self._text(name, (west + 0.5, north - 0.7), height, convention.FRAMES, left)
        self._text(f"Storey {self._storey}", (west + 0.5, south + 1.0), 0.3, convention.STOREYS, left)
        unknown = {"No scale": not plan.scaled, "North unknown": plan.north_source == "unknown"}
        gia = [f"GIA {square_metres(float(area))}"] if (area := totals["gia"]) else []
        if notes := ", ".join([*gia, *(words for words, holds in unknown.items() if holds)]):
            self._text(notes, (west + 0.5, south + 0.5), _TEXT_HEIGHT, NOTES, left)
        if plan.north_source != "unknown":
            turned = {"layer": convention.NORTH, "rotation": -plan.north}
            self._model.add_blockref(_ARROW, (east - 0.9, south + 0.9), turned)

    def draw(self, measures: list[Measures]) -> None:
        """Draw the walls, rooms, openings and stairs. `measures` are those of all the plan's rooms."""
        self._walls()
        for room, own in zip(self._plan.rooms, measures, strict=True):
            if room.storey == self._storey:
                self._room(room, own)
        for opening in self._openings:
            self._model.add_line(opening.start, opening.end, {"layer": convention.OPENINGS[opening.kind]})
            if opening.kind in ("door", "entrance"):
                self._swing(opening)
        for line, lower, _ in stairs_of(self._plan):
            if lower == self._storey:
                self._model.add_line(line.coords[0], line.coords[1], {"layer": convention.STAIRS})

    def _room(self, room: Room, measures: Measures) -> None:
        layer = room_layer(room.type)
        outline: DXFGraphic
        if room.polygon.interiors:
            outline = hatch = self._model.add_hatch(color=256, dxfattribs={"layer": layer})
            hatch.transparency = 0.8
            for index, ring in enumerate(shapely.get_rings(room.polygon)):
                hatch.paths.add_polyline_path(ring.coords[:-1], flags=0 if index else 1)
        else:
            outline = self._ring(room.polygon.exterior, layer)
        self._attach_facts(outline, RoomFacts.of(room), measures)
        # Where rooms overlap, a name belongs to the smallest that holds it.
        clear = room.polygon.buffer(0)
        met = compress(self._rooms, shapely.intersects(clear, [other.polygon for other in self._rooms]))
        if smaller := [other.polygon for other in met if other is not room and other.area <= room.area]:
            clear = clear - shapely.union_all(shapely.buffer(smaller, 0)) or clear
        radius = shapely.maximum_inscribed_circle(clear, 0.05)
        roomy = clear.contains(clear.centroid.buffer(0.8 * radius.length, 2))
        (x, y), name = (clear.centroid if roomy else radius).coords[0], dxf_text(room.name)
        height = max(min(_TEXT_HEIGHT, 2.6 * radius.length / max(len(name), 7)), 0.05)
        self._text(name, (x, y), height, convention.NAMES)
        if self._plan.scaled:
            self._text(square_metres(room.area), (x, y - 1.6 * height), 0.75 * height, NOTES)

    def _walls(self) -> None:
        """Draw the walls between and round the indoor rooms, cut where there are openings."""
        polygons = np.array([room.polygon for room in self._plan.rooms])
        on_sheet = shapely.transform(polygons, lambda xy: xy * METRE)
        outward, inward = np.divide(Walls.of(self._plan, on_sheet), METRE)
        indoors = [room.polygon for room in self._rooms if room.type != "balcony"]
        mass = shapely.union_all(shapely.buffer(indoors, outward, join_style="mitre", mitre_limit=2.5))
        floors = shapely.buffer(indoors, -inward, join_style="mitre")
        holes = [
            shapely.LineString([each.start, each.end]).buffer(
                each.thickness / 2 + 0.01 + (inward if self._is_indoors(each) else outward), cap_style="flat"
            )
            for each in self._openings
        ]
        walls = shapely.difference(mass, shapely.union_all([*floors, *holes]))
        for ring in shapely.get_rings(shapely.get_parts(walls.simplify(0.001))):
            if shapely.Polygon(ring).area > 0.001:
                self._ring(ring, convention.WALLS)

    def _is_indoors(self, opening: Opening) -> bool:
        return sum(self._plan.rooms[index].type != "balcony" for index in opening.rooms) == 2

    def _swing(self, door: Opening) -> None:
        """Draw a door as opening into the more private room. A plan does not record the true swing."""
        (x0, y0), (x1, y1) = door.start, door.end
        width, angle = math.dist(door.start, door.end), math.degrees(math.atan2(y1 - y0, x1 - x0))
        if width * METRE > TWO_LEAVES:
            return
        room = max((self._plan.rooms[i] for i in door.rooms), key=lambda room: PRIVACY.get(room.type, 6))
        middle, across = np.array([x0 + x1, y0 + y1]) / 2, np.array([y0 - y1, x1 - x0])
        sides = shapely.points([middle + across / 2, middle - across / 2])
        left, right = shapely.distance(room.polygon, sides)
        side, start = (1, angle) if left <= right else (-1, angle - 90)
        self._model.add_line(door.start, (door.start + side * across).tolist(), {"layer": SWINGS})
        self._model.add_arc(door.start, width, start, start + 90, dxfattribs={"layer": SWINGS})

    def _ring(self, ring: shapely.LinearRing, layer: str) -> DXFGraphic:
        corners = shapely.get_coordinates(ring)[:-1].tolist()
        return self._model.add_lwpolyline(corners, "xy", close=True, dxfattribs={"layer": layer})

    def _text(
        self, words: str, at: Point, height: float, layer: str, align: Alignment = Alignment.MIDDLE_CENTER
    ) -> None:
        self._model.add_text(words, height=height, dxfattribs={"layer": layer}).set_placement(at, align=align)

    @staticmethod
    def _attach_facts(entity: DXFGraphic, facts: BaseModel, measures: Measures) -> None:
        text = _escaped(facts, measures)
        pieces = [(1000, text[at : at + 250]) for at in range(0, len(text), 250)]  # 1000 is a short string
        entity.set_xdata(convention.APPLICATION, pieces)
