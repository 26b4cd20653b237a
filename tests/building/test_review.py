from dataclasses import replace

import pytest

from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.reasons import Reason
from tests.support.plans import build, room


def in_a_row(*names, depth=4):
    return build(*(room(name, 3 * x, 0, 3 * x + 3, depth) for x, name in enumerate(names)))


@pytest.mark.parametrize(
    "names",
    [
        ["Living", "Bedroom", "Bedroom", "Kitchen", "Bath", "Garage"],
        ["Zimmer"] * 6 + ["Küche", "Bad"],
        ["Zimmer", "Zimmer", "Flur"],
        ["Studio"],
        ["Wohnen/Schlafen", "Bad"],
        ["Living", "Master Lounge", "Bed/Study", "Guest Office", "Bedroom 2 (ensuite)", "WIC (Bed 2)"],
        ["Séjour", "Chambre 1", "Chambre 12", "Chambre-bureau", "Chambre avec dressing", "SdB chambre 1"],
        ["Wohnen", "Zimmer 1", "Zimmer 1.2", "Zimmer/Büro", "Bad"],
        ["Corridor", *(f"Bedroom {number}" for number in range(40))],
        ["Kitchen", *["Bedroom"] * 40],
        ["Corridor", "Lounge", *["Bedroom", "Ensuite"] * 12],
        ["Living", "Bedroom", "Bath", *["Closet"] * 5],
    ],
)
def test_a_plainly_named_dwelling_is_trusted(names):
    assert review_reasons(in_a_row(*names)) == []


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        (["Living", "Xyzzy", "Bath"], "12.0 m² is named 'Xyzzy'"),
        (["Living", "", "Bath"], "has no name"),
        (["Eltern"] * 6, "6 of 6 rooms are named 'Eltern'"),
        (["Technik"] * 13 + ["WC", "Kochen", "HWR", "Garage"], "13 of 17 rooms are named 'Technik'"),
        (["Room 1", "Room 2", "Room 3"], 'called only "room"'),
        (["Living", "Study (Bed 3)"], "is read as study, but may be a bedroom"),
        (["Living", "Box Room"], "is read as storage, but may be a bedroom"),
        (["Living", "Bed 4/Family Room"], "is read as living, but may be a bedroom"),
        (["Living", "Snug/Bed 4"], "is read as living, but may be a bedroom"),
        (["Séjour", "Chambre de jeux"], "has another use too"),
        (["Salón", "Dormitorio 1 - baño"], "has another use too"),
        (["Wohnen", "Raum Keller"], "has another use too"),
        (["Wohnen", "Kind 1+2"], "may be two"),
        (["Living", "Bedroom 1", "Bedroom 1 (part)"], "may be a part of 'Bedroom 1'"),
        (["Wohnen", "Kind 1", "Kind 1 < 2m"], "may be a part of 'Kind 1'"),
        (["Kitchen", "Bath", "Store"], "no room is named as a living room or a bedroom"),
    ],
)
def test_doubtful_names_are_a_reason(names, reason):
    (found,) = review_reasons(in_a_row(*names))
    assert reason in found


def test_size_decides_whether_a_name_matters():
    assert review_reasons(in_a_row("Living", "Xyzzy", depth=2)) == []
    assert "only 1.5 m²" in review_reasons(in_a_row("Living", "Bed", depth=0.5))[0]


def test_a_small_room_named_after_a_bedroom_may_be_a_part_of_it():
    assert "only a part" in review_reasons(in_a_row("Living", "Bedroom 2 (ensuite)", depth=1.5))[0]
    assert review_reasons(in_a_row("Living", "Anna's Bedroom", "Study/Bed 3", "Box Room", depth=2)) == []


@pytest.mark.parametrize(
    ("size", "storey", "reason"),
    [((6, 7), 0, "may be a living room"), ((1.3, 7), 0, "narrow"), ((3, 4), -1, "basement")],
)
def test_a_bare_room_unlike_a_bedroom_is_a_reason_and_a_named_one_is_not(size, storey, reason):
    def reasons(name):
        plan = build(room("Wohnen", -5, 0, 0, 4), room(name, 0, 0, *size, storey=storey))
        return [reason for reason in review_reasons(plan) if reason.code != "no_door_to_rooms"]  # no stair

    assert reason in reasons("Raum 2")[0]
    assert reasons("Schlafen") == []


def test_a_bed_drawn_in_its_room_is_not_a_second_bedroom():
    rooms = room("Living", -5, 0, 0, 4), room("Bedroom", 0, 0, 4, 4), room("Double Bed", 1, 1, 2.8, 3)
    assert "overlap" in review_reasons(build(*rooms, name="A"))[0]


@pytest.mark.parametrize("typed_by", ["user", "source"])
def test_fixed_and_corrected_types_are_not_doubted(typed_by):
    for plan in in_a_row(*["Eltern"] * 6), in_a_row("Xyzzy", "Bath"):
        assert (
            review_reasons(replace(plan, rooms=tuple(r._replace(typed_by=typed_by) for r in plan.rooms)))
            == []
        )


def test_an_accepted_reason_survives_a_small_revision_but_covers_no_new_one():
    accepted = tuple(review_reasons(in_a_row("Living", "Xyzzy")))
    assert review_reasons(replace(in_a_row("Living", "Xyzzy", depth=4.2), reviewed=accepted)) == []
    revised = replace(in_a_row("Living", "Xyzzy"), reviewed=accepted, doubts=("an unsure split",))
    assert review_reasons(revised) == ["an unsure split"]


def test_typing_the_nameless_rooms_answers_the_doubt_about_them():
    plan = replace(
        in_a_row("Living", "Bedroom", "Bath", "", ""), doubts=(Reason("mostly_nameless", area=24),)
    )
    rooms = [each._replace(type="storage", typed_by="user") for each in plan.rooms[3:]]
    assert plan.doubts[0] in review_reasons(plan)
    assert review_reasons(replace(plan, rooms=(*plan.rooms[:3], *rooms))) == []
