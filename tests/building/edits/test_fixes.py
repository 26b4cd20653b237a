"""The likely fixes of a reason, and a fix carried to other floors."""

import pytest

from rfpa_catalog.building.edits.fixes import doubts_of, on_copies
from rfpa_catalog.building.edits.values import Drop, Split
from rfpa_catalog.reasons import Reason
from tests.support.editing import drawn, flat, floor, marks, merged, outcome, read, without
from tests.support.plans import door, room

ONE = flat("A", 0)
UNDIVIDED = [*without(ONE, "Bedroom 1 A", "Bedroom 2 A"), room("Bedroom 1 A", 4, 2, 10, 7)]


@pytest.mark.parametrize(
    ("parts", "doubts", "label", "counts"),
    [
        (merged(), [], "Part into two flats here", [2, 2]),
        ([part for part in ONE if part != door(5, 2, 6, 2)], [], "Add a door to the hall", [2]),
        ([*without(ONE, "Bedroom 1 A"), room("Xyzzy", 4, 2, 7, 7)], [], "Type it as bedroom", [2]),
        ([*ONE, room("Xyzzy", 14, 0, 20, 3, groups=("Flat 1",))], [], "Drop this title block", [2]),
        (without(ONE, "Bedroom 1 A"), [], "Add the missing room", [2]),
        ([*floor(), door(10, 4, 10, 5)], [], "Remove the door to 'Hall B'", [2, 2]),
        (
            UNDIVIDED,
            [Reason("several_names", rooms="'Bedroom 1 A'").at(5, 4)],
            "Divide it between its names",
            [2],
        ),
    ],
)
def test_the_first_fix_makes_it_trusted(parts, doubts, label, counts):
    if "title" in label:
        parts = [part._replace(groups=("Flat 1",)) if hasattr(part, "groups") else part for part in parts]
    before = read(parts, underlays=[drawn(ONE)], doubts=doubts)
    fix = doubts_of(before, 0)[0].fixes[0]
    assert fix.label == label
    assert outcome(before.then(fix.edits)) == [(count,) for count in counts]


def test_a_fix_is_carried_to_the_floors_that_have_the_same_flat():
    before = read([*merged(0), *merged(1), *without(merged(2), "Bedroom 1 B"), *merged(3)])
    edits = [Split(rooms=marks(before, "B", storey=1))]
    copies = on_copies(before, edits)
    assert [fix.label for fix in copies] == ["Storey 0", "Storey 3"]
    after = before.then([*edits, *(edit for fix in copies for edit in fix.edits)])
    assert outcome(after).count((2,)) == 6


def test_a_fix_is_not_carried_to_the_flat_next_door():
    before = read([*floor(), *floor(storey=1)])
    (copy,) = on_copies(before, [Drop(rooms=marks(before, "Bedroom 1 B", storey=0))])
    assert outcome(before.then(copy.edits)) == [(2,), (2,), (2,), (1,)]
