"""Making edits, as one change: the building takes them, and the plans that differ are derived again.

All is read and written in one transaction under the catalog's lock, and an edit names its rooms by their
places. So two people's edits at once give the same as one after the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import Any

from rfpa_catalog.building.edits.marks import find
from rfpa_catalog.building.edits.values import MereCopy, changed
from rfpa_catalog.building.edits.views import view_with
from rfpa_catalog.building.edits.wording import in_words
from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.errors import NotFoundError, UsageError
from rfpa_catalog.mending import same_flat
from rfpa_catalog.mending.copies import on_other_floors
from rfpa_catalog.mending.deriving import derive_again
from rfpa_catalog.mending.floor import floor_of
from rfpa_catalog.mending.requests import Request, Requests, kind_of
from rfpa_catalog.mending.subject import Subject, identify
from rfpa_catalog.mending.views import other_buildings, read_apart
from rfpa_catalog.plan import ROOM_TYPES
from rfpa_catalog.reading.options import merged
from rfpa_catalog.reading.profile import NO_PROFILE, Profile
from rfpa_catalog.search.find import Found, rows_of
from rfpa_catalog.store.buildings import BuildingUpdate, building_states, write_buildings
from rfpa_catalog.store.changes import Change, Entry
from rfpa_catalog.store.editing import corrected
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
        of_plans = {
            "type": self._type,
            "accept": self._accept,
            "retire": self._retire,
            "same_as": self._same_as,
        }
        for of_building, some in groupby(requests, lambda each: each["kind"] not in of_plans):
            if of_building:
                self._edit_building(list(some))
            else:
                for request in some:
                    of_plans[request["kind"]](request)
        self.change.project_details[self.subject.project]["edits"] = list(dict.fromkeys(self.words))

    @property
    def _reader(self) -> Requests:
        return Requests(self.change.store, self.subject)

    def _edit_building(self, requests: Sequence[Request]) -> None:
        subject = self.subject
        values = [changed(self._reader.value(each), change=self.change.id) for each in requests]
        if isinstance(values[0], MereCopy) and len(values) == 1 and self._retire_as_copy(values[0]):
            return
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
        for value in values:  # else the view's rooms would be counted twice
            if len(alike := read_apart(subject, value)) == 1:
                self._withdraw(alike[0])
            elif alike:
                ids = first_few([plan.plan_id for plans in alike for plan in plans])
                self.warnings.append(f"that view was also read as one of {ids}; retire that one")

    def _retire_as_copy(self, edit: MereCopy) -> bool:
        """Retire the plans of a view that is all of its building, if its file has another to be a copy of."""
        subject = self.subject
        if not (edit.rooms and other_buildings(subject)):
            return False
        draft = subject.edited.draft
        view = set(view_with(draft, [find(draft, edit.rooms[0])]))
        if any(not view.issuperset(each.spaces) for each in draft.dwellings):
            return False
        self._withdraw([plan for plan in subject.plans_on([edit.rooms[0].storey]) if not plan.retired])
        self.words.append(in_words(edit))
        return True

    def _withdraw(self, plans: Sequence[StoredPlan]) -> None:
        for plan in plans:
            same_flat.withdraw(self.entry, plan, self.change.signature)
            self.retired.append(plan.plan_id)
        self._relink(plans)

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
                self._update(corrected(plan, plan.corrections.with_types({node.number: kind})))
                name, logged = node.properties["name"], self.change.project_details[self.subject.project]
                logged.setdefault("rooms", {})[node.properties["room_id"]] = kind
                self.words.append(
                    f"correct {name!r} to {kind}" if kind else f"withdraw the correction of {name!r}"
                )

    def _accept(self, request: Request) -> None:
        stored = self._reader.plan(request)
        if review_reasons(plan := stored.plan()):
            self._update(corrected(stored, stored.corrections, reviewed=True))
        self.words.append(f"accept {counted(plan.count('bedroom'), 'bedroom')}")

    def _retire(self, request: Request) -> None:
        self._withdraw([self._reader.plan(request)])
        self.words.append("retire the plan")

    def _same_as(self, request: Request) -> None:
        plan, other = self._reader.plan(request), self._other(request.get("plan"))
        self.warnings += same_flat.take_over(self.entry, plan, other, self.change.signature)
        self._relink([plan, other])
        project = other.node.properties["project"]
        if project == self.subject.project:
            self.words.append(f"say that it is the same flat as {other.plan_id}")
        else:  # neither project's viewers may hear of the other
            self.words.append("say that it is the same flat as another plan")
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
        update_plans(self.entry, [update._replace(identity=update.identity | self.change.signature)])
        self.plans.append(update.stored.plan_id)
        if not self.subject.state:
            self.subject = Subject.load(self.entry.transaction, self.change.store, self.subject.name)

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


def _listed(rooms: Any) -> list[Any]:
    return list(rooms) if isinstance(rooms, list | tuple) else []
