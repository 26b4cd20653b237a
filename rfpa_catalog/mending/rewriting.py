"""Making stored plans equal to edited dwellings. What people added stays with the physical flat and room."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple

import shapely

from rfpa_catalog.building.edits.values import Edit
from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.errors import RefusedError
from rfpa_catalog.geometry.motion import UNMOVED, Motion
from rfpa_catalog.ingest.carrying import aside_rooms, lasting_doubts
from rfpa_catalog.ingest.files import free_suffixes
from rfpa_catalog.ingest.matching.frames import Frame
from rfpa_catalog.mending.additions import pass_on
from rfpa_catalog.mending.subject import outlines
from rfpa_catalog.mending.succession import Claim, match_plans, same_rooms
from rfpa_catalog.plan import Plan, Room
from rfpa_catalog.reasons import Reason
from rfpa_catalog.store.changes import Entry
from rfpa_catalog.store.corrections import Corrections
from rfpa_catalog.store.editing import corrected
from rfpa_catalog.store.properties import READING_RULES, Properties
from rfpa_catalog.store.record import Record, record_of
from rfpa_catalog.store.sources import write_sources
from rfpa_catalog.store.states import State
from rfpa_catalog.store.store import run
from rfpa_catalog.store.stored import Node, StoredPlan
from rfpa_catalog.store.writing import PlanUpdate, create_plans, update_plans


class Outcome(NamedTuple):
    """The ids of the plans that an edit has made or changed, and of those that it has retired."""

    plans: list[str]
    retired: list[str]


class _Held(NamedTuple):
    """A room that a plan has or had, where it lies after the edit. `node` is None once that is deleted."""

    plan: StoredPlan
    number: int
    node: Node | None
    room: Room


@dataclass
class Rewriting:
    """The plans of one file that an edit bears on.

    Attributes:
        present: Those whose dwellings have changed.
        others: The rest on those storeys: a retired one may come back, and any may give up a set-aside room.
        identity: What each plan that is written takes, such as who changed it.
        follow: Where a stored room lies after the edit, which may have scaled it or moved its view.
        earlier: For an undo, plans as they were before, by element id. Rooms take their numbers back.
    """

    entry: Entry
    file_id: str
    present: Sequence[StoredPlan]
    others: Sequence[StoredPlan]
    identity: Properties
    follow: Callable[[Room], Room] = lambda room: room
    earlier: Mapping[str, State] = field(default_factory=dict)

    def write(self, new: Sequence[Plan], edits: Iterable[Edit] = ()) -> Outcome:
        """Store these plans in place of `present`. `edits` are those that are being made or taken back."""
        rows = run(self.entry.transaction, "mending/file", file_id=self.file_id)
        if not rows:
            raise RefusedError(f"The catalog no longer has the file {self.file_id}. Ingest it again.")
        self._source, live_ids, retired_ids = rows[0]
        self._frame = Frame.read(self._source.get("frame"))
        self._plans = [*self.present, *(each for each in self.others if self._lies_here(each))]
        self._held = [self._rooms_of(plan) for plan in self._plans]
        claims = [
            Claim(
                [each.room for each in held[: len(plan.rooms)]] if present or _may_return(plan) else [],
                present,
            )
            for index, (plan, held) in enumerate(zip(self._plans, self._held, strict=True))
            for present in [index < len(self.present)]
        ]
        owners = match_plans(claims, [plan.rooms for plan in new], edits)
        self._gone = gone = [plan for index, plan in enumerate(self.present) if index not in owners.values()]
        if withdrawn := [plan.plan_id for plan in gone if plan.withdrawn]:
            raise RefusedError(
                f"That would take the rooms of {withdrawn[0]}, which is retired. Bring it back first."
            )
        taken = set(live_ids) - {plan.plan_id for plan in gone}
        ids = self._ids(new, owners, taken, {*live_ids, *retired_ids})
        self._write(new, owners, ids)
        if gained := len(new) - len(
            self.present
        ):  # so that the file, while it is unchanged, is not read again
            write_sources(
                self.entry, [{"path": self._source["path"], "plans": self._source["plans"] + gained}]
            )
        kept = {n: self._plans[o] for n, o in owners.items() if o < len(self.present)}
        live = [n for n in range(len(new)) if not (n in kept and kept[n].retired)]
        altered = [
            n for n in live if n not in kept or _rooms_and_doors(kept[n].plan()) != _rooms_and_doors(new[n])
        ]
        shown = [ids[n] for n in altered or live]
        return Outcome(shown, [plan.plan_id for plan in gone])

    def _write(self, new: Sequence[Plan], owners: Mapping[int, int], ids: Sequence[str]) -> None:
        own = [
            _paired(self._held[owners[n]] if n in owners else [], plan.rooms) for n, plan in enumerate(new)
        ]
        kept = {id(each) for rooms in own for each in rooms.values()}
        free = [each for held in self._held for each in held if each.node and id(each) not in kept]
        given = [self._given(plan, owners.get(n), own[n], free) for n, plan in enumerate(new)]
        self._leaving = [each for rooms in given for each in rooms.values()]
        updates: list[PlanUpdate] = []
        created: list[tuple[Properties, Record]] = []
        moves = {}
        for n, plan in enumerate(new):
            stored = self._plans[owners[n]] if n in owners else None
            numbers = _numbers(stored, own[n], len(plan.rooms))
            record, identity = self._carried(plan, stored, numbers, given[n])
            identity |= self._identity(stored, ids[n])
            if stored:
                nodes = [
                    own[n][i].node or number if i in own[n] else number for i, number in enumerate(numbers)
                ]
                stays_retired = stored.retired and owners[n] < len(self.present)
                updates.append(PlanUpdate(stored, record, nodes, identity, stays_retired))
            else:
                created.append((identity, record))
            for index, each in given[n].items():
                if each.node and each.plan.room_additions(each.node):
                    moves[each.node.element] = ids[n], numbers[index]
        for index, stored in enumerate(self._plans):
            corrections = self._left_with(stored)
            if index not in owners.values() and (
                stored in self._gone or corrections.rooms != stored.corrections.rooms
            ):
                update = corrected(stored, corrections)
                ended = self.identity if stored in self._gone else {}
                updates.append(
                    update._replace(
                        identity=update.identity | ended, retired=stored.retired or stored in self._gone
                    )
                )
        update_plans(self.entry, updates)
        create_plans(self.entry, created)
        givers = {each.plan.node.element: each.plan for each in self._leaving}
        pass_on(self.entry.transaction, list(givers.values()), moves)

    def _lies_here(self, plan: StoredPlan) -> bool:
        """Whether it is known where a plan that may be long retired lies in the present drawing."""
        return Frame.read(plan.node.properties.get("rfpa_frame")).drawing == self._frame.drawing

    def _rooms_of(self, plan: StoredPlan) -> list[_Held]:
        """A plan's rooms, then those that it has set aside, then any that an undo gives back."""
        nodes = [*plan.rooms, *plan.aside]
        rooms = self._motion(plan).rooms([*plan.plan().rooms, *aside_rooms(plan)])
        held = [
            _Held(plan, node.number, node, self.follow(room)) for node, room in zip(nodes, rooms, strict=True)
        ]
        if state := self.earlier.get(plan.node.element):
            since = Frame.read(state.properties.get("rfpa_frame")).motion_to(self._frame)
            rooms, used = since.rooms(state.plan().rooms), {each.number for each in held}
            pairs = zip(state.numbers, rooms, strict=True)
            held += [_Held(plan, number, None, room) for number, room in pairs if number not in used]
        return held

    def _motion(self, plan: StoredPlan) -> Motion:
        """From a plan's coordinates to the present ones. Revisions may have moved on since it was retired."""
        frame = Frame.read(plan.node.properties.get("rfpa_frame"))
        return UNMOVED if self._is_present(plan) else frame.motion_to(self._frame)

    def _is_present(self, plan: StoredPlan | None) -> bool:
        return any(plan is each for each in self.present)

    def _given(
        self, plan: Plan, owner: int | None, own: Mapping[int, _Held], free: list[_Held]
    ) -> dict[int, _Held]:
        """The rooms that a dwelling takes from other plans, by their index in it. They leave `free`.

        A room that is in use comes before one that is set aside or retired.
        """
        stored = None if owner is None else self._plans[owner]
        wanted = [i for i in range(len(plan.rooms)) if i not in own or not self._is_in_use(own[i])]
        found: dict[int, _Held] = {}
        for in_use in (True, False):
            offered = [each for each in free if each.plan is not stored and self._is_in_use(each) == in_use]
            left = [i for i in wanted if i not in found]
            for index, each in _paired(offered, [plan.rooms[i] for i in left]).items():
                found[left[index]] = each
                free[:] = [other for other in free if other is not each]
        return found

    def _is_in_use(self, held: _Held) -> bool:
        return self._is_present(held.plan) and held.node in held.plan.rooms

    def _left_with(self, stored: StoredPlan) -> Corrections:
        """A plan's corrections, less those of the rooms that it gives up."""
        gone = [each.number for each in self._leaving if each.plan is stored]
        return stored.corrections.with_types(dict.fromkeys(gone))

    def _carried(
        self, plan: Plan, stored: StoredPlan | None, numbers: Sequence[int], given: Mapping[int, _Held]
    ) -> tuple[Record, Properties]:
        """A dwelling with the corrections and accepted reasons of its plan and of the rooms that it takes."""
        types = {numbers[i]: each.plan.corrections.rooms.get(str(each.number)) for i, each in given.items()}
        corrections = self._left_with(stored) if stored else Corrections()
        corrections = corrections.with_types({number: kind for number, kind in types.items() if kind})
        corrections = self._with_north(corrections, stored, given.values())
        if stored:
            before = stored.plan()
            plan = replace(
                plan,
                doubts=tuple(dict.fromkeys([*plan.doubts, *lasting_doubts(before.doubts)])),
                reviewed=tuple(dict.fromkeys([*plan.reviewed, *before.reviewed])),
            )
        plan, identity = corrections.laid_over(plan, numbers)
        plan = replace(plan, reviewed=(*plan.reviewed, *_accepted_with(plan, given)))
        return record_of(plan), identity

    def _with_north(
        self, corrections: Corrections, stored: StoredPlan | None, given: Iterable[_Held]
    ) -> Corrections:
        """A plan's own north or, but in an undo, that of a flat that it is parted from or takes in."""
        if stored and corrections.north is not None:
            motion = self._motion(stored)
            return (
                corrections
                if motion == UNMOVED
                else corrections._replace(north=motion.bearing(corrections.north))
            )
        for giver in (
            () if self.earlier and stored else (each.plan for each in given if self._is_in_use(each))
        ):
            if giver.corrections.north is not None and (giver in self._gone or not self._is_present(stored)):
                return giver.corrections._replace(rooms=corrections.rooms)
        return corrections

    def _identity(self, stored: StoredPlan | None, plan_id: str) -> Properties:
        if self._is_present(stored):
            return self.identity
        project = self._source["project"]
        return self.identity | {
            "plan_id": plan_id,
            "project": project,
            "name": plan_id[len(project) + 1 :],
            "rfpa_file": self.file_id,
            "source": self._source["path"],
            "rfpa_stamp": self._source["stamp"],
            "rfpa_frame": self._frame.text(),
            "reading_rules": READING_RULES,
        }

    def _ids(
        self, new: Sequence[Plan], owners: Mapping[int, int], taken: set[str], used: set[str]
    ) -> list[str]:
        """Each dwelling's id: the one that its plan has or had, else its name, else a number never used."""
        unused = free_suffixes({each.removeprefix(self.file_id) for each in used})
        ids = []
        for index, plan in enumerate(new):
            had = [self._plans[owners[index]].plan_id] if index in owners else []
            if had and owners[index] < len(self.present):
                ids += had
                continue
            named = [f"{self.file_id}#{plan.dwelling}"] if plan.dwelling is not None else []
            free = (each for each in (*named, *had) if each not in taken)
            ids.append(next(free, None) or self.file_id + next(unused))
            taken.add(ids[-1])
        return ids


def _rooms_and_doors(plan: Plan) -> tuple[Any, ...]:
    """What stays the same in an edited flat's neighbour, which may only look out otherwise."""
    openings = [(each.kind, each.rooms) for each in plan.openings]
    return outlines(plan.rooms), [link[:3] for link in plan.links], openings


def _may_return(plan: StoredPlan) -> bool:
    return plan.retired and not plan.withdrawn


def _paired(held: Sequence[_Held], rooms: Sequence[Room]) -> dict[int, _Held]:
    return {n: held[o] for n, o in same_rooms([each.room for each in held], rooms).items()}


def _numbers(stored: StoredPlan | None, own: Mapping[int, _Held], rooms: int) -> list[int]:
    """Each room's number: its own, or else one that its plan has never given out."""
    used = [0]
    if stored:
        used += [stored.node.properties.get("rfpa_last_room", 0)]
        used += [room.number for room in (*stored.rooms, *stored.aside)]
    unused = count(max(used) + 1)
    return [own[index].number if index in own else next(unused) for index in range(rooms)]


def _accepted_with(plan: Plan, given: Mapping[int, _Held]) -> list[str]:
    """Those of a plan's reasons that are about a room it has taken, and were accepted where that room was."""
    found: list[str] = []
    for reason in map(Reason.read, review_reasons(plan)):
        for index, held in given.items():
            room, place = plan.rooms[index], reason.place
            about_room = reason.values.get("name") == room.name or reason.code.startswith("no_name")
            here = not place or (
                place.storey == room.storey and shapely.intersects_xy(room.polygon, *place[:2])
            )
            accepted = map(Reason.read, held.plan.node.properties.get("rfpa_reviewed", ()))
            if about_room and here and any(each.identity == reason.identity for each in accepted):
                found.append(reason)
                break
    return found
