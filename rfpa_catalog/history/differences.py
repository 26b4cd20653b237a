"""What changed between two states of one plan, in an architect's words. A room is itself by its number."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from statistics import median_low
from typing import Any

import numpy as np
import shapely
from shapely import affinity

from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.drawing.labels import room_name, square_metres
from rfpa_catalog.geometry.arrays import Floats, Geometries
from rfpa_catalog.geometry.motion import UNMOVED, Motion
from rfpa_catalog.geometry.wall_direction import mean_direction
from rfpa_catalog.metrics.descriptions import NOUNS, joined_with_and
from rfpa_catalog.plan import Opening, Plan
from rfpa_catalog.store.states import State
from rfpa_catalog.text import counted

_LEAST_SHIFT = 0.02  # m: less is the noise of an export
_LEAST_SLIDE = 0.05  # m, of a door or window along its wall
_LEAST_TURN = 0.5  # degrees
_BETTER_FIT = 1.02  # how much more floor a motion must bring to lie on itself than a simpler one does
_WAYS_THROUGH = {"door": "door", "open": "opening", "stair": "stair"}


class Difference:
    """Two states of one plan.

    Attributes:
        pairs: For each room that both have, its index in the earlier and in the later.
    """

    def __init__(self, before: State, after: State) -> None:
        self.before, self.after = before, after
        self.old, self.new = before.plan(), after.plan()
        index = {number: index for index, number in enumerate(after.numbers)}
        self.pairs = {old: index[number] for old, number in enumerate(before.numbers) if number in index}
        self._old_names, self._new_names = _names(self.old, before), _names(self.new, after)

    @cached_property
    def motion(self) -> Motion:
        """How the drawing has moved as a whole: the simplest motion that lays most rooms on themselves."""
        if not self.pairs:
            return UNMOVED
        old, new = (
            [self.old.rooms[index] for index in self.pairs],
            [self.new.rooms[index] for index in self.pairs.values()],
        )
        best = Motion(storeys=median_low(now.storey - was.storey for was, now in zip(old, new, strict=True)))
        was, now = UNMOVED.outlines(old), UNMOVED.outlines(new)
        if 2 * (shapely.hausdorff_distance(was, now) < _LEAST_SHIFT).sum() > len(was):
            return best
        candidates = [best]
        for mirrored in (False, True):
            square = (-1 if mirrored else 1) * _wall_direction(was) - _wall_direction(now)
            for quarter in (0, 90, 270, 180):
                turn = best._replace(turn=(square + quarter + 180) % 360 - 180, mirrored=mirrored)
                x, y = np.median(_centres(now) - _centres(turn.outlines(old)), axis=0).tolist()
                candidates.append(turn._replace(x=x, y=y))
        most = 0.0
        for motion in candidates:
            shared = shapely.area(shapely.intersection(motion.outlines(old), now, grid_size=1e-4)).sum()
            if shared > most * _BETTER_FIT:
                best, most = motion, shared
        return best

    @cached_property
    def laid(self) -> Plan:
        """The earlier plan, laid on the later."""
        rooms = tuple(self.motion.rooms(self.old.rooms))
        return replace(self.old, rooms=rooms, openings=tuple(map(self._laid_opening, self.old.openings)))

    @cached_property
    def redrawn(self) -> dict[int, int]:
        """Those of `pairs` whose outline or storey has changed."""
        return {
            old: new
            for old, new in self.pairs.items()
            for was, now in [(self.laid.rooms[old], self.new.rooms[new])]
            if was.storey != now.storey or was.polygon.hausdorff_distance(now.polygon) >= _LEAST_SHIFT
        }

    def sentences(self) -> list[str]:
        """What changed, from the whole to the parts; an empty list if nothing that one would notice did."""
        parts = (
            self._standing,
            self._whole,
            self._rooms,
            self._doors,
            self._openings,
            self._north,
            self._review,
        )
        return [sentence for part in parts for sentence in part()]

    def _standing(self) -> Iterator[str]:
        if self.before.retired != self.after.retired:
            yield "retired" if self.after.retired else "brought back"
        old, new = self.before.properties, self.after.properties
        if old["plan_id"] != new["plan_id"]:
            yield f"{'renamed' if old['project'] == new['project'] else 'moved'} from {old['plan_id']}"

    def _whole(self) -> Iterator[str]:
        old, new, (degrees, mirrored, _, _, storeys, _) = self.old, self.new, self.motion
        if storeys:
            yield f"moved {'up' if storeys > 0 else 'down'} {counted(abs(storeys), 'storey')}"
        if mirrored:
            yield "mirrored"
        elif abs(degrees) >= _LEAST_TURN:
            way = "" if round(abs(degrees)) == 180 else " clockwise" if degrees < 0 else " anticlockwise"
            yield f"turned {abs(degrees):.0f}°{way} on the drawing"
        elif (
            far := old.rooms[0].polygon.centroid.distance(self.laid.rooms[0].polygon.centroid)
        ) >= _LEAST_SHIFT:
            yield f"moved {far:.2f} m on the drawing" if new.scaled else "moved on the drawing"
        if old.count("bedroom") != new.count("bedroom") and not any(self._reasons):
            yield f"{counted(new.count('bedroom'), 'bedroom')}, from {old.count('bedroom')}"
        if (
            old.area is not None
            and new.area is not None
            and square_metres(old.area) != square_metres(new.area)
        ):
            yield f"area {square_metres(new.area)}, from {square_metres(old.area)}"
        if old.scaled != new.scaled:
            yield "now has a scale" if new.scaled else "no longer has a scale"

    def _rooms(self) -> Iterator[str]:
        for plan, names, kept, done in (
            (self.new, self._new_names, set(self.pairs.values()), "added"),
            (self.old, self._old_names, set(self.pairs), "removed"),
        ):
            for index, room in enumerate(plan.rooms):
                if index not in kept:
                    yield f"{names[index]} {done}" + f" ({square_metres(room.area)})" * plan.scaled
        for old, new in self.pairs.items():
            was, now, name = self.old.rooms[old], self.new.rooms[new], self._new_names[new]
            if room_name(was) != room_name(now):
                yield f"{self._old_names[old]} renamed {room_name(now)}"
            if now.typed_by == "user" and (was.typed_by != "user" or was.type != now.type):
                yield f"{name} corrected to {now.type}"
            elif was.typed_by == "user" != now.typed_by:
                yield f"{name} is no longer corrected, and reads as {now.type}"
            elif was.type != now.type:
                yield f"{name} changed from {NOUNS[was.type]} to {NOUNS[now.type]}"
            if old in self.redrawn:
                yield f"{name} {self._redrawing(old, new)}"

    def _redrawing(self, old: int, new: int) -> str:
        was, now = self.laid.rooms[old], self.new.rooms[new]
        if was.storey != now.storey:
            return f"moved from storey {was.storey} to {now.storey}"
        if square_metres(was.area) != square_metres(now.area):
            sizes = f" from {square_metres(was.area)} to {square_metres(now.area)}"
            return ("enlarged" if now.area > was.area else "reduced") + sizes * (
                self.old.scaled and self.new.scaled
            )
        dx, dy = np.subtract(now.polygon.centroid.coords[0], was.polygon.centroid.coords[0])
        slid = affinity.translate(was.polygon, dx, dy)
        return "moved" if slid.hausdorff_distance(now.polygon) < _LEAST_SHIFT else "reshaped"

    def _doors(self) -> Iterator[str]:
        """Ways between rooms that both states have. A room's own doors come and go with it."""
        old = {frozenset(self.pairs.get(end, -1) for end in link[:2]): link for link in self.old.links}
        new = {frozenset(link[:2]): link for link in self.new.links}
        kept = set(self.pairs.values())
        for ends in sorted((ends for ends in {*old, *new} if ends <= kept), key=sorted):
            was, now = (
                _WAYS_THROUGH.get(links[ends].kind) if ends in links else None for links in (old, new)
            )
            between = f"between {joined_with_and([self._new_names[end] for end in sorted(ends)])}"
            if was != now:
                yield (
                    f"{was} {between} changed to {'an' if now == 'opening' else 'a'} {now}"
                    if was and now
                    else (f"{was or now} {between} {'added' if now else 'removed'}")
                )
            elif (
                now == "door" and abs(new[ends].length - old[ends].length) >= _LEAST_SHIFT and self.new.scaled
            ):
                done = "widened" if new[ends].length > old[ends].length else "narrowed"
                yield f"door {between} {done} from {old[ends].length:.2f} to {new[ends].length:.2f} m"

    def _openings(self) -> Iterator[str]:
        """Windows and front doors by their rooms, and any opening that has moved along its wall."""
        old = _by_place(self.laid, self.pairs)
        new = _by_place(self.new, {index: index for index in self.pairs.values()})
        for kind, rooms in sorted({*old, *new}):
            was, now = (shapely.MultiLineString(lines.get((kind, rooms), [])) for lines in (old, new))
            outer, more = len(rooms) == 1, len(now.geoms) - len(was.geoms)
            noun = "front door" if kind == "entrance" else kind
            names = joined_with_and([self._new_names[room] for room in rooms])
            subject = counted(abs(more), noun) if abs(more) > 1 else noun
            what = f"{subject} {'in' if outer else 'between'} {names}"
            if more:
                if outer:  # `_doors` tells of the others
                    yield f"{what} {'added' if more > 0 else 'removed'}"
            elif abs(was.length - now.length) >= _LEAST_SHIFT:
                if outer:
                    yield f"{what} {'widened' if now.length > was.length else 'narrowed'}"
            elif any(min(_slide(line, other) for other in was.geoms) >= _LEAST_SLIDE for line in now.geoms):
                yield f"{what} moved"

    def _north(self) -> Iterator[str]:
        old, new = self.before.corrections, self.after.corrections
        was, now = (
            "unknown" if plan.north_source == "unknown" else f"{round(plan.north, 1):g}°"
            for plan in (self.old, self.new)
        )
        if new.north_disputed > old.north_disputed:
            yield "the file's north now disagrees with the corrected one, so north is unknown"
        elif old.north is not None and new.north is None:
            yield f"north is no longer corrected, and is {now}"
        elif new.north is not None and (old.north is None or was != now) and not self._is_turned:
            yield f"north corrected to {now}"
        elif was != now:
            yield f"north {now}, from {was}"

    def _review(self) -> Iterator[str]:
        was, now = self._reasons
        if now and not was:
            yield f"needs review: {'; '.join(now)}"
        elif was and not now:
            yield (
                "review accepted"
                if len(self.new.reviewed) > len(self.old.reviewed)
                else "no longer needs review"
            )

    @property
    def _is_turned(self) -> bool:
        return bool(self.motion.mirrored or abs(self.motion.turn) >= _LEAST_TURN)

    @cached_property
    def _reasons(self) -> list[list[str]]:
        return [list(review_reasons(plan)) for plan in (self.old, self.new)]

    def _laid_opening(self, opening: Opening) -> Opening:
        start, end = (complex(self.motion.moved(complex(*point))) for point in (opening.start, opening.end))
        storey = opening.storey + self.motion.storeys
        return opening._replace(start=(start.real, start.imag), end=(end.real, end.imag), storey=storey)


def field_sentences(fields: Mapping[str, list[Any]]) -> list[str]:
    """Words for own fields, given each one's value before and after."""

    def shown(value: Any) -> Any:
        return value["value"] if isinstance(value, dict) else value

    return [
        f"{key} removed"
        if after is None
        else f"{key} set to {shown(after)}" + f", from {shown(before)}" * (before is not None)
        for key, (before, after) in fields.items()
        if repr(before) != repr(after)
    ]


def _names(plan: Plan, state: State) -> list[str]:
    """Each room's name, with the number that ends its id if another room has that name too."""
    names = list(map(room_name, plan.rooms))
    uses = Counter(names)
    return [
        name + f" (room {number})" * (uses[name] > 1)
        for name, number in zip(names, state.numbers, strict=True)
    ]


def _by_place(plan: Plan, index: Mapping[int, int]) -> dict[tuple[str, tuple[int, ...]], list[Any]]:
    """The lines of a plan's openings, by their kind and the `index` of their rooms, where all have one."""
    found: dict[tuple[str, tuple[int, ...]], list[Any]] = {}
    for opening in plan.openings:
        if all(room in index for room in opening.rooms) and opening.rooms:
            place = opening.kind, tuple(sorted(index[room] for room in opening.rooms))
            found.setdefault(place, []).append([opening.start, opening.end])
    return found


def _slide(line: shapely.LineString, other: shapely.LineString) -> float:
    """The metres between the middles of two openings, measured along the first."""
    (start, end), middle = np.array(line.coords), np.mean(other.coords, axis=0)
    return float(abs((middle - (start + end) / 2) @ (end - start)) / (line.length or 1))


def _centres(polygons: Geometries) -> Floats:
    return np.asarray(shapely.get_coordinates(shapely.centroid(polygons)))


def _wall_direction(polygons: Geometries) -> float:
    points, owners = shapely.get_coordinates(polygons, return_index=True)
    dx, dy = np.diff(points, axis=0)[owners[1:] == owners[:-1]].T
    return mean_direction(np.degrees(np.arctan2(dx, dy)), np.hypot(dx, dy))
