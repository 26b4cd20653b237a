"""Our own layer convention, which is read exactly: nothing is judged, split or left out.

A drawing follows it if it has a frame on `FRAMES` and a room on a layer of `room_layer`. Each frame holds one
storey of one dwelling, and the lower left corners of a dwelling's frames are the same spot.
"""

from __future__ import annotations

import math
from collections import defaultdict
from itertools import pairwise

import numpy as np
import shapely
from shapely.affinity import translate
from shapely.geometry.base import BaseGeometry

from rfpa_catalog.layout import Gap, Layout, Space, Stair
from rfpa_catalog.plan import ROOM_TYPES
from rfpa_catalog.reading.convention import (
    FRAMES,
    NAMES,
    NORTH,
    OPENINGS,
    STAIRS,
    STOREYS,
    PlanFacts,
    RoomFacts,
    dxf_text,
    room_layer,
)
from rfpa_loaders.linework.drawing import NO_BLOCK, Paths
from rfpa_loaders.linework.labels import plain_label, points
from rfpa_loaders.linework.sheet import Sheet
from rfpa_loaders.storey_titles import storey_number
from rfpa_loaders.storeys import Storey, stack


def read_convention(sheet: Sheet) -> list[Layout]:
    """A layout for each dwelling; none if the drawing does not follow the convention."""
    profile, unit = sheet.profile, sheet.profile.unit or sheet.drawing.unit or 1.0
    borders = _areas(sheet, FRAMES, unit)
    rooms = [
        (kind, *room) for kind in ROOM_TYPES if borders for room in _areas(sheet, room_layer(kind), unit)
    ]
    if not rooms:
        return []
    frames = shapely.STRtree([frame for frame, _ in borders])
    floors = [Storey([], datum=frame.bounds[:2]) for frame in frames.geometries]
    names = _texts(sheet, NAMES, unit, shapely.STRtree([polygon for _, polygon, _ in rooms]))

    def floors_at(shape: BaseGeometry) -> list[Storey]:
        return [floors[index] for index in frames.query(shape, predicate="intersects")[:1]]

    for index, (kind, polygon, attached) in enumerate(rooms):
        if not (holders := floors_at(polygon)):
            return []  # a drawing that merely shares some of our layer names
        room = RoomFacts.read(attached)
        holders[0].spaces.append(
            room.applied_to(Space(_exact(names.get(index, ""), room.name), polygon, kind))
        )
    for opening, layer in OPENINGS.items():
        for line in _on_layer(sheet, layer, unit).lines():
            for floor in floors_at(line):
                floor.gaps.append(Gap(opening, line))
    for shape in _stairs(sheet, unit):
        for floor in floors_at(shape.envelope):
            floor.stairs.append(shape)

    titles, dwellings = _texts(sheet, STOREYS, unit, frames), _texts(sheet, FRAMES, unit, frames)
    norths = dict(_norths(sheet, unit, frames))
    facts = [PlanFacts.read(attached) for _, attached in borders]
    dwellings = {index: _exact(text, facts[index].name) for index, text in dwellings.items()}
    storeys: dict[str | int, list[int]] = defaultdict(list)
    for index, floor in enumerate(floors):
        floor.level = storey_number(titles.get(index, "")) or 0
        storeys[dwellings.get(index, index)] += [index] if floor.spaces else []
    found = []
    for name, own in ((name, own) for name, own in storeys.items() if own):
        layout = _dwelling([floors[index] for index in own])
        layout.name = name if isinstance(name, str) else None
        layout.origins = {
            "units": "the profile" if profile.unit else "as the drawing declares",
            "north": "unknown: it has no north arrow",
        }
        for index in norths.keys() & own:
            layout.north, layout.north_source, layout.origins["north"] = (
                norths[index],
                "file",
                "its north arrow",
            )
        facts[own[0]].apply_to(layout)
        found.append(layout)
    return found


def _dwelling(floors: list[Storey]) -> Layout:
    """The floors stacked, with each stair leading up from the storey on which it is drawn."""
    layout = stack(floors)
    floors = sorted(floors, key=lambda floor: floor.level)
    layout.stairs = [
        Stair(
            translate(shape, *np.subtract(floors[0].datum or 0, lower.datum or 0)), lower.level, upper.level
        )
        for lower, upper in pairwise(floors)
        for shape in lower.stairs
    ]
    if len({floor.level for floor in floors}) < len(floors):
        layout.error = f"two frames show the same storey of one dwelling; title each on the layer {STOREYS}"
    return layout


def _on_layer(sheet: Sheet, layer: str, unit: float) -> Paths:
    """The strokes and fills of one layer, in metres."""
    own = np.array([each.upper() == layer for each in sheet.layers])
    paths = [each.take(own[each.style]) for each in (sheet.drawing.strokes, sheet.drawing.fills)]
    return Paths.joined(paths).transformed(np.eye(3, 2) * unit)


def _areas(sheet: Sheet, layer: str, unit: float) -> list[tuple[BaseGeometry, str]]:
    """What each entity of one layer encloses, in metres, and the JSON that an export attached to it."""
    paths = _on_layer(sheet, layer, unit)
    areas, firsts = paths.areas()
    attached = (sheet.drawing.attached.get(entity, "{}") for entity in paths.entity[firsts].tolist())
    return [(area, facts) for area, facts in zip(areas, attached, strict=True) if not area.is_empty]


def _stairs(sheet: Sheet, unit: float) -> list[BaseGeometry]:
    """Each stair's footprint, or a line from its foot to its head."""
    paths = _on_layer(sheet, STAIRS, unit)
    return [*paths.areas()[0], *(shapely.LineString(path[[0, -1]]) for path in paths.take(~paths.closed))]


def _exact(text: str, exported: str) -> str:
    """The name that was exported, with all that lettering cannot show, unless its text has been edited."""
    return exported if text == dxf_text(exported) else text


def _texts(sheet: Sheet, layer: str, unit: float, holders: shapely.STRtree) -> dict[int, str]:
    """The text of one layer in each of some polygons. Where they overlap, it is the smallest one's."""
    texts = [text for text in sheet.drawing.texts if sheet.layers[text.style].upper() == layer]
    labels = [plain_label(text, layer).scaled(unit) for text in texts]
    found = defaultdict(list)
    pairs = holders.query(points(labels), predicate="within").T.tolist()
    areas = shapely.area(holders.geometries)
    for label, holder in sorted(dict(sorted(pairs, key=lambda pair: -areas[pair[1]])).items()):
        found[holder].append(labels[label].text)
    return {holder: " ".join(texts) for holder, texts in found.items()}


def _norths(sheet: Sheet, unit: float, frames: shapely.STRtree) -> list[tuple[int, float]]:
    """For each frame with a north block, the bearing of that block's +y."""
    blocks = (
        each for each in sheet.drawing.instances if each.layer.upper() == NORTH and each.parent == NO_BLOCK
    )
    return [
        (int(frame), round(math.degrees(math.atan2(*block.transform[1])), 6) % 360)
        for block in blocks
        for frame in frames.query(shapely.Point(block.transform[2] * unit), predicate="within")
    ]
