"""The metres in one unit of a sheet. What a file declares is often missing or false, so the drawing is asked.

How far apart the rooms' names are gives the scale to within a factor of about one and a half. That is enough
to tell which unit a dimension, a scale bar or a PDF's own entry is in, and those give it exactly.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from rfpa_catalog.reading.fittings import read_fitting
from rfpa_catalog.reading.units import MM, NAMES, USUAL_ROOM, unit_of_drawing
from rfpa_catalog.reasons import Reason
from rfpa_loaders.linework.captions import Caption, room_spacing
from rfpa_loaders.linework.clusters import commonest
from rfpa_loaders.linework.dimensions import Ratio, dimension_ratio, lettered_ratio, scale_bar_ratio
from rfpa_loaders.linework.drawing import Geometries, Points
from rfpa_loaders.linework.fittings import named_fittings
from rfpa_loaders.linework.labels import ROOM_USES, Label, points
from rfpa_loaders.linework.sheet import Sheet
from rfpa_loaders.linework.symbols import find_swings

NAME_SPACING = 2.7  # m: from a room's name to the nearest other
DOOR_LEAF = 0.8  # m
UNKNOWN = "unknown: nothing on it gives a size"
_LEAVES = (0.68, 0.98)  # m: what the middling door of a home can be
_ROUGH = 1.8  # the factor by which the spacing of names can mislead
_RESCALED = 2.1  # a drawing that no common unit suits to within this factor has been scaled to fit a frame
_SAME_LEAF = 0.03
_PLOTS = (0.05, 0.1, 0.2)  # m in a millimetre of paper
_FITTINGS = (0.6, 3.3)  # m across, from a basin to a bed
_FAR_OFF = 0.25  # the logarithm of a factor that no way of measuring a room explains
_SAME_UNIT = 0.07  # a measured unit this near to a common one is that one
_STAMPS_AGREE = 0.04
_RATIO = re.compile(r"(?<![\d.,:/])1\s?[:/]\s?(20|25|50|75|100|125|150|200|250)(?![\d.,:/])")
_INCH_TO_A_FOOT = re.compile(r"""(\d)/(\d\d?)\s?["”]\s?=\s?1\s?['’]""")
_SCALE_BAR = "its scale bar"  # the least exact cue: its figures are centred by eye, and it is often stale
_EVIDENCE = {"doors": "the widths of its doors", "area": "the sizes of its rooms"}


class Scale(NamedTuple):
    """The metres in one drawing unit, and in words how that is known.

    Attributes:
        measured: Something written on the drawing, or a profile, gives it. The sizes that are written in
            its rooms then overrule it only if they are far off.
        known: False where the metres are only nominal.
        doubt: Where another unit suits the drawing as well.
        leaf: The width of a middling door in drawing units, or 0.
    """

    metres: float
    origin: str
    measured: bool = False
    known: bool = True
    doubt: Reason | None = None
    leaf: float = 0.0


def judge_scale(
    sheet: Sheet, labels: Sequence[Label], names: Sequence[Caption], outlines: Geometries
) -> Scale | None:
    """The scale of a sheet; None if nothing on it has a size to go by.

    Args:
        outlines: Those that may be rooms. Like the labels and names, they are in drawing units.
    """
    if sheet.profile.unit and not sheet.drawing.paper:
        return Scale(sheet.profile.unit, "the profile", measured=True)
    tree = shapely.STRtree(outlines)
    if stamped := _by_stamps(tree, [name for name in names if name.area]):
        return _described(sheet, stamped, "its area stamps")
    room = _usual_area(tree, [name for name in names if name.use in ROOM_USES])
    leaf = _usual_leaf(sheet, room)
    by_fittings = None if names and (room or leaf) else _by_fittings(sheet)
    if not (room or leaf):
        return by_fittings
    if by_fittings and not any(name.use for name in names):
        room = USUAL_ROOM / by_fittings.metres**2
        leaf = _usual_leaf(sheet, room)
    return _by_sizes(sheet, labels, names, room, leaf)._replace(leaf=leaf)


def borrowed_scale(scale: Scale, others: Sequence[Scale]) -> Scale | None:
    """For a page with no known scale, that of another on which the doors are drawn just as wide."""
    alike = (each for each in others if each.known and each.leaf and scale.leaf)
    lender = next((each for each in alike if _off(each.leaf, scale.leaf) < _SAME_LEAF), None)
    return lender and lender._replace(origin=f"{lender.origin} on another page")


def _by_sizes(
    sheet: Sheet, labels: Sequence[Label], names: Sequence[Caption], room: float, leaf: float
) -> Scale:
    """The scale that suits a middling room's area and door's width, in drawing units; one may be 0."""
    rough = math.sqrt(USUAL_ROOM / room) if room else DOOR_LEAF / leaf
    rough = math.sqrt(rough * DOOR_LEAF / leaf) if leaf else rough
    for evidence, ratio in _ratios(sheet, labels, names):
        for units in ratio.units:
            metres = min((ratio.value * unit for unit in units), key=lambda each: _off(each, rough))
            if _off(metres, rough) < math.log(_ROUGH):
                return _described(sheet, metres, evidence)._replace(measured=evidence != _SCALE_BAR)
    unknown = Scale(rough, UNKNOWN, known=False)
    if sheet.drawing.paper:
        return _stated_on_paper(labels, leaf) or unknown
    declared = sheet.drawing.unit
    guess = unit_of_drawing(declared, room, leaf)
    if guess.evidence != "doors" and _off(guess.metres, rough) > math.log(_ROUGH if leaf else _RESCALED):
        return unknown
    if guess.evidence == "declared":
        return Scale(guess.metres, f"{_called(declared)}, as the drawing declares")
    scale = _described(sheet, guess.metres, _EVIDENCE[guess.evidence])._replace(measured=False)
    rival = min((unit for unit in NAMES if unit != guess.metres), key=lambda unit: _off(unit, rough))
    if guess.evidence == "area" and _off(rival, rough) < _off(guess.metres, rough) + _SAME_UNIT * 2:
        return scale._replace(doubt=Reason("unit_unclear", name=_called(guess.metres), other=_called(rival)))
    return scale


def by_stated_sizes(sheet: Sheet, scale: Scale, stated: Points, found: Points) -> Scale:
    """The scale at which most rooms have the m² that are written in them; `found` are theirs at `scale`.

    A CAD drawing keeps its unit unless the sizes rule it out, for they are often taken to walls' centres.
    """
    factor, agreeing = commonest(np.sqrt(stated / found), _STAMPS_AGREE)
    if len(set(stated[agreeing].round())) < 3 or len(agreeing) < len(stated) / 3:
        return scale
    if (scale.measured or (scale.known and not sheet.drawing.paper)) and _off(factor, 1) < _FAR_OFF:
        return scale._replace(measured=True, doubt=None)
    if sheet.profile.unit and not sheet.drawing.paper:
        return scale
    described = _described(sheet, scale.metres * factor, "the sizes that are written in its rooms")
    return described._replace(leaf=scale.leaf)


def _described(sheet: Sheet, metres: float, evidence: str) -> Scale:
    if sheet.drawing.paper:
        return Scale(metres, f"1:{metres / MM:.0f}, by {evidence}", measured=True)
    declared = sheet.drawing.unit
    common = filter(None, (*NAMES, declared))
    unit = next((each for each in common if abs(math.log(each / metres)) < 2 * _SAME_UNIT), metres)
    if unit == declared:
        return Scale(unit, f"{_called(unit)}, as the drawing declares and {evidence} confirm", measured=True)
    return Scale(
        unit, f"{_called(unit)}, by {evidence}; the drawing declares {_called(declared)}", measured=True
    )


def _off(one: float, other: float) -> float:
    """By how much two sizes differ, as the logarithm of their ratio."""
    return abs(math.log(one / other))


def _called(unit: float | None) -> str:
    return NAMES.get(unit, f"units of {unit:.4g} m") if unit else "no unit"


def _ratios(sheet: Sheet, labels: Sequence[Label], names: Sequence[Caption]) -> Iterator[tuple[str, Ratio]]:
    """What the sheet says of its own scale, the surest first."""
    drawing = sheet.drawing
    if ratio := dimension_ratio(drawing.dimensions) or lettered_ratio(labels, drawing.strokes):
        yield "its dimensions", ratio
    if not drawing.paper:
        return
    held = [
        int(shapely.contains(shapely.box(*port.bounds), points(names)).sum()) for port in drawing.viewports
    ]
    for _, count, port in sorted(
        (shapely.box(*port.bounds).area, n, port) for port, n in zip(drawing.viewports, held, strict=True)
    ):
        if count >= len(names) / 2:
            yield (
                "the scale that the file records",
                Ratio(port.scale, [[port.unit] if port.unit else list(NAMES)]),
            )
    if ratio := scale_bar_ratio(labels):
        yield _SCALE_BAR, ratio


def _stated_on_paper(labels: Sequence[Label], leaf: float) -> Scale | None:
    """The scale that a page states, if its doors bear it out. Many a plot was shrunk to fit its paper."""
    ratios = {float(found[1]) for label in labels if (found := _RATIO.search(label.text))}
    for found in filter(None, (_INCH_TO_A_FOOT.search(label.text) for label in labels)):
        ratios.add(12 * int(found[2]) / max(int(found[1]), 1))
    fitting = [ratio for ratio in ratios if _LEAVES[0] <= leaf * ratio * MM <= _LEAVES[1]]
    if len(fitting) != 1:
        return None
    return Scale(fitting[0] * MM, f"1:{fitting[0]:.0f}, as it states and the widths of its doors confirm")


def _by_fittings(sheet: Sheet) -> Scale | None:
    """The common unit in which most blocks that are named as beds, baths and the like have their size."""
    if not any(read_fitting(block.name) for block in sheet.drawing.instances):
        return None
    counts = {}
    for unit in NAMES:
        shapes = [fitting.shape for fitting in named_fittings(sheet.in_metres(unit).drawing)]
        across = 2 * shapely.minimum_bounding_radius(np.array(shapes, object))
        counts[unit] = (
            int(((across > _FITTINGS[0]) & (across < _FITTINGS[1])).sum()),
            unit == sheet.drawing.unit,
        )
    unit = max(counts, key=lambda unit: counts[unit])
    return _described(sheet, unit, "the sizes of its fittings") if counts[unit][0] > 2 else None


def _by_stamps(tree: shapely.STRtree, stamps: Sequence[Caption]) -> float | None:
    """The unit by which most stamps state the area of an outline round them."""
    stamp, outline = tree.query(points(stamps), predicate="within")
    stated = np.array([caption.area for caption in stamps], dtype=float)
    unit, agreeing = commonest(
        np.sqrt(stated[stamp] / shapely.area(tree.geometries[outline])), _STAMPS_AGREE / 2
    )
    if len(set(outline[agreeing])) < 2 or len(set(stamp[agreeing])) <= len(stamps) / 2:
        return None
    return unit


def _usual_area(tree: shapely.STRtree, names: Sequence[Caption]) -> float:
    """A middling room's area: by how far apart the names are, or with too few, by the outlines."""
    spots = points(names)
    if spacing := room_spacing(names):
        return USUAL_ROOM * (spacing / NAME_SPACING) ** 2
    areas = shapely.area(tree.geometries)
    named = areas[np.unique(tree.query(spots, predicate="within")[1])]
    return float(np.median(named if len(named) else areas)) if len(areas) else 0.0


def _usual_leaf(sheet: Sheet, room: float) -> float:
    """A middling door's width in drawing units, or 0.

    Swings are looked for at the scale that a middling room's area gives. With no room to go by, each common
    unit or scale of a plot is tried, and the one that shows most doors of one width is taken.
    """
    units = _PLOTS if sheet.drawing.paper else (*NAMES,)
    best = 1, 0.0
    for unit in [math.sqrt(USUAL_ROOM / room)] if room else units:
        swings = find_swings(sheet, unit)
        widths = np.array([each.radius for each in [each for each in swings if not each.loose] or swings])
        leaf, agreeing = commonest(widths[np.abs(np.log(widths / DOOR_LEAF)) < math.log(_ROUGH)], 0.15)
        best = max(best, (len(agreeing), leaf / unit), key=lambda each: each[0])
    return best[1]
