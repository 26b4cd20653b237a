from dataclasses import replace

import pytest

from rfpa_catalog.reading.review import review_reasons
from tests.plans import build, room


def in_a_row(*names, depth=4):
    return build(*(room(name, 3 * x, 0, 3 * x + 3, depth) for x, name in enumerate(names)))


@pytest.mark.parametrize(
    "names",
    [
        ["Living", "Bedroom", "Bedroom", "Kitchen", "Bath", "Garage"],
        ["Zimmer"] * 6 + ["Küche", "Bad"],
        ["Zimmer", "Zimmer", "Flur"],
        ["Studio"],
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
        (["Kitchen", "Bath", "Store"], "no room is named as a living room or a bedroom"),
    ],
)
def test_doubtful_names_are_a_reason(names, reason):
    (found,) = review_reasons(in_a_row(*names))
    assert reason in found


def test_size_decides_whether_a_name_matters():
    assert review_reasons(in_a_row("Living", "Xyzzy", depth=2)) == []
    assert "only 1.5 m²" in review_reasons(in_a_row("Living", "Bed", depth=0.5))[0]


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
