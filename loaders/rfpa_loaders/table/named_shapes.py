"""A table's shapes by name, for reading an outline from it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.reading.outline import Linework
from rfpa_loaders.table.coordinates import to_ground
from rfpa_loaders.table.sheet import Sheet


def named_shapes(sheets: Sequence[Sheet]) -> Linework:
    """Each shape under its `name`, or its layer's. Where they lie in a coordinate system they are metres."""
    layers: dict[str, list[shapely.Geometry]] = {}
    unit = None
    for sheet in (each for each in sheets if len(each.shapes)):
        shapes = sheet.shapes
        for row, shape in enumerate(shapes, sheet.first_row):
            if shape is None or shape.is_empty or not np.isfinite(shapely.get_coordinates(shape)).all():
                raise UnreadableError(f"shape {row} is missing, or has a coordinate that is not a number")
        area = float(shapely.area(shapely.envelope(shapes)).max())
        one = np.zeros(len(shapes), np.intp)
        ground = to_ground(shapes, one, crs=sheet.crs, room_area=area, door_length=None, unit=None)
        if ground.norths is not None:  # otherwise it has judged the unit as though these were rooms
            shapes, unit = ground.shapes, 1.0
        names = sheet.columns.get("name")
        for row, shape in enumerate(shapes):
            layers.setdefault((names[row] if names else "") or sheet.name, []).append(shape)
    return Linework(layers, unit)
