"""The views of a sheet: rooms that are drawn together, with the title by them and the doubts about them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from rfpa_catalog.building.labels import label_doubts
from rfpa_catalog.reading.names import has_kitchen, space_use
from rfpa_catalog.reading.profile import Profile
from rfpa_catalog.reading.vocabulary import spaced
from rfpa_catalog.reading.words import UNKNOWN, read_terms
from rfpa_catalog.reasons import Place, Reason
from rfpa_loaders.linework.captions import Caption
from rfpa_loaders.linework.clusters import cheapest_pairs, near_each_other
from rfpa_loaders.linework.labels import ROOM_USES, SLEEPING, Label, points
from rfpa_loaders.linework.rooms import Rooms
from rfpa_loaders.linework.scale import Scale
from rfpa_loaders.linework.titles import is_title, shows_no_plan, variant
from rfpa_loaders.storey_titles import storey_number
from rfpa_loaders.storeys import Storey

_APART = 0.9  # m: rooms that are further than this from each other, with no wall to both, are in two views
_STAIR_REACH = 2.0  # m
_STRAY_REACH = 3.0  # m: a name this near a view, and in none of its rooms, is a room that it lacks
_TITLE_REACH = 30.0  # m: past its dimensions and its plot to the title under a plan
_TITLE_LINES = 2.6  # heights of a letter, from one line of a title to the next
_NO_PLAN_REACH = 8.0  # m: a section's title stands right by it
_SLIGHT = 0.3  # how much it counts that a shed or a roof has its title, against a plan
_HEADING = 1.4  # times the tallest name in a room: what is taller, and in no room, is a heading
_PAGE = 100.0  # m: how far apart two pages count as


@dataclass(eq=False)
class View:
    """Rooms that are drawn together, in the metres of their sheet.

    Attributes:
        uses: Those of its rooms, and "kitchen" if one is cooked in.
        reading: The reading that its rooms are from.
        level: The storey that its title names, or that it is found to be.
        north: Its sheet's, with its origin in words.
        copies: The views that show it once more.
        laid: Its storey, moved over the others of its building.
    """

    storey: Storey
    uses: set[str | None]
    captions: list[Caption]
    reading: Rooms
    page: int = 0
    scale: Scale = field(default_factory=lambda: Scale(1.0, ""))
    north: tuple[float | None, str] = (None, "")
    title: str = ""
    level: int | None = None
    copies: list[View] = field(default_factory=list)
    laid: Storey | None = None

    @cached_property
    def box(self) -> BaseGeometry:
        """The rectangle round its rooms."""
        return shapely.box(*shapely.total_bounds([space.polygon for space in self.storey.spaces]))

    @property
    def lived_in(self) -> bool:
        """Whether it has a room that only a dwelling has."""
        return not self.uses.isdisjoint(("living", "kitchen", *SLEEPING))

    @property
    def kitchens(self) -> int:
        """How many kitchens are named in it."""
        return sum(caption.use == "kitchen" for caption in self.captions)

    @property
    def has_stair(self) -> bool:
        """Whether a stair is drawn or named on it."""
        return bool(self.storey.stairs or self.storey.stairwells)

    @cached_property
    def has_doors(self) -> bool:
        """Whether any door is drawn in it as a plan draws doors."""
        hinges = np.reshape(self.reading.swings, (-1, 2))
        return bool(shapely.contains_xy(self.box.buffer(_APART / 2), *hinges.T).any())

    @property
    def names(self) -> set[str]:
        """Its rooms' names."""
        return {space.name.casefold() for space in self.storey.spaces if space.name}

    @property
    def called(self) -> str:
        """What a message calls it."""
        return self.title or min(self.names, default="")

    def distance(self, other: View) -> float:
        """The metres between two views. Those on different pages are far apart, in the pages' order."""
        return _PAGE * abs(self.page - other.page) or float(self.box.distance(other.box))

    def take_in(self, other: View) -> None:
        """Add another part of the same storey."""
        lists = ("spaces", "gaps", "walls", "stairs", "stairwells", "doubts")
        joined: dict[str, Any] = {
            key: getattr(self.storey, key) + getattr(other.storey, key) for key in lists
        }
        self.storey = replace(self.storey, **joined)
        self.uses |= other.uses
        self.box = self.box.union(other.box).envelope


def split_into_views(rooms: Rooms, profile: Profile) -> list[View]:
    """The groups of rooms that are drawn together. A group with no room to go by is a table or a key."""
    polygons, spaces = rooms.polygons, rooms.spaces
    uses = [space_use(space, profile) for space in spaces]
    tree, walls = shapely.STRtree(polygons), np.array([wall.shape for wall in rooms.walls], object)
    groups = near_each_other(polygons, _APART)
    if len(groups) > 1:  # a corridor or a stairwell may be no room, but it has walls
        near = np.unique(tree.query(walls, predicate="dwithin", distance=_APART)[0])
        ties = np.concatenate([polygons, walls[near], np.array(rooms.stairs, object)])
        groups = [group[group < len(spaces)] for group in near_each_other(ties, _APART)]
    views, storey_of = [], {}
    named = any(rooms.captions)
    for group in (group.tolist() for group in groups):
        if any(rooms.outlined or rooms.captions[i] or (uses[i] in ROOM_USES and not named) for i in group):
            wells = [spaces[i].polygon for i in group if uses[i] == "stair"]
            storey = Storey([spaces[i] for i in group], stairwells=wells)
            cooks = any(has_kitchen(name) for i in group for name in (spaces[i].name, *spaces[i].other_names))
            own = {uses[i] for i in group} | ({"kitchen"} if cooks else set())
            views.append(View(storey, own, [each for i in group for each in rooms.captions[i]], rooms))
            storey_of.update(dict.fromkeys(group, storey))

    def beside(shapes: Sequence[Any], reach: float) -> list[tuple[int, Storey]]:
        pairs = tree.query_nearest(np.array(shapes, dtype=object), max_distance=reach, all_matches=False)
        return [(shape, storey_of[room]) for shape, room in pairs.T.tolist() if room in storey_of]

    for index, storey in beside([gap.shape for gap in rooms.gaps], _APART):
        storey.gaps.append(rooms.gaps[index])
    for index, storey in beside(list(walls), _APART):
        storey.walls.append(rooms.walls[index])
    for index, storey in beside(rooms.stairs, _STAIR_REACH):
        storey.stairs.append(rooms.stairs[index])
    places = [shapely.Point(doubt.place[:2]) for doubt in rooms.doubts if doubt.place]
    for index, storey in beside(places, _STRAY_REACH):
        storey.doubts.append(rooms.doubts[index])
    return views


def check_names(views: Sequence[View], captions: Sequence[Caption], profile: Profile) -> list[Caption]:
    """Doubt each view in which a name lies in no room, or two in one. Returns the names near no view."""
    placed = {caption.written_at or caption.point for view in views for caption in view.captions}
    layers = {caption.layer for view in views for caption in view.captions}
    tallest = max((caption.height for view in views for caption in view.captions), default=np.inf)
    captions = [caption for caption in captions if caption.height < _HEADING * tallest]
    boxes = shapely.STRtree([view.box for view in views])
    strays = [each for each in captions if each.point not in placed and each.use in ROOM_USES and each.plain]
    nearest = dict(
        boxes.query_nearest(points(strays), max_distance=_STRAY_REACH, all_matches=False).T.tolist()
    )
    for index, view in enumerate(views):
        missed = [strays[i] for i, near in nearest.items() if near == index and strays[i].layer in layers]
        polygons = shapely.union_all([space.polygon for space in view.storey.spaces])
        if not any(map(_has_other_words, view.captions)):  # then "KITCHEN - GRANITE" beside it is a note
            hull = polygons.convex_hull
            missed = [
                each
                for each in missed
                if not _has_other_words(each) or hull.contains(shapely.Point(each.point))
            ]
        places = [
            (each.name, Place(*(each.centre if shapely.contains_xy(polygons, *each.centre) else each.point)))
            for each in (*view.captions, *missed)
        ]
        doubted = {doubt.code for doubt in view.storey.doubts}
        doubts = label_doubts(places, view.storey.spaces, profile)
        view.storey.doubts += [doubt for doubt in doubts if doubt.code not in doubted]
        view.reading.warnings += [
            Reason("name_outside_rooms", name=each.name)
            for each in missed
            if each.use not in (*SLEEPING, "living", "kitchen")
        ]
    return [stray for index, stray in enumerate(strays) if index not in nearest]


def _has_other_words(caption: Caption) -> bool:
    return caption.use in ROOM_USES and UNKNOWN in read_terms(caption.name)


def give_titles(views: Sequence[View], labels: Sequence[Label]) -> None:
    """Give each view a title, so that all together lie nearest: one between two views belongs to only one.

    A page with one view may have its title anywhere, such as in the title block. One with no title may
    have a name, such as "House B".
    """
    _give(views, _titles(labels))
    if len(untitled := [view for view in views if not view.title]) > 1:
        _give(untitled, [label for label in labels if variant(label.text) == spaced(label.text)])


def _give(views: Sequence[View], titles: Sequence[Label]) -> None:
    rooms = shapely.STRtree([space.polygon for view in views for space in view.storey.spaces])
    indoors = set(rooms.query(points(titles), predicate="within")[0].tolist())
    titles = [title for index, title in enumerate(titles) if index not in indoors]
    if not titles or not views:
        return
    # A section's level marks and a section line's tag are in smaller letters than the titles of views.
    heights = np.array([title.height for title in titles])
    apart = np.array([[_title_distance(title, view) for title in titles] for view in views])
    storeyed = np.array([storey_number(title.text) is not None for title in titles])
    no_plan = np.array([shows_no_plan(title.text) for title in titles])
    slight = np.array([len(view.storey.spaces) < 2 or not view.lived_in for view in views])
    reach = np.where(no_plan, _NO_PLAN_REACH, _TITLE_REACH)
    cost = np.where(apart < reach, apart, 2 * _TITLE_REACH) + 3.0 * ~storeyed - 4.0 * heights / heights.max()
    for view, title in cheapest_pairs((cost - 2 * _TITLE_REACH) * np.where(slight, _SLIGHT, 1.0)[:, None]):
        if apart[view, title] < reach[title] or (
            (~slight).sum() == 1 and not slight[view] and not no_plan[title]
        ):
            views[view].title = titles[title].text
            views[view].level = storey_number(titles[title].text)


def _titles(labels: Sequence[Label]) -> list[Label]:
    """The titles on a sheet, each with the lines of its own size that stand right over and under it."""
    titles, taken = [], set[Label]()
    spots = shapely.STRtree(shapely.points(np.reshape([label.centre for label in labels], (-1, 2))))
    for title in (label for label in labels if not label.words and is_title(label.text)):
        if title in taken:
            continue
        near = (labels[i] for i in spots.query(shapely.Point(title.centre), "dwithin", title.width).tolist())
        lines = [
            line
            for line in near
            if abs(title.offset(line)[1]) < _TITLE_LINES * title.height
            and 0.6 < line.height / title.height < 1.7
            and len(line.text) > 2
        ]
        taken.update(lines)
        titles.append(
            title._replace(
                text=" ".join(line.text for line in sorted(lines, key=lambda line: title.offset(line)[::-1]))
            )
        )
    return titles


def _title_distance(title: Label, view: View) -> float:
    """The metres from a title to a view. Titles stand under their views, so any other way counts for more."""
    corners = shapely.get_coordinates(view.box) - title.centre
    right, up = corners @ (title.up[1], -title.up[0]), corners @ title.up
    aside = max(right.min() - title.width / 2, -right.max() - title.width / 2, 0)
    return float(np.hypot(1.5 * aside, max(up.min(), -1.5 * up.max(), 0)))
