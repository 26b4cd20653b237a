"""Taking a removed plan's rooms out of a building as it was read, and out of its edits."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import shapely
from shapely.affinity import scale

from rfpa_catalog.building.building import Building, without_spaces
from rfpa_catalog.building.edits.edited import EditedBuilding
from rfpa_catalog.building.edits.marks import outline_of
from rfpa_catalog.building.edits.values import AddRoom, Edit, Mark, changed
from rfpa_catalog.reasons import Reason


class Erasure:
    """Some rooms of an edited building, as they lie in the building that was read.

    Args:
        rooms: Their indexes in the draft, in which the spaces that were read come first.
        needed: Those of other plans. A space that was read stays if one of these was divided from it.
    """

    def __init__(self, edited: EditedBuilding, rooms: Collection[int], needed: Collection[int]) -> None:
        self._as_read, draft = edited.as_read, edited.draft
        read, factor = self._as_read.spaces, 1 / edited.scale

        def as_read(index: int) -> tuple[int, shapely.Polygon]:
            space = read[index] if index < len(read) else draft.spaces[index]
            polygon = (
                space.polygon if index < len(read) else scale(space.polygon, factor, factor, origin=(0, 0))
            )
            return space.storey, polygon

        shown = _Area((draft.spaces[index].storey, draft.spaces[index].polygon) for index in rooms)
        joined = [i for i in draft.gone if shown.holds_shape(draft.spaces[i].storey, draft.spaces[i].polygon)]
        parts = [as_read(index) for index in needed if index >= len(read)]
        taken = [
            index
            for index in (*rooms, *joined)
            if not any(_Area([as_read(index)]).holds_shape(*part) for part in parts)
        ]
        self._spaces = {index for index in taken if index < len(read)}
        self._area = _Area(map(as_read, taken))

    def building(self) -> Building:
        """The building as it was read, without these rooms, their doors, their stairs and their doubts."""
        building, gone = self._as_read, self._spaces
        if not gone:
            return building
        others = {index for dwelling in building.dwellings for index in dwelling.spaces} - gone
        openings = (
            (opening, gap)
            for opening, gap in building.openings
            if gone.isdisjoint(opening.rooms) or others.intersection(opening.rooms)
        )
        stairs = (each for each in building.stairs if not self._area.holds_shape(each.lower, each.shape))
        doubts = (
            each
            for each in building.doubts
            if not (isinstance(each, Reason) and each.place and self._area.holds(*each.place))
        )
        left = replace(
            building, openings=tuple(openings), stairs=tuple(stairs), doubts=tuple(doubts), warnings=()
        )
        return without_spaces(left, gone)

    def edits(self, edits: Iterable[Edit]) -> tuple[Edit, ...]:
        """Stored edits without their marks of these rooms, and without those that were about these rooms."""
        return tuple(left for edit in edits if (left := self._edit(edit)))

    def _edit(self, edit: Edit) -> Edit | None:
        left = {
            key: tuple(mark for mark in marks if not self._holds(mark))
            for key in ("rooms", "beside")
            if (marks := getattr(edit, key, ()))
        }
        if isinstance(edit, AddRoom) and self._area.holds_shape(edit.storey, outline_of(edit.outline)):
            return None
        target = getattr(edit, "to", None)
        return None if left.get("rooms") == () or (target and self._holds(target)) else changed(edit, **left)

    def _holds(self, mark: Mark) -> bool:
        return self._area.holds(mark.x, mark.y, mark.storey)


class _Area:
    """Outlines, each on its storey."""

    def __init__(self, outlines: Iterable[tuple[int, shapely.Polygon]]) -> None:
        self._outlines = list(outlines)
        self._tree = shapely.STRtree([polygon for _, polygon in self._outlines])

    def holds(self, x: float, y: float, storey: int) -> bool:
        return any(self._outlines[i][0] == storey for i in self._tree.query(shapely.Point(x, y), "within"))

    def holds_shape(self, storey: int, shape: shapely.Geometry) -> bool:
        """Whether it holds a point in the middle of the shape."""
        inside = shapely.point_on_surface(shape)
        return not inside.is_empty and self.holds(inside.x, inside.y, storey)
