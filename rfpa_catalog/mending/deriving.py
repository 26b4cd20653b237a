"""Storing a building whose edits have changed, and deriving again the plans that differ."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import dropwhile
from typing import Any

from rfpa_catalog.building.edits.edited import EditedBuilding
from rfpa_catalog.building.edits.values import Edit, SetScale, changed, write_edits
from rfpa_catalog.building.edits.wording import in_words
from rfpa_catalog.errors import NotFoundError, RefusedError, UsageError
from rfpa_catalog.geometry.motion import UNMOVED, Motion
from rfpa_catalog.mending.rewriting import Outcome, Rewriting
from rfpa_catalog.mending.subject import Subject, outlines, remember
from rfpa_catalog.plan import Room
from rfpa_catalog.store.buildings import BuildingUpdate, write_buildings
from rfpa_catalog.store.changes import Change, Entry
from rfpa_catalog.store.properties import Properties
from rfpa_catalog.store.states import State
from rfpa_catalog.store.stored import stored_nodes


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
