"""Opening a drawing, and listing what it shows, with every block put in its place."""

from __future__ import annotations

import re
import struct
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from ezdxf.document import Drawing
from ezdxf.dynblkhelper import get_dynamic_block_definition
from ezdxf.filemanagement import readfile
from ezdxf.lldxf.const import DXFError
from ezdxf.math import Matrix44
from shapely import Polygon

from rfpa_catalog import limits
from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.reading.loaders import HEAD_BYTES
from rfpa_catalog.reading.profile import Profile
from rfpa_loaders.dxf.layers import judged_role, stated_role
from rfpa_loaders.dxf.strokes import DRAWN, FILLS, Points, flatten, is_closed

_PADDED = re.compile(rb"\nSECTION[ \t]+\r?\n")
_TEXTS = ("TEXT", "MTEXT", "ATTRIB")
_SYMBOL_ROLES = (
    "north",
    "doors",
    "windows",
    "furniture",
    "sanitary",
    "kitchens",
    "stairs",
    "lifts",
    "annotation",
)


class Placing(NamedTuple):
    """How a block is inserted: what its entities inherit from the references round them."""

    matrix: Matrix44 | None = None
    layer: str = "0"
    role: str = ""  # for those of its entities whose own layer says nothing
    symbol: str = ""  # the role of all of it, where it is a door, a north arrow or the like
    top: Matrix44 | None = None  # of that symbol
    hidden: bool = False
    blocks: tuple[str, ...] = ()


@dataclass(eq=False)
class Mark:
    """An entity where the drawing shows it."""

    entity: Any
    kind: str
    layer: str
    role: str
    placing: Placing

    @cached_property
    def strokes(self) -> list[Points]:
        """Its strokes in drawing units. They are flattened only when asked for: most never are."""
        try:
            flat = flatten(self.entity)
        except (ValueError, ArithmeticError, IndexError, DXFError):
            return []  # a degenerate curve, which CAD programs keep but do not show
        return [self.place(stroke) for stroke in flat if len(stroke) > 1 and np.isfinite(stroke).all()]

    def place(self, points: Points) -> Points:
        """Points of its block in the drawing's coordinates."""
        if self.placing.matrix is None:
            return points
        matrix = np.reshape(list(self.placing.matrix), (4, 4))
        return np.asarray(points @ matrix[:2, :2] + matrix[3, :2])

    def outlines(self, *, slack: float = 0.01) -> list[Polygon]:
        """The areas that it encloses, in drawing units. A hatch's islands are holes."""
        areas = [Polygon(stroke) for stroke in self.strokes if is_closed(stroke, slack=slack)]
        areas = [a if a.is_valid else shapely.make_valid(a, method="structure") for a in areas]
        if len(areas) > 1:
            areas = [reduce(shapely.symmetric_difference, areas)]
        parts = [part for area in areas for part in getattr(area, "geoms", [area])]
        return [part for part in parts if isinstance(part, Polygon) and not part.is_empty]


class Sheet:
    """What a drawing's model space holds, by the role of each layer or block.

    Attributes:
        marks: The drawn entities of each role; the role "" has those whose names say nothing.
        texts: Text, multi-line text and attributes.
        hidden: Entities and text on frozen or switched-off layers, which are in neither of the above.
        unit: The metres in one drawing unit, once that has been judged.
    """

    def __init__(self, drawing: Drawing, profile: Profile) -> None:
        self.drawing = drawing
        self.marks: dict[str, list[Mark]] = defaultdict(list)
        self.texts: list[Mark] = []
        self.hidden: list[Mark] = []
        self.unit = 1.0
        self._profile = profile
        self._layers: dict[str, tuple[str, bool, bool, bool]] = {}
        self._sizes: dict[str, int] = {}
        self._plans: dict[str, bool] = {}
        if self._size(drawing.modelspace(), 0) > limits.DXF_ENTITIES:
            raise UnreadableError(
                f"its blocks add up to more than {limits.DXF_ENTITIES:,} entities; "
                "export the floor plans alone"
            )
        self._add(drawing.modelspace(), Placing())

    def drawn(self, *roles: str) -> list[Mark]:
        """The marks of some roles, less the hatches of layers that also draw the lines round them."""
        marks = [mark for role in roles for mark in self.marks[role]]
        lined = {mark.layer for mark in marks if mark.kind not in FILLS}
        return [mark for mark in marks if mark.kind not in FILLS or mark.layer not in lined]

    def strokes(self, *roles: str) -> list[Points]:
        """The strokes of some roles, in metres."""
        return [stroke * self.unit for mark in self.drawn(*roles) for stroke in mark.strokes]

    def _layer(self, name: str) -> tuple[str, bool, bool, bool]:
        """A layer's role, and whether the profile states it, it is frozen and it is switched off."""
        if name not in self._layers:
            stated, judged = stated_role(name, self._profile), judged_role(name)
            role = stated or ("" if judged in self._profile.layers and judged != "ignore" else judged)
            entry = self.drawing.layers.get(name) if not stated and name in self.drawing.layers else None
            frozen, off = (entry.is_frozen(), entry.is_off()) if entry else (False, False)
            self._layers[name] = role, bool(stated), frozen, off
        return self._layers[name]

    def _size(self, entities: Any, depth: int) -> int:
        """How many entities a block stands for, counted without putting any in place."""
        if depth > limits.DXF_NESTING:
            raise UnreadableError(
                f"a block contains itself, or blocks are nested more than {limits.DXF_NESTING} deep; "
                "run AUDIT on the drawing, or explode the outer blocks, and save it again"
            )
        size = len(entities)
        for insert in (entity for entity in entities if entity.dxftype() == "INSERT"):
            name = insert.dxf.name
            if name not in self._sizes:
                self._sizes[name] = self._size(insert.block() or (), depth + 1)
            size += (self._sizes[name] + 1) * insert.mcount
        return size

    def _add(self, entities: Iterable[Any], placing: Placing) -> None:
        for entity in entities:
            kind = entity.dxftype()
            is_text = kind in _TEXTS or (kind == "ATTDEF" and entity.is_const)
            if not (is_text or kind in DRAWN or kind == "INSERT") or entity.dxf.invisible:
                continue
            layer = placing.layer if entity.dxf.layer == "0" else entity.dxf.layer
            role, stated, frozen, off = self._layer(layer)
            if role == "ignore":
                continue
            role = role if stated else placing.symbol or role or placing.role
            if kind == "INSERT":
                within = placing._replace(layer=layer, role=role, hidden=placing.hidden or frozen)
                for insert in entity.multi_insert() if entity.mcount > 1 else [entity]:
                    self._insert(insert, within)
                continue
            hidden = placing.hidden or frozen or off
            shelf = self.hidden if hidden else self.texts if is_text else self.marks[role]
            shelf.append(Mark(entity, kind, layer, role, placing))

    def _insert(self, insert: Any, outer: Placing) -> None:
        block = insert.block() or ()
        matrix = insert.matrix44() if outer.matrix is None else insert.matrix44() * outer.matrix
        source = get_dynamic_block_definition(insert) if insert.dxf.name.startswith("*") else None
        name = source.name if source else insert.dxf.name
        inner = outer._replace(blocks=(*outer.blocks, name))
        if not outer.symbol:
            role = judged_role(name)
            role = outer.role if outer.role in _SYMBOL_ROLES and role != "north" else role
            if self._holds_a_plan(insert.dxf.name):
                inner = inner._replace(role="")
            elif role in _SYMBOL_ROLES and (role == outer.role or role not in self._profile.layers):
                # A title block may have a north arrow within it, so its parts keep their own roles.
                inner = inner._replace(role=role, symbol="" if role == "annotation" else role, top=matrix)
        self._add(insert.attribs, inner)
        self._add(block, inner._replace(matrix=matrix))

    def _holds_a_plan(self, name: str) -> bool:
        """Whether a block is a floor or a flat, whatever it is called and whichever layer it is on."""
        if name not in self._plans:
            block = self.drawing.blocks.get(name) or ()
            roles = [
                self._layer(entity.dxf.get("layer", "0"))[0] for entity in block if entity.dxftype() in DRAWN
            ]
            nested = (self._holds_a_plan(entity.dxf.name) for entity in block if entity.dxftype() == "INSERT")
            self._plans[name] = "rooms" in roles or roles.count("walls") > 8 or any(nested)
        return self._plans[name]


def open_sheet(path: Path, profile: Profile) -> Sheet:
    """Open a drawing.

    Raises:
        UnreadableError: It is damaged, cut short or too large.
    """
    try:
        return Sheet(_read_drawing(path), profile)
    except (
        DXFError,
        OSError,
        ValueError,
        LookupError,
        ArithmeticError,
        StopIteration,
        struct.error,
    ) as error:
        cause = " ".join(str(error).replace(str(path), path.name).split()).rstrip(".") or "it ends too soon"
        raise UnreadableError(
            f"the drawing is damaged or cut short ({cause}); save it as DXF again"
        ) from error


def _read_drawing(path: Path) -> Drawing:
    """Some programs pad each line with spaces, which ezdxf takes for part of its value."""
    with path.open("rb") as file:
        if not _PADDED.search(file.read(HEAD_BYTES)):
            return readfile(path, errors="replace")
        file.seek(0)
        with tempfile.TemporaryDirectory(prefix="rfpa-") as folder:
            with (trimmed := Path(folder) / path.name).open("wb") as copy:
                copy.writelines(line.rstrip(b" \t\r\n") + b"\n" for line in file)
            return readfile(trimmed, errors="replace")
