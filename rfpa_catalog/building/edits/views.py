"""The edits that put a whole view right: its scale, its storey, or that it is a mere copy."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, TypeVar

import shapely
from shapely.geometry.base import BaseGeometry

from rfpa_catalog.building.assembly import assemble, only_rooms
from rfpa_catalog.building.building import Building, Dwelling, TypedSpace
from rfpa_catalog.building.checks import STAMP_ERROR
from rfpa_catalog.building.dwellings import split
from rfpa_catalog.building.edits import answers
from rfpa_catalog.building.edits.draft import Draft
from rfpa_catalog.building.edits.dwellings import drop_rooms, dwelling_of, give, is_gone
from rfpa_catalog.building.edits.marks import find, find_all, find_view, likeness, recorded
from rfpa_catalog.building.edits.values import MereCopy, SetScale, SetStorey, changed
from rfpa_catalog.errors import UsageError
from rfpa_catalog.geometry.motion import Motion
from rfpa_catalog.geometry.survey import UNBUILT, survey
from rfpa_catalog.layout import Caption, Gap, Layout, SpareView, Stair, Underlay, Wall
from rfpa_catalog.reading.profile import NOT_ROOMS
from rfpa_catalog.reasons import Reason

_SCALES = 1e-4, 1e4  # the least and the most that a building is scaled by: past millimetres for metres
_LARGEST_BUILDING = 100_000.0  # m across
_ONE_VIEW = 1.0  # m: spaces that are no further apart are of one view
_VIEW_MARGIN = 1.5  # m round a view's rooms, within which lines and text are its own
_OCCUPIED = 0.2  # the share of a view that may lie over the rooms that its storey has already

Shaped = TypeVar("Shaped", Gap, Wall)


def scale_of(edit: SetScale) -> float:
    """What an edit multiplies the lengths that were read by.

    Raises:
        UsageError: No drawing is that far out.
    """
    length = math.dist(*edit.line)
    if not length or not _SCALES[0] <= edit.metres / length <= _SCALES[1]:
        raise UsageError(f"that line cannot be {edit.metres:g} m long; pick the two ends of a known length")
    return edit.metres / length


def scaled(building: Building, factor: float) -> Building:
    """A building as it would have been read at another scale: its links and dwellings are found again."""
    motion = Motion(scale=factor)
    draft = Draft(building)
    gaps = [
        gap
        for storey in sorted({gap.storey for gap in _all_gaps(building)})
        for gap in draft.gaps(storey).values()
    ]
    draft.spaces = [_moved_space(space, motion) for space in building.spaces]
    draft.walls = _moved(building.walls, motion)
    draft.stairs = tuple(stair._replace(shape=motion.shapes(stair.shape)) for stair in building.stairs)
    draft.doubts = [_moved_doubt(doubt, motion) for doubt in building.doubts]
    everything = range(len(draft.spaces))
    polygons, uses = draft.polygons(everything), [space.use for space in draft.spaces]
    if len(polygons) and shapely.length(polygons).max() > _LARGEST_BUILDING:
        raise UsageError("at that scale a room would be many kilometres across")
    answers.settle(draft, answers.SCALE, lambda doubt, _: not _still_disagrees(draft, doubt))
    layout = draft.layout(everything, _moved(gaps, motion))
    found = survey(layout, polygons, uses)
    measures = zip(draft.spaces, found.sizes, found.outlooks, strict=True)
    spaces = tuple(s._replace(width=w, depth=d, outlook=tuple(look.items())) for s, (w, d), look in measures)
    dwellings, links = list(building.dwellings), [*found.links.values(), *draft.stair_links]
    if building.whole_floors and spaces:
        dwellings, links, _ = split(layout, uses, links, found.openings)
        dwellings = only_rooms(dwellings, spaces, links, found)
    return replace(
        building,
        spaces=spaces,
        dwellings=tuple(dwellings),
        links=tuple(links),
        openings=tuple(zip(found.openings, found.gaps, strict=True)),
        unpaired_gaps=tuple(found.unpaired_gaps),
        walls=draft.walls,
        stairs=draft.stairs,
        scaled=True,
        doubts=tuple(draft.doubts),
        recorded_links=None,
        underlays=tuple(_moved_underlay(underlay, motion) for underlay in building.underlays),
        spare_views=tuple(_moved_view(view, motion) for view in building.spare_views),
    )


def set_storey(draft: Draft, edit: SetStorey, *, new: bool) -> SetStorey:
    """Lay a view over a house as another of its storeys."""
    view, rooms = _view_of(draft, edit)
    marks = () if view else recorded(draft, find_all(draft, edit.rooms))
    anchor = find(draft, edit.to) if edit.to else None
    owner = _house(draft, rooms) if anchor is None else dwelling_of(draft, anchor)
    rest = [] if owner is None else [room for room in draft.dwellings[owner].spaces if room not in rooms]
    if anchor in rooms:
        raise UsageError("that room is in the view itself; name a room of the house's other storey")
    read = _read_view(view) if view else None
    spaces = list(read.spaces) if read else [draft.spaces[room] for room in rooms]
    storeys = {draft.spaces[room].storey for room in rest} or draft.storeys or {0}
    if min(abs(edit.storey - storey) for storey in storeys) > 1:
        raise UsageError(f"the house has no storey next to storey {edit.storey}")
    old = 0 if view else spaces[0].storey
    footprint = _footprint(spaces)
    window = shapely.box(*footprint.buffer(_VIEW_MARGIN).bounds) if spaces else footprint
    flights = (
        list(view.stairs)
        if view
        else [s.shape for s in draft.stairs if _is_on(s, old) and window.contains(s.shape)]
    )
    nearest = min(storeys, key=lambda storey: (storey == edit.storey, abs(storey - edit.storey)))
    x, y = edit.shift or _alignment(
        draft, spaces, flights, [i for i in rest if draft.spaces[i].storey == nearest]
    )
    motion = Motion(x=x, y=y, storeys=edit.storey - old)
    there = motion.shapes(footprint)
    others = _footprint(draft.spaces[i] for i in draft.near(edit.storey, there) if i not in rooms)
    if (there & others).area > _OCCUPIED * there.area or (not spaces and edit.storey in storeys):
        raise UsageError(
            f"storey {edit.storey} has rooms there already; if the view shows them again, it is a copy"
        )
    if new and not view and old == edit.storey and math.hypot(x, y) < 0.01:
        raise UsageError(f"that view is storey {edit.storey} already")
    if view and read:
        rooms = _add_view(draft, view, read, motion)
    else:
        _move_view(draft, rooms, window, motion)
    lower, upper = sorted((nearest, edit.storey))
    draft.stairs += tuple(Stair(motion.shapes(shape), lower, upper) for shape in flights)
    lived_in = [room for room in rooms if draft.spaces[room].use not in NOT_ROOMS]
    if lived_in and owner is None:
        owner = len(draft.dwellings)
        draft.dwellings.append(Dwelling(()))
    give(draft, lived_in, owner)
    draft.touched.add(edit.storey)
    answers.settle_whose(draft, answers.WHOSE, lived_in)
    answers.settle_in(draft, (*answers.COPY, *answers.MISSING_STOREY), [*rest, *rooms])
    draft.new_storeys.add(edit.storey)
    return changed(edit, rooms=marks, to=None if anchor is None else recorded(draft, [anchor])[0])


def mere_copy(draft: Draft, edit: MereCopy, *, new: bool) -> MereCopy:
    """Drop a view that only shows a storey once more."""
    if not new and not edit.view and all(is_gone(draft, mark) for mark in edit.rooms):
        return edit
    view, rooms = _view_of(draft, edit)
    if rooms and not draft.owners(*(set(range(len(draft.spaces))) - set(rooms))):
        raise UsageError("no dwelling would be left for that view to be a copy of; retire the plan instead")
    marks = () if view else recorded(draft, find_all(draft, edit.rooms))
    draft.spare_views = tuple(each for each in draft.spare_views if each is not view)
    drop_rooms(draft, rooms)
    answers.settle(draft, answers.COPY)
    if view and not view.spaces:
        unread = [doubt for doubt in draft.doubts if Reason.read(doubt).code == "view_unread"]
        own = sorted(unread, key=lambda doubt: repr(view.title) not in doubt)[:1]
        draft.doubts = [doubt for doubt in draft.doubts if doubt not in own]
    return changed(edit, rooms=marks)


def view_with(draft: Draft, rooms: Sequence[int]) -> list[int]:
    """The spaces that lie together with some rooms of one storey, across walls."""
    storey = draft.spaces[rooms[0]].storey
    spaces = [room for room in draft.on(storey) if room in rooms or draft.spaces[room].use not in UNBUILT]
    polygons = draft.polygons(spaces)
    tree, reached = shapely.STRtree(polygons), [i for i, space in enumerate(spaces) if space in rooms]
    for index in reached:
        reached += sorted(set(tree.query(polygons[index], "dwithin", _ONE_VIEW).tolist()) - set(reached))
    return sorted(spaces[index] for index in reached)


def _view_of(draft: Draft, edit: SetStorey | MereCopy) -> tuple[SpareView | None, list[int]]:
    """The spare view that an edit names, or else the spaces of the view that has its rooms."""
    if edit.view:
        return find_view(draft, edit.view), []
    rooms = find_all(draft, edit.rooms)
    if len({draft.spaces[room].storey for room in rooms}) > 1:
        raise UsageError("those rooms are on different storeys, so they are not of one view")
    return None, view_with(draft, rooms)


def _house(draft: Draft, view: list[int]) -> int | None:
    """The dwelling that a view is a storey of, where no other could be meant."""
    beyond = [owner for owner, each in enumerate(draft.dwellings) if set(each.spaces) - set(view)]
    owners = [owner for owner in draft.owners(*view) if owner in beyond] or beyond
    if len(owners) > 1:
        raise UsageError("there are several dwellings; name a room of the house that the view is a storey of")
    if view and not owners:
        raise UsageError("there is no other view for it to be a storey of")
    return owners[0] if owners else None


def _read_view(view: SpareView) -> Building:
    """A spare view's spaces, mended and typed as a file's are."""
    return assemble(Layout(view.spaces, view.gaps, building=True), may_be_empty=True)


def _alignment(
    draft: Draft, view: list[TypedSpace], flights: list[BaseGeometry], house: list[int]
) -> tuple[float, float]:
    """The shift that best lays a view's footprint and stairs over those of one storey of a house."""
    if not (view and house):
        return 0.0, 0.0
    below, storey = [draft.spaces[room] for room in house], draft.spaces[house[0]].storey
    own, other = _footprint(view), _footprint(below)
    wells = [stair.shape for stair in draft.stairs if _is_on(stair, storey) and stair.shape.intersects(other)]
    stairs = [
        shapely.union_all(shapely.make_valid([s.polygon for s in spaces if s.use == "stair"] or drawn))
        for spaces, drawn in ((view, flights), (below, wells))
    ]
    shifts = [(0.0, 0.0)]
    for a, b in ((own, other), stairs):
        if a and b:
            west, south, east, north = (there - here for here, there in zip(a.bounds, b.bounds, strict=True))
            shifts += product((west, east, (west + east) / 2), (south, north, (south + north) / 2))

    def fit(shift: tuple[float, float]) -> float:
        motion = Motion(x=shift[0], y=shift[1])
        return round(likeness(motion.shapes(own), other) + likeness(motion.shapes(stairs[0]), stairs[1]), 3)

    return max(shifts, key=fit)


def _add_view(draft: Draft, view: SpareView, read: Building, motion: Motion) -> list[int]:
    """Make a storey of a spare view, and return its spaces."""
    draft.spare_views = tuple(each for each in draft.spare_views if each is not view)
    draft.underlays += (_moved_underlay(view.underlay, motion),)
    draft.walls += _moved(view.walls, motion)
    gaps = _moved(Draft(read).gaps(0).values(), motion)
    draft.change_gaps(motion.storeys, add=gaps, drawn=draft.base.doors_known is not False)
    return [draft.add(_moved_space(space, motion)) for space in read.spaces]


def _move_view(draft: Draft, rooms: list[int], window: BaseGeometry, motion: Motion) -> None:
    """Move a view's rooms, and all that its storey has in a window round them."""
    storey = draft.spaces[rooms[0]].storey

    def is_inside(each: Gap | Wall) -> bool:
        return each.storey == storey and bool(window.contains(each.shape))

    gaps = {number: gap for number, gap in draft.gaps(storey).items() if is_inside(gap)}
    draft.change_gaps(storey, remove=gaps)
    for drawn in (True, False):
        these = [gap for number, gap in gaps.items() if (number not in draft.added) == drawn]
        draft.change_gaps(storey + motion.storeys, add=_moved(these, motion), drawn=drawn)
    draft.walls = tuple(_moved([wall], motion)[0] if is_inside(wall) else wall for wall in draft.walls)
    draft.stairs = tuple(s for s in draft.stairs if not (_is_on(s, storey) and window.contains(s.shape)))
    draft.stair_links = [link for link in draft.stair_links if link.a not in rooms and link.b not in rooms]
    for room in rooms:
        draft.put(room, _moved_space(draft.spaces[room], motion))

    def follow(doubts: Iterable[str]) -> Iterable[str]:
        for doubt in doubts:
            place = doubt.place if isinstance(doubt, Reason) else None
            inside = place and place.storey == storey and shapely.contains_xy(window, place.x, place.y)
            yield _moved_doubt(doubt, motion) if inside else doubt

    draft.doubts = list(follow(draft.doubts))
    draft.dwellings = [each._replace(doubts=tuple(follow(each.doubts))) for each in draft.dwellings]
    underlays = []
    for underlay in draft.underlays:
        if underlay.storey != storey:
            underlays.append(underlay)
            continue
        lines = shapely.get_parts(underlay.lines)
        own = shapely.contains(window, lines)
        texts = [each for each in underlay.captions if shapely.contains_xy(window, each.x, each.y)]
        left = tuple(each for each in underlay.captions if each not in texts)
        underlays.append(Underlay(shapely.MultiLineString(list(lines[~own])), left, storey))
        underlays.append(
            _moved_underlay(Underlay(shapely.MultiLineString(list(lines[own])), tuple(texts), storey), motion)
        )
    draft.underlays = tuple(underlays)


def _still_disagrees(draft: Draft, doubt: Reason) -> bool:
    """Whether the room that a doubt points at still differs from the area that is written in it."""
    rooms = (
        draft.spaces[room] for room in answers.named_rooms(draft, doubt) if doubt.code == "size_disagrees"
    )
    ratios = (space.polygon.area / space.declared_area for space in rooms if space.declared_area)
    return any(not 1 / STAMP_ERROR <= ratio <= STAMP_ERROR for ratio in ratios)


def _is_on(stair: Stair, storey: int) -> bool:
    return storey in (stair.lower, stair.upper)


def _footprint(spaces: Iterable[TypedSpace]) -> BaseGeometry:
    """The floor that some spaces and the walls between them cover."""
    built = [space.polygon for space in spaces if space.use not in UNBUILT]
    return shapely.union_all(shapely.buffer(built, 0.2, join_style="mitre")).buffer(-0.2, join_style="mitre")


def _all_gaps(building: Building) -> list[Gap]:
    return [*(gap for _, gap in building.openings), *building.unpaired_gaps]


def _moved(things: Iterable[Shaped], motion: Motion) -> tuple[Shaped, ...]:
    listed = list(things)
    pairs = zip(listed, motion.shapes([each.shape for each in listed]), strict=True)
    return tuple(each._replace(shape=shape, storey=each.storey + motion.storeys) for each, shape in pairs)


def _moved_space(space: Any, motion: Motion) -> Any:
    """A `Space` or a `TypedSpace`, moved."""
    return space._replace(polygon=motion.shapes(space.polygon), storey=space.storey + motion.storeys)


def _moved_doubt(doubt: str, motion: Motion) -> str:
    if not (isinstance(doubt, Reason) and doubt.place):
        return doubt
    return doubt.at(*motion.point(doubt.place[:2]), doubt.place.storey + motion.storeys)


def _moved_underlay(underlay: Underlay, motion: Motion) -> Underlay:
    """An underlay that is shifted and scaled, but not turned."""
    captions = (
        Caption(c.text, *motion.point((c.x, c.y)), c.height * motion.scale, c.angle)
        for c in underlay.captions
    )
    return Underlay(motion.shapes(underlay.lines), tuple(captions), underlay.storey + motion.storeys)


def _moved_view(view: SpareView, motion: Motion) -> SpareView:
    return view._replace(
        underlay=_moved_underlay(view.underlay, motion),
        spaces=tuple(_moved_space(space, motion) for space in view.spaces),
        gaps=_moved(view.gaps, motion),
        walls=_moved(view.walls, motion),
        stairs=tuple(motion.shapes(list(view.stairs))),
    )
