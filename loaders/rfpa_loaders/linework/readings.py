"""Which reading of a part of a sheet is kept: its outlines, or the rooms that are traced from its names."""

from __future__ import annotations

from collections.abc import Sequence

import shapely

from rfpa_catalog.building.rating import rate
from rfpa_catalog.layout import Layout
from rfpa_loaders.linework.captions import Caption
from rfpa_loaders.linework.labels import ROOM_USES, SLEEPING
from rfpa_loaders.linework.outlined_rooms import outlined_rooms
from rfpa_loaders.linework.outlines import Outline
from rfpa_loaders.linework.rooms import Rooms
from rfpa_loaders.linework.sheet import Sheet
from rfpa_loaders.linework.traced_rooms import traced_rooms

# Of its rooms' names:
_MOSTLY = 0.6  # lie in outlines, for those to be a reading at all
_NEARLY_ALL = 0.75  # have an outline to themselves, for a layer of rooms to be taken at its word
_RATED = "living", "bedroom", "bathroom", "kitchen", "balcony"  # each counts 1 in a trusted dwelling
_CORNERS = "storage", "study"  # the uses that a corner of a bedroom may be named for
_UNWALLED = 0.03  # m between two rooms
_OPEN_PLAN = 3  # names may share one outline: living, dining and kitchen


def find_rooms(sheet: Sheet, captions: Sequence[Caption], outlines: Sequence[Outline]) -> Rooms:
    """The reading of a part of a sheet that passes the checks best.

    Outlines on a layer of rooms are taken at their word, if nearly every name has one. Others may be floor
    finishes or the inner faces of walls, so unless they pass every check they compete with the traced rooms.
    """
    names = [caption for caption in captions if caption.use in ROOM_USES]
    held = [sum(name.use in ROOM_USES for name in outline.names) for outline in outlines]
    drawn_as_rooms = any(outline.trusted or (outline.called and not names) for outline in outlines)
    if not drawn_as_rooms and (not outlines or sum(held) < _MOSTLY * len(names)):
        return _traced(sheet, captions, outlines)
    outlined = outlined_rooms(sheet, captions, outlines)
    if drawn_as_rooms and sum(count for count in held if count <= _OPEN_PLAN) >= _NEARLY_ALL * len(names):
        return outlined
    rating, all_held = _rating(outlined, sheet), sum(held) >= len(names)
    if all_held and rating >= sum(name.use in _RATED for name in names):
        return outlined
    traced = _traced(sheet, captions, outlines)
    rival = _rating(traced, sheet)
    return traced if rival > rating or (rival == rating > 0 and not all_held) else outlined


def _traced(sheet: Sheet, captions: Sequence[Caption], outlines: Sequence[Outline]) -> Rooms:
    """The traced rooms. If they are in doubt, names that may mark a bedroom's furniture are tried without."""
    rooms = traced_rooms(sheet, captions, outlines)
    if not (rooms.doubts and (things := _things_in_bedrooms(rooms))):
        return rooms
    plainer = traced_rooms(sheet, [caption for caption in captions if caption not in things], outlines)
    return plainer if len(plainer.doubts) < len(rooms.doubts) else rooms


def _things_in_bedrooms(rooms: Rooms) -> set[Caption]:
    """Each "BED", "STUDY" or "WARDROBE" with no size, that no wall parts from a bedroom's own name.

    One "BED", or one of several that name rooms, may be a bedroom whose wall was missed.
    """

    def is_thing(caption: Caption) -> bool:
        return not caption.stated and (caption.use in _CORNERS or caption.name.casefold() == "bed")

    bedrooms = {
        room
        for room, own in enumerate(rooms.captions)
        if any(caption.use in SLEEPING and not is_thing(caption) for caption in own)
    }
    polygons = rooms.polygons
    first, second = shapely.STRtree(polygons).query(polygons, "dwithin", _UNWALLED)
    open_to = {b for a, b in zip(first.tolist(), second.tolist(), strict=True) if a in bedrooms}
    things = {caption for room in open_to for caption in rooms.captions[room] if is_thing(caption)}
    beds = {
        caption for own in rooms.captions for caption in own if is_thing(caption) and caption.use in SLEEPING
    }
    return things if len(beds) > 1 and beds <= things else things - beds


def _rating(rooms: Rooms, sheet: Sheet) -> float:
    layout = Layout(rooms.spaces, rooms.gaps, walls=rooms.walls, building=True, doubts=[*rooms.doubts])
    layout.open_within, layout.doors_known = rooms.open_within, rooms.doors_known
    layout.traced = True
    return rate(layout, sheet.profile)
