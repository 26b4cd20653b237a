"""Random conditions, in the plain form that phrases and filters give, and the names that they use."""

import math

from rfpa_catalog.search.named_queries import named_queries
from rfpa_catalog.search.phrases.logic import BEDSPACES, all_of, any_of, in_order, negated
from rfpa_catalog.search.phrases.rooms import SHARED
from rfpa_catalog.search.phrases.vocabulary import spellings
from rfpa_catalog.search.tree import (
    NONE,
    POINTS,
    SOME,
    STEP,
    Between,
    Count,
    Every,
    Faces,
    Feature,
    Field,
    Lies,
    Linked,
    Measure,
    Named,
    Names,
    Quarter,
    Room,
    Span,
    Total,
)

NAMES = Names(
    projects=(
        "Mill Lane",
        "Mill",
        "South Bank",
        "2021-04 Quay (B)",
        "Alder Court",
        "South Terrace",
        "Balcony",
    ),
    files=("weir-walk.geojson", "weir-walk"),
    plans=("Flat 3", "70", "1.01"),
    fields=(
        ("status", ("built", "planned", "on site")),
        ("tenure", ("private", "social rent")),
        ("year", ()),
        ("floor", ()),
        ("sold", (True, False)),
        ("done", ("2021-06-01",)),
    ),
)
ONLY_WORDS = ("toilet", "storage_space", "any_stair", "window")  # these are read as other kinds
KINDS = sorted({entry.value for entry in spellings("ROOM")} - {*ONLY_WORDS, *SHARED})
USUAL_KINDS = [
    "bedroom",
    "bedroom",
    "balcony",
    "living",
    "kitchen",
    "full_bathroom",
    "bathroom",
    "en_suite",
    "room",
]
FEATURES = [name for name, query in named_queries().items() if query.words]
FEATURES += ["studio", "house", "top_floor", "through", "corner"]


def count(rng, most=4):
    low = rng.randint(1, most)
    return rng.choice([Span(low, low), Span(low), Span(0, low), Span(low, low + 1)])


def size(rng, most):
    low = round(rng.uniform(1, most), rng.choice([0, 1, 2]))
    high = round(low + rng.randint(1, 9), 2)
    over, under = round(low + STEP, 4), round(high - STEP, 4)
    return rng.choice(
        [Span(low), Span(over), Span(0, high), Span(0, under), Span(low, high), Span(over, under)]
    )


def sides(rng, among):
    return tuple(rng.sample(among, rng.randint(1, 2)))


def room_tests(rng, kind, depth):
    """Up to three tests of a room, no two of one sort."""
    sorts = [
        lambda: Measure("windows", Span(1, 1)) if kind.startswith("living") else Lies(sides(rng, "NESW")),
        lambda: Faces(sides(rng, POINTS)),
        lambda: Measure("area", size(rng, 80)),
        lambda: Measure(rng.choice(["clear_width", "width", "depth", "height"]), size(rng, 5)),
        lambda: Measure("windows", rng.choice([SOME, NONE, Span(2)])),
        lambda: Linked(
            rng.choice(["door", "open", "wall"]), room(rng, depth - 1), rng.choice([SOME, SOME, Span(2, 2)])
        ),
        lambda: Linked("party_wall", Room(rng.choice([*SHARED, "living"]))),
    ]
    tests = [sort() for sort in rng.sample(sorts, rng.randint(1, 3))]
    if len(tests) == 3 and rng.random() < 0.3:
        tests = [any_of(tests[:2]), tests[2]]
    elif rng.random() < 0.3:
        tests[0] = negated(tests[0])
    if rng.random() < 0.1:
        tests.append(
            rng.choice([Quarter(True), Quarter(False), *BEDSPACES.values()][: 4 if kind == "bedroom" else 2])
        )
    return in_order(tests)


def room(rng, depth):
    kind = rng.choice(rng.choice([KINDS, USUAL_KINDS]))
    tests = room_tests(rng, kind, depth) if depth > 0 and rng.random() < 0.7 else ()
    return Room(kind, tests, largest=kind == "bedroom" and rng.random() < 0.2)


def condition(rng, depth=2):
    """A condition on a plan, with "not", "and" and "or" nested up to `depth`."""
    if depth and rng.random() < 0.3:
        parts = [condition(rng, depth - 1) for _ in range(2)]
        return rng.choice([negated(parts[0]), any_of(parts), negated(all_of(parts)), negated(any_of(parts))])
    rooms, floor = room(rng, depth), rng.randint(-1, 9)
    if rng.random() < 0.5:
        span = rng.choice([SOME, NONE] if rooms.largest else [SOME, NONE, count(rng)])
        return Count(rooms, Span(2, 2) if rooms == Room("en_suite") else span)
    return rng.choice(
        [
            Every(Room(rooms.kind), room_tests(rng, rooms.kind, 1)),
            Total(Room(rooms.kind), size(rng, 40)),
            Measure(rng.choice(["area", "gia"]), size(rng, 200)),
            Measure(rng.choice(["storeys", "bedspaces", "aspects", "flats_per_core"]), count(rng)),
            Measure(
                "entrance_floor",
                rng.choice([Span(floor, floor), Span(floor), Span(-math.inf, floor), Span(floor, 12)]),
            ),
            Quarter(rng.random() < 0.5),
            Faces(sides(rng, POINTS)),
            Feature(rng.choice(FEATURES)),
            Feature(rng.choice(FEATURES)),
            Field(
                *rng.choice(
                    [
                        ("status", "on site"),
                        ("status", "gone"),
                        ("sold", False),
                        ("floor", floor),
                        ("year", 1.5),
                    ]
                )
            ),
            Field(
                rng.choice(["year", "floor"]),
                rng.choice([Span(2015), Span(-math.inf, floor), Span(floor, 2020.5)]),
            ),
            Between("done", *rng.choice([("2021-06-01", ""), ("", "2022"), ("2021", "2022-03")])),
            Named("project", rng.choice(NAMES.projects)),
            Named(
                *rng.choice(
                    [("file", "weir-walk"), ("plan", "70"), ("plan", "Flat 3"), ("category", "1-2-1-1-1/3")]
                )
            ),
        ]
    )
