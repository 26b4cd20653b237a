"""Edits as changes: what they make of the plans, what they keep, and how they are undone."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from rfpa_catalog.errors import NotFoundError, RefusedError, UsageError
from tests.support.corridor_block import block, plan_with, write_block
from tests.support.dxf_authoring import DOORS, FLAT, Draft
from tests.support.files import ONE_BED, STUDY, turned, write_plans
from tests.support.joined_flats import (
    FILE,
    FIRST,
    ROOMS_OF_A,
    ROOMS_OF_B,
    SECOND,
    bedrooms,
    faults,
    ingest,
    room_ids,
)
from tests.support.plans import build
from tests.support.snapshots import building_snapshot, snapshot

ADDED = """
MATCH (p:Plan)-[:HAS_ROOM]->(r:Surveyed {finish: 'oak'})<-[:SHOWS {n: 1}]-(:Photo), (r)-[d:DOOR {fire: 30}]-(hall)
RETURN p.plan_id AS plan, r.name AS name, r.type AS type, hall.name AS hall
"""


@pytest.fixture
def joined(catalog, tmp_path):
    ingest(catalog, tmp_path)
    assert bedrooms(catalog) == {FIRST: None}
    return catalog


def add_to_room(catalog, cypher, plan):
    catalog.set(plan, rooms={"Bedroom B2": "study"}, north=30, fields={"status": "built"})
    cypher(
        "MATCH (r:Room {name: 'Bedroom B2'})-[d:DOOR]-() SET r:Surveyed, r.finish = 'oak', d.fire = 30 "
        "CREATE (:Photo)-[:SHOWS {n: 1}]->(r)"
    )


def test_two_flats_are_parted_and_that_is_undone_and_redone(joined):
    before = snapshot(joined), building_snapshot(joined)
    edited = joined.edit(FIRST, split=ROOMS_OF_B)
    assert {row["plan_id"]: row["bedrooms"] for row in edited} == bedrooms(joined) == {FIRST: 1, SECOND: 2}
    after = snapshot(joined), building_snapshot(joined)
    (row,) = joined.log(limit=1)
    assert (row["change"], row["action"], row["plans"]) == (edited.change, "edit", 2)
    assert "Hall B" in row["summary"]
    for plan in (FIRST, SECOND):
        assert joined.history(plan)[-1]["differences"][0] == row["detail"]["edits"][0]
    undo = joined.undo(edited.change)["change"]
    assert (snapshot(joined), building_snapshot(joined)) == before
    with pytest.raises(RefusedError, match="undone it already"):
        joined.undo(edited.change)
    joined.undo(undo)
    assert (snapshot(joined), building_snapshot(joined)) == after
    joined.categorize(refresh=True)
    assert snapshot(joined) == after[0]
    assert faults(joined) == []


def test_what_was_added_goes_with_its_room_through_split_and_undo(joined, cypher):
    add_to_room(joined, cypher, FIRST)
    ids, kept = room_ids(joined), {"name": "Bedroom B2", "type": "study", "hall": "Hall B"}
    change = joined.edit(FIRST, split=ROOMS_OF_B).change
    assert cypher(ADDED) == [{"plan": SECOND, **kept}]
    assert [(joined.show(each)["fields"], joined.show(each)["north"]) for each in (FIRST, SECOND)] == [
        ({"status": "built"}, 30),
        ({}, 30),
    ]
    assert all(room_ids(joined)[name] == ids[name] for name in ROOMS_OF_A)
    assert cypher("MATCH (r:SetAside) RETURN r") == []
    joined.set(SECOND, rooms={"Bedroom B1": "study"}, fields={"sold": True})
    undo = joined.undo(change)["change"]
    assert (cypher(ADDED), room_ids(joined)) == ([{"plan": FIRST, **kept}], ids)
    assert joined.plan(FIRST).count("study") == 2
    joined.undo(undo)
    assert (cypher(ADDED), joined.show(SECOND)["fields"]) == ([{"plan": SECOND, **kept}], {"sold": True})
    assert faults(joined) == []


def test_the_plan_that_is_named_takes_in_the_other_even_if_that_is_larger(joined, cypher):
    joined.edit(FIRST, split=ROOMS_OF_B)
    add_to_room(joined, cypher, SECOND)
    before = snapshot(joined)
    merged = joined.edit(FIRST, merge=SECOND)
    assert (merged.ids, merged.retired, cypher(ADDED)[0]["plan"]) == ([FIRST], [SECOND], FIRST)
    assert joined.show(FIRST)["north"] == 30
    assert "the property status" in joined.retired()[0]["additions"]
    with pytest.raises(RefusedError, match=f"Undo change {merged.change}"):
        joined.bring_back(SECOND)
    joined.undo(merged.change)
    assert snapshot(joined) == before
    assert cypher(ADDED)[0]["plan"] == SECOND


def test_a_room_that_was_shared_comes_back_with_what_it_had(catalog, tmp_path, cypher):
    catalog.ingest(write_block(tmp_path / FILE))
    plan, beside = plan_with(catalog, "Bedroom 00"), plan_with(catalog, "Bedroom 01")
    cypher("MATCH (r:Room {name: 'Bedroom 00'}) SET r.finish = 'oak'")
    catalog.set(plan, rooms={"Bedroom 00": "study"})
    catalog.edit(plan, share="Bedroom 00")
    assert cypher("MATCH (s:SharedSpace {name: 'Bedroom 00'}) RETURN s.storey AS storey") == [{"storey": 0}]
    catalog.edit(beside, edits=[{"kind": "merge", "rooms": [[6, 4, 0]], "into": "Living 01"}])
    found = cypher("MATCH (p:Plan)-->(r {finish: 'oak'}) RETURN p.plan_id AS plan, r.type AS type")
    assert found == [{"plan": beside, "type": "study"}]
    assert faults(catalog) == []


def test_doors_and_the_entrance(joined):
    def doors():
        plan = joined.plan(FIRST)
        return {
            frozenset(plan.rooms[end].name for end in link[:2]) for link in plan.links if link.kind != "wall"
        }

    pair, ids = ("Bedroom B1", "Bedroom B2"), room_ids(joined)
    joined.edit(FIRST, door=pair)
    assert frozenset(pair) in doors()
    joined.edit(FIRST, no_door=[ids[name] for name in pair])
    assert frozenset(pair) not in doors()
    joined.edit(FIRST, entrance="hall b")
    assert [room["name"] for room in joined.show(FIRST)["rooms"] if room.get("entrance")] == ["Hall B"]
    assert room_ids(joined) == ids


def test_an_edit_that_makes_no_sense_is_refused_and_changes_nothing(joined, tmp_path):
    joined.ingest(write_plans(tmp_path / "p" / "b.geojson", {"A": ONE_BED}))
    before, other = snapshot(joined), "p/b.geojson#A"
    for error, words, edit in (
        (NotFoundError, "Did you mean 'Hall B'", {"drop": "Hal B"}),
        (UsageError, "wall", {"door": ("Kitchen A", "Bathroom B")}),
        (UsageError, "same-as", {"merge": other}),
        (UsageError, "itself", {"merge": FIRST}),
        (UsageError, "itself", {"same_as": FIRST}),
        (UsageError, "another building", {"drop": f"{other}:1"}),
        (UsageError, "Nothing to edit", {}),
        (UsageError, "Did you mean 'split'", {"edits": [{"kind": "spilt"}]}),
        (UsageError, "no room at", {"split": ROOMS_OF_B, "edits": [{"kind": "drop", "rooms": [[99, 9, 0]]}]}),
    ):
        with pytest.raises(error, match=words):
            joined.edit(FIRST, **edit)
    assert (snapshot(joined), len(joined.log())) == (before, 2)


def test_rooms_keep_their_ids_when_they_are_scaled_divided_and_joined(joined):
    ids, area, before = room_ids(joined), joined.show(FIRST)["area"], snapshot(joined)
    changes = [joined.edit(FIRST, edits=[{"kind": "scale", "line": [[0, 0], [8, 0]], "metres": 16}]).change]
    assert (room_ids(joined), joined.show(FIRST)["area"]) == (ids, pytest.approx(4 * area))
    line = [[24, 3], [24, 12]]
    changes.append(joined.edit(FIRST, edits=[{"kind": "divide", "room": "Living B", "line": line}]).change)
    rooms = joined.show(FIRST)["rooms"]
    assert len(rooms) == len(ids) + 1
    assert [room["area"] for room in rooms if room["room_id"] == ids["Living B"]] == [
        pytest.approx(72, abs=1)
    ]
    door = joined.edit(FIRST, edits=[{"kind": "door", "rooms": [[25, 5, 0], "Bedroom B1"]}]).change
    with pytest.raises(RefusedError, match=f"change {door} rests on it"):
        joined.undo(changes[1])
    joined.undo(door)
    changes.append(joined.edit(FIRST, edits=[{"kind": "join", "rooms": [[20, 5, 0], [25, 5, 0]]}]).change)
    assert room_ids(joined) == ids
    for change in reversed(changes):
        joined.undo(change)
    assert snapshot(joined) == before


def test_types_and_acceptances_are_corrections_and_are_undone_with_their_edit(joined):
    before = snapshot(joined)
    edits = [{"kind": "type", "room": [17, 3, 0], "type": "study"}, {"kind": "accept", "room": [1, 3, 0]}]
    for split in (None, ROOMS_OF_B):
        edited = joined.edit(FIRST, split=split, edits=edits)
        assert bedrooms(joined) == ({FIRST: 1, SECOND: 1} if split else {FIRST: 2})
        assert [space["type"] for space in edited.floor()["spaces"] if space["name"] == "Bedroom B2"] == [
            "study"
        ]
        joined.undo(edited.change)
        assert snapshot(joined) == before


def test_people_who_edit_at_once_lose_nothing_and_undo_their_own(catalog, tmp_path):
    catalog.ingest(write_block(tmp_path / FILE))
    tags = ["00", "01", "02", "10"]

    def drop(tag):
        return catalog.acting_as(tag).edit(plan_with(catalog, f"Living {tag}"), drop=f"Bedroom {tag}").change

    with ThreadPoolExecutor(4) as pool:
        changes = dict(zip(tags, pool.map(drop, tags), strict=True))
    assert not {f"Bedroom {tag}" for tag in tags} & room_ids(catalog).keys()
    first = min(changes, key=changes.get)
    catalog.undo(changes[first])
    assert [tag for tag in tags if f"Bedroom {tag}" in room_ids(catalog)] == [first]
    assert faults(catalog) == []


def test_a_fix_offers_itself_to_the_copies_on_other_floors(catalog, tmp_path):
    catalog.ingest(write_block(tmp_path / FILE, block(3)))
    plans = [plan_with(catalog, f"Living {storey}1") for storey in range(3)]
    offer = catalog.edit(plans[0], edits=[{"kind": "type", "room": "Bedroom 01", "type": "study"}]).copies()
    assert offer["plans"] == sorted(plans[1:])
    catalog.edit(plans[0], edits=offer["edits"])
    assert [catalog.plan(each).count("study") for each in plans] == [1, 1, 1]
    assert sorted(catalog.edit(plans[1], drop="Kitchen 11", copies=True).ids) == sorted(plans)


def test_a_plan_with_no_building_takes_the_edits_within_one_dwelling(catalog):
    catalog.add([build(*ONE_BED, *STUDY)], project="p")
    (plan,), before = catalog.find().ids, snapshot(catalog)
    with pytest.raises(UsageError, match="without its building"):
        catalog.edit(plan, split="Study")
    with pytest.raises(UsageError, match="retire"):
        catalog.edit(plan, drop=[room.name for room in catalog.plan(plan).rooms])
    edited = catalog.edit(plan, drop="Study", no_door=("Living room", "Kitchen"))
    assert (edited.floor()["whole"], len(edited.floor()["spaces"])) == (False, 4)
    with pytest.raises(RefusedError, match="--force"):
        catalog.remove(plan)
    catalog.undo(edited.change)
    assert snapshot(catalog) == before


@pytest.mark.parametrize("other_project", ["p", "q"])
def test_two_plans_are_one_flat(catalog, tmp_path, cypher, other_project):
    old_file = write_plans(tmp_path / other_project / "old.geojson", {"A": ONE_BED + STUDY})
    new_file = write_plans(tmp_path / "p" / "new.geojson", {"7": turned(ONE_BED + STUDY, 90)})
    old, new = f"{other_project}/old.geojson#A", "p/new.geojson#7"
    for file in (old_file, new_file):
        catalog.ingest(file)
    catalog.set(old, rooms={"Study": "bedroom"}, north=10, fields={"status": "built"})
    catalog.set(new, rooms={"Kitchen": "dining"}, fields={"year": 2027})
    cypher("MATCH (p:Plan {plan_id: $id}) SET p:Sold", id=old)
    before = snapshot(catalog)
    edited = catalog.edit(new, same_as=old)
    shown = catalog.show(old)
    assert (bedrooms(catalog), edited.retired, shown["plan_id"]) == ({new: 2}, [old], new)
    assert (shown["fields"], shown["north"]) == ({"status": "built", "year": 2027}, 280)
    assert cypher("MATCH (:Plan:Sold)-->(r:Dining) RETURN r.name AS name") == [{"name": "Kitchen"}]
    assert [catalog.ingest(file).change for file in (old_file, new_file)] == [None, None]
    if other_project == "q":
        assert "q/" not in repr(catalog.acting_as("ann", projects=["p"]).log())
        assert "p/" not in repr(catalog.acting_as("bob", projects=["q"]).log())
    catalog.undo(edited.change)
    assert snapshot(catalog) == before
    assert faults(catalog) == []


def test_a_view_that_was_read_as_another_building_is_not_counted_twice(catalog, tmp_path):
    draft = Draft()
    names = ("Lounge", "Kitchenette", "Hall", "Master bedroom", "Study", "Shower room")
    deeper = [
        (name, (x0, y0 or -2, x1, 11.6 if y1 > 9 else y1))
        for name, (_, (x0, y0, x1, y1)) in zip(names, FLAT, strict=True)
    ]
    for x, rooms in ((0, FLAT), (40, deeper)):
        draft.at = (x, 0)
        draft.walls(rooms, DOORS).doors().names(rooms)
    draft.doc.saveas(tmp_path / "a.dxf")
    catalog.ingest(tmp_path / "a.dxf", project="p")
    own, other = catalog.find().ids
    (view,) = (each["view"] for each in catalog.floor(own)["views"])
    for plan, edit in (
        (own, {"kind": "storey", "view": view, "storey": 1, "of": "Hall"}),
        (own, {"kind": "copy", "view": view}),
        (other, {"kind": "copy", "room": "Hall"}),
    ):
        edited = catalog.edit(plan, edits=[edit])
        assert (catalog.find().ids, edited.retired) == ([own], [other])
        assert catalog.ingest(tmp_path / "a.dxf", project="p").change is None
        catalog.undo(edited.change)
        assert [(row["plan_id"], row["storeys"]) for row in catalog.find()] == [(own, 1), (other, 1)]
    assert faults(catalog) == []


def test_the_command(rfpa, joined):
    rows = rfpa.json("edit", FIRST, "--split", *ROOMS_OF_B)
    assert {row["plan_id"]: row["bedrooms"] for row in rows} == {FIRST: 1, SECOND: 2}
    assert "This is change 3" in rfpa("edit", SECOND, "--door", "Bedroom B1", "Bedroom B2").stdout
    assert "one edit" in rfpa("edit", FIRST, "--drop", "Hall A", "--retire", code=2).stderr
