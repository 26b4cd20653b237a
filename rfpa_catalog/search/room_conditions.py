"""The conditions on a plan's rooms, as tests in Cypher."""

import re
from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

from rfpa_catalog.errors import UsageError
from rfpa_catalog.plan import COMPASS, ROOM_TYPES, SUBTYPES
from rfpa_catalog.search import logic
from rfpa_catalog.search.logic import NO, UNBOUNDED, YES, Test, all_of, any_of, both, certain, either, given
from rfpa_catalog.search.tree import (
    SOME,
    AllOf,
    AnyOf,
    Condition,
    Count,
    Every,
    Faces,
    Lies,
    Linked,
    Measure,
    Not,
    Quarter,
    Room,
    Span,
    Total,
)
from rfpa_catalog.store.labels import BALCONY_LABELS, BEDROOM_LABELS, FACING_LABELS, ROOM_LABELS

TERRACES = ("terrace", "roof_terrace", "patio")  # the subtypes that the kind `terrace` takes in
# Each space of several rooms: the types of those that count towards it, where they are open to its main room.
SPACES = {
    "living_dining": ("living", "dining"),
    "living_kitchen": ("living", "dining", "kitchen"),
    "kitchen_diner": ("kitchen", "dining"),
}
_SHARED_SPACES = {"lift": "lift", "common_stair": "stair", "common_corridor": "corridor", "shaft": "shaft"}
_ALWAYS_STORED = ("garage", "porch")  # the subtypes that plans had before they were `measured`
_COUNT_PROPERTIES = {"bedroom": "p.bedrooms", "bathroom": "p.bathrooms", "balcony": "p.balconies"}
_SIZES = ("area", "width", "depth", "clear_width")
WIDE_OPENING = 1.199  # m: a narrower gap in a wall is a doorway, as in the query `open_kitchen`
_SUITE_ROOMS = "['storage', 'other', 'hall']"  # what may lie between a bedroom and its en-suite
# As in the query `en_suite`: with the bedroom shut, nothing but the suite can be reached from the bathroom.
_EN_SUITE = f"""EXISTS {{
    MATCH (BATH) (()-[:DOOR {{rfpa: true}}]-(via) WHERE via.type IN {_SUITE_ROOMS}){{0,2}}
      ()-[:DOOR {{rfpa: true}}]-(bed:Bedroom)
    WHERE NOT EXISTS {{
      MATCH (BATH) (()-[:DOOR {{rfpa: true}}]-(onward) WHERE onward <> bed AND NOT onward:Balcony){{0,4}}
        (reached)
      WHERE reached.entrance OR NOT reached.type IN ['bathroom', 'storage', 'other', 'hall']
        OR (reached:Hall AND NOT EXISTS {{ (p)-[:HAS_ROOM]->(:RfpaRoom {{entrance: true}}) }})
    }}
  }}"""


class _Rooms(NamedTuple):
    """Some rooms, as the `MATCH … WHERE …` that finds the sure ones, and that which finds all that may be."""

    variable: str
    matches: Test

    def at_least(self, number: int) -> Test:
        def enough(match: str) -> str:
            if number == 1:
                return f"EXISTS {{ {match} }}"
            return f"COUNT {{ {match} RETURN DISTINCT {self.variable} }} >= {number}"

        return Test(enough(self.matches.sure), enough(self.matches.possible), self.matches.lacks)

    def area(self, least: str, most: str) -> tuple[str, str]:
        """The least and the most that their areas add up to, given those of each."""

        def total(match: str, area: str) -> str:
            areas = f"COLLECT {{ {match} WITH DISTINCT p, {self.variable} RETURN {area} }}"
            return f"round(reduce(total = 0.0, part IN {areas} | total + part), 4)"

        return total(self.matches.sure, least), total(self.matches.possible, most)


class RoomTests:
    """Makes the tests of one search, and numbers the rooms' variables.

    Args:
        measured: Gives the test that a plan has its subtypes and newer sizes.
        quarter: Gives the areas of a kind of room that lie in the library's largest or smallest quarter.
    """

    def __init__(self, measured: Callable[[], Test], quarter: Callable[[str, bool], Span]) -> None:
        self._measured, self._quarter = measured, quarter
        self._numbers = count(1)

    def test(self, condition: Count | Every | Total) -> Test:
        """The test of a plan `p`."""
        room = condition.room
        if isinstance(condition, Every):
            failing = Room(room.kind, (*room.tests, Not(AllOf(condition.tests))), room.largest)
            return all_of(self.test(Count(room)), logic.negated(self.test(Count(failing))))
        if isinstance(condition, Count) and condition.span == SOME:
            return self._stored_count(room, SOME) or self._at_least(room, 1)
        if isinstance(condition, Count):
            return self._stored_count(room, condition.span) or logic.counting(
                condition.span, lambda number: self._at_least(room, number)
            )
        rooms = self._own(room)
        least, most, lacks = self._area(rooms.variable, room.kind)
        lacks = logic.merged([rooms.matches, Test("", "", lacks)])
        return _trusted(room, logic.bounded(*rooms.area(least, most), condition.span, lacks))

    def areas(self, kind: str) -> str:
        """Cypher that goes on from a plan `p`, and gives the `area` of each such room where it is known."""
        rooms = self._own(Room(kind))
        least, most, _ = self._area(rooms.variable, kind)
        return f"{rooms.matches.sure}\nWITH {least} AS area, {most} AS most WHERE area = most"

    def _stored_count(self, room: Room, span: Span) -> Test | None:
        """The test of a count that the plan itself stores, which saves a visit to its rooms."""
        if room.tests or room.largest:
            return None
        if room.kind == "bedroom" and span.low >= 1 and span.high < len(BEDROOM_LABELS):
            labels = either(
                *(f"p:{label}" for n, label in BEDROOM_LABELS.items() if span.low <= n <= span.high)
            )
            return Test(labels, either(labels, "p:NeedsReview"), logic.lacking("bedrooms"))
        if room.kind in _COUNT_PROPERTIES:
            return _trusted(room, certain(logic.within(_COUNT_PROPERTIES[room.kind], span)))
        if room.kind in ("wc", "full_bathroom") and self._measured() == YES:
            return certain(logic.within("p.wcs" if room.kind == "wc" else "p.bathrooms - p.wcs", span))
        return None

    def _at_least(self, room: Room, number: int) -> Test:
        if room.largest and number > 1:
            return NO
        rooms = self._own(room)
        found = _trusted(room, rooms.at_least(number))
        if number == 1:
            trusted = f" MATCH (p) WHERE {logic.knows('bedrooms').sure}" * (room.kind == "bedroom")
            found = found._replace(rooms=rooms.matches.sure + trusted)
        match room:
            case Room(
                "bedroom", (Measure("bedspaces", each),)
            ):  # the plan's sum rules most plans out at once
                enough = f"coalesce(p.bedspaces, 0) >= {number * each.low:g}"
                return Test(both(enough, found.sure), found.possible, found.lacks)
        if number > 1 or room.largest:
            return found
        match room:
            case Room(kind, ()) if kind in ROOM_TYPES[5:]:  # the program names these where a plan has them
                return certain(f"p.program CONTAINS '-{kind}'")
            case Room("kitchen", ()):
                return any_of(certain("split(p.program, '-')[3] <> '0'"), found)
            case Room("balcony", (Lies(sides),)):
                labels, any_way = [BALCONY_LABELS[side] for side in sides], "p.balconies > 0"
            case Room("balcony", (Faces(sides),)) if COMPASS.keys() >= {*sides} and self._measured() == YES:
                labels, any_way = [FACING_LABELS[side] for side in sides], found.possible
            case _:
                return found
        sure = either(*(f"p:{label}" for label in labels))
        return Test(sure, either(sure, both("p:NorthUnknown", any_way)), found.lacks)

    def _own(self, room: Room) -> _Rooms:
        """The rooms of `p` that are such a room."""
        variable = self._variable("room")
        pattern = certain(f"(p)-[:HAS_ROOM]->({variable}{_labels(room.kind)})")
        return _matching(variable, pattern, self._is(variable, room))

    def _is(self, variable: str, room: Room) -> Test:
        """The test that a node with the `_labels` of a kind is such a room."""
        passes = all_of(*(self._passes(variable, room.kind, each) for each in room.tests))
        largest = self._is_largest(variable, room) if room.largest else YES
        return all_of(self._kind(variable, room.kind), passes, largest)

    def _is_largest(self, variable: str, room: Room) -> Test:
        """No other is larger. With no scale any may be, but one that passes the tests too is no rival."""
        other = self._variable("rival")
        passes = all_of(*(self._passes(other, room.kind, each) for each in room.tests))
        larger = f"coalesce({other}.area > {variable}.area, false)"
        unscaled = both(f"{other}.area IS NULL", f"{other} <> {variable}", logic.opposite(passes.sure))
        rival = all_of(
            Test(larger, either(larger, unscaled), logic.lacking("area")), self._kind(other, room.kind)
        )
        pattern = certain(f"(p)-[:HAS_ROOM]->({other}{_labels(room.kind)})")
        return logic.negated(_matching(other, pattern, rival).at_least(1))

    def _kind(self, room: str, kind: str) -> Test:
        """What a room must pass, beside having the `_labels` of its kind."""
        holds_kitchen = certain(f"({room}:Kitchen OR {room}.has_kitchen IS NOT NULL)")
        match kind:
            case "kitchen":
                return holds_kitchen
            case "room":
                return certain(f"NOT {room}:Balcony")
            case "habitable":
                return certain(f"{room}.type IN ['living', 'bedroom', 'dining', 'study']")
            case "full_bathroom":
                return logic.negated(self._kind(room, "wc"))
            case "en_suite":
                return given(logic.knows("bedrooms", "doors"), certain(_EN_SUITE.replace("BATH", room)))
            case "living_kitchen":
                part = self._variable("part")
                return _matching(part, self._open_to(room, part), self._kind(part, "kitchen")).at_least(1)
            case "kitchen_diner":
                part = self._variable("part")
                named = given(self._measured(), certain(f"{part}.has_dining IS NOT NULL"))
                dining = _matching(part, self._open_to(room, part), any_of(certain(f"{part}:Dining"), named))
                return all_of(holds_kitchen, dining.at_least(1))
        return self._subtype(room, kind) if kind in SUBTYPES else YES

    def _subtype(self, room: str, kind: str) -> Test:
        subtypes = list(TERRACES) if kind == "terrace" else [kind]
        test = certain(f"{room}.subtype IS NOT NULL AND {room}.subtype IN {subtypes}")
        if kind in ("bath", "shower"):  # a room that is called only "Bathroom" may have either
            unnamed = f"{room}:Bathroom AND {room}.subtype IS NULL"
            test = Test(test.sure, either(test.sure, unnamed), logic.lacking("fittings"))
        if kind in _ALWAYS_STORED:
            return test
        of_type = certain(f"{room}.type IN {list(SUBTYPES[kind])}")
        return test if self._measured() == YES else all_of(of_type, given(self._measured(), test))

    def _passes(self, room: str, kind: str, condition: Condition) -> Test:
        match condition:
            case Not(inner):
                return logic.negated(self._passes(room, kind, inner))
            case AllOf(parts) | AnyOf(parts):
                join = all_of if isinstance(condition, AllOf) else any_of
                return join(*(self._passes(room, kind, part) for part in parts))
            case Measure(name, span):
                return self._measure(room, kind, name, span)
            case Quarter(largest):
                return self._measure(room, kind, "area", self._quarter(kind, largest))
            case Lies(sides):
                lies = given(logic.knows("north"), certain(f"{room}.quadrant IN {list(sides)}"))
                return given(_apart(room, kind), all_of(lies, certain(f"{room}.quadrant <> 'C'")))
            case Faces(points):
                return self._faces(room, points)
            case Linked():
                return logic.counting(condition.count, lambda n: self._linked(room, kind, condition, n))
        raise UsageError(f"A {type(condition).__name__} is said of a whole plan, not of a room.")

    def _measure(self, room: str, kind: str, name: str, span: Span) -> Test:
        value = f"{room}.{name}"
        if name == "area" and kind in SPACES:
            least, most, lacks = self._area(room, kind)
            return logic.bounded(least, most, span, lacks)
        if name in _SIZES:
            known = Test(f"{value} IS NOT NULL", "true", logic.lacking("area"))
            known = all_of(known, self._measured()) if name == "clear_width" else known
            least = _own_size(room, value) if kind == "kitchen" else value
            return given(known, logic.bounded(least, value, span, logic.lacking("kitchen_size")))
        if name == "height":
            known = Test(f"{value} IS NOT NULL", "true", logic.lacking("height"))
        elif name == "bedspaces":
            known, value = all_of(logic.knows("area"), self._measured()), f"coalesce({value}, 0)"
        elif name == "windows":  # a room that looks out, but has no window, has a balcony door
            known = logic.knows("windows")
            value = f"CASE WHEN {value} = 0 AND {room}.rfpa_outlook IS NOT NULL THEN 1 ELSE {value} END"
        else:
            raise UsageError(f"A room has no measure called {name!r}.")
        return given(known, certain(logic.within(value, span)))

    def _area(self, room: str, kind: str) -> tuple[str, str, dict[str, str]]:
        """The least and the most m² that a room or a space can have, and why they may differ."""
        least, most = f"coalesce({room}.area, 0)", f"coalesce({room}.area, {UNBOUNDED})"
        if kind == "kitchen":
            return _own_size(room, least), most, logic.lacking("area", "kitchen_size")
        if kind not in SPACES:
            return least, most, logic.lacking("area")
        part = self._variable("part")
        counts = f"{part} = {room} OR {part}.type IN {list(SPACES[kind])}"
        if kind == "kitchen_diner":
            counts += f" OR {part}.has_dining IS NOT NULL"
        parts = _matching(part, self._open_to(room, part), certain(f"({counts})"))
        least, most, _ = self._area(part, "room")
        return *parts.area(least, most), logic.lacking("area", "doors")

    def _faces(self, room: str, points: Sequence[str]) -> Test:
        sides, between = ([each for each in points if (each in COMPASS) is main] for main in (True, False))
        tests = [certain(f"coalesce({room}.facing[0], '') IN {sides}")] if sides else []
        if between:
            tests.append(given(self._measured(), certain(f"coalesce({room}.facing_point, '') IN {between}")))
        faces = given(logic.knows("north"), any_of(*tests))
        return faces._replace(possible=both(faces.possible, f"{room}.rfpa_outlook IS NOT NULL"))

    def _linked(self, room: str, kind: str, linked: Linked, number: int) -> Test:
        """The room is linked to at least so many such rooms. Any part of a space links the whole of it."""
        target = linked.room
        other = self._variable("other")
        start = self._variable("part") if kind in SPACES else room
        end = self._variable("part") if target.kind in SPACES else other
        steps = [self._part_of(room, start, kind)] if kind in SPACES else []
        holds = (kind == "kitchen") != (target.kind == "kitchen") and linked.by != "party_wall"
        suite = {kind, target.kind} in ({"en_suite", bedroom} for bedroom in ("bedroom", "guest", "staff"))
        steps.append(self._link(start, end, linked.by, holds=holds, suite=suite))
        steps += [self._part_of(other, end, target.kind)] if target.kind in SPACES else []
        steps.append(certain(f"({other}{_labels(target.kind)})"))
        pattern = Test(
            " MATCH ".join(step.sure for step in steps),
            " MATCH ".join(step.possible for step in steps),
            logic.merged(steps),
        )
        same = certain(f"{end} = {start} AND {start}.has_kitchen IS NOT NULL") if holds else NO
        placed = all_of(_apart(room, kind), _apart(other, target.kind)) if "wall" in linked.by else YES
        test = any_of(same, all_of(certain(f"{other} <> {room}"), certain(f"{end} <> {start}"), placed))
        if linked.by != "party_wall":
            found = _matching(other, pattern, all_of(test, self._is(other, target))).at_least(number)
            return _trusted(target, found)
        theirs = YES if target.kind in _SHARED_SPACES else self._next_door(other, target)
        shown = logic.knows("building", "core" if target.kind in ("lift", "common_stair") else "beside")
        return any_of(_matching(other, pattern, all_of(test, theirs)).at_least(number), logic.negated(shown))

    def _next_door(self, room: str, target: Room) -> Test:
        """As `_is`, for a neighbour's room. What its plan does not tell counts under `beside`."""
        test, plan = _trusted(target, self._is(room, target)), self._variable("neighbour")

        def of_neighbour(path: str, cypher: str) -> str:
            renamed = re.sub(r"(?<![\w$])p\b", plan, cypher)
            return f"EXISTS {{ MATCH {path}<-[:HAS_ROOM]-({plan}:RfpaPlan) WHERE {renamed} }}"

        beside = "(p)-[:HAS_ROOM]->()-[:PARTY_WALL]-()"
        lacks = {"beside": of_neighbour(beside, either(*test.lacks.values()))} if test.lacks else {}
        return Test(of_neighbour(f"({room})", test.sure), of_neighbour(f"({room})", test.possible), lacks)

    def _link(self, start: str, end: str, by: str, *, holds: bool, suite: bool) -> Test:
        """The pattern of one link. Where a room `holds` a kitchen, the two are linked by no step at all."""
        steps = "{0,1}" if holds else ""
        if by in ("wall", "party_wall"):
            link = self._variable("link")
            types = "WALL|DOOR" if by == "wall" else "PARTY_WALL"
            level = f"coalesce({link}.kind, '') <> 'stair'"
            return certain(f"({start})-[{link}:{types} {{rfpa: true}} WHERE {level}]-{steps}({end})")
        if by == "door" and suite:
            via = self._variable("via")
            lobby = f"(()-{{}}-({via}) WHERE {via}.type IN {_SUITE_ROOMS}){{{{0,2}}}}"
            return self._through_doors(f"({start}) {lobby} ()-{{}}-({end})", wide=False)
        return self._through_doors(f"({start})-{{}}-{'{{0,1}}' * holds}({end})", wide=by == "open")

    def _open_to(self, room: str, part: str) -> Test:
        """The pattern from a room to itself, and to each living room, dining room and kitchen open to it."""
        via = self._variable("via")
        step = f"(()-{{}}-({via}) WHERE {via}.type IN {list(SPACES['living_kitchen'])})"
        return self._through_doors(f"({room}) {step}{{{{0,2}}}} ({part})", wide=True)

    def _part_of(self, room: str, part: str, kind: str) -> Test:
        """As `_open_to`, but only to the rooms that make up the space."""
        where = f" WHERE {part} = {room} OR {part}.type IN {list(SPACES[kind])}"
        pattern = self._open_to(room, part)
        return Test(pattern.sure + where, pattern.possible + where, pattern.lacks)

    def _through_doors(self, pattern: str, *, wide: bool) -> Test:
        """A pattern with a door for each `{}`. Where the source draws no doors, any wall may have one."""
        sure, possible = [], []
        for _ in range(pattern.count("-{}-")):
            link = self._variable("link")
            passable = f"{link}.kind = 'open' AND {link}.width >= {WIDE_OPENING}" if wide else f"{link}:DOOR"
            sure.append(f"[{link}:DOOR {{rfpa: true}}{f' WHERE {passable}' * wide}]")
            possible.append(f"[{link}:DOOR|WALL {{rfpa: true}} WHERE {passable} OR NOT p.doors_known]")
        return Test(pattern.format(*sure), pattern.format(*possible), logic.lacking("doors"))

    def _variable(self, name: str) -> str:
        return f"{name}{next(self._numbers)}"


def _labels(kind: str) -> str:
    """What a pattern says of a node of this kind."""
    if kind in _SHARED_SPACES:
        return f":RfpaSharedSpace {{type: '{_SHARED_SPACES[kind]}'}}"
    room_type = type_of(kind)
    if room_type is None and kind not in (*SUBTYPES, "room", "habitable", "kitchen_diner"):
        raise UsageError(f"There is no kind of room called {kind!r}.")
    return f":{ROOM_LABELS[room_type]}:RfpaRoom" if room_type and kind != "kitchen" else ":RfpaRoom"


def type_of(kind: str) -> str | None:
    """The type that every room of this kind has, if there is one."""
    if kind in ("full_bathroom", "en_suite"):
        return "bathroom"
    if kind in ("living_dining", "living_kitchen"):
        return "living"
    types = SUBTYPES.get(kind, [kind] * (kind in ROOM_TYPES))
    return types[0] if len(types) == 1 else None


def _matching(variable: str, pattern: Test, test: Test) -> _Rooms:
    def match(path: str, where: str) -> str:
        return f"MATCH {path}" if where == "true" else f"MATCH {path} WHERE {where}"

    sure, possible = match(pattern.sure, test.sure), match(pattern.possible, test.possible)
    return _Rooms(variable, Test(sure, possible, logic.merged([pattern, test])))


def _trusted(room: Room, test: Test) -> Test:
    """The test, unless it is of bedrooms and the plan needs review: any room may then be one."""
    return given(logic.knows("bedrooms"), test) if room.kind == "bedroom" else test


def _apart(room: str, kind: str) -> Test:
    """Yes for a room of its own. Where a kitchen lies within another room is not known."""
    return Test(f"{room}:Kitchen", "true", logic.lacking("kitchen_size")) if kind == "kitchen" else YES


def _own_size(kitchen: str, size: str) -> str:
    """The least that a kitchen's size can be: 0 where it lies within another room."""
    return f"CASE WHEN {kitchen}:Kitchen THEN {size} ELSE 0 END"
