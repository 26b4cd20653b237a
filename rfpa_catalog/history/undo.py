"""Taking a change back, as a new change.

Undo puts back just the aspects of each plan that the change touched (see `store.states.aspects`), so all else
that people did meanwhile stays. A plan that the change added is retired, since only `remove` destroys.

An edit of a building is instead taken out of its edits, and the plans are derived again. So it can be undone
beneath later revisions, and beneath other people's edits.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from rfpa_catalog.errors import RefusedError
from rfpa_catalog.history.log import Undos, headers, parts_of, why_final
from rfpa_catalog.history.timeline import Step, Timeline, timelines
from rfpa_catalog.mending.deriving import take_back
from rfpa_catalog.metrics.descriptions import joined_with_and
from rfpa_catalog.store import values
from rfpa_catalog.store.buildings import (
    BUILDINGS_AT_ONCE,
    BuildingState,
    BuildingUpdate,
    building_states,
    relink,
    write_buildings,
)
from rfpa_catalog.store.changes import Change, Entry
from rfpa_catalog.store.editing import note_fields
from rfpa_catalog.store.properties import PLAN, Properties
from rfpa_catalog.store.record import record_of
from rfpa_catalog.store.sources import write_sources
from rfpa_catalog.store.states import IDS, ORIGIN, State
from rfpa_catalog.store.store import BATCH, Store, Transaction, batches, node_change, run, run_for
from rfpa_catalog.store.stored import Node, StoredPlan
from rfpa_catalog.store.writing import PlanUpdate, update_plans

_FROM_FILES = frozenset({"drawing", "id", "retired", "frame"})  # the aspects that an ingest changes
_MOST_TOGETHER = 10 * BATCH  # plans of one file in one transaction, so that they can swap their ids
_MOST_NAMED = 10


def undo(store: Store, change: int | str) -> int:
    """Take a change back, and return the number of the new change. Raises `RefusedError` if it cannot.

    One of over 500 plans takes several transactions. If it is interrupted, running it again finishes it.
    """
    parts = parts_of(store, change)
    if not all(store.sees(part["project"]) for part in parts):
        raise _refusal(change, "it reaches beyond your projects")
    if cause := why_final(parts[0]):
        raise _refusal(change, cause)
    number = parts[0]["number"]
    plans = store.read("history/plans_of_change", number=number)[0]["plans"]
    paths = store.read("history/sources_of_change", number=number)[0]["paths"]
    buildings = store.read("history/buildings_of_change", number=number)[0]["ids"]
    elements = {element for element, *_ in plans}
    undoing = _Undoing(Change(store, "undo", undoes=number), number, change, elements, set(buildings))
    shares = _with_buildings(list(_shares(plans, paths)), buildings)
    if edit := _edit_behind(store, parts):
        shares = []
        undoing.change.write(partial(undoing.write_edit, edit))
    if len(shares) > 1:
        later: set[int] = set()
        for share in shares:
            later |= store.connection.reading(partial(undoing.prepare, *share)).later
        undoing.refuse_for(later)
    for share in shares:
        undoing.change.write(partial(undoing.write, *share))
    if undoing.change.number is None:
        by = Undos.among(store.read("history/undos")).undone_by().get(number, 0)
        if header := headers(store, [by]).get(by):
            raise _refusal(change, f"change {header.change} has undone it already")
        raise _refusal(change, "nothing is left of what it did")
    return undoing.change.number


class _Edit(NamedTuple):
    """The edit that a change is, or that it undid or redid. `stands` is whether that change left it made."""

    id: str
    detail: dict[str, Any]
    stands: bool


def _edit_behind(store: Store, parts: list[Properties]) -> _Edit | None:
    stands = True
    while parts[0]["action"] == "undo":
        parts = [row[0] for row in store.read("history/change", number=parts[0]["undoes"], key=" ")]
        stands = not stands
    if parts[0]["action"] != "edit":
        return None
    detail = {key: value for part in parts for key, value in json.loads(part["detail"]).items()}
    return _Edit(parts[0]["id"], detail, stands)


@dataclass
class _Reversal:
    """What one transaction of an undo is to write, unless there are `later` changes that rest on it."""

    updates: list[PlanUpdate] = field(default_factory=list)
    fields: list[tuple[StoredPlan, Properties]] = field(default_factory=list)
    sources: dict[str, Properties | None] = field(default_factory=dict)
    buildings: list[BuildingUpdate] = field(default_factory=list)
    later: set[int] = field(default_factory=set)


@dataclass
class _Undoing:
    """The undo of the change `number`, which the user `named`, with the ids of its plans and buildings."""

    change: Change
    number: int
    named: int | str
    elements: set[str]
    buildings: set[str]
    spared: tuple[str, ...] = ()  # how the aspects begin that are left to an edited building

    def write_edit(self, edit: _Edit, entry: Entry) -> None:
        """Take back an edit, or the undo of one."""
        transaction, elements = entry.transaction, sorted(self.elements)
        if self.number in Undos.among(run(transaction, "history/undos", projects=None)).undone_by():
            return
        building_id, earlier = edit.detail.get("building"), {}
        if building_id:
            self.spared = (*_FROM_FILES, *["room "] * ("rooms" not in edit.detail))
            for each in timelines(transaction, elements):
                own = [index for index, step in enumerate(each.steps) if step.change == self.number]
                earlier[each.stored.node.element] = each.before(own[0]) if own else each.stored.state()
        self.buildings = set()
        self.write(elements, [], [], entry)
        entry.moved_files.clear()  # two plans that are one flat may swap files, which stay as they are
        if building_id:
            later = take_back(self.change, entry, building_id, edit.id, undone=edit.stands, earlier=earlier)
            self.refuse_for({parts_of(self.change.store, each)[0]["number"] for each in later})

    def write(self, elements: list[str], paths: list[str], buildings: list[str], entry: Entry) -> None:
        """Take back what the change did to some plans, sources and buildings."""
        transaction = entry.transaction
        reversal = self.prepare(elements, paths, buildings, transaction)
        self.refuse_for(reversal.later)
        update_plans(entry, reversal.updates)
        changes = []
        for plan, fields in reversal.fields:
            note_fields(entry, plan.node.element, plan.node.properties, fields)
            entry.note_plan(plan.node.properties["project"], plan.plan_id, plan.node.element, ["changed"])
            changes.append(node_change(plan.node.element, fields | self.change.signature))
        run_for(transaction, "store/change_nodes", changes=changes)
        _put_back_sources(entry, reversal.sources)
        write_buildings(entry, reversal.buildings)
        in_or_out = (update for update in reversal.updates if update.retired != update.stored.retired)
        held = (each for update in in_or_out for each in (update.stored.node.properties, update.identity))
        relink(transaction, {each.get("rfpa_building") for each in held} - self.buildings)

    def prepare(
        self, elements: list[str], paths: list[str], buildings: list[str], transaction: Transaction
    ) -> _Reversal:
        """Work out what `write` is to write, without writing."""
        reversal, undos = _Reversal(), Undos.among(run(transaction, "history/undos", projects=None))
        files = set(paths)
        for timeline in timelines(transaction, elements):
            if self._prepare_plan(timeline, undos, reversal) & _FROM_FILES:
                files.add(timeline.stored.node.properties["source"])
        for path, kept in run(transaction, "history/source_steps", paths=list(files), number=self.number):
            later = undos.standing(change for change, _ in kept if change != self.number)
            if self.number not in map(undos.undoes.get, later):
                reversal.later.update(later)
                if path in paths:
                    reversal.sources[path] = json.loads(kept[0][1])
        wanted = [
            update.identity.get("plan_id", update.stored.plan_id)
            for update in reversal.updates
            if not update.retired and (update.stored.retired or "plan_id" in update.identity)
        ]
        holders = dict(run(transaction, "history/elements", ids=wanted, projects=None)[0]["elements"])
        for other in timelines(transaction, set(holders.values()) - self.elements):
            took_id = [step.change for step in other.steps if step.aspects & {"id", "retired"}]
            reversal.later.add(took_id[-1] if took_id else other.added_in)
        self._prepare_buildings(transaction, buildings, undos, reversal)
        return reversal

    def _prepare_buildings(
        self, transaction: Transaction, ids: list[str], undos: Undos, reversal: _Reversal
    ) -> None:
        """Add the states that buildings had before. One that the change added is retired."""
        now = {state.building_id: state for state in building_states(transaction, ids=ids)}
        for building_id, before, changes in run(
            transaction, "history/building_steps", ids=list(now), number=self.number
        ):
            later = undos.standing(changes)
            if self.number not in map(undos.undoes.get, later):
                reversal.later.update(later)
                state = BuildingState.read(before) if before else now[building_id]._replace(retired=True)
                reversal.buildings.append(BuildingUpdate(state))

    def refuse_for(self, later: set[int]) -> None:
        """Raise if there are later changes, naming those that the user sees."""
        if not later:
            return
        seen = headers(self.change.store, later)
        names = [str(seen[number].change) for number in sorted(seen, reverse=True)]
        if len(seen) < len(later):
            raise _refusal(self.named, "it reaches beyond your projects")
        if len(names) == 1:
            raise _refusal(self.named, f"change {names[0]} rests on it. Undo that first")
        more = [f"{len(names) - _MOST_NAMED:,} more"] * (len(names) > _MOST_NAMED)
        listed = joined_with_and(names[:_MOST_NAMED] + more)
        raise _refusal(self.named, f"changes {listed} rest on it. Undo those first, in that order")

    def _prepare_plan(self, timeline: Timeline, undos: Undos, reversal: _Reversal) -> frozenset[str]:
        """Add one plan's part to the reversal, and return the aspects that it puts back."""
        stored, steps = timeline.stored, timeline.steps
        own = [step for step in steps if step.change == self.number]
        aspects = frozenset().union(*(step.aspects for step in own))
        if "withdrawn" in aspects and "id" not in aspects:  # whatever revisions have made of it since
            aspects -= {"retired"}
        if self.spared:
            aspects = frozenset(aspect for aspect in aspects if not aspect.startswith(self.spared))
            if not aspects:
                return aspects
        if timeline.added_in == self.number and not self.spared:
            first, aspects, before = 0, frozenset({"retired"}), stored.state()._replace(retired=True)
        elif own:
            first = steps.index(own[0])
            before = timeline.before(first)
        else:
            return frozenset()
        standing = undos.standing(step.change for step in steps[first:] if step.change != self.number)
        if self.number in map(undos.undoes.get, standing):
            return frozenset()
        if not self.change.store.sees(stored.node.properties["project"]):
            raise _refusal(self.named, "it reaches beyond your projects")
        now = stored.state()
        if not (before if "drawing" in aspects else now).is_whole:
            raise _refusal(self.named, f"{stored.plan_id} would lack a room that someone deleted")
        later = (step for step in steps[first:] if step.change in standing)
        reversal.later.update(step.change for step in later if _rests_on(step, aspects, before, now))
        if any(not aspect.startswith("field ") for aspect in aspects):
            reversal.updates.append(_update(stored, aspects, before, now, self.change.signature))
        if fields := _fields(stored, own):
            reversal.fields.append((stored, fields))
        return aspects


def _rests_on(later: Step, aspects: frozenset[str], before: State, now: State) -> bool:
    """Whether a later step would lose its sense if these aspects of its plan were as `before` again."""
    if later.aspects & aspects or ("retired" in aspects and before.retired):
        return True
    if aspects & _FROM_FILES and later.aspects & _FROM_FILES:
        return True
    if "drawing" in aspects:  # a correction is made to one drawing, whereas an own field holds for any
        return any(not aspect.startswith("field ") for aspect in later.aspects)
    # A north that is put back would point the wrong way in a drawing that has been turned since.
    moved = before.properties.get("rfpa_frame") != now.properties.get("rfpa_frame")
    return moved and "north" in aspects and before.corrections.north is not None and "frame" in later.aspects


def _update(
    stored: StoredPlan, aspects: frozenset[str], before: State, now: State, signature: Properties
) -> PlanUpdate:
    """The plan as it is now, but with these aspects as they were before."""

    def having(aspect: str) -> State:
        return before if aspect in aspects else now

    keys = [
        *IDS * ("id" in aspects),
        *ORIGIN * bool(aspects & _FROM_FILES),
        *["rfpa_frame"] * ("frame" in aspects),
        *["rfpa_edits"] * bool(aspects & {"drawing", "frame"}),
        *["rfpa_withdrawn"] * ("withdrawn" in aspects),
    ]
    identity = {key: before.properties.get(key) for key in keys} | signature
    retired = (before if aspects & {"retired", "withdrawn"} else now).retired
    if all(aspect.startswith(("id", "retired", "frame", "withdrawn", "field ")) for aspect in aspects):
        return PlanUpdate(stored, None, (), identity, retired)
    numbers = {*before.corrections.rooms, *now.corrections.rooms}
    types = {number: having(f"room {number}").corrections.rooms.get(number) for number in numbers}
    corrections = having("north").corrections._replace(
        rooms={key: kind for key, kind in types.items() if kind}
    )
    drawn = having("drawing")
    plan, corrected = corrections.in_place_of(drawn.corrections, drawn.plan(), drawn.numbers)
    plan = replace(plan, reviewed=tuple(having("reviewed").properties.get("rfpa_reviewed", ())))
    nodes: dict[int, Node | int] = {room.number: room for room in (*stored.rooms, *stored.aside)}
    rooms = [nodes.get(number, number) for number in drawn.numbers]
    return PlanUpdate(stored, record_of(plan), rooms, identity | corrected, retired)


def _fields(stored: StoredPlan, steps: Iterable[Step]) -> Properties:
    """The values that own fields had before. One that has since been set by Cypher stays as it is."""
    properties, fields = stored.node.properties, {}
    for step in steps:
        for key, (before, after) in step.fields.items():
            names = (f"own_{key}", f"own_own_{key}") if key in PLAN else (key,)  # as a migration renamed it
            for name in [name for name in names if values.encode(properties.get(name)) == after][:1]:
                fields[name] = values.decode(before)
    return fields


def _put_back_sources(entry: Entry, sources: dict[str, Properties | None]) -> None:
    """Make sources as they were, and with them the stamps of the plans that the change left as they were."""
    if not sources:
        return
    now = {row[0]["path"]: row[0] for row in run(entry.transaction, "store/sources_at", paths=list(sources))}
    put = [dict.fromkeys(now.get(path, ())) | source for path, source in sources.items() if source]
    write_sources(entry, put, [path for path, source in sources.items() if source is None])
    files = [source for source in put if not source.get("superseded")]
    stamps = [source.get("stamp") for source in now.values()]
    run(entry.transaction, "history/restamp", sources=files, stamps=stamps)


def _shares(plans: Sequence[Sequence[Any]], paths: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The plans' element ids and the sources' paths for each transaction.

    Plans that the change added go first, which frees their ids. A file's other plans stay together.
    """
    if len(plans) <= BATCH >= len(paths):
        yield [element for element, *_ in plans], paths
        return
    yield from ((batch, []) for batch in batches((element for element, _, added in plans if added), BATCH))
    by_file = defaultdict(list)
    for element, file_id, added in plans:
        if not added:
            by_file[file_id].append(element)
    waiting: list[str] = []
    for file in by_file.values():
        waiting += file
        if len(waiting) >= BATCH:
            yield from ((batch, []) for batch in batches(waiting, _MOST_TOGETHER))
            waiting = []
    yield waiting, []
    yield from (([], batch) for batch in batches(paths, _MOST_TOGETHER))


def _with_buildings(
    shares: list[tuple[list[str], list[str]]], buildings: list[str]
) -> list[tuple[list[str], list[str], list[str]]]:
    """The shares with the buildings' ids, which go with the last plans or after them."""
    first, *rest = list(batches(buildings, BUILDINGS_AT_ONCE)) or [[]]
    return [*((*share, []) for share in shares[:-1]), (*shares[-1], first), *(([], [], ids) for ids in rest)]


def _refusal(change: int | str, cause: str) -> RefusedError:
    return RefusedError(f"Change {change} cannot be undone: {cause}.")
