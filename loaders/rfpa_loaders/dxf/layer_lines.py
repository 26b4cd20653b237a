"""A drawing's lines by layer, for reading an outline from it."""

from __future__ import annotations

from pathlib import Path

from rfpa_catalog.reading.outline import Linework
from rfpa_catalog.reading.profile import Profile
from rfpa_loaders.dxf.sheet import open_sheet
from rfpa_loaders.dxf.strokes import lines
from rfpa_loaders.dxf.units import declared_unit


def layer_lines(path: Path) -> Linework:
    """All that the model space shows, in drawing units."""
    sheet = open_sheet(path, Profile())
    drawn = Linework({}, declared_unit(sheet))
    for mark in sheet.drawn(*sheet.marks):
        drawn.layers.setdefault(mark.layer, []).extend(lines(mark.strokes))
    return drawn
