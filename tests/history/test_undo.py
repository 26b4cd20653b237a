"""Undo puts back what a change replaced, and nothing else."""

import random
from contextlib import suppress

import pytest

from rfpa_catalog import examine
from rfpa_catalog.errors import NotFoundError, RefusedError
from rfpa_catalog.history import undo
from tests.support.corridor_block import block, flat
from tests.support.files import MYSTERY, ONE_BED, STUDY, counts, shifted, turned, write_plans
from tests.support.revisions import FLATS, ONLY_A, TENDER, WITH_STUDY, A, B, last_change
from tests.support.snapshots import building_snapshot, snapshot


def faults(catalog):
    findings = examine(catalog.store.connection)
    checks = ("plans", "sources", "categories", "history")
    return [finding for finding in findings if finding.check in checks and finding.status != "ok"]


def test_a_revision_is_undone_and_redone(catalog, revise, tmp_path):
    revise(WITH_STUDY)
    first = snapshot(catalog)
    change = revise({"A": TENDER, "B": FLATS["B"], "C": shifted(ONE_BED + MYSTERY, 60)})
    second = snapshot(catalog)
    row = catalog.undo(change)
    assert (row["change"], row["action"], row["undoes"]) == (3, "undo", 2)
    assert snapshot(catalog) == first
    assert faults(catalog) == []
    with pytest.raises(RefusedError, match="change 3 has undone it already"):
        catalog.undo(change)
    catalog.undo(3)
    assert snapshot(catalog) == second
    assert [row["undone_by"] for row in catalog.log()] == [None, 4, None, None]
    assert counts(catalog.ingest(tmp_path / "p")) == {"unchanged": 3}
    catalog.undo(change)
    assert snapshot(catalog) == first


def test_a_first_ingest_is_undone_by_retiring_its_plans(catalog, revise, cypher):
    revise(FLATS)
    before = snapshot(catalog)
    cypher("MATCH (p:Plan {plan_id: $id}) SET p.note = 'mine'", id=A)
    catalog.undo(1)
    assert catalog.find().total == 0
    assert catalog.categorize() == []
    assert cypher("MATCH (n:Plan|Room|Bedroom|OneBed|PlanCategory) RETURN n") == []
    assert cypher("MATCH ()-[r:HAS_ROOM|DOOR|WALL]->() RETURN r") == []
    assert faults(catalog) == []
    catalog.undo(2)
    assert catalog.show(A)["fields"] == {"note": "mine"}
    assert snapshot(catalog)[B] == before[B]


def test_it_names_the_changes_that_rest_on_one(catalog, revise):
    revise(FLATS)
    revise(WITH_STUDY)
    catalog.set(A, rooms={"Study": "bedroom"})
    catalog.set(B, fields={"status": "built"})
    before = snapshot(catalog)
    with pytest.raises(RefusedError, match="changes 4, 3 and 2 rest on it"):
        catalog.undo(1)
    with pytest.raises(RefusedError, match="change 3 rests on it"):
        catalog.undo(2)
    assert (snapshot(catalog), last_change(catalog)) == (before, 4)
    for change in (4, 3, 2, 1):
        catalog.undo(change)
    assert catalog.find().total == 0


def test_what_people_added_meanwhile_stays(catalog, revise, cypher):
    revise(FLATS)
    change = revise(WITH_STUDY)
    catalog.set(A, fields={"status": "built"})
    cypher("MATCH (r:Study)-[d:DOOR]-() SET r.finish = 'oak', d.rating = 30 CREATE (:Person)-[:LIKES]->(r)")
    catalog.undo(change)
    assert (catalog.show(A)["fields"], len(catalog.plan(A).rooms)) == ({"status": "built"}, 4)
    assert cypher("MATCH (:Plan)-[:HAD_ROOM]->(r:SetAside) RETURN r.finish AS finish") == [{"finish": "oak"}]
    catalog.undo(last_change(catalog))
    found = cypher("MATCH (:Person)-->(r:Study)-[d:DOOR]-() RETURN r.finish AS finish, d.rating AS rating")
    assert found == [{"finish": "oak", "rating": 30}]


def test_a_correction_is_undone_beneath_later_revisions_and_other_corrections(catalog, revise):
    revise(FLATS)
    catalog.set(A, north=90, rooms={"Kitchen": "study"}, fields={"year": 2020})
    revise(WITH_STUDY)
    catalog.set(A, rooms={"Study": "bedroom"}, fields={"status": "built"})
    catalog.undo(2)
    shown = catalog.show(A)
    assert (shown["north"], shown["north_source"], shown["fields"]) == (0, "convention", {"status": "built"})
    assert [room["type"] for room in shown["rooms"]] == [
        "living",
        "bedroom",
        "bathroom",
        "kitchen",
        "bedroom",
    ]


def test_a_field_gets_its_earlier_value_unless_cypher_has_since_set_it(catalog, revise, cypher):
    revise(FLATS)
    cypher("MATCH (p:Plan) SET p.due = date('2026-03-01')")
    catalog.set([A, B], fields={"due": "never"})
    cypher("MATCH (p:Plan {plan_id: $id}) SET p.due = 'soon'", id=B)
    catalog.undo(2)
    found = cypher(
        "MATCH (p:Plan) RETURN p.due = date('2026-03-01') OR p.due = 'soon' AS kept, toString(p.due) AS due ORDER BY p.plan_id"
    )
    assert found == [{"kept": True, "due": "2026-03-01"}, {"kept": True, "due": "soon"}]


def test_what_cannot_be_undone_says_why(catalog, revise):
    revise(FLATS)
    catalog.set(B, north=10)
    catalog.remove(B, force=True)
    with pytest.raises(RefusedError, match="removed plans for good"):
        catalog.undo(3)
    with pytest.raises(RefusedError, match="nothing is left"):
        catalog.undo(2)
    for unknown in (0, 99, "x", "", "9" * 30, "-1"):
        with pytest.raises(NotFoundError, match="There is no change"):
            catalog.undo(unknown)
    assert last_change(catalog) == 3


def test_a_large_undo_that_is_interrupted_is_finished_by_running_it_again(catalog, revise, monkeypatch):
    revise({name: shifted(ONE_BED, 20 * index) for index, name in enumerate("ABCDE")})
    before = snapshot(catalog)
    catalog.set(project="p", north=45)
    monkeypatch.setattr(undo, "BATCH", 2)
    monkeypatch.setattr(undo, "_MOST_TOGETHER", 2)
    update, calls = undo.update_plans, []

    def interrupted(*arguments):
        calls.append(update(*arguments))
        if len(calls) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(undo, "update_plans", interrupted)
    with pytest.raises(KeyboardInterrupt):
        catalog.undo(2)
    assert catalog.log()[0]["plans"] == 2
    assert catalog.undo(2)["plans"] == 3
    assert snapshot(catalog) == before


def test_a_move_to_another_project_and_a_swap_are_undone(catalog, revise, tmp_path):
    revise(FLATS)
    catalog.set(A, fields={"client": "Ng"})
    first = snapshot(catalog)
    swap = revise({"B": FLATS["A"], "A": FLATS["B"]})
    assert catalog.show(B)["fields"] == {"client": "Ng"}
    second = snapshot(catalog)
    catalog.ingest(tmp_path / "p", project="q")
    assert catalog.show(B)["plan_id"] == "q/a.geojson#B"
    catalog.undo(last_change(catalog))
    assert snapshot(catalog) == second
    catalog.undo(swap)
    assert snapshot(catalog) == first
    assert faults(catalog) == []


def everything(catalog):
    return snapshot(catalog), building_snapshot(catalog)


@pytest.mark.parametrize("whole_floors", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_any_changes_undone_in_reverse_give_each_earlier_catalog_and_then_each_later(
    catalog, tmp_path, seed, whole_floors
):
    chance = random.Random(seed)
    versions = [
        FLATS,
        WITH_STUDY,
        ONLY_A,
        {"A": TENDER, "B": FLATS["B"]},
        {"7": ONE_BED + STUDY, "A": FLATS["B"]},
    ]
    versions += [
        {name: turned(parts, 90) for name, parts in FLATS.items()},
        {**FLATS, "A": ONE_BED + MYSTERY},
    ]
    if whole_floors:
        redrawn = [*block(2, 2, without=[(0, 1), (1, 0)]), *flat(1, bedroom_depth=5)]
        blocks = [block(2, 2), block(1, 2), block(2, 3), redrawn, turned(block(2, 2), 90)]
        versions = [*({None: parts} for parts in blocks), FLATS]
    file = tmp_path / "p" / "a.geojson"
    catalog.ingest(write_plans(file, versions[0]))
    states = {1: everything(catalog)}
    for _ in range(12):
        plan = chance.choice(catalog.find().ids)
        match chance.randrange(8):
            case 0:
                catalog.set(plan, north=chance.choice([30, 200, "file"]))
            case 1:
                room = chance.choice(catalog.show(plan)["rooms"])["room_id"]
                catalog.set(plan, rooms={room: chance.choice(["study", "bedroom", None])}, reviewed=True)
            case 2:
                catalog.set(plan, fields={"status": chance.choice(["built", 3, None])})
            case 3:
                with suppress(RefusedError):  # another plan may have its id now
                    for row in catalog.retired(limit=1):
                        catalog.bring_back(row["retired_id"])
            case _:
                file = write_plans(file, chance.choice(versions))
                catalog.ingest(file, replace=True, project=chance.choice(["p", "p", "q"]))
        states[last_change(catalog)] = everything(catalog)
        assert faults(catalog) == []
    undos = {}
    for change in sorted(states, reverse=True)[:-1]:
        undos[change] = catalog.undo(change)["change"]
        assert everything(catalog) == states[change - 1], change
    for change in sorted(undos):
        catalog.undo(undos[change])
        assert everything(catalog) == states[change], change
    assert faults(catalog) == []


def test_another_building_under_the_same_ids_is_undone(catalog, revise, tmp_path):
    revise(ONLY_A)
    catalog.set(A, fields={"client": "Ng"})
    before = snapshot(catalog)
    catalog.ingest(write_plans(tmp_path / "p" / "a.geojson", {"A": FLATS["B"]}), replace=True)
    assert catalog.log()[0]["summary"] == "Ingested p/a.geojson: 1 plan added, 1 plan retired"
    assert catalog.show(A)["fields"] == {}
    with pytest.raises(RefusedError, match="Another plan has the id"):
        catalog.bring_back(A)
    catalog.undo(3)
    assert snapshot(catalog) == before
    (row,) = catalog.retired()
    assert catalog.remove(row["retired_id"]) == 1
    assert snapshot(catalog) == before


def test_a_plan_that_cypher_has_damaged_is_mended_by_a_revision_and_can_be_removed(catalog, revise, cypher):
    revise(FLATS)
    cypher("MATCH (r:Kitchen) DETACH DELETE r")
    change = revise(WITH_STUDY)
    assert faults(catalog) == []
    assert "Kitchen added (5.0 m²)" in catalog.history(A)[-1]["differences"]
    with pytest.raises(RefusedError, match="would lack a room"):
        catalog.undo(change)
    cypher("MATCH (r:Bathroom) DETACH DELETE r")
    assert catalog.remove(project="p") == 2
