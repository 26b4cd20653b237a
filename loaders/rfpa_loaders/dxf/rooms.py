"""Finding a drawing's rooms: from their outlines where it has them, else from its walls."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from rfpa_catalog import limits
from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.layout import Gap
from rfpa_catalog.reading.profile import Profile
from rfpa_loaders.dxf.enclosures import enclosed_rooms
from rfpa_loaders.dxf.labels import ROOM_USES, Label, points, read_labels, room_names
from rfpa_loaders.dxf.openings import Swing, find_openings, find_swings, settle_openings
from rfpa_loaders.dxf.outlines import (
    Outline,
    choose_rooms,
    lettering_excess,
    on_other_layers,
    on_room_layers,
    write_names_in,
)
from rfpa_loaders.dxf.sheet import Sheet
from rfpa_loaders.dxf.strokes import CURVES, DRAWN, FILLS, Points, Shapes, is_closed, segments
from rfpa_loaders.dxf.units import judge_unit

_ADVICE = "draw each room as a closed polyline with its name inside, or name its layers in a profile"
_MOST_WALLS = 200_000  # straight pieces


@dataclass
class Rooms:
    """A drawing's rooms and what goes with them, in metres.

    Attributes:
        flats: Outlines that go round several rooms.
        traced: The drawing has no outlines, and the rooms are from its walls.
    """

    outlines: list[Outline]
    flats: list[BaseGeometry]
    labels: list[Label]
    walls: list[Points]
    unit_origin: str
    traced: bool = False
    gaps: list[Gap] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def polygons(self) -> Shapes:
        """The rooms' polygons."""
        return np.array([outline.polygon for outline in self.outlines], dtype=object)


def find_rooms(sheet: Sheet, profile: Profile) -> Rooms:
    """Find the rooms, doors and windows, and set the sheet's unit.

    Raises:
        UnreadableError: There are no rooms to be found.
    """
    labels = _labels(sheet, profile)
    names = room_names(labels)
    outlines = _candidates(sheet, names, profile)
    if (excess := lettering_excess(outlines, names)) > 1:
        labels = [label.shrunk(1 / excess) for label in labels]
        names = room_names(labels)
    swings = find_swings(sheet, "doors" in profile.layers)
    write_names_in(outlines, names or _unknown_names(labels))
    leaves = [swing.radius for swing in swings if not swing.loose]
    judged = judge_unit(sheet, [outline.polygon for outline in outlines if not outline.boxed], labels, leaves)
    sheet.unit, origin = (profile.unit, "the profile") if profile.unit else judged
    for outline in outlines:
        outline.polygon = _in_metres(outline.polygon, sheet)
    labels = [label.scaled(sheet.unit) for label in labels]

    chosen, gross = choose_rooms(outlines)
    flats = [outline.polygon for outline in gross]
    flats += [
        _in_metres(area, sheet) for mark in sheet.drawn("dwellings", "gross") for area in mark.outlines()
    ]
    rooms = Rooms(chosen, flats, labels, sheet.strokes("walls"), origin)
    _complete_from_walls(rooms, sheet, swings)
    if not _is_a_plan(rooms.outlines, bool(names)):
        raise UnreadableError(_why_no_rooms(sheet, names))
    gaps = find_openings(sheet, swings, segments(rooms.walls), rooms.polygons)
    rooms.gaps = settle_openings(gaps, rooms.polygons)
    return rooms


def _labels(sheet: Sheet, profile: Profile) -> list[Label]:
    """The text that is shown. If it names no room, hidden room stamps count, then text on any layer."""
    stamps = [mark for mark in sheet.hidden if mark.role in ("rooms", "names") and mark.kind not in DRAWN]
    shown = read_labels(sheet.texts, profile)
    if room_names(shown):
        return shown
    if room_names(hidden := read_labels(stamps, profile)):
        return shown + hidden
    anywhere = read_labels((replace(mark, role="") for mark in sheet.texts), profile)
    return anywhere if len(room_names(anywhere)) > 2 else shown


def _candidates(sheet: Sheet, names: Sequence[Label], profile: Profile) -> list[Outline]:
    """The outlines that may be rooms. Other layers are left unread where those of rooms hold every name."""
    outlines = on_room_layers(sheet.drawn("rooms"), profile)
    if not outlines:  # they are often switched off for printing
        outlines = on_room_layers([m for m in sheet.hidden if m.role == "rooms" and m.kind in DRAWN], profile)
    if "rooms" not in profile.layers:
        complete = bool(outlines) and not _strays(names, outlines)
        outlines += on_other_layers(sheet, profile, only_called=complete)
    if len(outlines) > 4 * limits.SPACES:
        raise UnreadableError(f"it has {len(outlines):,} closed outlines; name its room layers in a profile")
    return outlines


def _unknown_names(labels: Sequence[Label]) -> list[Label]:
    """Where no name is recognised, any short words may be names, to be reported and mapped in a profile."""
    return [label for label in labels if label.words]


def _in_metres(shape: shapely.Polygon, sheet: Sheet) -> shapely.Polygon:
    return shapely.transform(shape, lambda corners: corners * sheet.unit).simplify(1e-4)


def _strays(names: Sequence[Label], outlines: Sequence[Outline]) -> list[Label]:
    """The names that lie in no outline."""
    tree = shapely.STRtree([outline.polygon for outline in outlines])
    placed = set(tree.query(points(names), predicate="within")[0].tolist())
    return [name for index, name in enumerate(names) if index not in placed]


def _complete_from_walls(rooms: Rooms, sheet: Sheet, swings: Sequence[Swing]) -> None:
    """Trace the rooms whose names lie in no outline; or all rooms, if the outlines hold few of the names."""
    names = room_names(rooms.labels)
    strays = _strays(names, rooms.outlines)
    if not any(name.use in ROOM_USES for name in strays):
        return
    outlined = any(room.trusted for room in rooms.outlines) or len(strays) < 0.4 * len(names)
    walls = rooms.walls or ([] if outlined else _plain_lines(sheet))
    pieces = segments(walls)
    if not 0 < len(pieces) <= _MOST_WALLS:
        return
    known = rooms.polygons if outlined else np.empty(0, dtype=object)
    gaps = find_openings(sheet, swings, pieces, known)
    fillings = [*(gap.shape for gap in gaps), *shapely.get_rings(known)]
    barriers = segments([*map(shapely.get_coordinates, fillings), *sheet.strokes("railings")])
    traced = enclosed_rooms(pieces, barriers, [*names, *_written_alike(names, rooms.labels)])
    if outlined:
        added = [room for room in traced if room.names and set(room.names) <= set(strays)]
        rooms.outlines += added
        rooms.warnings += [
            f"{room.names[0].words!r} has no outline, so its walls were traced" for room in added
        ]
    elif len(_strays(names, traced)) < len(strays):
        rooms.outlines = [room for room in traced if room.names or _is_in_use(room, gaps)]
        rooms.walls, rooms.traced = walls, True
        rooms.warnings.append("it has no room outlines, so its rooms were traced from its walls")


def _is_in_use(room: Outline, gaps: Sequence[Gap]) -> bool:
    """Whether an unnamed space is a room and no duct: it has a door, or some size and a window."""
    own = (gap for gap in gaps if gap.kind == "door" or not room.slight)
    return bool(shapely.dwithin(room.polygon, [gap.shape for gap in own], 0.3).any())


def _written_alike(names: Sequence[Label], labels: Sequence[Label]) -> list[Label]:
    """The few words that nobody recognises, but that have the layer and the size of the rooms' names."""
    (layer, height), _ = Counter((name.layer, round(name.height, 3)) for name in names).most_common(1)[0]
    unknown = [label for label in labels if 0 < len(label.words.split()) <= 3 and not label.use]
    return [label for label in unknown if label.layer == layer and abs(label.height / height - 1) < 0.1]


def _plain_lines(sheet: Sheet) -> list[Points]:
    """What may be walls where no layer is named for them: straight strokes, less those round furniture."""
    marks = [mark for mark in sheet.marks[""] if mark.kind not in (*CURVES, *FILLS)]
    strokes = [stroke * sheet.unit for mark in marks for stroke in mark.strokes]
    return [
        s
        for s in strokes
        if not (is_closed(s) and (size := np.ptp(s, axis=0)).min() > 0.42 and size.prod() < 5)
    ]


def _is_a_plan(outlines: Sequence[Outline], names_known: bool) -> bool:
    """Whether there is a room layer or a known name to go by, or else several outlines with words in them."""
    if any(outline.trusted or outline.called for outline in outlines):
        return True
    named = [outline for outline in outlines if outline.names and outline.polygon.area > 2]
    return len(named) >= (1 if names_known else 3)


def _why_no_rooms(sheet: Sheet, names: Sequence[Label]) -> str:
    if not any(sheet.marks.values()):
        return (
            "its model space shows no lines; thaw its layers, bind its external references and explode any "
            "architectural objects, then save it as DXF again"
        )
    if not any(name.use in ROOM_USES for name in names):
        return f"it has no room outlines and no room names; if it is a floor plan, {_ADVICE}"
    return f"it has room names, but no outlines or walls that close round them; {_ADVICE}"
