"""Putting every block and xref of a CAD file in its place, and keeping what shows."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import replace
from enum import IntEnum
from itertools import product
from pathlib import PureWindowsPath
from typing import NamedTuple

import numpy as np

from rfpa_catalog import limits
from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.plan import ROOM_TYPES
from rfpa_catalog.reading.names import read_name
from rfpa_catalog.reading.profile import NO_PROFILE
from rfpa_loaders.cad.blocks import BY_BLOCK, BY_LAYER, Block, CadFile, Layer, Look, Reference
from rfpa_loaders.linework.composition import (
    arcs_of,
    clipped,
    joined,
    moved_text,
    refuse_oversize,
    transformed,
)
from rfpa_loaders.linework.drawing import (
    NO_BLOCK,
    Indices,
    Instance,
    Paths,
    SourceDrawing,
    Style,
    Text,
    Unread,
)

_FARTHEST = 1e15  # drawing units from the origin: a coordinate beyond this is damage


class _Visibility(IntEnum):
    SHOWN = 0
    UNPLOTTED = 1
    HIDDEN = 2


class _Setting(NamedTuple):
    """What a block's entities inherit from the references round them."""

    look: Look = Look()
    frozen: bool = False
    in_block: bool = False


def drawings_of(
    file: CadFile, open_xref: Callable[[CadFile, Block], CadFile | None], is_wanted: Callable[[str], bool]
) -> list[SourceDrawing]:
    """The model space, as a list of one drawing unless no text in it names a room.

    It then takes the texts that a sheet has over its viewports, and is followed by each paper space that
    draws more than it does.

    Args:
        open_xref: Given a file and its block for an xref, the xref; None if that is not at hand.
        is_wanted: Whether a layer is to be read even if it is hidden.

    Raises:
        UnreadableError: Its blocks hold themselves, or add up to too much.
    """
    model = _Placer(file, open_xref, is_wanted).drawing(file.model)
    if any(read_name(text.text, NO_PROFILE) in ROOM_TYPES for text in model.texts):
        return [model]
    papers = [
        replace(_Placer(file, open_xref, is_wanted).drawing(key), name=name)
        for name, key in file.papers.items()
    ]
    lettering = (_over_model(paper, file.block(file.papers[paper.name]), model) for paper in papers)
    most: list[Text] = max(lettering, key=len, default=[])
    model.texts += most
    papers = [paper for paper in papers if len(paper.strokes) > len(model.strokes)]
    return papers if papers and not len(model.strokes) + len(model.fills) else [model, *papers]


def _over_model(paper: SourceDrawing, sheet: Block, model: SourceDrawing) -> list[Text]:
    """The texts that lie on a sheet's viewports, at the places in the model that those show."""
    found, first = [], 1 + max((text.paragraph for text in model.texts), default=-1)
    for text in paper.texts:
        for (left, bottom, right, top), transform in sheet.viewports:
            if left < text.x < right and bottom < text.y < top:
                if (style := paper.styles[text.style]) not in model.styles:
                    model.styles.append(style)
                paragraph = text.paragraph + first if text.paragraph >= 0 else -1
                own = text._replace(style=model.styles.index(style), instance=NO_BLOCK, paragraph=paragraph)
                found.append(moved_text(own, transform.tolist()))
                break
    return found


class _Placer:
    """Expands each block once for each setting that it is in, however often it is inserted."""

    def __init__(
        self,
        host: CadFile,
        open_xref: Callable[[CadFile, Block], CadFile | None],
        is_wanted: Callable[[str], bool],
    ) -> None:
        self._host = host
        self._open_xref = open_xref
        self._is_wanted = is_wanted
        self._styles: dict[tuple[Style, _Visibility], int] = {(Style(), _Visibility.SHOWN): 0}
        self._sizes: dict[Block, tuple[int, int]] = {}
        self._expanded: dict[tuple[Block, _Setting], SourceDrawing] = {}
        self._xref_names: dict[CadFile, str] = {}

    def drawing(self, key: Hashable) -> SourceDrawing:
        space = self._host.block(key)
        entities, points = self._size(self._host, space, 0)
        refuse_oversize(entities, limits.DXF_ENTITIES, "entities")
        refuse_oversize(points, limits.STROKE_POINTS, "points")
        with np.errstate(all="ignore"):
            whole = self._expand(self._host, space, _Setting())
            styles = [style for style, _ in self._styles]
            whole = replace(whole, styles=styles, unit=self._host.unit, north=self._host.north)
            return _what_shows(whole, np.array([visibility for _, visibility in self._styles]))

    def _target(self, file: CadFile, reference: Reference) -> tuple[CadFile, Block]:
        """The block that a reference shows: for an xref that is at hand, that file's model space."""
        block = file.block(reference.block)
        if block.xref is not None and (other := self._open_xref(file, block)):
            self._xref_names.setdefault(other, block.name)
            return other, other.block(other.model)
        return file, block

    def _size(self, file: CadFile, block: Block, depth: int) -> tuple[int, int]:
        """How many entities and points a block stands for, counted without putting any in place."""
        if depth > limits.DXF_NESTING:
            raise UnreadableError(
                f"a block contains itself, or blocks are nested more than {limits.DXF_NESTING} deep; "
                "run AUDIT on the drawing, or explode the outer blocks, and save it again"
            )
        if block not in self._sizes:
            entities, points = block.size
            for reference in block.references:
                inner = self._size(*self._target(file, reference), depth + 1)
                copies = reference.grid[0] * reference.grid[1] if reference.grid else 1
                entities += (inner[0] + len(reference.attributes) + 1) * copies
                points += inner[1] * copies
            self._sizes[block] = entities, points
        return self._sizes[block]

    def _expand(self, file: CadFile, block: Block, setting: _Setting) -> SourceDrawing:
        """All that a block draws, in its own coordinates."""
        if (block, setting) in self._expanded:
            return self._expanded[block, setting]
        styles = np.array([self._style(file, look, setting) for look in block.looks], np.intp)
        own = block.content
        own = replace(
            own,
            strokes=replace(own.strokes, style=styles[own.strokes.style]),
            fills=replace(own.fills, style=styles[own.fills.style]),
            texts=[text._replace(style=int(styles[text.style])) for text in own.texts],
            dimensions=[each for look, each in block.dimensions if self._shows(file, look, setting)],
            unread=[each for look, each in block.unread if self._shows(file, look, setting)],
        )
        if block.xref is not None and self._shows(file, Look(), setting):
            x, y = block.base[0], block.base[1]
            layers = tuple(name for name in file.layers if name.startswith(f"{block.name.casefold()}|"))
            name = PureWindowsPath(block.xref).name or block.name
            own.unread.append(Unread("xref", name, (x, y, x, y), layers))
        inserted = [part for each in block.references for part in self._insert(file, each, setting)]
        self._expanded[block, setting] = joined([own, *inserted]) if inserted else own
        return self._expanded[block, setting]

    def _insert(self, file: CadFile, reference: Reference, outer: _Setting) -> list[SourceDrawing]:
        """Each copy that a reference makes, in the coordinates of the block that holds it."""
        look, layer = self._resolve(file, reference.look, outer)
        source, block = self._target(file, reference)
        is_xref = source is not file
        setting = _Setting(look, outer.frozen or layer.frozen, outer.in_block or not is_xref)
        content = self._expand(source, block, setting)
        if reference.window is not None:
            content = clipped(content, reference.window)
        transform = reference.transform.copy()
        transform[2] -= transform[0] * block.base[0] + transform[1] * block.base[1]
        placed = transformed(content, transform)
        if not is_xref:  # an xref is part of the drawing, and no symbol in it
            first = 1 + max((text.paragraph for text in placed.texts), default=-1)
            attributes: dict[str, str] = {}
            for own_look, line in reference.attributes:
                attributes[line.tag] = f"{attributes.get(line.tag, '')} {line.text}".lstrip()
                style = self._style(file, own_look, setting)
                placed.texts.append(line._replace(style=style, paragraph=first + len(attributes)))
            placed = _within(
                Instance(block.name, look.layer, reference.transform, NO_BLOCK, attributes), placed
            )
        if reference.grid is None:
            return [placed]
        columns, rows, steps = reference.grid
        cells = product(range(columns), range(rows))
        return [transformed(placed, np.vstack([np.eye(2), np.dot(cell, steps)])) for cell in cells]

    def _resolve(self, file: CadFile, look: Look, setting: _Setting) -> tuple[Look, Layer]:
        """A look with nothing left to its layer or block, and that layer. Layer 0 is the reference's."""
        name = look.layer
        if name == "0":
            name = setting.look.layer
        elif file is not self._host:
            name = f"{self._xref_names[file]}|{name}"
        key = name.casefold()  # a drawing may keep its own settings for an xref's layers
        layer = self._host.layers.get(key) or file.layers.get(key.rpartition("|")[2]) or Layer()
        if self._is_wanted(name):
            layer = Layer(layer.look)
        mine, inherited = layer.look, setting.look
        return look._replace(
            layer=name,
            colour={BY_LAYER: mine.colour, BY_BLOCK: inherited.colour}.get(look.colour, look.colour),
            weight={BY_LAYER: mine.weight, BY_BLOCK: inherited.weight}.get(look.weight, look.weight),
            line_type={"BYLAYER": mine.line_type, "BYBLOCK": inherited.line_type}.get(
                look.line_type, look.line_type
            ),
        ), layer

    def _appearance(self, file: CadFile, look: Look, setting: _Setting) -> tuple[Style, _Visibility]:
        look, layer = self._resolve(file, look, setting)
        dashes = look.line_type if look.line_type in file.dashed and not look.fill else ""
        pen = 0.0 if look.fill else max(look.weight, 0) / 100
        style = Style(look.layer, max(look.colour, 0), pen, dashes, look.fill, setting.in_block)
        if look.invisible or setting.frozen or layer.frozen or layer.off:
            return style, _Visibility.HIDDEN
        return style, _Visibility.SHOWN if layer.plotted else _Visibility.UNPLOTTED

    def _style(self, file: CadFile, look: Look, setting: _Setting) -> int:
        return self._styles.setdefault(self._appearance(file, look, setting), len(self._styles))

    def _shows(self, file: CadFile, look: Look, setting: _Setting) -> bool:
        return self._appearance(file, look, setting)[1] != _Visibility.HIDDEN


def _within(instance: Instance, content: SourceDrawing) -> SourceDrawing:
    """What a block draws, as held by one instance, which comes first among the instances."""
    strokes, fills = content.strokes, content.fills
    return replace(
        content,
        strokes=replace(strokes, instance=strokes.instance + 1) if len(strokes) else strokes,
        fills=replace(fills, instance=fills.instance + 1) if len(fills) else fills,
        texts=[text._replace(instance=text.instance + 1) for text in content.texts],
        instances=[instance, *(each._replace(parent=each.parent + 1) for each in content.instances)],
    )


def _what_shows(whole: SourceDrawing, visibility: Indices) -> SourceDrawing:
    """A drawing with what is hidden set apart, given the visibility of each style.

    Layers that are not plotted count as hidden, unless most of the drawing is on them: it shows on screen.
    """
    counts = np.bincount(visibility[whole.strokes.style], minlength=len(_Visibility))
    on_screen = counts[_Visibility.UNPLOTTED] > counts[_Visibility.SHOWN]
    shown = visibility <= (_Visibility.UNPLOTTED if on_screen else _Visibility.SHOWN)
    strokes, fills = whole.strokes, whole.fills.take(_is_sound(whole.fills))
    sound = _is_sound(strokes)
    visible = np.flatnonzero(sound & shown[strokes.style])
    texts = [
        text for text in whole.texts if abs(text.x) + abs(text.y) + text.width < _FARTHEST and text.height
    ]
    outlines = [strokes.take(sound & ~shown[strokes.style] & strokes.closed), fills.take(~shown[fills.style])]
    return _without_unseen_instances(
        replace(
            whole,
            strokes=strokes.take(visible),
            fills=fills.take(shown[fills.style]),
            arcs=arcs_of(whole.arcs, visible),
            texts=[text for text in texts if shown[text.style]],
            hidden_outlines=Paths.joined(outlines),
            hidden_texts=[text for text in texts if not shown[text.style]],
        )
    )


def _is_sound(paths: Paths) -> np.typing.NDArray[np.bool_]:
    """Which paths have a size and lie somewhere."""
    bounds = paths.bounds()
    return np.asarray((np.abs(bounds) < _FARTHEST).all(axis=1) & (bounds[:, :2] < bounds[:, 2:]).any(axis=1))


def _without_unseen_instances(drawing: SourceDrawing) -> SourceDrawing:
    """The drawing less the instances of which nothing shows, such as a bed on a frozen layer."""
    seen = np.zeros(len(drawing.instances) + 1, bool)  # the last stands for NO_BLOCK
    for owners in (
        drawing.strokes.instance,
        drawing.fills.instance,
        [text.instance for text in drawing.texts],
    ):
        seen[owners] = True
    for index in reversed(range(len(drawing.instances))):
        seen[drawing.instances[index].parent] |= seen[index]
    seen[NO_BLOCK] = False
    numbers = np.where(seen, np.cumsum(seen) - 1, NO_BLOCK)
    for paths in (drawing.strokes, drawing.fills, drawing.hidden_outlines):
        paths.instance[:] = numbers[paths.instance]
    for texts in (drawing.texts, drawing.hidden_texts):
        texts[:] = [text._replace(instance=int(numbers[text.instance])) for text in texts]
    kept = (instance for instance, is_seen in zip(drawing.instances, seen, strict=False) if is_seen)
    return replace(drawing, instances=[each._replace(parent=int(numbers[each.parent])) for each in kept])
