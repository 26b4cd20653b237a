"""What differs between two plans, in words and drawn."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise, product
from xml.etree import ElementTree

import pytest

from benchmarks import synthetic
from rfpa_catalog import compare
from rfpa_catalog.drawing.comparison import draw_comparison
from rfpa_catalog.drawing.gallery import ranking_page
from rfpa_catalog.metrics.descriptions import NOUNS, number_in_words, plural
from rfpa_catalog.metrics.location import quadrants
from rfpa_catalog.search.differences import differences
from tests.support.plans import AWKWARD, TWO_BED, build, door, doorless, mirrored, room, two_bed, two_storey

FLATS = synthetic.plans(30, 3)


def flat(*, kitchen=None, names=("Bedroom 1", "Bedroom 2"), reach=-3):
    return build(
        room("living", 0, 0, 4, 5),
        room("hall", 0, 5, 7, 6.5),
        room("kitchen", 4, 0, 7, 5),
        room(names[0], 0, 6.5, 5, 10.5),
        room(names[1], reach, 3.5, 0, 6.5),
        *(door(1, 5, 2, 5), door(1, 6.5, 2, 6.5), door(0, 5.3, 0, 6.2), kitchen or door(4, 1, 4, 2)),
    )


def test_a_moved_door_and_a_larger_room():
    assert differences(flat(), flat(kitchen=door(5, 5, 6, 5), reach=-4)) == [
        "it is 3 m² larger",
        "the kitchen opens off the hall, not the living room",
        "bedroom 2 is 3 m² larger",
    ]


def test_an_open_kitchen():
    opened = flat(kitchen=door(4, 0.5, 4, 4.5, kind="opening"))
    assert differences(flat(), opened) == ["its kitchen is open-plan"]
    assert differences(opened, flat()) == ["it has a separate kitchen"]


def test_a_kitchen_in_the_living_room_is_a_kitchen_however_it_is_outlined():
    rest = (
        room("hall", 0, 5, 7, 6.5),
        room("bedroom", 0, 6.5, 5, 10.5),
        door(1, 5, 2, 5),
        door(1, 6.5, 2, 6.5),
    )
    apart = room("living", 0, 0, 4, 5), room("kitchen", 4, 0, 7, 5)
    two_outlines = build(*apart, door(4, 0, 4, 5, kind="opening"), *rest)
    one_outline = build(room("Living/kitchen", 0, 0, 7, 5), *rest)
    closed, unmarked = build(*apart, door(4, 1, 4, 2), *rest), build(room("Living", 0, 0, 7, 5), *rest)
    assert differences(two_outlines, one_outline) == differences(one_outline, two_outlines) == []
    assert differences(one_outline, unmarked) == []
    assert differences(closed, one_outline) == ["its kitchen is open-plan"]
    assert differences(closed, unmarked) == ["no separate kitchen is drawn"]


def test_a_room_that_grows_past_another_is_not_taken_for_it():
    assert differences(flat(), flat(reach=-8))[:2] == ["it is 15 m² larger", "bedroom 2 is 15 m² larger"]
    assert not any("bedroom 1" in each for each in differences(flat(), flat(reach=-8)))


def test_a_partner_of_another_name_is_named():
    swapped = flat(names=("Bedroom 2", "Bedroom 1"), reach=-4)
    assert differences(flat(), swapped)[1:] == ["bedroom 1 is 3 m² larger than the original's bedroom 2"]


@pytest.mark.parametrize(
    ("names", "said"),
    [
        (("Bedroom", "Bedroom"), "the smaller bedroom"),
        (("Master Bedroom", "Guest Room"), "the guest room"),
        (("Eltern", "Kinderzimmer"), "“Kinderzimmer”"),
    ],
)
def test_like_rooms_are_told_apart(names, said):
    assert differences(flat(names=names), flat(names=names, reach=-4))[1:] == [f"{said} is 3 m² larger"]


def test_rooms_that_come_and_go():
    more = build(*TWO_BED, room("study", -3, 0, 0, 4), door(0, 1, 0, 2), room("bathroom", 7, 0, 9, 2))
    assert differences(two_bed(), more)[:3] == [
        "it is 16 m² larger",
        "it has two bathrooms, not one",
        "it has a study, off one bedroom",
    ]
    assert differences(more, two_bed())[1:3] == ["it has one bathroom, not two", "it has no study"]
    assert "it is on two storeys" in differences(two_bed(), two_storey())


def test_directions_need_both_norths():
    assert differences(two_bed(), mirrored()) == [
        "two bedrooms lie to the east",
        "the kitchen and the bathroom lie to the west",
    ]
    unsaid = ["as drawn, some rooms lie on another side"]
    assert differences(replace(two_bed(), north_source="unknown"), mirrored()) == unsaid
    assert differences(two_bed(), replace(mirrored(), north_source="unknown")) == unsaid
    assert differences(replace(two_bed(), north=80), replace(two_bed(), north_source="unknown")) == []


def test_a_turned_room_is_told_from_one_of_another_shape():
    tall, wide, thin = (build(room("living", 0, 0, x, 24 / x)) for x in (4, 6, 3))
    assert differences(tall, wide) == ["the living room is turned or mirrored"]
    assert differences(tall, thin) == ["the living room differs in shape"]


def test_undrawn_doors_are_not_missing_doors():
    assert differences(two_bed(), doorless()) == ["its doors are not drawn"]
    assert differences(doorless(), two_bed()) == ["its doors are drawn, unlike the original's"]


def test_with_no_scale_there_are_no_square_metres():
    assert differences(flat(), replace(flat(reach=-5), scaled=False)) == ["bedroom 2 takes more of the plan"]


def test_a_doubted_bedroom_count_is_said():
    assert differences(flat(), replace(flat(), doubts=("unsure",))) == ["its bedroom count needs review"]


def test_a_plan_does_not_differ_from_itself_in_another_order():
    for plan in [*FLATS, *(each() for each in AWKWARD.values())]:
        last = len(plan.rooms) - 1
        links = tuple(link._replace(a=last - link.b, b=last - link.a) for link in plan.links)
        assert differences(plan, replace(plan, rooms=plan.rooms[::-1], links=links, openings=())) == []


def test_names_alone_make_no_difference():
    for plan in FLATS:
        rooms = tuple(each._replace(name=f"{each.type} {9 - n}") for n, each in enumerate(plan.rooms))
        assert differences(plan, replace(plan, rooms=rooms)) == []


def lettered(plan):
    """The plan with rooms called “Qa”, “Qb”…, which a sentence quotes."""
    return replace(
        plan, rooms=tuple(each._replace(name=f"Q{chr(97 + n)}") for n, each in enumerate(plan.rooms))
    )


TYPE_OF = {noun: kind for kind, noun in NOUNS.items()} | {plural(kind, 2): kind for kind in NOUNS}
NUMBERS = {number_in_words(count): count for count in range(11)} | {"a": 1}


def meant(words, plan):
    """The indexes of the rooms that some words name, for each thing that they list."""
    return [
        [ord(each[2]) - 97]
        if each[0] == "“"
        else [n for n, one in enumerate(plan.rooms) if one.type == TYPE_OF[re.sub("^(the|a|no) ", "", each)]]
        for each in re.split(", | and | or ", words)
    ]


def linked(plan, rooms, others, *, doors):
    """Those of `rooms` that have a door to one of `others`, or without `doors` any link."""
    pairs = {frozenset(link[:2]) for link in plan.links if link.kind != "wall" or not doors}
    return [one for one in rooms if any(frozenset((one, other)) in pairs for other in others)]


def check(sentence, a, b):
    """Assert that a sentence is true of `b` and not of `a`, from their rooms and links alone. Returns its kind."""

    def alike(rooms):
        return [n for n, one in enumerate(a.rooms) if one.type == b.rooms[rooms[0]].type]

    def link(subjects, objects, *, doors, holds):
        for rooms, others in product(meant(subjects, b), meant(objects, b)):
            assert bool(linked(b, rooms, others, doors=doors)) == holds
            assert bool(linked(a, alike(rooms), alike(others), doors=doors)) != holds

    def match(pattern):
        found[:] = (re.fullmatch(pattern, sentence) or re.match("", "")).groups()
        return bool(found)

    found, sign = [], {"larger": 1, "smaller": -1}
    if match(r"it is ([\d.]+) m² (\w+)"):
        assert b.area - a.area == pytest.approx(float(found[0]) * sign[found[1]], abs=0.051)
        return "area"
    if match(r"it has (\w+) (?:separate )?([a-z ]+?)(?:, not (\w+)|, off .*)?"):
        count, noun, was = found
        assert b.count(TYPE_OF[noun]) == NUMBERS[count] != a.count(TYPE_OF[noun])
        assert was is None or a.count(TYPE_OF[noun]) == NUMBERS[was]
        return "count"
    if match(r"(\w+) (\w+) opens? off (.+), not (\w+)") and found[0] in NUMBERS:
        for plan, count in (b, found[0]), (a, found[3]):
            assert (
                len(
                    linked(
                        plan,
                        *meant(found[1], plan),
                        *meant(re.sub("^the ", "a ", found[2]), plan),
                        doors=True,
                    )
                )
                == NUMBERS[count]
            )
        return "doors counted"
    if match(r"(.+) opens? off (.+?)(?:, not (.+))?"):
        link(found[0], found[1], doors=True, holds=True)
        if found[2]:
            link(found[0], found[2], doors=True, holds=False)
        return "door"
    if match(r"(.+) has (?:no|a) door to (.+)"):
        link(*found, doors=True, holds=False)
        return "no door"
    if match(r"(.+) shares? a wall with (.+)"):
        link(*found, doors=False, holds=True)
        return "wall"
    if match(r"(.+) (?:does not adjoin|adjoins) (.+)"):
        link(*found, doors=False, holds=False)
        return "no wall"
    if match(r"(.+) lies? to the (\w+)"):
        side = found[1][0].upper()
        for (index,) in (rooms := meant(found[0], b)):
            assert quadrants(b)[index] == side
            now = sum(b.rooms[each].type == b.rooms[index].type for (each,) in rooms)
            assert sum(quadrants(a)[each] == side for each in alike([index])) < now
        return "side"
    if match(r"(the .+|“.+”) is ([\d.]+) m² (\w+)(?: than the original's (“.+”))?"):
        ((index,),) = meant(found[0], b)
        was = b.rooms[index].area - float(found[1]) * sign[found[2]]
        partners = meant(found[3], a)[0] if found[3] else alike([index])
        assert any(abs(a.rooms[each].area - was) < 0.051 for each in partners)
        return "size"
    return None


def test_each_sentence_is_true_of_the_two_plans():
    flats = [
        lettered(plan) for plan in synthetic.plans(240, 3) if all(link.kind != "open" for link in plan.links)
    ]
    flats.sort(key=lambda plan: len(plan.rooms))
    kinds = Counter()
    for a, b in pairwise(flats):
        sentences = differences(a, b)
        assert sentences or compare(a, b).same_location
        said = [check(each, a, b) for each in sentences]
        if a.count("bedroom") != b.count("bedroom"):
            assert "bedroom" in sentences[0]
        unchecked = [each for each, kind in zip(sentences, said, strict=True) if not kind]
        assert all(
            re.search("shape|mirrored|faces|aspect|kitchen|^its |original's", each) for each in unchecked
        ), unchecked
        kinds.update(said)
    assert set(kinds) >= {"area", "count", "door", "wall", "no wall", "side", "size"}


def texts(drawing):
    return [node.text for node in ElementTree.fromstring(drawing).iter("{http://www.w3.org/2000/svg}text")]


def test_the_drawing_scores_every_room():
    for a, b in [*pairwise(FLATS[:4]), *pairwise(each() for each in AWKWARD.values())]:
        scores = [text for text in texts(draw_comparison(a, b)) if text.startswith(("IoU", "Only in"))]
        expected = [
            "Only in A" if pair.b is None else "Only in B" if pair.a is None else f"IoU {pair.iou:.2f}"
            for pair in compare(a, b).rooms
        ]
        assert sorted(scores) == sorted(expected)


def test_drawings_claim_no_scale_and_keep_names_as_text():
    a = replace(flat(), scaled=False, plan_id="<script>&")
    b = replace(flat(names=("Bedroom <b>", "Bedroom \x01")), scaled=False)
    written = texts(draw_comparison(a, b))
    assert "A: <script>&" in written
    assert not any("m²" in text for text in written)
    row = {"plan_id": "<i>", "room_difference": 0, "rfp_ged": 0, "rfp_ged_exact": True, "same_location": True}
    page = ranking_page(a, [b], [{**row, "rfp_iou": 1.0, "difference": "<b>"}])
    assert not re.search("<script>|<i>|<b>|m²", page)
