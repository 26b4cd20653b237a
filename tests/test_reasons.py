import copy
import json
import pickle
import random

import pytest

from rfpa_catalog.reasons import WORDINGS, Reason

# Catalogs and exports hold these sentences. Add to the list, and never change a line of it.
RELEASED = [
    (
        "unknown_name",
        {"area": 12.5, "name": "Bed"},
        "a room of 12.5 m² is named 'Bed', which is not recognised, and may be a bedroom",
    ),
    (
        "unknown_name_unscaled",
        {"name": "Bed"},
        "a room is named 'Bed', which is not recognised, and may be a bedroom",
    ),
    ("no_name", {"area": 12.5}, "a room of 12.5 m² has no name, and may be a bedroom"),
    ("no_name_unscaled", {}, "a room has no name, and may be a bedroom"),
    ("may_be_bedroom", {"name": "Bed", "type": "study"}, "'Bed' is read as study, but may be a bedroom"),
    ("bedroom_too_small", {"name": "Bed", "area": 12.5}, "'Bed' reads as a bedroom, but has only 12.5 m²"),
    (
        "bedroom_too_large",
        {"name": "Bed", "area": 12.5},
        "'Bed' reads as a bedroom, but with 12.5 m² it may be a living room",
    ),
    ("bedroom_too_narrow", {"name": "Bed"}, "'Bed' reads as a bedroom, but is as narrow as a passage"),
    ("bedroom_in_basement", {"name": "Bed"}, "'Bed' reads as a bedroom, but lies in the basement"),
    ("bedroom_may_be_two", {"name": "Bed"}, "'Bed' reads as a bedroom, but may be two"),
    ("bedroom_other_use", {"name": "Bed"}, "'Bed' reads as a bedroom, but its name has another use too"),
    ("bedroom_part", {"name": "Bed"}, "'Bed' reads as a bedroom, but may be only a part of one"),
    (
        "bedroom_part_of",
        {"name": "Bed", "other": "Bed 2"},
        "'Bed' reads as a bedroom, but may be a part of 'Bed 2'",
    ),
    (
        "only_generic_names",
        {"count": 4},
        '4 rooms are called only "room", and none is a kitchen or a bathroom',
    ),
    ("repeated_name", {"count": 4, "total": 6, "name": "Bed"}, "4 of 6 rooms are named 'Bed'"),
    ("no_main_room", {}, "no room is named as a living room or a bedroom"),
    ("no_known_name", {}, "none of its rooms' names is recognised"),
    (
        "outline_missing",
        {"room": "the room 'Bed'"},
        "the room 'Bed' has no outline; redraw it as one closed outline",
    ),
    (
        "outline_not_a_number",
        {"room": "the room 'Bed'"},
        "the room 'Bed' has a coordinate that is not a number; redraw it as one closed outline",
    ),
    (
        "outline_too_large",
        {"room": "the room 'Bed'"},
        "the room 'Bed' is far too large, so its units or a corner must be wrong; redraw "
        "it as one closed outline",
    ),
    (
        "outline_without_area",
        {"room": "the room 'Bed'"},
        "the room 'Bed' has an outline that encloses no area; redraw it as one closed outline",
    ),
    (
        "outline_crossed",
        {"room": "the room 'Bed'"},
        "the room 'Bed' has an outline that crosses itself; redraw it as one closed outline",
    ),
    (
        "outline_crossed_at",
        {"room": "the room 'Bed'", "x": 1.25, "y": -3.0},
        "the room 'Bed' has an outline that crosses itself at (1.25, -3.00); redraw it as one closed outline",
    ),
    (
        "outline_in_parts",
        {"room": "the room 'Bed'", "count": 4, "area": 12.5},
        "the room 'Bed' is in 4 separate parts; 12.5 m² beside the largest is left out; "
        "redraw it as one closed outline",
    ),
    (
        "same_outline",
        {"room": "the room 'Bed'", "other_room": "a room with no name"},
        "the room 'Bed' and a room with no name have the same outline; delete one, or give each its storey",
    ),
    (
        "rooms_overlap",
        {"name": "Bed", "other": "Bed 2"},
        "'Bed' and 'Bed 2' overlap, so one room may be drawn twice",
    ),
    (
        "no_door_to_rooms",
        {"rooms": "'Bed', 'WC' and 2 more"},
        "no door or stair leads to 'Bed', 'WC' and 2 more",
    ),
    (
        "owner_unclear_by_doors",
        {"rooms": "'Bed', 'WC' and 2 more"},
        "no door shows which dwelling has 'Bed', 'WC' and 2 more",
    ),
    (
        "owner_unclear_by_numbers",
        {"rooms": "'Bed', 'WC' and 2 more"},
        "no flat number shows which dwelling has 'Bed', 'WC' and 2 more",
    ),
    (
        "rooms_beside",
        {"rooms": "'Bed', 'WC' and 2 more"},
        "the rooms 'Bed', 'WC' and 2 more may be part of it",
    ),
    ("bedroom_apart", {"rooms": "'Bed', 'WC' and 2 more"}, "'Bed', 'WC' and 2 more may be part of it"),
    (
        "rooms_may_be_dwelling",
        {"rooms": "'Bed', 'WC' and 2 more"},
        "the rooms 'Bed', 'WC' and 2 more may be a dwelling of their own",
    ),
    ("shared_hall", {}, "it may be two dwellings that share a hall"),
    ("door_to_other_dwelling", {}, "a door joins it to another dwelling, so a room may be in the wrong one"),
    (
        "no_kitchen_or_living",
        {},
        "it has no kitchen and no living room, so it may be part of a larger dwelling",
    ),
    ("no_bathroom", {}, "it has no bathroom, so it may be part of another dwelling"),
    ("no_kitchen", {}, "it has no kitchen, so it may be part of another dwelling"),
    ("several_kitchens", {"count": 4}, "it has 4 kitchens, so it may be more than one dwelling"),
    (
        "two_living_rooms",
        {},
        "it has two living rooms and an unknown room that may be a kitchen, so it may be two dwellings",
    ),
    ("stair_and_no_bedroom", {}, "it has a stair and no bedroom, so a storey may be missing"),
    (
        "several_names",
        {"rooms": "'Bed', 'WC' and 2 more"},
        "one outline holds the names 'Bed', 'WC' and 2 more; give each room its own",
    ),
    (
        "also_named_bedroom",
        {"area": 12.5, "name": "Bed", "other": "Bed 2"},
        "a room of 12.5 m² reads as 'Bed', but also as 'Bed 2'",
    ),
    (
        "name_outside_rooms",
        {"name": "Bed"},
        "'Bed' is written where there is no room; draw a closed outline round it",
    ),
    ("storey_not_drawn", {}, "a stair leads to a storey that is not drawn, which may have bedrooms"),
    (
        "storeys_uneven",
        {},
        "some storeys are drawn more often than others, so which go together is not clear",
    ),
    ("views_unclear", {}, "it is not clear which views are the storeys of one house; title each"),
    (
        "bedrooms_drawn_apart",
        {},
        "some bedrooms are drawn apart from the other rooms; title each storey's view",
    ),
    ("unread_content", {"name": "Bed"}, "'Bed' lies over it and cannot be read, so rooms may be missing"),
    ("space_missing", {}, "a space that the model lists is missing from the file, and may be a bedroom"),
    (
        "space_without_shape",
        {"name": "Bed"},
        "the space 'Bed' has no shape that can be built, and is left out; it may be a bedroom",
    ),
    ("row_without_plan", {"row": "row 7 (Bed)"}, "row 7 (Bed) has no plan, and may belong to this one"),
    ("dropped_from_file", {}, "its file no longer holds this dwelling"),
    (
        "renamed_after_correction",
        {"name": "Bed", "type": "study", "other": "Bed 2"},
        "'Bed' was corrected to study, and is now named 'Bed 2'",
    ),
    (
        "room_not_closed",
        {"name": "Bed"},
        "the walls round 'Bed' do not close, so its outline is a guess; draw a closed outline round it",
    ),
    (
        "floor_in_no_room",
        {},
        "some of the floor between its rooms is in none of them, so a room may be missing",
    ),
    (
        "size_disagrees",
        {"name": "Bed", "area": 12.5},
        "'Bed' measures 12.5 m², which is not the size that is written in it",
    ),
    (
        "view_unread",
        {"rooms": "'Bed', 'Bath'"},
        "no walls were found round 'Bed', 'Bath', so a storey or a dwelling may be missing",
    ),
    ("copies_differ", {}, "it is drawn more than once, and the copies do not have the same bedrooms"),
    (
        "unit_unclear",
        {"name": "cm", "other": "in"},
        "nothing in it shows whether its unit is 'cm' or 'in'; give the unit in a profile",
    ),
    (
        "in_pieces",
        {"count": 2, "rooms": "'Bed', 'Bath'"},
        "it is in 2 pieces, and 'Bed', 'Bath' may be part of another dwelling",
    ),
    (
        "size_unlike_home",
        {"name": "Bed", "area": 125.5},
        "'Bed' measures 125.5 m², so the unit or its outline may be wrong",
    ),
    ("doors_unlike_home", {"width": 2.5}, "its doors are about 2.5 m wide, so the unit may be wrong"),
    (
        "door_into_hole",
        {"name": "Hall", "area": 12.5},
        "a door leads from 'Hall' into 12.5 m² where there is no room, which may be a bedroom",
    ),
    (
        "unsure_match",
        {"other": "Bed"},
        "it may be a revision of 'Bed', which is retired; nothing was carried over",
    ),
    ("no_living_room", {}, "it has no living room, so it may be part of a larger dwelling"),
    (
        "no_bedroom",
        {},
        "it has no bedroom, yet is more than a studio, so it may be part of a dwelling, or none",
    ),
    ("balcony_walked_through", {"name": "Bed"}, "'Bed' is the only way to some rooms, so it may be indoors"),
    ("mostly_nameless", {"area": 12.5}, "12.5 m² of it have no name, and may lie outside it"),
    (
        "bedroom_of_staff",
        {"name": "Bed"},
        "'Bed' reads as a bedroom, but a room for staff is often not counted as one",
    ),
    (
        "neighbours_in_doubt",
        {},
        "several dwellings on its storey need review, so its walls may be misread too",
    ),
    (
        "edit_does_not_fit",
        {"edit": "drop 'Bed'"},
        "the edit \"drop 'Bed'\" no longer fits its file, and is left out",
    ),
    ("copy_may_be_twin", {}, "it is also drawn mirrored or stretched, which may be a dwelling of its own"),
    ("other", {"text": "the survey is not signed"}, "the survey is not signed"),
]


@pytest.mark.parametrize(("code", "values", "sentence"), RELEASED)
def test_every_released_sentence_is_read_as_its_code_and_values(code, values, sentence):
    reason = Reason.read(sentence)
    assert (reason.code, reason.values) == (code, values)


def test_every_present_wording_is_among_the_released():
    sentences = {sentence for _, _, sentence in RELEASED}
    assert {code for code, values, _ in RELEASED if Reason(code, **values) in sentences} == set(WORDINGS)


def test_awkward_names_are_read_back():
    chance = random.Random(1)
    pieces = ["'", '"', "\\", "\n", "{x}", " and ", "Küche", "卧室", "3.0 m²", " may be part of it", "None"]
    for code, values, _ in RELEASED * 10:
        a, b = ("".join(chance.choices(pieces, k=4)) for _ in range(2))
        awkward = {"name": a, "other": b, "rooms": f"{a!r}, {b!r}", "row": f"row 2 ({a})"}
        awkward |= {"room": f"the room {a!r}", "other_room": f"the room {b!r}"}
        reason = Reason(code, **{key: awkward.get(key, value) for key, value in values.items()})
        back = Reason.read(str(reason))
        assert (back, back.code, back.values) == (reason, code, reason.values)


@pytest.mark.parametrize("text", ["", "04 of 6 rooms are named 'Bed'", r"4 of 6 rooms are named '\x'"])
def test_a_sentence_that_only_resembles_a_template_is_kept_as_it_is(text):
    assert (Reason.read(text), Reason.read(text).code) == (text, "other")


def test_an_area_is_no_part_of_what_is_accepted_and_a_name_is():
    def identity(name, area):
        return Reason("bedroom_too_small", name=name, area=area).identity

    assert identity("Bed", 2.0) == identity("Bed", 2.5) != identity("Bed 2", 2.5)
    assert Reason.read("2.0 m² is unsurveyed").identity == Reason.read("2.5 m² is unsurveyed").identity


def test_a_reason_travels_between_processes_and_is_text_in_json():
    reason = Reason("several_kitchens", count=3)
    for back in pickle.loads(pickle.dumps(reason)), copy.deepcopy(reason):
        assert (back, back.code, back.values) == (reason, "several_kitchens", {"count": 3})
    assert json.loads(json.dumps([reason])) == ["it has 3 kitchens, so it may be more than one dwelling"]


def test_a_place_travels_with_a_reason_and_is_no_part_of_what_is_accepted():
    plain = Reason("no_kitchen")
    placed = pickle.loads(pickle.dumps(plain.at(1, 2, 3)))
    assert (placed.place, plain.place) == ((1, 2, 3), None)
    assert (placed, placed.identity) == (plain, plain.identity)
