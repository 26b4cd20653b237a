"""What each room is called: by the captions in it, else by one that points at it, else by its layer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from rfpa_catalog.layout import Space
from rfpa_catalog.reading.names import HABITABLE_AREA, read_name
from rfpa_catalog.reading.profile import Profile
from rfpa_catalog.reasons import Reason
from rfpa_loaders.linework.captions import Caption
from rfpa_loaders.linework.drawing import Geometries, Paths
from rfpa_loaders.linework.labels import ROOM_USES, SLEEPING, Label, points

_FIRST = ("living", "bedroom", "bathroom", "kitchen")  # a room with several uses takes the first
_NOT_SLEPT_IN = frozenset(["bathroom", "kitchen", "hall", "stair"])
_COUNTED = (*_FIRST, "balcony")  # any other abbreviation that is in no room is a tag on a door or a window
_MINOR = 0.7  # of the tallest name in a room: smaller letters name only something in it
_LONGEST_LEADER = 6.0  # m
_BESIDE = 1.0  # m: a name with no leader ends at most this far outside the room that it is too long for


def captions_by_room(rooms: Geometries, captions: Sequence[Caption], strokes: Paths) -> list[list[Caption]]:
    """The captions of each room.

    One that runs over a wall goes to the side that has no name yet. One that lies in no room goes to the
    nameless room that its leader ends in, or that it stands beside.
    """
    tree = shapely.STRtree(rooms)
    centres = shapely.points(np.reshape([caption.centre for caption in captions], (-1, 2)))
    by_point, by_centre = (
        dict(tree.query(at, predicate="within").T.tolist()) for at in (points(captions), centres)
    )
    written: list[list[Caption]] = [[] for _ in rooms]
    sides = [[found[i] for found in (by_centre, by_point) if i in found] for i in range(len(captions))]
    for caption, options in sorted(zip(captions, sides, strict=True), key=lambda item: len(set(item[1]))):
        if options:
            written[min(options, key=lambda room: any(each.use for each in written[room]))].append(caption)
    for caption, options in zip(captions, sides, strict=True):
        if not options and caption.use in ROOM_USES and (caption.plain or caption.use in _COUNTED):
            nameless = [room for room, own in enumerate(written) if not any(each.use for each in own)]
            if (room := _pointed_at(caption, rooms[nameless], strokes)) is not None:
                point = rooms[nameless[room]].point_on_surface().coords[0]
                written[nameless[room]].append(
                    caption._replace(point=point, centre=point, written_at=caption.point)
                )
    return written


def named_space(space: Space, captions: Sequence[Caption], profile: Profile) -> tuple[Space, Reason | None]:
    """A space with the name and area that its captions give; and a doubt if they differ about a bedroom."""
    area = space.polygon.area
    stated = [each.area for each in captions if each.area] or [each.size for each in captions if each.size]
    space = space._replace(declared_area=min(stated, key=lambda each: abs(each - area), default=None))
    known = [caption for caption in captions if caption.use]
    known = [caption for caption in known if caption.use in (*ROOM_USES, "shared")] or known
    if not known:
        unknown = max((each for each in captions if each.name), key=lambda each: each.height, default=None)
        if unknown and space.type == "balcony" and area >= HABITABLE_AREA:  # by its shape alone
            space = space._replace(type=None, typed_by=None)
        return space._replace(name=unknown.name if unknown and not space.type else space.name), None
    tallest = max(caption.height for caption in known)
    uses: dict[str, str | None] = {}
    for caption in sorted(known, key=lambda caption: -round(caption.height, 3)):
        if caption.height > _MINOR * tallest and (
            caption.use in SLEEPING or caption.use not in uses.values()
        ):
            uses[caption.name] = caption.use
    if len(uses) > 1:  # a bare "Room 12" beside a name is only its number
        uses = {name: use for name, use in uses.items() if use != "room"} or uses
    names = sorted(uses, key=lambda name: _FIRST.index(uses[name] or "") if uses[name] in _FIRST else 9)
    joined = " / ".join(names)
    name = joined if read_name(joined, profile) == uses[names[0]] else names[0]
    others = (*space.other_names, *(other for other in names if other not in name))
    space = space._replace(name=name, other_names=others, type=None, typed_by=None)
    sleeping = sum(use in SLEEPING for use in uses.values())
    if sleeping > 1 or (sleeping and "living" not in uses.values() and _NOT_SLEPT_IN & {*uses.values()}):
        return space, Reason("several_names", rooms=", ".join(map(repr, names)))
    bedroom = next((each.name for each in known if each.use == "bedroom" and each.plain), None)
    if bedroom and uses[names[0]] not in ("living", "bedroom") and area >= HABITABLE_AREA:
        return space, Reason("also_named_bedroom", area=area, name=name, other=bedroom)
    return space, None


def flat_numbers(
    rooms: Geometries, flats: Sequence[BaseGeometry], labels: Sequence[Label]
) -> list[tuple[str, ...]]:
    """For each room, the number in the smallest of `flats` round it that holds only one; else those in it."""
    numbers = [label for label in labels if label.flat]
    found: list[dict[str, None]] = [{} for _ in rooms]
    for number, room in shapely.STRtree(rooms).query(points(numbers), predicate="within").T.tolist():
        found[room][numbers[number].flat or ""] = None
    held: dict[int, dict[str, None]] = defaultdict(dict)
    for number, flat in shapely.STRtree(flats).query(points(numbers), predicate="within").T.tolist():
        held[flat][numbers[number].flat or ""] = None
    inside = shapely.STRtree(shapely.point_on_surface(rooms))
    for flat in sorted(held, key=lambda flat: -flats[flat].area):
        for room in inside.query(flats[flat], predicate="contains") if len(held[flat]) == 1 else ():
            found[room] = held[flat]
    return [tuple(own) for own in found]


def _pointed_at(caption: Caption, rooms: Geometries, strokes: Paths) -> int | None:
    """Which room a caption names from outside: by a line that starts at it, or else the nearest."""
    tree, text = shapely.STRtree(rooms), shapely.Point(caption.centre)
    reach = 0.4 * len(caption.name) * caption.height + 1.5 * caption.height
    ends = np.stack([strokes.points[strokes.starts[:-1]], strokes.points[strokes.starts[1:] - 1]], axis=1)
    apart = np.hypot(*(ends - caption.centre).transpose(2, 0, 1))
    leaders = (
        (apart.min(axis=1) < reach) & (apart.max(axis=1) > reach) & (apart.max(axis=1) < _LONGEST_LEADER)
    )
    tips = ends[leaders, apart[leaders].argmax(axis=1)]
    reached = set(tree.query(shapely.points(tips), predicate="within")[1].tolist())
    reached = reached or set(tree.query_nearest(text, max_distance=_BESIDE + reach).tolist())
    return reached.pop() if len(reached) == 1 else None
