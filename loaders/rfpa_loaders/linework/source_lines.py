"""What layouts keep of their drawing: the lines under each storey, and the views that gave no rooms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import shapely

from rfpa_catalog.layout import Layout, SpareView, Underlay
from rfpa_loaders.linework.clusters import near_each_other
from rfpa_loaders.linework.drawing import Paths, Points, SourceDrawing, moved
from rfpa_loaders.linework.pages import Page
from rfpa_loaders.linework.scale import UNKNOWN, Scale
from rfpa_loaders.linework.segments import lengths
from rfpa_loaders.linework.titles import is_title
from rfpa_loaders.linework.underlay import underlay
from rfpa_loaders.linework.views import View
from rfpa_loaders.storeys import Storey, align, turned_to

_SURROUNDINGS, _FURTHEST = 2.0, 8.0  # m round a view's rooms in which its source is kept: the least and most
_MOST_PAGES = 6  # of a file in which nothing was found
_MOST_BUILDINGS = 6  # of a file, for each to have the others as spare views
_MOST_FIGURES = 8  # of a file, in which no room was found
_PAGE_WIDTH = 40.0  # nominal metres across a drawing that has no scale
_WIDTHS = 5.0, 500.0  # m across a drawing whose declared unit may be true
_CELL = 1.0  # m: lines that are nearer to each other than this are one figure
_LONGEST_WALL = 20.0  # m: a longer line is a frame's or a grid's, and joins no figures
_NARROWEST_PLAN = 4.0  # m
_LEAST_INKED = 25  # cells, of the barest plan


def add_source_lines(
    layouts: Sequence[Layout],
    stacks: Sequence[Sequence[View]],
    drawings: Sequence[SourceDrawing],
    pages: Sequence[Page],
) -> None:
    """Give each layout the underlay of each of its views, and as spare views what else is near it."""
    layout_of = {view: layout for layout, own in zip(layouts, stacks, strict=True) for view in own}
    floors = {view: view.laid or view.storey for view in layout_of}
    for view, floor in floors.items():
        lines = _under(floor, view, drawings[view.page], pages[view.page])
        layout_of[view].underlays = [*layout_of[view].underlays, lines]
    kept = {id(space) for view in floors for space in view.storey.spaces}
    originals = {copy: view for view in floors for copy in view.copies}
    for view in (view for page in pages for view in page.views):
        if view in floors:  # it may be a storey of another building, where the file has few
            others = [own for own in stacks if view not in own] if len(stacks) <= _MOST_BUILDINGS else []
            hosts = [min(own, key=view.distance) for own in others]
        elif id(view.storey.spaces[0]) in kept:  # it has been taken into another
            continue
        else:
            hosts = [originals.get(view) or min(floors, key=view.distance)]
        for host in hosts:
            spare = _spare(view, floors[host], drawings[view.page], pages[view.page])
            copy_of = floors[host].level if view in originals else None
            layout_of[host].spare_views = [*layout_of[host].spare_views, spare._replace(copy_of=copy_of)]
    figures = [
        (inked, number, bounds, metres)
        for number, (drawing, page) in enumerate(zip(drawings, pages, strict=True))
        for metres in [_scale_of(drawing, page).metres]
        for inked, bounds in _figures(drawing, metres, page.views)
    ]
    for _, number, bounds, metres in sorted(figures, key=lambda figure: -figure[0])[:_MOST_FIGURES]:
        box = shapely.box(*bounds.ravel())
        host = min(floors, key=lambda view: (abs(view.page - number), view.box.distance(box)))
        shift = floors[host].outline.centroid.coords[0] - bounds.mean(axis=0)
        lines = underlay(
            drawings[number], np.vstack([np.eye(2) * metres, shift]), tuple((bounds + shift).flat)
        )
        title = next((each.text for each in lines.captions if is_title(each.text)), drawings[number].name)
        layout_of[host].spare_views = [*layout_of[host].spare_views, SpareView(title, lines)]


def pages_to_trace(drawings: Sequence[SourceDrawing], pages: Sequence[Page]) -> Iterator[Layout]:
    """A layout with no spaces for each page of a file in which no room was found, at its likeliest scale."""
    drawn = [(drawing, page) for drawing, page in zip(drawings, pages, strict=True) if drawing.has_lines]
    for drawing, page in sorted(drawn, key=lambda each: not each[1].has_names)[:_MOST_PAGES]:
        scale = _scale_of(drawing, page)
        bounds = _extent(drawing) * scale.metres + [[-1], [1]]
        yield Layout(
            [],
            building=True,
            traced=True,
            name=drawing.name or None,
            north_source="unknown",
            scaled=scale.known,
            origins={"units": scale.origin},
            underlays=[underlay(drawing, np.eye(3, 2) * scale.metres, list(bounds.flat))],
        )


def _spare(view: View, host: Storey, drawing: SourceDrawing, page: Page) -> SpareView:
    """A view laid over a storey."""
    turned = turned_to(host, view.storey)
    floor = turned.moved(align(host, turned)[0])
    lines, spaces = _under(floor, view, drawing, page), tuple(floor.spaces)
    return SpareView(view.called, lines, spaces, tuple(floor.gaps), tuple(floor.walls), tuple(floor.stairs))


def _under(floor: Storey, view: View, drawing: SourceDrawing, page: Page) -> Underlay:
    """The source round a view, short of the page's other plans, under its storey where that now lies."""
    box = view.box
    (left, bottom, right, top), margins = box.bounds, np.full(4, _FURTHEST)
    for other in page.views:
        west, south, east, north = other.box.bounds
        gaps = np.array([left - east, bottom - north, west - right, south - top])
        if other is not view and other.lived_in and gaps.max() > 0:
            margins[gaps.argmax()] = np.clip(gaps.max() / 2, _SURROUNDINGS, margins[gaps.argmax()])
    window = shapely.box(*(box.bounds + margins * (-1, -1, 1, 1)))
    corners, scale = moved(shapely.get_coordinates(window), floor.motion), view.scale.metres
    bounds = *corners.min(axis=0), *corners.max(axis=0)
    return underlay(drawing, floor.motion * [[scale], [scale], [1]], bounds, floor.level)


def _scale_of(drawing: SourceDrawing, page: Page) -> Scale:
    """A page's scale; else the declared unit if that gives it a building's size; else a nominal one."""
    if page.scale and (page.scale.known or page.has_names):
        return page.scale
    width = float(np.ptp(_extent(drawing), axis=0).max()) or 1.0
    if drawing.unit and _WIDTHS[0] < width * drawing.unit < _WIDTHS[1]:
        return Scale(drawing.unit, "as the drawing declares")
    return Scale(_PAGE_WIDTH / width, UNKNOWN, known=False)


def _extent(drawing: SourceDrawing) -> Points:
    """The lower left and upper right corners of all of a drawing but its far-off strays."""
    corners = np.concatenate([drawing.strokes.bounds(), drawing.fills.bounds()]).reshape(-1, 2)
    if not len(corners):
        return np.zeros((2, 2))
    low, high = np.percentile(corners, [1, 99], axis=0)
    corners = corners[(np.abs(corners - (low + high) / 2) <= (high - low).max()).all(axis=1)]
    return np.array([corners.min(axis=0), corners.max(axis=0)])


def _figures(drawing: SourceDrawing, metres: float, views: Sequence[View]) -> Iterator[tuple[int, Points]]:
    """The inked m² and the two corners of each group of lines that has a plan's size and is in no view."""
    pieces = Paths.joined([drawing.strokes, drawing.fills]).segments()[0] * (metres / _CELL)
    pieces = pieces[lengths(pieces) < _LONGEST_WALL / _CELL]
    steps = np.ceil(lengths(pieces)).astype(int)
    piece = np.repeat(np.arange(len(pieces)), steps)
    along = (np.arange(len(piece)) - (np.cumsum(steps) - steps)[piece] + 0.5) / steps[piece]
    starts, ends = (pieces @ (1, 1j)).T
    cells = np.unique(np.round(starts[piece] + along * (ends - starts)[piece])) * _CELL
    read = shapely.union_all([view.box.buffer(_SURROUNDINGS, join_style="mitre") for view in views])
    cells = cells[~shapely.contains_xy(read, cells.real, cells.imag)]
    spots = np.column_stack([cells.real, cells.imag])
    for group in near_each_other(np.asarray(shapely.points(spots)), 1.5 * _CELL):
        bounds = np.array([spots[group].min(axis=0), spots[group].max(axis=0)])
        surrounds = read is not None and shapely.box(*bounds.flat).intersects(read.buffer(-_SURROUNDINGS))
        if len(group) >= _LEAST_INKED and np.ptp(bounds, axis=0).min() >= _NARROWEST_PLAN and not surrounds:
            yield len(group), np.add(bounds, [[-_CELL], [_CELL]])
