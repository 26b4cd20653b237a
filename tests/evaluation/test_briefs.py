"""Reading briefs, and holding one plan to them."""

from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rfpa_catalog import evaluate
from rfpa_catalog.errors import UsageError
from rfpa_catalog.evaluation.brief import brief_for, parse_brief
from rfpa_catalog.evaluation.findings import apply_rules
from rfpa_catalog.evaluation.schedule import RoomRef, Schedule
from tests.support.generated import NO_BALCONY, THROUGH_KITCHEN, WIDE_BEDROOM, WITH_STUDY
from tests.support.plans import TWO_BED, build

BRIEF = """\
exact = true

[rooms]
living = 1
bedroom = 2
bathroom = { min = 1 }
kitchen = 1
balcony = { max = 1 }

[doors]
living = ["bedroom", "kitchen"]

[quadrants]
balcony = ["south", "west"]

[area]
"bedroom 1" = { min = 11.5, max = 20 }
"""


def reasons(parts, brief, **options):
    """Why a plan fails, by step."""
    (row,) = evaluate([build(*parts)], brief=parse_brief(brief), **options)
    return {failure["step"]: failure["reason"] for failure in row["failures"]}


def bedrooms(areas, sides=None, doors=()):
    count = len(areas)
    names = ["bedroom"] * count
    return Schedule(
        names,
        names,
        areas,
        [(3, 4)] * count,
        sides or ["N"] * count,
        doors,
        frozenset(),
        [name == "balcony" for name in names],
    )


def test_a_brief_says_how_it_was_read():
    assert str(parse_brief(BRIEF)) == (
        "1 living, 2 bedroom, at least 1 bathroom, 1 kitchen, at most 1 balcony, no other rooms; "
        "living–bedroom door, living–kitchen door; balcony in the south or west; bedroom 1 area 11.5 to 20 m²"
    )


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + BRIEF,
        BRIEF.replace("\n", "\r\n"),
        BRIEF.upper().replace("TRUE", "true"),
        BRIEF.replace('"bedroom 1"', "Bedroom_1").replace('"south"', '"S"'),
        BRIEF.replace("{ min = 11.5, max = 20 }", "[11.5, 20]").replace("{ min = 1 }", '"1:"'),
        BRIEF.replace("[quadrants]", 'kitchen = "living"\n[quadrants]'),
    ],
)
def test_the_same_brief_saved_another_way(tmp_path, saved):
    (tmp_path / "brief.toml").write_bytes(saved.encode())
    assert brief_for(tmp_path / "brief.toml") == parse_brief(BRIEF)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[room]\nbedroom = 2", "Did you mean 'rooms'"),
        ("[rooms]\nbedrom = 2", "Did you mean 'bedroom'"),
        ("[rooms]\ntoilet = 1", "Did you mean 'bathroom'"),
        ("[rooms]\nbathroom = 0\nwc = 1", "contradicts"),
        ("[gia]\nbedroom = { min = 9 }", "Write dwelling"),
        ("[gia]\ndwelling = { min = 61, bedroms = 2 }", "Did you mean 'bedrooms'"),
        ("[gia]\ndwelling = [{ min = 50 }, { bedrooms = 2 }]", "row 2 of dwelling under [gia] sets no limit"),
        ("[gia]\ndwelling = [{ min = 50 }, 61]", "row 2"),
        ("[gia]\ndwelling = { min = 61, storeys = 1.5 }", "whole number"),
        ("[height]\ndwelling = { min = 2.3, share = 75 }", "such as 0.75"),
        ("[height]\nbedroom = { min = 2.3, share = 0.75 }", "not a limit"),
        ("[door_width]\nentrance = { min = 850 }", "in metres"),
        ('[total]\n"storage 1" = { min = 1 }', "no number"),
        ("[measuring]\nwardrobes = 0.72\n[rooms]\nliving = 1", "as a table"),
        ("[rooms]\nbedroom = 2\nexact = true", "Move it to the top"),
        ("bedroom = 2", "[rooms]"),
        ("[rooms]\nbedroom = 2.5", "whole number"),
        ("[rooms]\nbedroom = -1", "whole number"),
        ("[rooms]\nbedroom = true", "whole number"),
        ("[rooms]\nbedroom = 2\nBedroom = 3", "twice"),
        ("[rooms]\nbedroom2 = 1", "bedroom = 2"),
        ('[doors]\nliving = ["kitchn"]', "Did you mean 'kitchen'"),
        ('[doors]\n"bedroom 1" = "bedroom 1"', "itself"),
        ('[quadrants]\nbalcony = "suoth"', "Did you mean 'south'"),
        ("[quadrants]\nbalcony = []", "empty"),
        ("[area]\nbedroom = 12", "min = 2"),
        ("[area]\nbedroom = { mni = 12 }", "Did you mean 'min'"),
        ("[area]\nbedroom = { min = 12, max = 9 }", "Swap"),
        ("[area]\nbedroom = { min = nan }", "plain number"),
        ("[area]\nbedroom = { min = 11,5 }", "decimals with a point"),
        ("[width]\nbedroom = { min = 2750 }", "in metres"),
        ("[width]\ndwelling = { min = 5 }", "not a room type"),
        ("[proportion]\nbedroom = { min = 0.5 }", "longer side"),
        ('[rooms]\nbedroom = 2\n[area]\n"bedroom 3" = { min = 7 }', "contradicts"),
        ('exact = true\n[rooms]\nliving = 1\n[quadrants]\nbalcony = "S"', "contradicts"),
        ("exact = true\n[area]\nliving = { min = 7 }", "count some rooms"),
        ("exact_doors = true\n[rooms]\nliving = 1", "list some"),
        ("", "asks for nothing"),
    ],
)
def test_a_slip_is_named(text, message):
    with pytest.raises(UsageError) as error:
        parse_brief(text)
    assert message in str(error.value)


@pytest.mark.parametrize("rooms", ["bedroom", "bedroom=", "bedroom=2,bedroom=3", "bedroom=two", "", "beds=2"])
def test_bad_counts_are_refused(rooms):
    with pytest.raises(UsageError):
        brief_for(rooms=rooms)


def test_counts_as_text_or_as_a_mapping():
    assert brief_for(rooms="Bedroom = 2, bathroom=1:") == brief_for(
        rooms={"bedroom": 2, "bathroom": (1, None)}
    )


def test_each_step_says_what_is_missed():
    assert reasons(TWO_BED, BRIEF) == {}
    assert reasons(WITH_STUDY, BRIEF) == {1: "its study count is 1, not 0"}
    assert reasons(THROUGH_KITCHEN, '[doors]\nliving = "bathroom"') == {
        2: "bathroom has no door to any living room"
    }
    assert reasons(NO_BALCONY, BRIEF) == {3: "it has no balcony"}
    assert reasons(TWO_BED, '[quadrants]\nbalcony = "N"') == {3: "balcony lies in the south, not the north"}
    assert reasons(TWO_BED, "[width]\nbathroom = { min = 2.15 }") == {
        4: "the width of bathroom is 2.00 m, 0.15 m under the least of 2.15 m"
    }
    assert "2.67, 0.67 over the most of 2" in reasons(TWO_BED, "[proportion]\nbalcony = { max = 2 }")[4]


def test_a_type_stands_for_every_room_and_a_number_for_one():
    assert "bedroom #2 is 12.00 m²" in reasons(WIDE_BEDROOM, "[area]\nbedroom = { min = 15 }")[4]
    assert reasons(WIDE_BEDROOM, '[area]\n"bedroom 1" = { min = 15 }') == {}
    assert reasons(WIDE_BEDROOM, '[area]\n"bedroom 1" = { min = 15 }\n"bedroom 2" = { min = 15 }')


def test_sizes_hold_only_for_rooms_that_are_there():
    assert reasons(TWO_BED, '[area]\nstudy = { min = 99 }\n"bedroom 3" = { min = 99 }') == {}


def test_a_size_on_its_limit_passes_and_the_dwelling_leaves_out_balconies():
    assert reasons(TWO_BED, "[area]\ndwelling = [69.75, 69.75]\nbedroom = [12, 12]") == {}


def test_exact_doors_forbid_others():
    star = '[doors]\nliving = ["bedroom", "bathroom", "kitchen"%s]'
    assert reasons(TWO_BED, star % "") == {}
    assert reasons(TWO_BED, "exact_doors = true\n" + star % ', "balcony"') == {}
    assert reasons(TWO_BED, "exact_doors = true\n" + star % "") == {
        2: "balcony has a door to living, which is not asked for"
    }


def test_a_numbered_room_is_the_same_room_at_every_step():
    brief = parse_brief('[quadrants]\n"bedroom 1" = "south"\n[area]\n"bedroom 1" = { min = 15 }')
    schedule = bedrooms([16, 12], ["N", "S"])
    assert not apply_rules(schedule, brief.rules(4)).misses
    assert [miss.by for miss in apply_rules(schedule, brief.rules(4), brief.rules(3)).misses] == [3]


@given(st.data())
def test_the_choice_of_rooms_has_as_few_misses_as_any(data):
    count = data.draw(st.integers(2, 5))
    rooms = st.integers(0, count - 1)
    sizes = st.lists(st.integers(5, 15), min_size=count, max_size=count)
    pairs = st.sets(st.tuples(rooms, rooms).filter(lambda pair: pair[0] < pair[1]), max_size=4)
    schedule = bedrooms(data.draw(sizes), doors=sorted(data.draw(pairs)))
    doors = {f"bedroom {b + 1}": f"bedroom {a + 1}" for a, b in sorted(data.draw(pairs))}
    areas = {f"bedroom {room + 1}": {"min": area} for room, area in enumerate(data.draw(sizes))}
    brief = brief_for(
        {"doors": doors, "area": areas, "exact_doors": bool(doors) and data.draw(st.booleans())}
    )
    choices = [
        {RoomRef("bedroom", n): room for n, room in enumerate(order, 1)}
        for order in permutations(range(count))
    ]
    fewest = min(
        [len([miss for rule in brief.rules(step) for miss in rule.misses(schedule, each)]) for step in (2, 4)]
        for each in choices
    )
    measures = [miss.measure for miss in apply_rules(schedule, brief.asked).misses]
    assert [measures.count("door"), measures.count("area")] == fewest


def test_forty_bedrooms_are_matched_or_said_to_be_untold(monkeypatch):
    monkeypatch.setattr("rfpa_catalog.evaluation.findings.MOST_TRIES", 2_000)
    brief = brief_for({"area": {f"bedroom {number}": {"min": 10} for number in range(1, 13)}})
    assert apply_rules(bedrooms([12] * 40), brief.asked) == ([], [])
    assert len(apply_rules(bedrooms([9] * 40), brief.asked).misses) == 12
    finding = apply_rules(bedrooms([12] * 11 + [9] * 29), [*brief.asked, *brief_for(rooms="living=1").asked])
    assert ([miss.measure for miss in finding.misses], finding.lacks) == (["count"], {"match"})
