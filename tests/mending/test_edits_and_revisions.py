"""Edits laid over later readings of their file."""

import random

import ezdxf
import pytest
from shapely import affinity

from rfpa_catalog.errors import RefusedError, UsageError
from tests.support.corridor_block import block, plan_with, write_block
from tests.support.files import MYSTERY, ONE_BED, STUDY, counts, shifted, turned, write_plans
from tests.support.joined_flats import (
    FILE,
    FIRST,
    JOINED,
    ROOMS_OF_B,
    SECOND,
    bedrooms,
    faults,
    ingest,
    room_ids,
)
from tests.support.plans import TWO_BED, door, moved, room
from tests.support.revisions import last_change
from tests.support.snapshots import building_snapshot, snapshot

WITH_STORE = (*JOINED, room("Store B", 19, 4, 21, 5), door(19, 4.1, 19, 4.9))
REVISIONS = {
    "a room more": WITH_STORE,
    "moved and reordered": shifted(JOINED, 40, 7)[::-1],
    "turned": turned(WITH_STORE, 37),
    "mirrored": moved(JOINED, lambda shape: affinity.scale(shape, -1, 1, origin=(3, 0))),
    "a storey up": [part._replace(storey=1) for part in JOINED],
}


@pytest.fixture
def parted(catalog, tmp_path):
    """The number of the change that parted the two flats."""
    ingest(catalog, tmp_path)
    return catalog.edit(FIRST, split=ROOMS_OF_B).change


@pytest.mark.parametrize("revision", REVISIONS)
def test_flats_stay_parted_through_a_revision_and_can_be_joined_again(catalog, tmp_path, parted, revision):
    catalog.set(SECOND, fields={"status": "sold"})
    assert counts(ingest(catalog, tmp_path)) == {"unchanged": 2}
    ids = room_ids(catalog)
    assert counts(ingest(catalog, tmp_path, REVISIONS[revision])) == {"replaced": 2}
    assert bedrooms(catalog) == {FIRST: 1, SECOND: 2}
    assert catalog.find(where={"status": "sold"}).ids == [SECOND]
    assert ids.items() <= room_ids(catalog).items()
    after = snapshot(catalog)
    undo = catalog.undo(parted)["change"]
    assert bedrooms(catalog) == {FIRST: None}
    assert counts(ingest(catalog, tmp_path, REVISIONS[revision])) == {"unchanged": 1}
    catalog.undo(undo)
    assert snapshot(catalog) == after
    assert faults(catalog) == []


def test_edits_hold_when_the_same_file_is_read_by_other_rules(catalog, tmp_path, parted):
    assert counts(ingest(catalog, tmp_path, north=40)) == {"replaced": 2}
    assert bedrooms(catalog) == {FIRST: 1, SECOND: 2}


def test_an_edit_that_no_longer_fits_puts_its_plan_in_review(catalog, tmp_path, parted):
    change = catalog.edit(SECOND, door=("Bedroom B2", "Bathroom B")).change
    apart = [
        part._replace(polygon=room("", 16, 1.5, 17.4, 5).polygon)
        if getattr(part, "name", "") == "Bedroom B2"
        else part
        for part in JOINED
    ]
    ingest(catalog, tmp_path, apart)
    assert bedrooms(catalog) == {FIRST: 1, SECOND: None}
    assert "no longer fits" in catalog.show(SECOND)["review"][0]
    assert len(catalog.floor(SECOND)["misfits"]) == 1
    catalog.undo(change)
    assert bedrooms(catalog) == {FIRST: 1, SECOND: 2}


def test_an_ingest_is_not_undone_from_under_an_edit(catalog, tmp_path, parted):
    with pytest.raises(RefusedError, match=f"change {parted} rests on it"):
        catalog.undo(1)


def test_another_building_takes_no_edits(catalog, tmp_path, parted):
    before = snapshot(catalog)
    report = ingest(catalog, tmp_path, block(), replace=True)
    assert set(bedrooms(catalog).values()) == {1}
    catalog.undo(report.change)
    assert snapshot(catalog) == before


def test_a_plan_that_a_person_retired_stays_retired(catalog, tmp_path):
    file = write_block(tmp_path / FILE)
    catalog.ingest(file)
    plan = plan_with(catalog, "Living 01")
    edited = catalog.edit(plan, retire=True)
    assert (edited.ids, edited.retired, catalog.ingest(file).change) == ([], [plan], None)
    assert counts(catalog.ingest(write_block(file, turned(block(), 90)))) == {"replaced": 5}
    assert (counts(catalog.ingest(file)), catalog.retired().ids) == ({"unchanged": 5}, [plan])
    assert faults(catalog) == []
    undo = catalog.undo(edited.change)["change"]
    assert (catalog.find().total, catalog.ingest(file).change) == (6, None)
    catalog.undo(undo)
    assert (catalog.bring_back(plan), catalog.ingest(file).change) == (plan, None)
    assert faults(catalog) == []


def test_the_edits_of_a_plan_with_no_building_follow_it(catalog, tmp_path):
    file, plan = tmp_path / FILE, f"{FILE}#A"
    catalog.ingest(write_plans(file, {"A": ONE_BED + MYSTERY}))
    assert catalog.edit(plan, drop="Qzx 7")[0]["bedrooms"] == 1
    for degrees in (90, 200):
        catalog.ingest(write_plans(file, {"A": turned(ONE_BED + MYSTERY + STUDY, degrees)}))
        assert (bedrooms(catalog), "Study" in room_ids(catalog), "Qzx 7" in room_ids(catalog)) == (
            {plan: 1},
            True,
            False,
        )


def test_a_plan_that_gains_its_building_hands_its_edits_to_that(catalog, tmp_path):
    catalog.ingest(write_plans(tmp_path / FILE, {"A": ONE_BED + MYSTERY}))
    catalog.edit(f"{FILE}#A", drop="Qzx 7")
    for parts in (ONE_BED + MYSTERY, shifted(ONE_BED + MYSTERY, 5)):
        ingest(catalog, tmp_path, parts)
        floor = catalog.floor(FILE)
        assert (floor["whole"], floor["dwellings"][0]["needs_review"]) == (True, False)
        assert [space["name"] for space in floor["spaces"] if space["state"] == "dropped"] == ["Qzx 7"]


@pytest.mark.parametrize("seed", range(4))
def test_any_edits_and_revisions_undone_in_reverse_give_each_earlier_catalog(catalog, tmp_path, cypher, seed):
    chance, parts = random.Random(seed), block(2, 3)
    versions = [
        parts,
        turned(parts, 90),
        shifted(parts, 30, 4),
        [*parts, room("Store", 5, 6.5, 8, 7.5), door(6, 6.5, 6.8, 6.5)],
    ]
    ingest(catalog, tmp_path, parts)
    cypher("MATCH (r:Bedroom) SET r.tag = r.name")

    def state():
        tags = cypher(
            "MATCH (:Plan)-[:HAS_ROOM]->(r) WHERE r.name =~ 'Bedroom .[012]' RETURN r.name AS a, r.tag AS b"
        )
        assert all(row["a"] == row["b"] for row in tags)
        return snapshot(catalog), building_snapshot(catalog)

    states = {1: state()}
    while len(states) < 12:
        plan, other = chance.choices(catalog.find().ids, k=2)
        rooms = [room["room_id"] for room in catalog.show(plan)["rooms"]]
        two = chance.choices(rooms, k=2)
        edits = [{"split": two}, {"merge": other}, {"share": two[:1]}, {"drop": two[:1]}, {"door": two}]
        edits += [{"no_door": two}, {"entrance": two[0]}, {"retire": True}]
        match chance.randrange(6):
            case 0:
                ingest(catalog, tmp_path, chance.choice(versions), replace=True)
            case 1:
                catalog.set(plan, rooms={two[0]: "study"}, north=chance.choice([None, 30]), fields={"n": 1})
            case _:
                try:
                    catalog.edit(plan, **chance.choice(edits))
                except UsageError:
                    continue
        states[last_change(catalog)] = state()
    assert faults(catalog) == []
    undos = {}
    for change in sorted(states, reverse=True)[:-1]:
        undos[change] = catalog.undo(change)["change"]
        assert state() == states[change - 1], catalog.log()[-change]["summary"]
    for change in sorted(undos):
        catalog.undo(undos[change])
        assert state() == states[change], catalog.log()[-change]["summary"]
    assert faults(catalog) == []


def test_an_unsure_match_is_settled_by_the_fix_that_is_offered(catalog, tmp_path):
    file = write_plans(tmp_path / FILE, {"A": ONE_BED, "B": shifted(ONE_BED, 8.5), "C": shifted(TWO_BED, 40)})
    catalog.ingest(file)
    catalog.set(f"{FILE}#A", fields={"status": "sold"})
    joined = [*ONE_BED, *shifted(ONE_BED, 8.5)]
    catalog.ingest(write_plans(file, {"AB": joined, "C": shifted(TWO_BED, 40)}))
    plan = f"{FILE}#AB"
    reasons = catalog.floor(plan)["dwellings"][0]["reasons"]
    fix = next(each["fixes"][0] for each in reasons if f"{FILE}#A'" in each["text"])
    assert catalog.edit(plan, edits=fix["edits"]).ids == catalog.find(where={"status": "sold"}).ids == [plan]
    assert "revision of" not in str(catalog.show(plan)["review"])
    assert catalog.ingest(file).change is None
    catalog.ingest(write_plans(file, {"AB": [*joined, *STUDY], "C": shifted(TWO_BED, 40)}))
    assert catalog.find(where={"status": "sold"}).ids == [plan]
    assert faults(catalog) == []


def test_a_drawing_that_was_traced_keeps_its_rooms_when_it_is_read_again(catalog, tmp_path):
    drawing, file = ezdxf.new(units=ezdxf.units.M), tmp_path / "sketch.dxf"
    for x in range(0, 30, 3):
        drawing.modelspace().add_line((x, 0), (x, 5))
    drawing.saveas(file)
    catalog.ingest(file, project="p")
    outlines = {"living": (0, 6), "bedroom": (6, 9)}
    edits = [
        {"kind": "add_room", "type": use, "outline": [[a, 0], [b, 0], [b, 5], [a, 5]]}
        for use, (a, b) in outlines.items()
    ]
    edited = catalog.edit("p/sketch.dxf", edits=edits)
    (plan,) = edited.ids
    assert counts(catalog.ingest(file, project="p")) == {"unchanged": 1}
    assert counts(catalog.ingest(file, project="p", north=30)) == {"replaced": 1}
    assert sorted(room.type for room in catalog.plan(plan).rooms) == ["bedroom", "living"]
    catalog.undo(edited.change)
    assert (catalog.find().total, faults(catalog)) == (0, [])
