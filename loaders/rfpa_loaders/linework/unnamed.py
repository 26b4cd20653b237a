"""What a space with no name is: by what stands in it, or else by its doors, its windows and its shape."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import shapely

from rfpa_catalog.building.review import LARGEST_BEDROOM
from rfpa_catalog.reading.names import HABITABLE_AREA
from rfpa_loaders.linework.cuts import Cut
from rfpa_loaders.linework.doors import Way
from rfpa_loaders.linework.fittings import Fitting
from rfpa_loaders.linework.lines import grown, united
from rfpa_loaders.linework.regions import SMALLEST_BEDROOM, WIDEST_CORRIDOR, Border, Region
from rfpa_loaders.linework.room_names import INDOORS, PRIVATE

_LARGEST_BATHROOM, _LARGEST_BALCONY, _LARGEST_DUCT = 12.0, 25.0, 7.0  # m²
_ROUND_A_BED = 4.0  # m² of free floor
_WET = ("wc", "bath", "shower", "hob", "sink", "fridge")
_BEDHEAD = 0.4  # m from the wall
LARGEST_ROOM = 90.0  # m²
_WALL, _FRENCH_WINDOW, _SHALLOWEST_BALCONY = 0.45, 1.2, 0.9  # m
_THICKEST_PARAPET = 0.27  # m
_COMPACT = 0.7  # of its convex hull: the least that a room to live in fills
_BEYOND_A_ROOM = ("bathroom", "balcony", "storage", "other")
# The greatest share of a balcony's outline that has rooms behind it: with a window onto it, and with none.
_INSET, _JUTTING = 0.6, 0.5
_RAILING = 0.22  # the least share of a balcony's outline that is open to the outside


def kinds_in(
    outline: shapely.Polygon, fittings: Sequence[Fitting], places: shapely.STRtree, named: bool
) -> set[str]:
    """The kinds of fitting in a room. `places` holds their middles.

    A shape is taken for a lavatory only in a small room with no name, for a chair is like one. It is taken
    for a bed only where it stands against a wall, in a room that has space for it and no other use.
    """
    inside = [fittings[each] for each in places.query(outline, "contains")]
    kinds = {each.kind for each in inside if not each.by_shape or each.kind not in ("wc", "bed")}
    shaped = [each for each in inside if each.by_shape]
    if not named and outline.area <= _LARGEST_BATHROOM and any(each.kind == "wc" for each in shaped):
        kinds.add("wc")
    if kinds.isdisjoint(_WET) and any(
        each.kind == "bed" and _is_bed_in(each.shape, outline) for each in shaped
    ):
        kinds.add("bed")
    return kinds


def _is_bed_in(bed: shapely.Polygon, outline: shapely.Polygon) -> bool:
    fits = outline.area > _ROUND_A_BED + bed.area and (bed & outline).area > 0.85 * bed.area
    return bool(fits and outline.exterior.dwithin(bed, _BEDHEAD))


def use_by_place(
    room: Region,
    outlines: Mapping[Region, shapely.Polygon],
    uses: Mapping[Region, str | None],
    ways: Sequence[Way],
    borders: Sequence[Border],
    walls: shapely.Geometry,
    *,
    lived_in: bool,
) -> str | None:
    """`outside` for a yard, or the use that a space's doors, windows and shape show, if any.

    One that is `lived_in`, having a bed or a hob, is a yard only if several rooms have windows onto it.
    """
    place = _Place(room, outlines, uses, ways, borders)
    outline, doors = outlines[room], place.doors
    if lived_in:
        return "outside" if len(place.overlooking) > max(1, len(doors)) and not place.dependants else None
    if place.is_balcony() and not _is_walled_in(outline, walls):
        return "balcony"
    if place.is_outdoors():
        return "outside"
    if not doors:
        return "shaft" if outline.area < _LARGEST_DUCT else None
    narrow = grown(outline, -WIDEST_CORRIDOR / 2).area < 0.02 * outline.area
    main = sum(uses.get(each) not in _BEYOND_A_ROOM for each in doors)
    if len(doors) >= (2 if narrow else 4) or (main > 1 and main + place.is_porch > 2):
        return "hall"
    suite = len(doors) == 2 and [uses.get(each) for each in place.dependants] == ["bathroom"]
    compact = outline.area > _COMPACT * outline.convex_hull.area
    if suite and compact and place.is_lit and HABITABLE_AREA <= outline.area <= LARGEST_BEDROOM:
        return "bedroom"
    # Eaves and lumber rooms have no shape to put a bed in.
    return "storage" if len(doors) == 1 and not compact and outline.area <= LARGEST_BEDROOM else None


def _is_walled_in(outline: shapely.Polygon, walls: shapely.Geometry) -> bool:
    """Whether most of a space has walls round it that are thicker than a parapet, as a lift has."""
    around = grown(outline, _THICKEST_PARAPET).exterior
    return bool((around & walls).length > around.length / 2)


class _Place:
    """What surrounds a space.

    Attributes:
        doors, overlooking: The rooms that have a way into it, and a window onto it.
        is_lit, has_windows: It seems to have a window to the open air, and the source says that it has.
        is_roomy: It is large and wide enough for a bedroom.
        is_porch: It has a door to the outside.
        dependants: Those of the first that are bedrooms, bathrooms or kitchens, and that only it leads to.
        unwalled, backed: The shares of its outline that are open to the outside, and have rooms behind.
    """

    def __init__(
        self,
        room: Region,
        outlines: Mapping[Region, shapely.Polygon],
        uses: Mapping[Region, str | None],
        ways: Sequence[Way],
        borders: Sequence[Border],
    ) -> None:
        def beyond(side: Region, *, windows: bool) -> set[Region]:
            own = (way.border.sides for way in ways if (way.kind == "window") == windows)
            return {each for sides in own if side in sides for each in sides} - {side}

        self.outline, self.uses = outlines[room], uses
        self.borders = [
            (each, each.other if each.one is room else each.one) for each in borders if room in each.sides
        ]
        self.doors = beyond(room, windows=False) & outlines.keys()
        self.overlooking = beyond(room, windows=True) & outlines.keys()
        self.is_lit = any(each.outside or uses.get(each) == "balcony" for each in beyond(room, windows=True))
        self.has_windows = any(each.cut.holds == "window" and side.outside for each, side in self.borders)
        self.is_porch = any(
            each.cut.holds not in ("", "window") and side.outside for each, side in self.borders
        )
        self.is_roomy = (
            self.outline.area > SMALLEST_BEDROOM and not grown(self.outline, -WIDEST_CORRIDOR / 2).is_empty
        )
        self.dependants = [
            each
            for each in self.doors
            if uses.get(each) in (*PRIVATE, "kitchen")
            if all(side is room or uses.get(side) in _BEYOND_A_ROOM for side in beyond(each, windows=False))
        ]
        others = np.array([each for each in outlines.values() if each is not self.outline])
        self.embraced = shapely.area(
            others[shapely.contains(self.outline.convex_hull, shapely.centroid(others))]
        ).sum()
        self.unwalled = (
            sum(each.width for each, side in self.borders if side.outside and self._is_edge(each.cut))
            / self.outline.length
        )
        behind = united(grown(others[shapely.dwithin(others, self.outline, _WALL)], _WALL))
        self.backed = (self.outline.exterior & behind).length / self.outline.length

    def is_balcony(self) -> bool:
        """Whether it is small, railed or jutting, and reached only from one or two main rooms."""
        wide_glazing = {
            side for each, side in self.borders if each.cut.lines > 1 and each.width > _FRENCH_WINDOW
        }
        users = self.doors or (wide_glazing & self.overlooking if len(self.overlooking) == 1 else set())
        past_railing = self._is_past_railing()
        main = any(self.uses.get(each) in INDOORS and self.uses[each] != "bathroom" for each in users)
        if (
            not main
            or self.is_porch
            or self.has_windows
            or past_railing
            or self.outline.area > _LARGEST_BALCONY
            or len(self.overlooking) > 2
        ):
            return False
        if not self.doors:
            exposed = self.unwalled > _RAILING or (self.backed < _JUTTING and not self.is_roomy)
            return exposed and not grown(self.outline, -_SHALLOWEST_BALCONY / 2).is_empty
        hung = any(
            each.cut.holds or each.cut.origin == "jambs" for each, side in self.borders if side in users
        )
        return hung and self._is_exposed() and self.embraced < self.outline.area / 3

    def is_outdoors(self) -> bool:
        """Whether it is a yard, a porch or a light well. What is the way to a bedroom seldom is."""
        area, doors = self.outline.area, len(self.doors)
        if area > LARGEST_ROOM and doors < area / _LARGEST_BALCONY:
            return True
        if len(self.overlooking) > doors:
            return True
        if len(self.dependants) > 1 and self.unwalled < _RAILING:
            return False
        like_a_room = self.is_roomy and doors and area > _COMPACT * self.outline.convex_hull.area
        if (self.has_windows or like_a_room) and self.unwalled < _RAILING and len(self.overlooking) < 2:
            return False
        wraps = self.embraced > area / 3 and doors <= 1 + bool(self.overlooking)
        exposed = self._is_exposed() and (
            self.is_porch or area > _LARGEST_BALCONY or self.unwalled > _RAILING
        )
        return wraps or self._is_past_railing() or bool(doors and exposed)

    def _is_edge(self, cut: Cut) -> bool:
        """Whether a cut is the edge of the floor, and no door or window with wall beside it."""
        side = np.ptp(shapely.get_coordinates(self.outline) @ cut.direction)
        return not cut.holds and (cut.origin != "jambs" or cut.length > side - _WALL)

    def _is_exposed(self) -> bool:
        """Whether it lies open on one side, or juts out within a parapet and is too small to sleep in."""
        glazed = self.overlooking or any(
            each.cut.lines > 1 and side in self.doors for each, side in self.borders
        )
        juts = len(self.doors) == 1 and not self.is_roomy and self.backed < (_INSET if glazed else _JUTTING)
        return juts or (self.unwalled > _RAILING and len(self.doors) <= 2)

    def _is_past_railing(self) -> bool:
        railed = (side for each, side in self.borders if each.cut.origin == "line" and not each.cut.holds)
        return any(self.uses.get(side) == "balcony" for side in railed)
