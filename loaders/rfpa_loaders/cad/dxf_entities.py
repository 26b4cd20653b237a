"""Opening a DXF with ezdxf, and translating its entities into blocks."""

from __future__ import annotations

import io
import logging
import math
import re
import struct
from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path, PureWindowsPath
from typing import Any

import ezdxf
import numpy as np
import shapely
from ezdxf import recover
from ezdxf.document import Drawing
from ezdxf.entities.boundary_paths import ArcEdge, EllipseEdge, LineEdge, PolylinePath
from ezdxf.filemanagement import dxf_stream_info
from ezdxf.lldxf.const import DXFError, DXFStructureError
from ezdxf.proxygraphic import ProxyGraphic, ProxyGraphicError
from ezdxf.xclip import XClip
from shapely.geometry.base import BaseGeometry

from rfpa_catalog import limits
from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.reading.convention import APPLICATION
from rfpa_catalog.reading.loaders import HEAD_BYTES
from rfpa_loaders.cad import curves, lettering
from rfpa_loaders.cad.blocks import (
    Block,
    CadFile,
    Layer,
    Look,
    Reference,
    colour_of,
    grid_of,
    out_of,
    placement,
    unit_of,
)
from rfpa_loaders.cad.curves import Arc, flat, plane
from rfpa_loaders.cad.lettering import unescaped
from rfpa_loaders.linework.drawing import Points, Text, Unread

_PADDED = re.compile(rb"\nSECTION[ \t]+\r?\n")
_END = re.compile(rb"0[ \t]*[\r\n]+EOF\b")
_UNDERLAY = re.compile(r"(PDF|DWF|DGN)(UNDERLAY|REFERENCE)")
_NO_PART_OF_A_PLAN = re.compile(  # AutoCAD's own kinds of object, which draw no wall and name no room
    r"WIPEOUT|LIGHT|CAMERA|HELIX|MESH|RTEXT|ARCALIGNEDTEXT|SECTION\w*|GEO\w+"
    r"|\w*(SURFACE|DIMENSION|PARAMETER_?ENTITY|GRIP_?ENTITY)"
)
_HIDES_NO_ROOM = re.compile(r"TABLE|LEADER|DIM|GRID|AXIS|ARROW|SYMB|RAILING|ROOF|SECTION|ELEVATION")
_DAMAGE = (DXFError, ValueError, LookupError, ArithmeticError, TypeError, StopIteration, struct.error)

logging.getLogger("ezdxf").addHandler(logging.NullHandler())  # it would print each flaw that it mends


def open_dxf(path: Path) -> CadFile:
    """Open a DXF, ASCII or binary.

    Raises:
        UnreadableError: It is damaged, cut short or too large.
    """
    document, mended = _document(path)
    model = document.modelspace().block_record.dxf.name
    papers = (layout for layout in document.layouts if not layout.is_modelspace)

    @cache
    def block(key: Hashable) -> Block:
        if (definition := document.blocks.get(str(key))) is None:
            return Block(str(key))
        header: Any = definition.block
        base = document.header.get("$INSBASE", (0, 0)) if key == model else header.dxf.base_point
        translated = Block(unescaped(_defining(definition).name), base)
        translated.xref, translated.overlay = _xref_path(definition), header.is_xref_overlay
        add_entities(translated, definition)
        if mended and key == model:
            translated.unread.append((Look(), Unread("proxy", "a damaged part", None)))
        return translated

    return CadFile(
        block,
        model,
        {unescaped(layout.name): layout.block_record.dxf.name for layout in papers},
        {unescaped(layer.dxf.name).casefold(): _layer(layer) for layer in document.layers},
        {each.dxf.name.upper() for each in document.linetypes if len(each.simplified_line_pattern()) > 1},
        unit_of(document.header.get("$INSUNITS")),
        _north(document),
    )


def xref_paths(path: Path) -> list[str]:
    """The path of each xref, as a DXF writes it."""
    return list(filter(None, map(_xref_path, _document(path)[0].blocks)))


def add_entities(block: Block, entities: Iterable[Any], look: Look | None = None) -> None:
    """Add ezdxf entities to a block, each in its own look or all in one."""
    for entity in entities:
        if not (entity.dxf.is_supported("invisible") and entity.dxf.invisible):
            with suppress(*_DAMAGE):  # a degenerate entity, which CAD programs keep but do not show
                _add(block, entity, look or _look(entity))


def add_proxy(block: Block, look: Look, name: str, graphic: bytes | None) -> None:
    """Add another program's object by the picture that it saved of itself, or else note it as unread."""
    if _NO_PART_OF_A_PLAN.fullmatch(name):
        return
    before = block.size
    with suppress(ProxyGraphicError, *_DAMAGE):
        add_entities(block, ProxyGraphic(graphic or b"").virtual_entities(), look)
    if block.size == before and not _HIDES_NO_ROOM.search(name):
        block.unread.append((look, Unread("image" if _UNDERLAY.fullmatch(name) else "proxy", name, None)))


def _document(path: Path) -> tuple[Drawing, bool]:
    """The document, and whether it had to be mended, which may have lost or changed something."""
    if path.stat().st_size > limits.DXF_BYTES:
        raise UnreadableError(
            f"it is larger than {limits.DXF_BYTES // 2**20} MiB; export the floor plans alone"
        )
    try:
        return _read(path)
    except _DAMAGE as error:
        cause = " ".join(str(error).replace(str(path), path.name).split()).rstrip(".") or "it ends too soon"
        raise UnreadableError(
            f"the drawing is damaged or cut short ({cause}); save it as DXF again"
        ) from error


def _read(path: Path) -> tuple[Drawing, bool]:
    content = path.read_bytes()
    if content.startswith(b"AutoCAD Binary DXF"):
        return ezdxf.filemanagement.readfile(path, errors="replace"), False
    if not _END.search(content[-HEAD_BYTES:]):
        raise DXFStructureError("it ends too soon")
    content = content.removeprefix(b"\xef\xbb\xbf")
    if _PADDED.search(content, 0, HEAD_BYTES):  # ezdxf would take the padding for part of each value
        content = re.sub(rb"(?<![ \t])[ \t]++(?=\r?\n)", b"", content)
    try:
        return ezdxf.filemanagement.read(
            io.TextIOWrapper(io.BytesIO(content), _encoding(content), "replace")
        ), False
    except DXFStructureError:
        return recover.read(io.BytesIO(content), errors="replace")[0], True


def _encoding(content: bytes) -> str:
    """UTF-8 from R2007 on. Before that it is the header's code page, though some programs write UTF-8."""
    with suppress(UnicodeDecodeError):
        content.decode()
        return "utf-8"
    return dxf_stream_info(io.TextIOWrapper(io.BytesIO(content), "latin-1")).encoding


def _xref_path(definition: Any) -> str | None:
    header = definition.block
    is_xref = (header.is_xref or header.is_xref_overlay) and not len(definition)
    return unescaped(header.dxf.xref_path or definition.name) if is_xref else None


def _defining(definition: Any) -> Any:
    """The dynamic block of which an anonymous one is a state; otherwise the block itself."""
    record = definition.block_record
    tags = record.get_xdata("AcDbBlockRepBTag") if record.has_xdata("AcDbBlockRepBTag") else ()
    sources = (definition.doc.entitydb.get(tag.value) for tag in tags if tag.code == 1005)
    return next((each.block_layout for each in sources if hasattr(each, "block_layout")), definition)


def _north(document: Drawing) -> float | None:
    """The north of a geographic location. Straight up is every program's default, and so says nothing."""
    location = document.modelspace().get_geodata()
    x, y, *_ = location.dxf.north_direction if location else (0, 1)
    bearing = math.degrees(math.atan2(x, y))
    return bearing % 360 if abs(bearing) > 0.01 else None


def _layer(layer: Any) -> Layer:
    dxf = layer.dxf
    look = Look(dxf.name, colour_of(dxf.color, dxf.get("true_color")), dxf.lineweight, dxf.linetype.upper())
    return Layer(look, layer.is_off(), layer.is_frozen(), bool(dxf.plot))


def _look(entity: Any) -> Look:
    is_known = entity.dxf.is_supported("layer")  # ezdxf keeps other programs' objects as bare tags
    get = (vars(entity.dxf) if is_known else entity.graphic_properties()).get
    return _look_of(
        get("layer", "0"), get("color"), get("true_color"), get("lineweight", -1), get("linetype", "BYLAYER")
    )


@lru_cache(maxsize=4096)
def _look_of(layer: str, index: int | None, true_colour: int | None, weight: int, line_type: str) -> Look:
    return Look(unescaped(layer), colour_of(index, true_colour), weight, line_type.upper())


def _add(block: Block, entity: Any, look: Look) -> None:
    dxf = entity.dxf
    match kind := entity.dxftype():
        case "LINE":
            block.add_line(look, dxf.start, dxf.end)
        case "LWPOLYLINE":
            rows = np.reshape(entity.lwpoints.values, (-1, 5))
            width = dxf.const_width or float(rows[:, 2:4].min())
            own = plane(dxf.extrusion, dxf.elevation)
            block.add_polyline(look, rows[:, (0, 1, 4)].tolist(), entity.closed, own, width)
        case "POLYLINE" if entity.is_2d_polyline or entity.is_3d_polyline:
            frame = (
                16 if dxf.flags & entity.SPLINE_FIT_VERTICES_ADDED else 0
            )  # control points, which are unseen
            drawn = [vertex.dxf for vertex in entity.vertices if not vertex.dxf.flags & frame]
            corners = [(*vertex.location.vec2, vertex.bulge) for vertex in drawn]
            own = plane(dxf.extrusion) if entity.is_2d_polyline else None
            block.add_polyline(look, corners, entity.is_closed, own, dxf.default_start_width)
        case "ARC" | "CIRCLE":
            angles = (math.radians(dxf.start_angle), math.radians(dxf.end_angle)) if kind == "ARC" else (0, 0)
            block.add_arc(
                look, Arc.between(dxf.center, dxf.radius, *angles), plane(dxf.extrusion, dxf.center.z)
            )
        case "ELLIPSE":
            shape = dxf.center, dxf.major_axis, dxf.ratio, dxf.start_param, dxf.end_param, dxf.extrusion
            block.add_stroke(look, curves.ellipse(*shape))
        case "SPLINE":
            block.add_stroke(look, curves.spline(entity.construction_tool(), entity.closed))
        case "3DFACE":
            block.add_stroke(look, flat(entity.wcs_vertices(close=True)))
        case "HATCH" | "MPOLYGON":
            block.add_fill(look, map(_boundary, entity.paths), bool(dxf.solid_fill), plane(dxf.extrusion))
        case "SOLID" | "TRACE":
            corners = [dxf.vtx0, dxf.vtx1, dxf.vtx2, dxf.get("vtx3", dxf.vtx2)]
            block.add_solid(look, corners, plane(dxf.extrusion))
        case "MLINE" | "ACAD_TABLE":
            add_entities(block, entity.virtual_entities(), look)
        case "TEXT" | "MTEXT":
            block.add_texts(look, _lines(entity))
        case "ATTDEF" if entity.is_const and not entity.is_invisible:
            block.add_texts(look, _lines(entity))
        case "INSERT":
            block.references.append(_reference(entity, look))
        case "LEADER":
            block.add_leader(flat(entity.vertices))
        case "MULTILEADER" | "MLEADER":
            block.add_texts(look, _multileader(entity))
        case "DIMENSION" if entity.dimtype in (0, 1):
            texts = (
                part for part in entity.get_geometry_block() or () if part.dxftype() in ("TEXT", "MTEXT")
            )
            shown = " ".join(line.text for part in texts for line in _lines(part))
            block.add_dimension(
                look, shown, dxf.defpoint2, dxf.defpoint3, None if entity.dimtype else dxf.angle
            )
        case "VIEWPORT":
            block.add_viewport(partial(getattr, dxf))
        case "IMAGE":
            name = PureWindowsPath(entity.image_def.dxf.filename).name if entity.image_def else ""
            block.add_image(look, name, flat(entity.boundary_path_wcs()))
        case _ if (
            kind == "ACAD_PROXY_ENTITY"
            or _UNDERLAY.fullmatch(kind)
            or getattr(entity, "is_graphic_entity", False)
        ):
            add_proxy(block, look, kind, entity.proxy_graphic)
    if (
        entity.xdata is not None
        and entity.has_xdata(APPLICATION)
        and kind in ("LWPOLYLINE", "POLYLINE", "HATCH")
    ):
        block.attach("".join(str(tag.value) for tag in entity.get_xdata(APPLICATION)))


def _boundary(path: Any) -> Points:
    if isinstance(path, PolylinePath):
        return curves.ring([curves.bulged(path.vertices, closed=True)[0]])
    return curves.ring([_edge(edge) for edge in path.edges])


def _edge(edge: Any) -> Points:
    if isinstance(edge, LineEdge):
        return flat([edge.start, edge.end])
    if isinstance(edge, ArcEdge):
        angles = math.radians(edge.start_angle), math.radians(edge.end_angle)
        return Arc.between(tuple(edge.center), edge.radius, *angles).points()
    if isinstance(edge, EllipseEdge):
        centre, major = tuple(edge.center), tuple(edge.major_axis)
        return curves.ellipse(centre, major, edge.ratio, edge.start_param, edge.end_param)
    return curves.spline(edge.construction_tool())


def _lines(entity: Any) -> list[Text]:
    """The lines of a TEXT, an MTEXT or an attribute."""
    if getattr(entity, "has_embedded_mtext_entity", False):
        entity = entity.virtual_mtext_entity()
    dxf = entity.dxf
    if entity.dxftype() == "MTEXT":
        return lettering.paragraphs(
            entity.all_columns_raw_content(),
            dxf.insert,
            entity.get_text_direction(),
            height=dxf.char_height,
            attachment=dxf.attachment_point,
            column_width=dxf.get("width", 0.0),
            spacing=dxf.line_spacing_factor,
        )
    lines = lettering.single_line(
        dxf.text,
        dxf.insert,
        dxf.get("align_point"),
        height=dxf.height,
        degrees=dxf.rotation,
        halign=dxf.halign,
        valign=dxf.valign,
        stretch=dxf.width,
        backward=entity.is_backward,
    )
    return out_of(plane(dxf.extrusion), lines)


def _multileader(entity: Any) -> list[Text]:
    """Its text, or the attributes of its block, aimed at the first arrow. Its lines are left out."""
    context = entity.context
    if text := context.mtext:
        raw, insert, direction, attachment = (
            text.default_content,
            text.insert,
            text.text_direction,
            text.alignment,
        )
    elif context.block:
        raw = "\\P".join(attribute.text for attribute in entity.block_attribs)
        insert, direction, attachment = context.block.insert, (1, 0), 5
    else:
        return []
    lines = lettering.paragraphs(raw, insert, direction, height=context.char_height, attachment=attachment)
    arrows = (line.vertices[0] for leader in context.leaders for line in leader.lines if line.vertices)
    target = next(((arrow.x, arrow.y) for arrow in arrows), None)
    return [line._replace(target=target) for line in lines]


def _reference(insert: Any, look: Look) -> Reference:
    dxf = insert.dxf
    own = plane(dxf.extrusion, dxf.insert.z)
    attributes = [
        (_look(each)._replace(invisible=each.is_invisible), line._replace(tag=unescaped(each.dxf.tag)))
        for each in insert.attribs
        if not each.dxf.invisible
        for line in _lines(each)
    ]
    return Reference(
        dxf.name,
        look,
        placement(dxf.insert, (dxf.xscale, dxf.yscale), dxf.rotation, own),
        attributes,
        _window(insert) if insert.has_extension_dict else None,
        grid_of((dxf.column_count, dxf.row_count), (dxf.column_spacing, dxf.row_spacing), dxf.rotation, own),
    )


def _window(insert: Any) -> BaseGeometry | None:
    """What a reference's XCLIP leaves to be seen."""
    clip = XClip(insert)
    if not (clip.has_clipping_path and clip.is_clipping_enabled):
        return None
    boundary = clip.get_block_clipping_path()
    inner = curves.enclosed(flat(boundary.inner_polygon()))
    return shapely.box(-1e12, -1e12, 1e12, 1e12) - inner if boundary.is_inverted_clip else inner
