"""From a file's drawings to layouts, for DXF, DWG and PDF alike.

`convention` reads our own layer convention exactly. Any other sheet is judged: `pages` finds its views,
`copies` keeps each plan once, and `stacking` lays the storeys of each building over each other.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from rfpa_catalog.building.rating import rate
from rfpa_catalog.errors import NoPlanError
from rfpa_catalog.geometry.bearings import angle_between
from rfpa_catalog.layout import Layout
from rfpa_catalog.reading.profile import Profile
from rfpa_catalog.reasons import Reason
from rfpa_catalog.text import first_few
from rfpa_loaders.linework.convention import read_convention
from rfpa_loaders.linework.copies import names_coincide, plans_once
from rfpa_loaders.linework.drawing import SourceDrawing
from rfpa_loaders.linework.north import SAME_NORTH
from rfpa_loaders.linework.pages import Page, read_page
from rfpa_loaders.linework.scale import borrowed_scale
from rfpa_loaders.linework.sheet import Sheet
from rfpa_loaders.linework.source_lines import add_source_lines, pages_to_trace
from rfpa_loaders.linework.stacking import buildings
from rfpa_loaders.linework.titles import count_from_ground
from rfpa_loaders.linework.views import View
from rfpa_loaders.storeys import laid_over, layout_of

_ADVICE = "draw each room as a closed polyline with its name inside, or name its layers in a profile"


def read_drawings(drawings: Sequence[SourceDrawing], profile: Profile) -> list[Layout]:
    """A layout for each building or separate plan in a file's pages, with its storeys over each other.

    Raises:
        NoPlanError: No rooms are found on any of them.
    """
    sheets = [Sheet(drawing, profile) for drawing in drawings]
    if exact := [layout for sheet in sheets for layout in read_convention(sheet)]:
        return exact
    pages = [read_page(sheet, number) for number, sheet in enumerate(sheets)]
    scales = [page.scale for page in pages if page.scale and page.views]
    for number, page in enumerate(pages):
        if (
            page.views
            and page.scale
            and not page.scale.known
            and (lent := borrowed_scale(page.scale, scales))
        ):
            pages[number] = read_page(sheets[number], number, lent)
    views = [view for page in pages for view in page.views]
    if not views:
        error = NoPlanError(_why_no_rooms(drawings, pages))
        error.layouts = pages_to_trace(drawings, pages)
        raise error
    warnings: list[str] = []
    views = plans_once(views, cache(lambda view: rate(_layout([view]), profile)), warnings)
    titled = {level for page in pages for level in page.levels if level is not None}
    stacks = sorted(buildings(views, titled, profile), key=lambda own: (own[0].page, own[0].box.bounds))
    for own in stacks:
        own.sort(key=lambda view: view.storey.level)
        for view, laid in zip(own, laid_over([view.storey for view in own], may_turn=True), strict=True):
            view.laid = laid
    unread = [
        Reason("view_unread", rooms=first_few([name.name for name in names], repr))
        for page in pages
        for names in page.unread
        if not any(names_coincide(names, view.captions) for view in views)
    ]
    layouts = [_layout(own) for own in stacks]
    for layout, own in zip(layouts, stacks, strict=True):
        layout.doubts += unread
        layout.ground_known = count_from_ground([view.title for view in own], titled)
    add_source_lines(layouts, stacks, drawings, pages)
    layouts[0].warnings = list(
        dict.fromkeys([*(w for view in views for w in view.reading.warnings), *warnings])
    )
    return layouts


def _layout(views: Sequence[View]) -> Layout:
    """The storeys of one building. What must hold for all its rooms is taken from its largest view."""
    storeys = [view.laid or view.storey for view in views]
    layout, main = layout_of(storeys), max(views, key=lambda view: len(view.storey.spaces))
    layout.building, layout.scaled = True, all(view.scale.known for view in views)
    layout.traced = True
    layout.open_within, layout.doors_known = main.reading.open_within, main.reading.doors_known
    norths = [
        ((view.north[0] - storey.turn) % 360, view.north[1])
        for view, storey in zip(views, storeys, strict=True)
        if view.north[0] is not None
    ]
    north, origin = norths[0] if norths else main.north
    if north is not None and any(angle_between(other, north) > SAME_NORTH for other, _ in norths):
        north, origin = None, "unknown: the north arrows of its pages disagree"
    if north is not None:
        layout.north, layout.north_source = north, "file"
    layout.origins = {"units": main.scale.origin, "north": origin}
    return layout


def _why_no_rooms(drawings: Sequence[SourceDrawing], pages: Sequence[Page]) -> str:
    if not any(drawing.has_lines for drawing in drawings):
        return (
            "it shows no lines; thaw its layers, bind its external references and explode any "
            "architectural objects, then save it again"
        )
    if not any(page.has_names for page in pages):
        return f"it has no room outlines and no room names; if it is a floor plan, {_ADVICE}"
    return f"it has room names, but no outlines or walls that close round them; {_ADVICE}"
