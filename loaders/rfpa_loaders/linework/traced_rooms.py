"""The rooms of a plan with no outlines, traced from their names to the walls, and what is in doubt."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import shapely

from rfpa_catalog.layout import Space
from rfpa_catalog.reading.names import HABITABLE_AREA, read_name, space_use
from rfpa_catalog.reasons import Reason
from rfpa_loaders.linework.captions import Caption, room_names
from rfpa_loaders.linework.drawing import Points
from rfpa_loaders.linework.floor import Floor, read_floor
from rfpa_loaders.linework.labels import ROOM_USES, SLEEPING
from rfpa_loaders.linework.outlines import Outline
from rfpa_loaders.linework.room_names import RoomName
from rfpa_loaders.linework.rooms import (
    LARGEST_STAIRWELL,
    LEAVES,
    THICKEST_WALL,
    Rooms,
    named_rooms,
    stairs_on_layers,
)
from rfpa_loaders.linework.segments import lengths
from rfpa_loaders.linework.sheet import Sheet
from rfpa_loaders.linework.symbols import find_swings

_LARGEST_UNDER_STAIR = 15.0  # m²
_NARROWEST_BALCONY, _LONGEST_BALCONY = 0.8, 12.0  # m
_DOORS_OFF_A_STAIR = 5
_POOR = 0.5  # of a floor's score
_FEWEST_STAMPS, _STAMPS_ERROR = 4, 0.17  # a count, and a share of their sum
_SQUARE = 0.85  # of the rectangle round it: a room that fills less is ragged
# Of its written size, which may be taken to the walls' centres, or leave out a recess:
_LEAST_OF_STATED, _MOST_OF_STATED = 0.7, 2.0
_SPRAWLING = 0.4, 0.5  # of its convex hull: the least that an open room fills, and one with a door


def traced_rooms(sheet: Sheet, captions: Sequence[Caption], outlines: Sequence[Outline]) -> Rooms:
    """The rooms that the walls of a part of a sheet close round its names."""
    names = room_names(captions)
    floor = floor_of(sheet, names)
    if tags := _tags(names, floor):
        return traced_rooms(sheet, [caption for caption in captions if caption.name not in tags], outlines)
    added = _left_over(sheet, floor, names, outlines)
    rooms = named_rooms([*floor.spaces, *added], captions, sheet)
    rooms.gaps, rooms.walls, rooms.doors_known = floor.gaps, floor.walls, floor.doors_known
    rooms.stairs = stairs_on_layers(sheet) or floor.stairs
    rooms.swings = [swing.hinge for swing in find_swings(sheet) if LEAVES[0] < swing.radius < LEAVES[1]]
    rooms.spaces = [_with_its_stair(space, rooms, sheet) for space in rooms.spaces]
    rooms.doubts += [*_doubts_of(floor, sheet), *_misshapen(rooms, sheet), *_off_their_stamps(rooms)]
    rooms.warnings.append("it has no room outlines, so its rooms were traced from its walls")
    return rooms


def floor_of(sheet: Sheet, names: Sequence[Caption]) -> Floor:
    """The floor that grows from some names. Where layers' names mislead, it is grown without them."""
    seeds = [RoomName(*name.centre, name.name, name.use, name.stated) for name in names]
    roles = {layer: role for layer in set(sheet.layers) if (role := sheet.layer_role(layer))}
    floor = read_floor(sheet.drawing, seeds, roles)
    stated = {layer: role for layer, role in roles.items() if role in sheet.profile.layers}
    if seeds and floor.score < _POOR and "annotation" in sheet.stroke_roles:
        return max(floor, read_floor(sheet.drawing, seeds, stated), key=lambda each: each.score)
    return floor


def _left_over(
    sheet: Sheet, floor: Floor, names: Sequence[Caption], outlines: Sequence[Outline]
) -> list[Space]:
    """Spaces for the names that no walls close: an outline round one, or the lines round a balcony's."""
    housed = {index for own in floor.named for index in own}
    taken, spaces = shapely.union_all([space.polygon for space in floor.spaces]), []
    for name in (name for index, name in enumerate(names) if index not in housed and name.use in ROOM_USES):
        shapes = [outline.polygon for outline in outlines if outline.names == [name]]
        if name.use == "balcony" and floor.spaces:
            shapes += _between_lines(name, taken, sheet.drawing.strokes.segments()[0])
        for shape in shapes:
            adjoins = shape.distance(taken) < THICKEST_WALL and (shape & taken).area < shape.area / 4
            if adjoins and shape.area < min(taken.area / 2, _MOST_OF_STATED * (name.stated or np.inf)):
                spaces.append(Space("", max(shapely.get_parts(shape - taken), key=shapely.area)))
                taken |= shape
                break
    return spaces


def _between_lines(name: Caption, rooms: shapely.Geometry, pieces: Points) -> list[shapely.Polygon]:
    """The rectangle from a name to the nearest long line each way, square to the rooms beside it; if any."""
    towards = np.diff(shapely.shortest_line(shapely.Point(name.centre), rooms).coords, axis=0)[0]
    if not towards.any():
        return []
    axes = np.array([towards, towards[::-1] * (1, -1)]) / np.hypot(*towards)
    local = (pieces[lengths(pieces) > _NARROWEST_BALCONY] - name.centre) @ axes.T
    limits = []
    for sign, axis in product((-1, 1), (0, 1)):
        least = _NARROWEST_BALCONY - np.hypot(*towards) if (sign, axis) == (-1, 0) else name.height / 2
        ahead, aside = sign * local[:, :, axis], local[:, :, 1 - axis]
        facing = (np.ptp(ahead, axis=1) < 0.02 * np.ptp(aside, axis=1)) & (aside.prod(axis=1) < 0)
        limits.append(sign * ahead[facing & (ahead[:, 0] > max(least, 0)), 0].min(initial=np.inf))
    limits[2] = np.hypot(*towards)
    if np.abs(limits).max() > _LONGEST_BALCONY / 2:
        return []
    return [shapely.transform(shapely.box(*limits), lambda corners: corners @ axes + name.centre)]


def _tags(names: Sequence[Caption], floor: Floor) -> set[str]:
    """The abbreviations that are written often and mostly in no room, as "WD" is at each window."""
    written = Counter(
        name.name for name in names if not name.plain and name.use not in ("balcony", *SLEEPING)
    )
    housed = Counter(names[index].name for own in floor.named for index in own)
    return {name for name, count in written.items() if count > 2 and 0 < housed[name] <= count / 2}


def _with_its_stair(space: Space, rooms: Rooms, sheet: Sheet) -> Space:
    """A space, typed by any stair in it.

    With no name it is a stairwell, or with many doors a hall. With only that of the lavatory or store
    under the stair, it is a hall too.
    """
    if not any(space.polygon.contains(stair.centroid) for stair in rooms.stairs):
        return space
    ways = shapely.centroid([gap.shape for gap in rooms.gaps if gap.kind != "window"])
    if not space.name and shapely.dwithin(ways, space.polygon, THICKEST_WALL / 2).sum() > _DOORS_OFF_A_STAIR:
        return space._replace(type=space.type or "hall", typed_by="contents")
    if not space.name and space.type in (None, "hall") and space.polygon.area < LARGEST_STAIRWELL:
        return space._replace(type="stair", typed_by="contents")
    if (
        read_name(space.name, sheet.profile) in ("bathroom", "storage")
        and space.polygon.area > _LARGEST_UNDER_STAIR
    ):
        return space._replace(name="", type="hall", typed_by="contents", declared_area=None)
    return space


def _misshapen(rooms: Rooms, sheet: Sheet) -> Iterator[Reason]:
    """A doubt for each room that has run out round the house, or is ragged and far from its written size.

    A ragged bedroom is too small where its bed was taken for a wall. A square room is taken to be right, and
    its written size to be out of date.
    """
    for space in rooms.spaces:
        use, polygon = space_use(space, sheet.profile), space.polygon
        place = polygon.point_on_surface().coords[0]
        if use not in ROOM_USES or use in ("balcony", "hall", "stair"):
            continue
        closed = use in ("bathroom", "kitchen", "storage", *SLEEPING)
        share = polygon.area / (space.declared_area or polygon.area)
        ragged = polygon.area < _SQUARE * shapely.oriented_envelope(polygon).area
        if polygon.area < _SPRAWLING[closed] * polygon.convex_hull.area:
            yield Reason("room_not_closed", name=space.name).at(*place)
        elif ragged and (
            (use == "bedroom" and share < _LEAST_OF_STATED)
            or (closed and share > _MOST_OF_STATED and polygon.area > HABITABLE_AREA * 2)
        ):
            yield Reason("size_disagrees", name=space.name, area=polygon.area).at(*place)


def _off_their_stamps(rooms: Rooms) -> list[Reason]:
    """A doubt where the indoor rooms that have area stamps do not add up to them. It points at the worst."""
    stamped = [
        (space.polygon.area - space.declared_area, space)
        for space, captions in zip(rooms.spaces, rooms.captions, strict=True)
        if space.declared_area
        and any(each.area and each.use in ROOM_USES and each.use != "balcony" for each in captions)
    ]
    excess, total = sum(off for off, _ in stamped), sum(space.declared_area or 0 for _, space in stamped)
    if len(stamped) < _FEWEST_STAMPS or abs(excess) < _STAMPS_ERROR * total:
        return []
    _, worst = max(stamped, key=lambda each: abs(each[0]))
    place = worst.polygon.point_on_surface().coords[0]
    return [Reason("size_disagrees", name=worst.name, area=worst.polygon.area).at(*place)]


def _doubts_of(floor: Floor, sheet: Sheet) -> list[Reason]:
    """A doubt for each room to live in that no walls close, and for floor that is in no room."""
    uses = {"leak": ("living", "kitchen", "dining", *SLEEPING), "shared_room": SLEEPING}
    return [
        Reason("room_not_closed", name=doubt.name).at(doubt.x, doubt.y)
        for doubt in floor.doubts
        if read_name(doubt.name, sheet.profile) in uses.get(doubt.kind, ())
    ] + [
        Reason("floor_in_no_room").at(doubt.x, doubt.y) for doubt in floor.doubts if doubt.kind == "no_owner"
    ]
