"""Removing plans, which is the only thing that destroys: their history, buildings and originals go too."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from rfpa_catalog.errors import RefusedError
from rfpa_catalog.history.building_removal import building_additions, buildings_lost, edited_plans, take_out
from rfpa_catalog.history.timeline import Timeline, timelines
from rfpa_catalog.search.find import Found
from rfpa_catalog.store import originals
from rfpa_catalog.store.buildings import BuildingState, is_building_id
from rfpa_catalog.store.categories import hide_empty_categories
from rfpa_catalog.store.changes import Change, Entry
from rfpa_catalog.store.states import State
from rfpa_catalog.store.store import BATCH, Store, Transaction, batches, node_change, run, run_for
from rfpa_catalog.text import first_few

_Lost = Mapping[str, Sequence[BuildingState]]


def losses(store: Store, elements: Mapping[str, str]) -> Found:
    """For each plan, or building without plans, what removing it would destroy."""

    def rows(transaction: Transaction) -> list[dict[str, Any]]:
        lost = buildings_lost(transaction, elements)
        plans = [
            each for batch in batches(elements, BATCH) for each in _losses(store, batch, lost, transaction)
        ]
        for row in run(transaction, "history/last_plans", files=_by_file(plans)):
            next(plan for plan in reversed(plans) if plan["file"] == row["file_id"])["originals"] = row[
                "originals"
            ]
        return plans + [
            {"plan_id": state.building_id, "file": state.file_id, "retired": state.retired, "revisions": 0}
            | {
                "additions": building_additions(transaction, [state]),
                "originals": len(originals.listed(store, state.file_id)),
            }
            for state in _named(elements, lost)
        ]

    return Found(store.connection.reading(rows))


def remove(store: Store, elements: Mapping[str, str], *, force: bool) -> int:
    """Delete plans, live or retired, and return how many. Unless forced, none goes if any has additions.

    `elements` has each plan's id by its element id. It may also have those of buildings that have no plan,
    which count as one each.
    """

    def check(batch: list[str], transaction: Transaction) -> None:
        _refuse_if_added_to(transaction, timelines(transaction, batch))

    def check_buildings(transaction: Transaction) -> None:
        _refuse_for_buildings(transaction, elements, buildings_lost(transaction, elements))

    if not force and len(elements) > BATCH:
        store.connection.reading(check_buildings)
        for batch in batches(elements, BATCH):
            store.connection.reading(partial(check, batch))
    change = Change(store, "remove", {"force": True} if force else {})
    removed = sum(
        change.write(partial(_remove, dict(batch), force)) for batch in batches(elements.items(), BATCH)
    )
    originals.delete_discarded(store)
    return removed


def _losses(store: Store, elements: list[str], lost: _Lost, transaction: Transaction) -> list[dict[str, Any]]:
    plans = timelines(transaction, elements)
    return [
        {
            "plan_id": each.stored.plan_id,
            "file": each.stored.node.properties["rfpa_file"],
            "retired": each.stored.retired,
            "revisions": len(each.versions_for(store)) - 1 if each.steps else 0,
            "additions": additions + building_additions(transaction, lost.get(each.stored.node.element, ())),
            "originals": 0,
        }
        for each, additions in zip(plans, _additions(transaction, plans), strict=True)
    ]


def _named(elements: Mapping[str, str], lost: _Lost) -> list[BuildingState]:
    """Those of the buildings that are lost which are named themselves, and not by a plan."""
    return [
        state
        for element, states in lost.items()
        for state in states
        if elements[element] == state.building_id
    ]


def _by_file(rows: Sequence[dict[str, Any]]) -> list[list[Any]]:
    counts: defaultdict[str, int] = defaultdict(int)
    for row in rows:
        counts[row["file"]] += 1
    return [[file_id, count] for file_id, count in counts.items()]


def _remove(elements: Mapping[str, str], force: bool, entry: Entry) -> int:
    transaction = entry.transaction
    # Neo4j gives a deleted node's element id out again, so the plan's id must agree too.
    found = [
        each
        for each in timelines(transaction, elements)
        if elements[each.stored.node.element] == each.stored.plan_id
    ]
    plans = [each.stored for each in found]
    there = {plan.node.element for plan in plans}
    lost = buildings_lost(
        transaction, {key: name for key, name in elements.items() if key in there or is_building_id(name)}
    )
    if not force:
        _refuse_if_added_to(transaction, found)
        _refuse_for_buildings(transaction, elements, lost)
    nodes = [node.element for plan in plans for node in (plan.node, *plan.rooms, *plan.aside)]
    run_for(transaction, "store/delete_nodes", nodes=nodes)
    hide_empty_categories(transaction, (plan.node.properties.get("location_signature", "") for plan in plans))
    buildings = [state for states in lost.values() for state in states]
    take_out(transaction, found, {state.building_id for state in buildings})
    names = [name for each in found for name in _names(each)]
    files = {file_id for *_, file_id in names} | {state.file_id for state in buildings}
    gone = delete_empty_sources(transaction, list(files))
    keys = [key for plan in plans if (key := plan.node.properties.get("rfpa_key"))]
    run(
        transaction,
        "history/delete_revisions",
        keys=keys,
        ids=[plan.plan_id for plan in plans if not plan.retired],
    )
    _erase_from_log(transaction, names, gone, {state.project for state in buildings})
    for plan in plans:
        entry.note_plan(plan.node.properties["project"], plan.plan_id, plan.node.element, ["removed"])
    for state in (named := _named(elements, lost)):
        entry.note_plan(state.project, state.building_id, None, ["removed"])
    return len(plans) + len(named)


def delete_empty_sources(transaction: Transaction, file_ids: list[str]) -> set[str]:
    """Forget the files among these that have no plan or building, with all that is theirs. Returns them."""
    gone = run(transaction, "store/delete_empty_sources", file_ids=file_ids)[0]["gone"]
    run_for(transaction, "history/delete_source_revisions", file_ids=gone)
    originals.discard(transaction, gone)
    return set(gone)


def _additions(transaction: Transaction, plans: Sequence[Timeline]) -> list[list[str]]:
    """What people have corrected, edited or added in each plan."""
    edited = edited_plans(transaction, plans)
    return [each.stored.additions() + ["an edit"] * (each.stored.node.element in edited) for each in plans]


def _refuse_if_added_to(transaction: Transaction, plans: Sequence[Timeline]) -> None:
    _refuse_for(zip((each.stored.plan_id for each in plans), _additions(transaction, plans), strict=True))


def _refuse_for_buildings(transaction: Transaction, elements: Mapping[str, str], lost: _Lost) -> None:
    if building_additions(transaction, [state for states in lost.values() for state in states]):
        _refuse_for(
            (elements[element], building_additions(transaction, each)) for element, each in lost.items()
        )


def _refuse_for(additions_by_id: Iterable[tuple[str, list[str]]]) -> None:
    if added_to := [pair for pair in additions_by_id if pair[1]]:
        (name, additions), *rest = added_to
        others = f" The same goes for {first_few([each for each, _ in rest])}." * bool(rest)
        raise RefusedError(
            f"Removing {name} would destroy what someone added to it: {first_few(additions, most=5)}."
            f"{others} Use --force to remove it all the same; --dry-run lists all that would be lost."
        )


def _names(timeline: Timeline) -> set[tuple[int, str, str, str]]:
    """Each change that names a plan in the log, with the project, id and file that the plan had in it."""

    def name(change: int, properties: dict[str, Any]) -> tuple[int, str, str, str]:
        return change, properties["project"], properties["plan_id"], properties.get("rfpa_file", "")

    names, after = set(), timeline.stored.node.properties
    for step in reversed(timeline.steps):
        before = State.unpacked(step.state).properties if step.state else after
        names.add(name(step.change, after))
        if before["project"] != after["project"]:
            names.add(name(step.change, before))
        after = before
    return names | {name(timeline.added_in, after)}


def _erase_from_log(
    transaction: Transaction, names: Sequence[tuple[int, str, str, str]], files: set[str], projects: set[str]
) -> None:
    """Take plans, their rooms and files that are gone out of the log. Who did what kind of thing when stays.

    What was set goes with the last plan that it was set on. Format 1's entries are listed under change 0.
    """
    ids: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
    for change, project, plan_id, _ in names:
        ids[change, project].append(plan_id)
    wanted = {"numbers": list({change for change, _ in ids}), "files": list(files)}
    changes = []
    for element, part in run(
        transaction, "history/parts_naming", projects=[*projects, *(key[1] for key in ids)], **wanted
    ):
        own = ids[0 if part.get("imported") else part["number"], part["project"]]
        gone = set(own)
        count = len(gone.intersection(part["plan_ids"]) if part.get("imported") else own)
        erased = part.get("erased", 0) + count
        detail = json.loads(part["detail"])
        if "rooms" in detail:
            detail["rooms"] = {
                room: kind for room, kind in detail["rooms"].items() if room.rpartition(":")[0] not in gone
            }
        if "files" in detail:
            detail["files"] = [name for name in detail["files"] if f"{part['project']}/{name}" not in files]
        if count and erased >= part["plans"]:
            detail = {key: value for key, value in detail.items() if key in ("upload", "files")}
        left = {
            "plan_ids": [plan_id for plan_id in part["plan_ids"] if plan_id not in gone],
            "files": [file_id for file_id in part["files"] if file_id not in files],
        }
        changes.append(node_change(element, {**left, "detail": json.dumps(detail), "erased": erased}))
    run_for(transaction, "store/change_nodes", changes=changes)
