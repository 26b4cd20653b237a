"""One page or model space to its views: its names, its scale, then the rooms of each part that has any."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import shapely

from rfpa_catalog.reasons import Reason
from rfpa_loaders.linework.captions import Caption, find_captions, room_names
from rfpa_loaders.linework.clusters import near_each_other
from rfpa_loaders.linework.fittings import named_fittings
from rfpa_loaders.linework.frames import without_frames
from rfpa_loaders.linework.labels import ROOM_USES, SLEEPING, Label, name_spacing, points, read_labels
from rfpa_loaders.linework.naming import flat_numbers
from rfpa_loaders.linework.north import find_north
from rfpa_loaders.linework.outlines import (
    Outline,
    choose_rooms,
    find_outlines,
    lettering_excess,
    write_names_in,
)
from rfpa_loaders.linework.parts import MARGIN, NAMES_APART, find_parts
from rfpa_loaders.linework.readings import find_rooms
from rfpa_loaders.linework.rooms import LEAVES, Rooms
from rfpa_loaders.linework.scale import NAME_SPACING, Scale, by_stated_sizes, judge_scale
from rfpa_loaders.linework.schedules import apply_schedules
from rfpa_loaders.linework.sheet import Sheet
from rfpa_loaders.linework.symbols import find_swings
from rfpa_loaders.linework.titles import is_title
from rfpa_loaders.linework.views import View, check_names, give_titles, split_into_views
from rfpa_loaders.storey_titles import storey_number

_SMALLEST_OUTLINE = 0.3  # m across
_FEWEST_SIGNS = 3  # names, or else doors and fittings, that make a plan
_SMALLEST_PLAN = 4.0  # m² between its names: those of a list or a section stand in a row
_STROKES_A_ROOM = 4  # with fewer, a room's name stands on blank paper
_ROW, _LOWEST_STOREY = 0.5, 2.3  # m between the names in a section: at most on one storey, at least on two
_FLIGHT = 0.8  # m: the width of a stair
_SCALE_ERRORS = 0.015, 0.04, 0.04, math.inf  # for which the rooms are not traced again, at each try


@dataclass
class Page:
    """What was read from one sheet.

    Attributes:
        has_names: Some text on it is a room's name.
        unread: The names of each plan in which no room was found.
        levels: The storeys that its titles name, whether or not their views were read.
        scale: None where nothing on it has a size to go by.
    """

    views: list[View] = field(default_factory=list)
    has_names: bool = False
    unread: list[list[Caption]] = field(default_factory=list)
    levels: set[int | None] = field(default_factory=set)
    scale: Scale | None = None


class _Marks(NamedTuple):
    """What shows where a sheet's rooms are."""

    labels: list[Label]
    captions: list[Caption]
    outlines: list[Outline]


def read_page(sheet: Sheet, number: int, scale: Scale | None = None) -> Page:
    """The views of a sheet, in metres, each with its title, scale and north. `scale` is another page's."""
    if not sheet.drawing.has_lines:
        return Page()
    marks = _marks(sheet)
    page = _read(sheet, number, marks, scale)
    names = room_names(marks.captions)
    if 0 < len(names) < _FEWEST_SIGNS and not any(view.uses & {*SLEEPING} for view in page.views):
        # A word or two may lie on or beside a plan that only its furniture explains.
        outlines = [replace(outline, names=[]) for outline in marks.outlines]
        unnamed = _read(sheet, number, _Marks(marks.labels, [], outlines), scale)
        return unnamed if any("bedroom" in view.uses for view in unnamed.views) else page
    return page


def _read(sheet: Sheet, number: int, marks: _Marks, scale: Scale | None) -> Page:
    page = Page(has_names=any(caption.use in ROOM_USES for caption in marks.captions))
    shapes = [
        each.polygon
        for each in marks.outlines
        if not each.boxed and (each.names or each.trusted or each.called)
    ]
    scale = scale or judge_scale(sheet, marks.labels, room_names(marks.captions), np.array(shapes, object))
    if scale is None:
        return page
    scale, readings = _settled(sheet, marks, scale)
    page.scale, metric = scale, sheet.in_metres(scale.metres)
    labels, captions, _ = _scaled(marks._replace(outlines=[]), scale.metres)
    page.views = [view for rooms in readings for view in split_into_views(rooms, sheet.profile)]
    if page.views:
        north = find_north(metric, labels, np.concatenate([rooms.polygons for rooms in readings]))
        for view in page.views:
            view.page, view.scale, view.north = number, scale, north
            view.storey.doubts += [scale.doubt] if scale.doubt else []
        give_titles(page.views, labels)
        _doubt_unread(sheet, page.views, scale)
    strays = check_names(page.views, captions, sheet.profile)
    page.unread = _unread_plans(metric, strays, with_doors=any(view.has_doors for view in page.views))
    page.levels = {storey_number(label.text) for label in labels if not label.words and is_title(label.text)}
    return page


def _marks(sheet: Sheet) -> _Marks:
    labels = read_labels(sheet)
    named = [label for label in labels if label.use in ROOM_USES]
    smallest = name_spacing(points(named)) * _SMALLEST_OUTLINE / NAME_SPACING
    outlines = find_outlines(sheet, named, smallest)
    if (excess := lettering_excess(outlines, named)) > 1:
        labels = [label.scaled(1 / excess, label.anchor) for label in labels]
    labels = apply_schedules(labels)
    captions = find_captions(labels, sheet.profile)
    write_names_in(outlines, [caption for caption in captions if caption.use] or captions)
    return _Marks(labels, captions, outlines)


def _settled(sheet: Sheet, marks: _Marks, first: Scale) -> tuple[Scale, list[Rooms]]:
    """The rooms of a sheet, and the scale at which they have the sizes that are written in them."""
    scale = first
    for tolerated in _SCALE_ERRORS:
        readings = _readings(sheet.in_metres(scale.metres), _scaled(marks, scale.metres))
        spaces = [space for rooms in readings for space in rooms.spaces if space.declared_area]
        stated, found = np.reshape([(space.declared_area, space.polygon.area) for space in spaces], (-1, 2)).T
        better = by_stated_sizes(sheet, scale._replace(measured=first.measured), stated, found)
        if abs(better.metres / scale.metres - 1) < tolerated:
            break
        scale = better
    return better._replace(metres=scale.metres), readings


def _scaled(marks: _Marks, unit: float) -> _Marks:
    polygons = np.array([outline.polygon for outline in marks.outlines], object)
    polygons = shapely.simplify(shapely.transform(polygons, lambda corners: corners * unit), 1e-4)
    return _Marks(
        [label.scaled(unit) for label in marks.labels],
        [caption.scaled(unit) for caption in marks.captions],
        [
            replace(outline, polygon=polygon, names=[name.scaled(unit) for name in outline.names])
            for outline, polygon in zip(marks.outlines, polygons, strict=True)
        ],
    )


def _readings(sheet: Sheet, marks: _Marks) -> list[Rooms]:
    """The rooms of each part of a sheet that has names or outlines, or failing those, doors and fittings."""
    outlines, gross = choose_rooms(marks.outlines)
    flats = [*(outline.polygon for outline in gross), *sheet.drawn("dwellings", "gross").areas()[0]]
    names = [caption for caption in room_names(marks.captions) if caption.use in (*ROOM_USES, None)]
    if not names and not _is_a_plan(outlines):
        outlines = []
    elif len(names) >= _FEWEST_SIGNS:
        outlines = _among_named(outlines)
    shapes = np.array([*(outline.polygon for outline in outlines), *points(names)], object)
    sheet, fewest = without_frames(sheet, marks.labels, points(names)), 1
    if not len(shapes):
        fittings = [fitting.shape for fitting in named_fittings(sheet.drawing)]
        shapes = np.array([*shapely.points(np.reshape(_hinges(sheet), (-1, 2))), *fittings], object)
        fewest = _FEWEST_SIGNS
    readings, spots = [], shapely.STRtree(points(marks.captions))
    for group in (group for group in find_parts(sheet, shapes) if len(group) >= fewest):
        near = shapely.STRtree(shapes[group])
        reach = NAMES_APART / 2 if fewest == 1 else MARGIN
        captions = [marks.captions[i] for i in np.unique(spots.query(near.geometries, "dwithin", reach)[1])]
        left, bottom, right, top = shapely.total_bounds(shapes[group])
        part = sheet.cropped((left - MARGIN, bottom - MARGIN, right + MARGIN, top + MARGIN))
        rooms = find_rooms(part, captions, [outlines[i] for i in group if i < len(outlines)])
        rooms.stairs = rooms.stairs or _lettered_stairs(rooms, marks.labels)
        numbers = flat_numbers(rooms.polygons, flats, marks.labels)
        rooms.spaces = [space._replace(groups=own) for space, own in zip(rooms.spaces, numbers, strict=True)]
        readings += [rooms] if rooms.spaces else []
    return readings


def _hinges(sheet: Sheet) -> list[Any]:
    return [swing.hinge for swing in find_swings(sheet) if LEAVES[0] < swing.radius < LEAVES[1]]


def _lettered_stairs(rooms: Rooms, labels: Sequence[Label]) -> list[shapely.Polygon]:
    """Where no flight is found, the floor round each "UP" or "DN" that is written well within the rooms."""
    spots = points([label for label in labels if label.is_up_or_down])
    inside = shapely.union_all(shapely.buffer(rooms.polygons, _FLIGHT / 2)).buffer(-_FLIGHT)
    return list(shapely.buffer(spots[shapely.contains(inside, spots)], _FLIGHT, cap_style="square"))


def _among_named(outlines: Sequence[Outline]) -> list[Outline]:
    """Without the groups of outlines that only their layers name, such as an elevation's on "Steps"."""
    groups = near_each_other(np.array([outline.polygon for outline in outlines], object), MARGIN / 2)
    kept = (group for group in groups if any(outlines[i].names or outlines[i].trusted for i in group))
    return [outlines[index] for index in sorted(index for group in kept for index in group)]


def _is_a_plan(outlines: Sequence[Outline]) -> bool:
    """Whether outlines with no known name are rooms: on a layer of rooms, or several with words in them."""
    if any(outline.trusted or outline.called for outline in outlines):
        return True
    return sum(bool(outline.names) and outline.polygon.area > 2 for outline in outlines) >= 3


def _doubt_unread(sheet: Sheet, views: Sequence[View], scale: Scale) -> None:
    """Doubt the views that something unread lies over.

    Of a missing xref only its insertion point is known. Most hold a title block or the services, so one that
    is inserted elsewhere is a doubt only if it has layers of walls or rooms, or a view has no bedroom.
    """
    for unread in (unread for unread in sheet.drawing.unread if unread.kind != "image"):
        box = shapely.box(*np.multiply(unread.bounds, scale.metres)).convex_hull if unread.bounds else None
        of_a_plan = any(sheet.layer_role(layer) in ("walls", "rooms") for layer in unread.layers)
        for view in views:
            lacking = of_a_plan or (unread.kind == "xref" and view.uses.isdisjoint(SLEEPING))
            if box is None or lacking or view.box.distance(box) <= (MARGIN if unread.kind == "xref" else 0):
                view.storey.doubts.append(Reason("unread_content", name=unread.name))


def _unread_plans(sheet: Sheet, strays: Sequence[Caption], *, with_doors: bool) -> list[list[Caption]]:
    """The groups of names, far from any room, that have a bedroom, and lines drawn among them.

    On a sheet whose plans are drawn `with_doors`, rows of names with no swing near them are a section's.
    """
    plans, spots = [], points(strays)
    for group in near_each_other(spots, NAMES_APART):
        names = [strays[index] for index in group]
        among = shapely.multipoints(spots[group]).convex_hull
        if among.area > _SMALLEST_PLAN and any(name.use in SLEEPING for name in names):
            drawn = sheet.cropped(among.bounds).drawing
            rises = np.diff(sorted(name.centre[1] for name in names))
            in_rows = ((rises < _ROW) | (rises > _LOWEST_STOREY)).all()
            if with_doors and in_rows and not _hinges(sheet.cropped(among.buffer(MARGIN / 2).bounds)):
                continue
            if len(drawn.strokes.points) + len(drawn.fills.points) > 2 * _STROKES_A_ROOM * len(names):
                plans.append(names)
    return plans
