"""Translating a DWG's entities into blocks."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from ezdxf.lldxf.const import DXFError
from ezdxf.math import BSpline, fit_points_to_cad_cv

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
from rfpa_loaders.cad.dwg_contents import ACTIVE_PAPER, MODEL, Contents
from rfpa_loaders.cad.dxf_entities import add_proxy
from rfpa_loaders.cad.lettering import unescaped
from rfpa_loaders.linework.drawing import Text, Unread


def open_dwg(path: Path) -> CadFile:
    """Open a DWG of R13 or later.

    Raises:
        UnreadableError: It is too old, damaged, cut short or too large.
    """
    contents = Contents(path)
    layers = {unescaped(layer.name).casefold(): _layer(layer) for layer in contents.layers}
    papers = contents.papers or {"paper space": ACTIVE_PAPER}
    block = cache(_Translator(contents).block)
    return CadFile(block, MODEL, papers, layers, contents.dashed, unit_of(contents.unit_code))


class _Translator:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._entities = contents.entities
        self._layers = {layer.handle: unescaped(layer.name) for layer in contents.layers}
        self._named = {name: handle for handle, (name, _) in contents.blocks.items()}

    def block(self, key: Any) -> Block:
        block = Block(*self._contents.blocks.get(key, ("", (0, 0))))
        if key in self._contents.xrefs and key not in self._entities:
            block.xref, block.overlay = self._contents.xrefs[key]
        lost = self._contents.lost if key == MODEL else ["INSERT"] if key is None else []
        block.unread += [(Look(), Unread("proxy", kind, None)) for kind in lost]
        for entity in self._entities.get(key, ()):
            with suppress(ValueError, LookupError, ArithmeticError, DXFError):  # degenerate, and so unseen
                self._add(block, entity)
        return block

    def _look(self, dxf: dict[str, Any]) -> Look:
        weight, line_type = dxf.get("lineweight"), dxf.get("linetype") or "BYLAYER"
        colour = colour_of(dxf.get("color_index"), dxf.get("true_color"))
        return Look(
            self._layers.get(dxf["layer_handle"], "0"),
            colour,
            -1 if weight is None else weight,
            line_type.upper(),
        )

    def _add(self, block: Block, entity: Any) -> None:
        dxf = entity.dxf
        look, own = self._look(dxf), plane(dxf.get("extrusion"))
        match entity.dxftype:
            case "LINE":
                block.add_line(look, dxf["start"], dxf["end"])
            case "LWPOLYLINE" | "POLYLINE_2D" | "POLYLINE_3D":
                points = dxf["points"]
                bulges, flags = (
                    dxf.get("bulges") or [0] * len(points),
                    dxf.get("vertex_flags") or [0] * len(points),
                )
                corners = [
                    (*p[:2], bulge)
                    for p, bulge, flag in zip(points, bulges, flags, strict=False)
                    if not flag & 16
                ]
                width = dxf.get("const_width") or min(map(min, dxf.get("widths") or [[0.0]]))
                block.add_polyline(look, corners, dxf["closed"], own, width)
            case "ARC" | "CIRCLE":
                angles = math.radians(dxf.get("start_angle", 0)), math.radians(dxf.get("end_angle", 0))
                block.add_arc(look, Arc.between(dxf["center"], dxf["radius"], *angles), own)
            case "ELLIPSE":
                keys = "center", "major_axis", "axis_ratio", "start_angle", "end_angle", "extrusion"
                block.add_stroke(look, curves.ellipse(*(dxf[key] for key in keys)))
            case "SPLINE":
                block.add_stroke(look, curves.spline(_spline(dxf), dxf["closed"]))
            case "3DFACE":
                block.add_stroke(look, flat([*dxf["points"], dxf["points"][0]]))
            case "HATCH":
                rings = (curves.ring([flat(path["points"])]) for path in dxf["paths"])
                block.add_fill(look, rings, dxf["solid_fill"], own)
            case "SOLID" | "TRACE":
                block.add_solid(look, dxf["points"], own)
            case "MLINE":
                _add_multiline(block, look, dxf, self._contents.multilines.get(dxf["mlinestyle_handle"]))
            case "TEXT" | "MTEXT":
                block.add_texts(look, _lines(entity))
            case "ATTDEF" if dxf["attribute_flags"] & 3 == 2:  # constant, and not invisible
                block.add_texts(look, _lines(entity))
            case "INSERT" | "MINSERT":
                block.references.append(self._reference(entity, look))
            case "LEADER":
                block.add_leader(flat(dxf["points"]))
            case "DIMENSION" if dxf["dimtype"] in ("LINEAR", "ALIGNED"):
                parts = self._entities.get(dxf["anonymous_block_handle"], ())
                texts = (part for part in parts if part.dxftype in ("TEXT", "MTEXT"))
                shown = " ".join(line.text for part in texts for line in _lines(part))
                degrees = dxf["angle"] if dxf["dimtype"] == "LINEAR" else None
                block.add_dimension(look, shown, dxf["defpoint2"], dxf["defpoint3"], degrees)
            case "VIEWPORT":
                block.add_viewport(lambda name: dxf[name.removesuffix("_point")])
            case "IMAGE":
                sides = flat([dxf["u_vector"], dxf["v_vector"]]) * np.reshape(dxf["size"], (2, 1))
                corners = flat([dxf["insert"]]) + np.dot([(0, 0), (1, 0), (1, 1), (0, 1)], sides)
                block.add_image(look, PureWindowsPath(dxf["file_path"] or "").name, corners)
            case "MULTILEADER" | "MLEADER":
                _add_multileader(block, look, dxf["picture"])
            case name if "picture" in dxf:
                add_proxy(block, look, name, dxf["picture"])

    def _reference(self, entity: Any, look: Look) -> Reference:
        dxf = entity.dxf
        own = plane(dxf.get("extrusion"), dxf["insert"][2])
        attributes = [
            (
                self._look(each.dxf)._replace(invisible=bool(each.dxf["attribute_flags"] & 1)),
                line._replace(tag=unescaped(each.dxf["tag"] or "")),
            )
            for each in self._entities.get(entity.handle, ())
            if each.dxftype == "ATTRIB"
            for line in _lines(each)
        ]
        counts = dxf.get("column_count", 1), dxf.get("row_count", 1)
        spacings = dxf.get("column_spacing", 0), dxf.get("row_spacing", 0)
        return Reference(
            self._contents.targets.get(entity.handle) or self._named.get(dxf.get("name")),
            look,
            placement(dxf["insert"], (dxf["xscale"], dxf["yscale"]), dxf["rotation"], own),
            attributes,
            self._contents.windows.get(entity.handle),
            grid_of(counts, spacings, dxf["rotation"], own),
        )


def _add_multileader(block: Block, look: Look, picture: bytes | None) -> None:
    """The text in its picture, aimed at the end of its lines that is farthest from that."""
    drawn = Block("")
    add_proxy(drawn, look, "MULTILEADER", picture)
    block.unread += drawn.unread
    texts, ends = drawn.content.texts, drawn.content.strokes.points
    if texts and len(ends):
        x, y = ends[np.hypot(*(ends - (texts[0].x, texts[0].y)).T).argmax()].tolist()
        texts = [text._replace(target=(x, y)) for text in texts]
    block.add_texts(look, texts)


def _layer(layer: Any) -> Layer:
    line_type = (layer.linetype or "").upper()
    look = Look(layer.name, colour_of(layer.color, layer.true_color), layer.lineweight, line_type)
    return Layer(look, not layer.on, layer.frozen, layer.plot)


def _spline(dxf: dict[str, Any]) -> BSpline:
    if not dxf["control_points"]:
        return fit_points_to_cad_cv(dxf["fit_points"])
    return BSpline(dxf["control_points"], dxf["degree"] + 1, dxf["knots"] or None, dxf["weights"] or None)


def _add_multiline(block: Block, look: Look, dxf: dict[str, Any], offsets: list[float] | None) -> None:
    """Its lines, at the offsets of its style or else of the standard one."""
    offsets = offsets if offsets and len(offsets) == dxf["line_count"] else [0.5, -0.5]
    origin = (max(offsets), 0, min(offsets))[dxf["justification"]]
    points, along, mitres = (flat(dxf[key]) for key in ("points", "vertex_directions", "miter_directions"))
    sines = along[:, :1] * mitres[:, 1:] - along[:, 1:] * mitres[:, :1]
    across = mitres / np.where(np.abs(sines) > 1e-6, sines, 1) * dxf["scale"]
    for offset in offsets:
        line = points + across * (offset - origin)
        block.add_stroke(look, np.vstack([line, line[: int(dxf["closed"])]]))


def _lines(entity: Any) -> list[Text]:
    """The lines of a TEXT, an MTEXT or an attribute."""
    dxf = entity.dxf
    if entity.dxftype == "MTEXT":
        return lettering.paragraphs(
            dxf["raw_text"],
            dxf["insert"],
            dxf["text_direction"],
            height=dxf["char_height"],
            attachment=dxf["attachment_point"],
            column_width=dxf["rect_width"],
            spacing=dxf.get("line_spacing_factor", 1.0),
        )
    lines = lettering.single_line(
        dxf["text"],
        dxf["insert"],
        dxf["align_point"],
        height=dxf["height"],
        degrees=dxf["rotation"],
        halign=dxf["halign"],
        valign=dxf["valign"],
        stretch=dxf["width"],
        backward=bool(dxf["text_generation_flag"] & 2),
    )
    return out_of(plane(dxf["extrusion"]), lines)
