"""Making edits, as one change: the building takes them, and the plans that differ are derived again.

All is read and written in one transaction under the catalog's lock, and an edit names its rooms by their
places. So two people's edits at once give the same as one after the other.
"""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import dropwhile, groupby
from typing import Any

from rfpa_catalog.building.edits.edited import EditedBuilding
from rfpa_catalog.building.edits.values import Edit, SetScale, changed, write_edits
from rfpa_catalog.building.edits.wording import in_words
from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.errors import NotFoundError, RefusedError, UsageError
from rfpa_catalog.geometry.motion import UNMOVED, Motion
from rfpa_catalog.mending import same_flat
from rfpa_catalog.mending.copies import on_other_floors
from rfpa_catalog.mending.floor import floor_of
from rfpa_catalog.mending.requests import OF_PLANS, Request, Requests, kind_of
from rfpa_catalog.mending.rewriting import Outcome, Rewriting
from rfpa_catalog.mending.subject import Subject, identify, outlines, remember
from rfpa_catalog.plan import ROOM_TYPES, Room
from rfpa_catalog.reading.options import merged
from rfpa_catalog.reading.profile import NO_PROFILE, Profile
from rfpa_catalog.search.find import Found, rows_of
from rfpa_catalog.store.buildings import BuildingUpdate, building_states, write_buildings
from rfpa_catalog.store.changes import Change, Entry
from rfpa_catalog.store.editing import corrected
from rfpa_catalog.store.properties import Properties
from rfpa_catalog.store.states import State
from rfpa_catalog.store.store import Store, run
from rfpa_catalog.store.stored import StoredPlan, stored_nodes, stored_plans
from rfpa_catalog.store.writing import PlanUpdate, update_plans
from rfpa_catalog.text import counted, first_few


class Edited(Found):
    """The plans that edits have made or changed, as the rows of a search.

    Attributes:
        change: What `undo` takes; None if all was so already.
        summary: What was done, in words.
        retired: The ids of the plans that are no more.
        warnings: What the user should hear.
    """

    def __init__(self, store: Store, change: Change, made: "_Making") -> None:
        super().__init__(rows_of(store, list(dict.fromkeys(made.plans))))
        self.change, self.warnings = change.shown, made.warnings
        self.retired = [plan_id for plan_id in dict.fromkeys(made.retired) if plan_id not in self.ids]
        words = first_few(list(dict.fromkeys(made.words)), most=3)
        self.summary = words[:1].upper() + words[1:]
        self._store, self._made = store, made

    def floor(self, storey: int | None = None) -> dict[str, Any] | None:
        """The floor as it is now; None if it was that of a plan with no building, which is now retired."""
        try:
            return floor_of(self._store, self._made.subject.name, storey)
        except NotFoundError:
            return None

    def copies(self) -> dict[str, Any] | None:
        """The `plans` that are copies of the edited flat on other floors, and the same `edits` for them."""
        made = self._made
        if made.with_copies or not self.change:
            return None
        return self._store.connection.reading(
            partial(on_other_floors, self._store, made.first, made.requests)
        )


def edit(store: Store, name: str, requests: Sequence[Request], *, copies: bool = False) -> Edited:
    """Make edits to a plan or a building. If one makes no sense, it raises and none is made.

    Args:
        copies: Make them to the copies of that flat on other floors too.
    """
    if not requests:
        raise UsageError("Nothing to edit. Give rooms to split, share or drop, a door, or another edit.")
    for request in requests:
        kind_of(request)
    name, change = identify(store, name), Change(store, "edit")

    def make(entry: Entry) -> _Making:
        subject = Subject.load(entry.transaction, store, name)
        making = _Making(change, entry, subject, subject, requests, copies)
        making.make()
        return making

    return Edited(store, change, change.write(make))


def take_back(
    change: Change,
    entry: Entry,
    building_id: str,
    edit_id: str,
    *,
    undone: bool,
    earlier: Mapping[str, State],
) -> set[str]:
    """Undo the edits that one change made to a building, or make them again.

    Returns the ids of the changes whose edits would then no longer fit. If there are any, nothing is written.
    """
    try:
        subject = Subject.load(entry.transaction, change.store, building_id)
    except NotFoundError:
        raise RefusedError("That edit cannot be undone: its building is no longer in the catalog.") from None
    before = subject.edited.edits
    edits = [changed(each, undone=undone) if each.change == edit_id else each for each in before]
    after = EditedBuilding(subject.edited.as_read, edits)
    unfit = _unfit(after) - _unfit(subject.edited)
    broken = {each.change for each in edits if not (each.undone or each.misfit) and in_words(each) in unfit}
    if edit_id in broken:
        raise RefusedError("That edit cannot be made again: it no longer fits the building.")
    if any(
        plan.retired for plan in stored_nodes(entry.transaction, earlier)
    ):  # it was not scaled with the rest
        later = dropwhile(lambda each: each.change != edit_id, edits)
        broken |= {each.change for each in later if isinstance(each, SetScale) and not each.undone} - {
            edit_id
        }
    if not broken and tuple(edits) != tuple(before):
        own = [each for each in edits if each.change == edit_id]
        derive_again(entry, subject, after, own, change.signature, earlier)
    return broken


def derive_again(
    entry: Entry,
    subject: Subject,
    after: EditedBuilding,
    edits: Iterable[Edit],
    signature: Properties,
    earlier: Mapping[str, State] | None = None,
) -> tuple[Subject, Outcome]:
    """Store what a building has become, with its plans. Returns it, and what became of those.

    Args:
        edits: Those that are being made or taken back.
        earlier: For an undo, as `Rewriting` takes it.
    """
    before, state = subject.edited, subject.state
    storeys = after.changed_storeys(before)
    old, new = after.changed_plans(before)
    plans = subject.plans_on(storeys.union(*(plan.storeys for plan in (*old.values(), *new.values()))))
    placed = subject.placed(plans)
    differing = {placed[index].node.element for index in old if index in placed}
    identity = dict(signature)
    if state:
        identity["rfpa_building"] = state.building_id
    else:
        own = subject.named_plan()
        if len(after.building.dwellings) != 1:
            raise UsageError(f"That would not leave {own.plan_id} one dwelling. To be rid of it, retire it.")
        made = [*json.loads(own.node.properties.get("rfpa_edits", "[]")), *write_edits(after.edits)]
        identity["rfpa_edits"] = json.dumps(made)
    outcome = Rewriting(
        entry,
        subject.file_id,
        [plan for plan in plans if plan.node.element in differing],
        [plan for plan in plans if plan.node.element not in differing],
        identity,
        _following(before, after, storeys),
        earlier or {},
    ).write(list(new.values()), edits)
    if state:
        state = state._replace(edits=json.dumps(write_edits(after.edits)))
        write_buildings(
            entry, [BuildingUpdate(state, after.building, None if _changes_all(before, after) else storeys)]
        )
        remember(state, after)
    return Subject(entry.transaction, after, state, subject.plan), outcome


@dataclass
class _Making:
    """One attempt at a change. `first` is its subject before any edit, and `subject` as it is now."""

    change: Change
    entry: Entry
    first: Subject
    subject: Subject
    requests: Sequence[Request]
    with_copies: bool
    words: list[str] = field(default_factory=list)
    plans: list[str] = field(default_factory=list)
    retired: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def make(self) -> None:
        requests = list(self.requests)
        if self.with_copies:
            copies = on_other_floors(self.change.store, self.first, requests, self.entry.transaction)
            requests += copies["edits"] if copies else []
        self.change.project_details.clear()
        for of_building, run_of in groupby(requests, lambda each: kind_of(each) not in (*OF_PLANS, "type")):
            if of_building:
                self._edit_building(list(run_of))
            else:
                for request in run_of:
                    getattr(self, f"_{request['kind']}")(request)
        self.change.project_details[self.subject.project]["edits"] = list(dict.fromkeys(self.words))

    @property
    def _reader(self) -> Requests:
        return Requests(self.change.store, self.subject)

    def _edit_building(self, requests: Sequence[Request]) -> None:
        subject = self.subject
        values = [changed(self._reader.value(each), change=self.change.id) for each in requests]
        after = subject.edited.then(values, profile=self._profile())
        made = after.edits[len(subject.edited.edits) :]
        self.subject, outcome = derive_again(self.entry, subject, after, made, self.change.signature)
        if subject.state:
            self.change.project_details[subject.project]["building"] = subject.state.building_id
        else:
            self.subject = Subject.load(subject.transaction, self.change.store, subject.name)
        self.words += map(in_words, made)
        self.plans += outcome.plans
        self.retired += outcome.retired

    def _type(self, request: Request) -> None:
        """A room of a plan is corrected, as by `set`. Any other space is given its use in the building."""
        rooms, kind = (
            [*_listed(request.get("rooms")), *filter(None, [request.get("room")])],
            request.get("type"),
        )
        if not rooms:
            raise UsageError("A `type` edit needs a `room`.")
        for room in rooms:
            found = self.subject.rooms_at(self._reader.mark(room))
            if not found or (kind and kind not in ROOM_TYPES):
                self._edit_building([{"kind": "type", "room": room, "type": kind}])
                continue
            for plan, node in found:
                update = corrected(plan, plan.corrections.with_types({node.number: kind}))
                self._update(update._replace(identity=update.identity | self.change.signature))
                name, logged = node.properties["name"], self.change.project_details[self.subject.project]
                logged.setdefault("rooms", {})[node.properties["room_id"]] = kind
                self.words.append(f"corrected {name} to {kind}" if kind else f"{name} is no longer corrected")

    def _accept(self, request: Request) -> None:
        stored = self._reader.plan(request)
        if review_reasons(plan := stored.plan()):
            update = corrected(stored, stored.corrections, reviewed=True)
            self._update(update._replace(identity=update.identity | self.change.signature))
        self.words.append(f"accepted {counted(plan.count('bedroom'), 'bedroom')}")

    def _retire(self, request: Request) -> None:
        plan = self._reader.plan(request)
        same_flat.withdraw(self.entry, plan, self.change.signature)
        self._relink([plan])
        self.words.append("retired it" if self.subject.plan else f"retired {plan.plan_id}")
        self.retired.append(plan.plan_id)

    def _same_as(self, request: Request) -> None:
        plan, other = self._reader.plan(request), self._other(request.get("plan"))
        self.warnings += same_flat.take_over(self.entry, plan, other, self.change.signature)
        self._relink([plan, other])
        project = other.node.properties["project"]
        if project == self.subject.project:
            self.words.append(f"said that it is the same flat as {other.plan_id}")
        else:  # neither project's viewers may hear of the other
            self.words.append("said that it is the same flat as another plan")
            self.change.project_details[project]["edits"] = self.words[-1:]
        self.plans.append(plan.plan_id)
        self.retired += [other.plan_id] * (not other.retired)

    def _other(self, name: Any) -> StoredPlan:
        """The plan that has or had an id, or that a `retired_id` names."""
        if not isinstance(name, str):
            raise UsageError("A `same_as` edit needs the other's id as `plan`.")
        store, transaction = self.change.store, self.entry.transaction
        found = stored_plans(transaction, store.current_ids([name]).values(), store.projects)
        retired = run(transaction, "history/retired_named", name=name, projects=store.projects)
        if not found or (retired and self.subject.plan and found[0].plan_id == self.subject.plan.plan_id):
            found = stored_nodes(transaction, [row["element"] for row in retired])
        if not found:
            raise store.no_such_plan(name)
        return found[0]

    def _update(self, update: PlanUpdate) -> None:
        update_plans(self.entry, [update])
        self.plans.append(update.stored.plan_id)
        if not self.subject.state:
            self.subject = Subject.load(self.entry.transaction, self.change.store, self.subject.name)
        self._relink([update.stored])

    def _relink(self, plans: Sequence[StoredPlan]) -> None:
        ids = [building for plan in plans if (building := plan.node.properties.get("rfpa_building"))]
        storeys = {room.properties["storey"] for plan in plans for room in plan.rooms}
        known = self.subject.edited.building
        states = building_states(self.entry.transaction, ids=set(ids))
        updates = [
            BuildingUpdate(each, known if each == self.subject.state else None, storeys) for each in states
        ]
        write_buildings(self.entry, updates)

    def _profile(self) -> Profile:
        """The profile with which the file was read, by which the names in its drawing are read too."""
        for source, *_ in run(self.entry.transaction, "mending/file", file_id=self.subject.file_id):
            return merged("{}", source["options"])[0].full_profile()
        return NO_PROFILE


def _following(before: EditedBuilding, after: EditedBuilding, storeys: set[int]) -> Callable[[Room], Room]:
    """What gives a stored room the place that it has after an edit, which may have moved or scaled it."""
    now = dict(zip(after.keys, after.building.spaces, strict=True))
    pairs = [
        (was, now[key])
        for key, was in zip(before.keys, before.building.spaces, strict=True)
        if was.storey in storeys
        and key in now
        and (now[key].polygon, now[key].storey) != (was.polygon, was.storey)
    ]
    moved = dict(zip(outlines([was for was, _ in pairs]), (space for _, space in pairs), strict=True))
    scaling = Motion(scale=after.scale / before.scale)

    def follow(room: Room) -> Room:
        if moved and (space := moved.get(outlines([room])[0])):
            return room._replace(polygon=space.polygon, storey=space.storey)
        return room if scaling == UNMOVED else scaling.rooms([room])[0]

    return follow


def _changes_all(before: EditedBuilding, after: EditedBuilding) -> bool:
    """Whether any floor may differ: by the scale, the storeys that are lived on, or the stairs and lifts."""

    def frame(edited: EditedBuilding) -> tuple[Any, ...]:
        building = edited.building
        owned = {space for dwelling in building.dwellings for space in dwelling.spaces}
        shared = {
            (key, space.use)
            for index, (key, space) in enumerate(zip(edited.keys, building.spaces, strict=True))
            if index not in owned and space.use in ("stair", "lift")
        }
        return (
            edited.scale,
            {space.storey for space in building.spaces},
            set().union(*building.storeys_of_dwellings),
            shared,
        )

    return frame(before) != frame(after)


def _unfit(edited: EditedBuilding) -> Counter[str]:
    """The words for each edit that does not fit, and how many have those words."""
    return Counter(doubts[0].values["edit"] for _, doubts in edited.draft.misfits)


def _listed(rooms: Any) -> list[Any]:
    return list(rooms) if isinstance(rooms, list | tuple) else []
