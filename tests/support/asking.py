"""Random flats and random conditions, and the slow, obvious answer to each: True, False or None for "cannot tell"."""

import math
from dataclasses import replace
from itertools import accumulate, combinations, pairwise

from rfpa_catalog.plan import SUBTYPES
from rfpa_catalog.search.tree import (
    NONE,
    POINTS,
    SOME,
    AllOf,
    AnyOf,
    Count,
    Every,
    Faces,
    Feature,
    Field,
    Lies,
    Linked,
    Measure,
    Not,
    Room,
    Span,
    Total,
)
from tests.support.plans import build, door, room

_NAMES = (
    *("Bedroom", "Bedroom", "Bedroom", "Bathroom", "WC", "Shower room", "Kitchen", "Kitchen", "Dining"),
    *("Hall", "Study", "Utility", "Dressing room", "Balcony", "Terrace", "Kitchen/Diner"),
)
_KINDS = (
    *(
        "bedroom",
        "bedroom",
        "living",
        "bathroom",
        "kitchen",
        "kitchen",
        "balcony",
        "balcony",
        "study",
        "room",
    ),
    *("habitable", "wc", "shower", "full_bathroom", "utility", "terrace", "en_suite"),
    *("living_dining", "living_kitchen", "kitchen_diner"),
)
_SPACES = {
    "living_dining": {"living", "dining"},
    "living_kitchen": {"living", "dining", "kitchen"},
    "kitchen_diner": {"kitchen", "dining"},
}
_LOBBIES = ("storage", "other", "hall")


def random_flat(random):
    """Two rows of rooms, with doors, openings and windows here and there. Many lack one fact or another."""
    xs = [0, *accumulate(random.choice((2, 2.5, 3, 4.5)) for _ in range(random.randint(2, 4)))]
    ys = [0, *accumulate(random.choice((2.5, 3, 4, 5)) for _ in range(2))]
    cells = [(xs[i], ys[j], xs[i + 1], ys[j + 1]) for i in range(len(xs) - 1) for j in range(2)]
    names = [random.choice(("Living", "Living", "Living/Kitchen", "Living/Dining"))]
    names += random.choices(_NAMES, k=len(cells) - 1)
    random.shuffle(names)
    has_doors, has_windows = random.random() > 0.2, random.random() > 0.2
    parts = [room(name, *cell) for name, cell in zip(names, cells, strict=True)]
    for x0, y0, x1, y1 in cells:
        for inner, (x, y, dx, dy) in ((x1 < xs[-1], (x1, y0, 0, 1)), (y1 < ys[-1], (x0, y1, 1, 0))):
            kind, width = random.choice(
                (("door", 0.9), ("door", 0.9), ("opening", 1.5), ("opening", 0.9), ("", 0))
            )
            if inner and kind and has_doors:
                parts.append(
                    door(
                        x + dx * 0.2, y + dy * 0.2, x + dx * (0.2 + width), y + dy * (0.2 + width), kind=kind
                    )
                )
        edge = y0 if y0 == 0 else y1
        if has_windows and random.random() < 0.5:
            parts.append(door(x0 + 0.5, edge, x0 + 1.7, edge, kind="window"))
        if has_windows and x1 == xs[-1] and random.random() < 0.4:
            parts.append(door(x1, y0 + 0.5, x1, y0 + 2, kind="window"))
    if has_doors:
        parts.append(door(0, 0.5, 0, 1.4, kind="entrance"))
    oriented = random.random() > 0.2
    return replace(
        build(*parts),
        north=random.choice((0.0, 10.0, 40.0, 90.0, 160.0, 250.0)) * oriented,
        north_source="user" if oriented else "unknown",
        scaled=random.random() > 0.2,
        doubts=("unsure",) * (random.random() < 0.15),
    )


def random_condition(random, depth=2):
    """A condition on a plan."""
    if depth and random.random() < 0.5:
        return _joined(random, lambda: random_condition(random, depth - 1))
    return random.choice(
        (
            *[lambda: Count(_room(random), _count(random))] * 6,
            lambda: Count(replace(_room(random), largest=True), random.choice((SOME, NONE))),
            lambda: Every(Room(random.choice(_KINDS)), (_room_test(random),)),
            lambda: Total(_room(random), _size(random, 15)),
            lambda: Measure(random.choice(("area", "gia")), _size(random, 60)),
            lambda: Measure(random.choice(("bedspaces", "aspects")), _count(random)),
            lambda: Measure("entrance_floor", random.choice((NONE, Span(0, 1), Span(-1, -1), SOME))),
            lambda: Faces(tuple(random.sample(POINTS, 2))),
            lambda: Feature(random.choice(("studio", "house", "through", "corner", "dual_aspect"))),
            lambda: Field("cost", random.choice((200, Span(150, 250), Span(-math.inf, 200)))),
        )
    )()


def _joined(random, make):
    return random.choice(
        (lambda: Not(make()), lambda: AllOf((make(), make())), lambda: AnyOf((make(), make())))
    )()


def _room(random, depth=1):
    return Room(
        random.choice(_KINDS), tuple(_room_test(random, depth) for _ in range(random.choice((0, 1, 1))))
    )


def _room_test(random, depth=1):
    if depth and random.random() < 0.25:
        return _joined(random, lambda: _room_test(random, 0))
    if depth and random.random() < 0.35:
        return Linked(random.choice(("door", "open", "wall")), _room(random, 0), _count(random))
    return random.choice(
        (
            Measure("area", _size(random, 12)),
            Measure(random.choice(("width", "clear_width")), _size(random, 3)),
            Measure(random.choice(("windows", "bedspaces")), _count(random)),
            Faces((random.choice(POINTS),)),
            Lies(tuple(random.sample("NESW", random.randint(1, 2)))),
        )
    )


def _count(random):
    return random.choice((SOME, SOME, SOME, NONE, Span(1, 1), Span(2, 2), Span(2), Span(0, 1), Span(1, 2)))


def _size(random, usual):
    size = round(usual * random.uniform(0.7, 1.4), 2) + 0.003
    return random.choice((Span(size), Span(0, size), Span(0.7 * size, 1.3 * size)))


def every(answers):
    answers = list(answers)
    return False if False in answers else None if None in answers else True


def some(answers):
    return no(every(map(no, answers)))


def no(answer):
    return None if answer is None else not answer


def _in(span, least, most=None):
    """Whether a figure lies in a range, given the least and the most that it can be."""
    most = least if most is None else most
    return every([_at_least(span.low, least, most), _at_least(-span.high, -most, -least)])


def _at_least(limit, least, most):
    return True if least >= limit else False if most < limit else None


def _counted(span, answers):
    answers = list(answers)
    return _in(span, answers.count(True), len(answers) - answers.count(False))


def _apart(a, b):
    return abs((a - b + 180) % 360 - 180)


class Oracle:
    """The answers for one stored plan: its properties, its rooms' and its links."""

    def __init__(self, properties, rooms, links):
        self.plan, self.rooms = properties, sorted(rooms, key=lambda each: each["rfpa_index"])
        self.links = {frozenset((a, b)): (kind, length) for a, b, kind, length in links}
        self.measured, self.trusted = properties["category_rules"] >= 5, "bedrooms" in properties

    def answer(self, condition):
        plan, aspects = self.plan, self.plan.get("rfpa_aspects", [])
        match condition:
            case Not(inner):
                return no(self.answer(inner))
            case AllOf(parts) | AnyOf(parts):
                return (every if isinstance(condition, AllOf) else some)(map(self.answer, parts))
            case Count(what, _) | Every(what, _) | Total(what, _) if (
                what.kind == "bedroom" and not self.trusted
            ):
                return None
            case Count(what, span) if what.largest:
                found = some(self._is(each, what) for each in self.rooms)
                return found if span == SOME else no(found)
            case Count(what, span):
                return _counted(span, (self._is(each, what) for each in self.rooms))
            case Every(what, tests):
                kinds = [self._is(each, what) for each in self.rooms]
                passes = [self._passes(each, what.kind, AllOf(tests)) for each in self.rooms]
                return every([some(kinds), *(some([no(a), b]) for a, b in zip(kinds, passes, strict=True))])
            case Total(what, span):
                found = [(self._is(each, what), *self._area(each, what.kind)) for each in self.rooms]
                least = sum(low for is_one, low, _ in found if is_one)
                return _in(span, least, sum(high for is_one, _, high in found if is_one is not False))
            case Measure("aspects", _) | Faces() | Feature("through" | "corner" | "dual_aspect") if not plan[
                "windows_known"
            ]:
                return None
            case Measure("aspects", span):
                sets = (each for n in range(len(aspects) + 1) for each in combinations(aspects, n))
                return _in(
                    span, max(len(s) for s in sets if all(_apart(*two) >= 60 for two in combinations(s, 2)))
                )
            case Measure(name, span):
                known = name in plan and (self.measured or name in ("area", "entrance_floor"))
                return _in(span, plan[name]) if known else None
            case Faces(points):
                if "north" not in plan:
                    return None if aspects else False
                ways = [(way - plan["north"], point) for way in aspects for point in points]
                return any(_apart(way, 45 * POINTS.index(point)) <= 45 / len(point) for way, point in ways)
            case Feature("studio"):
                return plan["bedrooms"] == 0 if self.trusted else None
            case Feature("house"):
                return plan.get("is_house")
            case Feature(name):
                low, high = {"through": (150, 180), "corner": (60, 120), "dual_aspect": (60, 180)}[name]
                return any(low <= _apart(*two) <= high for two in combinations(aspects, 2))
            case Field(key, Span() as span):
                return _in(span, plan[key]) if key in plan else None
            case Field(key, value):
                return plan.get(key) == value

    def _is(self, room, what):
        passes = self._passes(room, what.kind, AllOf(what.tests))
        rivals = []
        for other in self.rooms if what.largest else ():
            if "area" in room:
                larger = other["area"] > room["area"]
            else:  # any may be the larger, which does not matter if it passes too
                larger = False if other is room or self._passes(other, what.kind, AllOf(what.tests)) else None
            rivals.append(every([self._kind(other, what.kind), larger]))
        return every([self._kind(room, what.kind), passes, no(some(rivals))])

    def _kind(self, room, kind):
        cooks = room["type"] == "kitchen" or "has_kitchen" in room
        space = self._open_to(room)
        match kind:
            case "kitchen":
                return cooks
            case "room":
                return room["type"] != "balcony"
            case "habitable":
                return room["type"] in ("living", "bedroom", "dining", "study")
            case "full_bathroom":
                return room["type"] == "bathroom" and no(self._kind(room, "wc"))
            case "en_suite":
                return room["type"] == "bathroom" and self._is_en_suite(room)
            case "living_dining":
                return room["type"] == "living"
            case "living_kitchen":
                return room["type"] == "living" and some(
                    every([o, self._kind(each, "kitchen")]) for each, o in space
                )
            case "kitchen_diner":
                return cooks and some(every([is_open, self._dines(each)]) for each, is_open in space)
        if kind not in SUBTYPES:
            return room["type"] == kind
        if room["type"] not in SUBTYPES[kind]:
            return False
        return (
            None
            if not self.measured or (kind == "shower" and "subtype" not in room)
            else room.get("subtype") == kind
        )

    def _dines(self, room):
        return room["type"] == "dining" or ("has_dining" in room if self.measured else None)

    def _is_en_suite(self, bath):
        if not (self.trusted and self.plan["doors_known"]):
            return None
        for bed in (each for each in self.rooms if each["type"] == "bedroom" and self._suite(bath, each)):
            reached = [bath]
            for _ in range(4):
                onward = [each for each in self.rooms if each is not bed and each["type"] != "balcony"]
                reached += [each for each in onward if any(self._link(at, each, "door") for at in reached)]
            if all(each["type"] in ("bathroom", *_LOBBIES) and "entrance" not in each for each in reached):
                has_entrance = any("entrance" in each for each in self.rooms)
                if has_entrance or all(each["type"] != "hall" for each in reached):
                    return True
        return False

    def _suite(self, a, b):
        lobbies = [each for each in self.rooms if each["type"] in _LOBBIES]
        paths = [(a, b), *((a, x, b) for x in lobbies), *((a, x, y, b) for x in lobbies for y in lobbies)]
        return some(every(self._link(*two, "door") for two in pairwise(path)) for path in paths)

    def _link(self, a, b, by):
        kind, length = self.links.get(frozenset((a["rfpa_index"], b["rfpa_index"])), (None, 0))
        if kind is None or by == "wall":
            return kind is not None
        if not self.plan["doors_known"]:
            return None
        return kind != "wall" if by == "door" else kind == "open" and length >= 1.2

    def _open_to(self, room):
        """The room, and each living, dining and cooking room with whether it is open to it, even by a third."""
        shared = [
            each for each in self.rooms if each["type"] in _SPACES["living_kitchen"] and each is not room
        ]
        by_third = lambda b: (every([self._link(room, x, "open"), self._link(x, b, "open")]) for x in shared)  # noqa: E731
        return [
            (room, True),
            *((each, some([self._link(room, each, "open"), *by_third(each)])) for each in shared),
        ]

    def _parts(self, room, kind):
        if kind not in _SPACES:
            return [(room, True)]
        return [(each, o) for each, o in self._open_to(room) if each is room or each["type"] in _SPACES[kind]]

    def _area(self, room, kind):
        parts = self._parts(room, kind)
        if kind == "kitchen_diner":
            parts = [
                (each, o)
                for each, o in self._open_to(room)
                if each is room or each["type"] in _SPACES[kind] or "has_dining" in each
            ]
        least = sum(each.get("area", 0) for each, is_open in parts if is_open)
        most = sum(each.get("area", 1e9) for each, is_open in parts if is_open is not False)
        return least * (kind != "kitchen" or room["type"] == "kitchen"), most

    def _passes(self, room, kind, test):
        held = kind == "kitchen" and room["type"] != "kitchen"
        match test:
            case Not(inner):
                return no(self._passes(room, kind, inner))
            case AllOf(parts) | AnyOf(parts):
                return (every if isinstance(test, AllOf) else some)(
                    self._passes(room, kind, each) for each in parts
                )
            case Measure("area", span):
                return _in(span, *self._area(room, kind))
            case Measure("windows", span):
                return (
                    _in(span, room["windows"] or int("rfpa_outlook" in room)) if "windows" in room else None
                )
            case Measure(name, _) if "area" not in room or (name != "width" and not self.measured):
                return None
            case Measure("bedspaces", span):
                return _in(span, room.get("bedspaces", 0))
            case Measure(name, span):
                return _in(span, room[name] * (not held), room[name])
            case Lies(sides):
                if held:
                    return None
                return room["quadrant"] != "C" and (
                    room["quadrant"] in sides if "north" in self.plan else None
                )
            case Faces((point,)):
                if "rfpa_outlook" not in room:
                    return False
                if "north" not in self.plan or (len(point) == 2 and not self.measured):
                    return None
                return point == (room["facing_point"] if len(point) == 2 else room["facing"][0])
            case Linked(by, what, span):
                if what.kind == "bedroom" and not self.trusted:
                    return None
                links = (
                    every([self._linked(room, kind, by, each, what.kind), self._is(each, what)])
                    for each in self.rooms
                )
                return _counted(span, links)

    def _linked(self, room, kind, by, other, other_kind):
        answers = []
        for a, in_first in self._parts(room, kind):
            for b, in_second in self._parts(other, other_kind):
                if a is b:
                    link = "has_kitchen" in a and (kind == "kitchen") != (other_kind == "kitchen")
                elif room is other:
                    link = False
                else:
                    suite = by == "door" and {kind, other_kind} == {"bedroom", "en_suite"}
                    link = self._suite(a, b) if suite else self._link(a, b, by)
                    held = [
                        k == "kitchen" and r["type"] != "kitchen"
                        for r, k in ((room, kind), (other, other_kind))
                    ]
                    link = every([link, None if by == "wall" and any(held) else True])
                answers.append(every([in_first, link, in_second]))
        return some(answers)
