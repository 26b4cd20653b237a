"""Architects' phrases in a real catalog, each on plans that are built to tell its readings apart."""

from dataclasses import replace

import pytest
from shapely import box

from rfpa_catalog.errors import UsageError
from tests.conftest import emptied
from tests.support.floors import house, row_of_flats, write_floors
from tests.support.plans import build, door, room, shaped
from tests.support.query_plans import window


def flat(rooms, joins="", windows="", *, balcony=None, north=0.0):
    """Rooms 4 m deep in a row, running east, each with its m² after a colon or else 12.

    `joins` has d, o or - for a door, an opening or a wall between each two. `windows` has s, n, e, w or - for each
    room. `balcony` is the number of the room that has one, its side (s or n), its depth and its name.
    """
    named = [each.partition(":") for each in rooms.split(", ")]
    xs = [sum(float(area or 12) / 4 for _, _, area in named[:i]) for i in range(len(named) + 1)]
    parts = [room(name, xs[i], 0, xs[i + 1], 4) for i, (name, _, _) in enumerate(named)]
    for x, join in zip(xs[1:], joins or "d" * (len(named) - 1), strict=False):
        parts += {"d": [door(x, 1, x, 1.9)], "o": [door(x, 1, x, 3, kind="opening")], "-": []}[join]
    for x0, x1, side in zip(xs, xs[1:], windows, strict=False):
        across = {"s": (x0 + 1.2, 0, x1 - 0.2, 0), "n": (x0 + 1.2, 4, x1 - 0.2, 4)}
        ends = across | {"w": (x0, 1, x0, 3), "e": (x1, 1, x1, 3)}
        parts += [window(*ends[side])] if side != "-" else []
    if balcony:
        at, side, depth, name = (*balcony, *(1.5, "Balcony")[len(balcony) - 2 :])
        y, out = (0, -depth) if side == "s" else (4, 4 + depth)
        parts += [
            room(name, xs[at], min(y, out), xs[at + 1], max(y, out)),
            door(xs[at] + 1.2, y, xs[at] + 2.1, y),
        ]
    return build(*parts, door(0.1, 4, 1, 4, kind="entrance"), north=north, north_source="user")


BEDS = [flat(", ".join(["Living", *["Bedroom"] * count])) for count in range(5)]
TWO = "Living, Bedroom, Bedroom"
SUITE, NO_SUITE = "Living, Bedroom, Bedroom, Bathroom", "Bathroom, Living, Bedroom, Bedroom"
DOUBLES, DOUBLE_AND_SINGLE = flat("Living, Bedroom:13, Bedroom:12"), flat("Living, Bedroom:13, Bedroom:9")
BATH_AND_WC, TWO_BATHS = flat(f"WC:4, {SUITE}"), flat(f"Bathroom, {SUITE}")
THROUGH, CORNER, ONE_SIDE = (flat(TWO, windows=sides) for sides in ("sn-", "s-e", "ss-"))
LIT_BATH, DARK_BATH = flat("Living, Bathroom", windows="-s"), flat("Living, Bathroom", windows="s-")
STUDY = [flat("Living, Bedroom, Study")], [flat(f"{TWO}, Study"), BEDS[1]]
L_SHAPED = build(shaped("Living", box(0, 0, 7, 7) - box(1.8, 1.8, 7, 7)), door(1, 0, 2, 0, kind="entrance"))
FULL = "Bathroom:6, Utility:5, Bathroom:6, Living:20, Kitchen:10, Bedroom:13, Bedroom:12"


def only_beds(count):
    return [BEDS[count]], [BEDS[count - 1], BEDS[count + 1]]


# For each phrase: the plans that it finds, and those that another reading of it would find.
MEANINGS = {
    "balcony not facing north": ([flat(TWO, "", "n--", balcony=(1, "s"))], [flat(TWO, "", "s--", balcony=(1, "n")), ONE_SIDE]),
    "no single aspect north facing": ([ONE_SIDE, flat(TWO, windows="ns-")], [flat(TWO, windows="nn-")]),
    "2 bed without balcony, dual aspect": ([THROUGH], [ONE_SIDE, flat(TWO, "", "sn-", balcony=(2, "s"))]),
    "2 bed without en-suite, south balcony": ([flat(NO_SUITE, balcony=(1, "s"))], [flat(NO_SUITE), flat(SUITE, balcony=(0, "s"))]),
    "all bedrooms over 12 m2": ([flat("Living, Bedroom:13, Bedroom:14")], [DOUBLE_AND_SINGLE, BEDS[0]]),
    "living room over 55 m2": ([flat("Living:56")], [flat("Living:40, Bedroom:20")]),
    "3 bed with terrace over 25 m2": tuple([flat("Living:24, Bedroom, Bedroom, Bedroom", balcony=(0, "s", depth, "Terrace"))] for depth in (4.5, 2)),
    "2 bed with balcony under 70 m2": ([flat(TWO, balcony=(0, "s"))], [flat("Living:50, Bedroom, Bedroom", balcony=(0, "s"))]),
    "living/dining over 25 m2": ([flat("Living:16, Dining", "o"), flat("Living/Dining:26")], [flat("Living:16, Dining", "d"), flat("Living:16, Kitchen", "o")]),
    "living kitchen dining over 27 m2": ([flat("Living, Kitchen:8, Dining:8", "oo"), flat("Living/Kitchen:28")], [flat("Living:16, Dining, Kitchen", "od")]),
    "1 bathroom and a WC": ([BATH_AND_WC], [TWO_BATHS, flat(SUITE), flat("Living, WC:4")]),
    "2 bed 2 bath": ([TWO_BATHS], [BATH_AND_WC]),
    "2 bed 1.5 bath": ([BATH_AND_WC], [TWO_BATHS, flat(SUITE)]),
    "bedroom with balcony": ([flat(TWO, balcony=(1, "s"))], [flat(TWO, balcony=(0, "s"))]),
    "balcony off the living room": ([flat(TWO, balcony=(0, "s"))], [flat(TWO, balcony=(1, "s"))]),
    "master bedroom with en-suite": ([flat("Living, Bedroom, Bedroom:16, Dressing room, Bathroom")], [flat("Living, Bedroom:16, Bedroom, Bathroom")]),
    "master bedroom facing east": tuple([flat(f"Living, {beds}", windows="sse")] for beds in ("Bedroom, Bedroom:16", "Bedroom:16, Bedroom")),
    "1 bed + study": STUDY,
    "1BR + den": STUDY,
    "60-75 m², 2 bed": ([flat("Living:40, Bedroom, Bedroom")], [BEDS[2], flat("Living:52, Bedroom")]),
    "2 bed with kitchen": ([flat(f"{TWO}, Kitchen"), flat("Living/Kitchen, Bedroom, Bedroom")], [BEDS[2]]),
    "with utility room": ([flat("Living, Utility")], [flat("Living, Store")]),
    "2B4P": ([DOUBLES], [DOUBLE_AND_SINGLE]),
    "2-bed 4-person flats of 70 to 75 m2, dual aspect, balcony not north, open kitchen, utility cupboard, two bathrooms": (
        [flat(FULL, "dddodd", "-----ne", balcony=(3, "s"))],
        [flat(FULL, "dddddd", "-----ne", balcony=(3, "s")), flat(FULL, "dddodd", "-----se", balcony=(3, "n"))],
    ),
    "two double bedrooms": ([DOUBLES], [DOUBLE_AND_SINGLE]),
    "one double and one single bedroom": ([DOUBLE_AND_SINGLE], [DOUBLES, flat("Living, Bedroom:13, Bedroom:9, Bedroom:9")]),
    **{"T3": only_beds(2), "3 BHK": only_beds(3), "2LDK": only_beds(2), "3.5 Zimmer": only_beds(2)},
    "1, 2 and 3 bed": (BEDS[1:4], [BEDS[0], BEDS[4]]),
    "GIA 70-75": ([build(room("Living", 0, 0, 6, 6), room("Bedroom", 6.4, 0, 12, 6))], [flat("Living:68"), flat("Living:76")]),
    "2 bed 70 m2 min": ([flat("Living:70, Bedroom, Bedroom")], [flat("Living:44, Bedroom, Bedroom")]),
    "living room at least 3.5 m wide": ([flat("Living:16")], [flat("Living"), L_SHAPED]),
    "balcony at least 1.5 m deep": ([flat(TWO, balcony=(0, "s", 1.5))], [flat(TWO, balcony=(0, "s", 1.2))]),
    "big balcony": ([flat(TWO, balcony=(0, "s", 4))], [flat(TWO, balcony=(0, "s", 1))]),
    "south-west facing balcony": tuple([flat(TWO, balcony=(1, "s"), north=north)] for north in (320.0, 0.0)),
    "dual aspect east and west": ([flat(TWO, windows="w-e")], [THROUGH, CORNER]),
    "triple aspect": ([flat(TWO, windows="sne")], [THROUGH, CORNER]),
    "through flat": ([THROUGH], [CORNER, ONE_SIDE]),
    "corner flat": ([CORNER], [THROUGH, ONE_SIDE]),
    "separate WC": ([BATH_AND_WC], [TWO_BATHS]),
    "2 bed with 2 ensuites": ([flat("Living, Bedroom, Bathroom, Bedroom, Bathroom", "dd-d")], [TWO_BATHS]),
    "bathroom with window": ([LIT_BATH], [DARK_BATH]),
    "windowless bathroom": ([DARK_BATH], [LIT_BATH]),
    "kitchen diner": ([flat("Living, Kitchen/Diner"), flat("Living, Kitchen, Dining", "do")], [flat("Living, Kitchen, Dining")]),
    "with walk-in wardrobe": ([flat("Living, Bedroom, Walk-in wardrobe")], [flat("Living, Bedroom, Store")]),
    "with garage": ([flat("Living, Garage")], [flat("Living, Store")]),
    "with roof terrace": tuple([flat(TWO, balcony=(0, "s", 3, name))] for name in ("Roof terrace", "Terrace")),
    "bedroom reached only through the living room": ([flat("Hall, Living, Bedroom")], [flat("Hall, Bedroom, Living")]),
    "two bed appartment": only_beds(2),
}  # fmt: skip


@pytest.fixture(scope="module")
def library(database, tmp_path_factory):
    """Those plans; a block of two flats on each of four floors, with a deck and a lift; and some houses."""
    folder = tmp_path_factory.mktemp("meanings")
    block = [
        part
        for n in range(3)
        for part in row_of_flats(2, n, corridor="Access deck" if n == 1 else "Corridor")
    ]
    block += [*row_of_flats(2, 3, kitchen="Bedroom"), *(room("Lift", 16, 3, 18, 5, n) for n in range(4))]
    rooms = [
        ("Living", 0, 0, 4, 8),
        ("Bedroom", 4, 0, 8, 3),
        ("Bedroom", 4, 3, 8, 5.5),
        ("Bedroom", 4, 5.5, 8, 8),
    ]
    bungalow = [*(room(*each) for each in rooms), *(door(4, y, 4, y + 0.9) for y in (1, 4, 6))]
    bungalow += [
        room("Kitchen", 0, 8, 4, 11),
        room("Bathroom", 4, 8, 8, 11),
        door(1, 8, 2, 8),
        door(4, 9, 4, 10),
    ]
    bungalow += [window(*ends) for ends in ((2, 0, 3.5, 0), (1, 11, 3, 11), (0, 3, 0, 5), (8, 1, 8, 2.5))]
    with emptied(database) as catalog:
        plans = [
            replace(plan, plan_id=f"{number}-{verdict}-{index}")
            for number, groups in enumerate(MEANINGS.values())
            for verdict, group in zip(("yes", "no"), groups, strict=True)
            for index, plan in enumerate(group)
        ]
        catalog.add(plans, project="pairs")
        catalog.ingest(write_floors(folder / "alder-court.geojson", block), project="Mill Lane")
        catalog.ingest(write_floors(folder / "houses.geojson", house(0) + house(8)), project="Mill Lane")
        entered = [*bungalow, door(0.5, 0, 1.5, 0, kind="entrance")]
        catalog.ingest(write_floors(folder / "lodge.geojson", entered), project="Mill Lane")
        yield catalog


@pytest.mark.parametrize(("number", "phrase"), list(enumerate(MEANINGS)))
def test_a_phrase_tells_its_plans_from_the_near_misses(library, number, phrase):
    found = [each for each in library.find(phrase).ids if each.startswith(f"pairs/{number}-")]
    assert found == [f"pairs/{number}-yes-{index}" for index in range(len(MEANINGS[phrase][0]))]


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("3 bed house", "lodge#1"),
        ("bungalow", "lodge#1"),
        ("ground floor flat in alder court", "alder-court#1 alder-court#2"),
        ("2 bed on 3rd floor", "alder-court#7 alder-court#8"),
        ("top floor in alder court", "alder-court#7 alder-court#8"),
        ("deck access", "alder-court#3 alder-court#4"),
        ("bedroom next to a lift", " ".join(f"alder-court#{n}" for n in (2, 4, 6, 8))),
        ("living room next to a common stair or lift", ""),
        ("alder court", " ".join(f"alder-court#{n}" for n in range(1, 9))),
    ],
)
def test_a_phrase_of_buildings(library, phrase, expected):
    found = library.find(phrase)
    assert [row["name"].replace(".geojson", "") for row in found] == expected.split()
    assert ("building" in found.left_out) == ("alder" not in phrase)


def test_read_as_gives_conventions_and_other_readings_and_can_be_asked(library):
    for phrase, said in (
        ("2 bed on 3rd floor", "the ground floor is 0"),
        ("3.5 Zimmer", "Switzerland"),
        ("big balcony", "m² or more"),
        ("2 bed with balcony under 70 m2", "a balcony of under 70 m²"),
    ):
        found = library.find(phrase)
        assert said in found.reading
        assert library.find(found.reading) == library.find(conditions=found.conditions) == found


def test_the_smallest_come_first_and_are_not_removed_together(library):
    areas = [row["area"] for row in library.find("smallest 2 bed")]
    assert areas == sorted(areas) != []
    with pytest.raises(UsageError, match="sorts the plans"):
        library.remove(find="smallest 2 bed")
    with pytest.raises(UsageError, match="turning circle"):
        library.find("wheelchair accessible")


def test_where_quadrant_and_outlook_differ_it_says_how_many_and_offers_the_other(library):
    lies, faces = library.find("east balcony"), library.find("east-facing balcony")
    ((phrase, differing),) = lies.alternatives
    assert differing == len(set(lies.ids) - set(faces.ids)) > 0
    assert library.find(phrase) == faces
    assert f"differ for {differing} plan" in lies.notes[-1]
    assert library.find("south terrace").alternatives == []
