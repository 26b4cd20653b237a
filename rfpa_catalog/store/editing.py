"""Correcting stored plans, giving them the firm's own fields, and categorising them again."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.errors import NotFoundError, RefusedError, UsageError
from rfpa_catalog.plan import ROOM_TYPES, Plan
from rfpa_catalog.reading.options import bearing
from rfpa_catalog.store import values
from rfpa_catalog.store.changes import Change, Entry
from rfpa_catalog.store.corrections import Corrections
from rfpa_catalog.store.properties import PLAN, PREFIX
from rfpa_catalog.store.record import record_of
from rfpa_catalog.store.store import BATCH, Store, Transaction, batches, run
from rfpa_catalog.store.stored import Node, StoredPlan, stored_plans
from rfpa_catalog.store.writing import PlanUpdate, recategorize, update_plans
from rfpa_catalog.text import room_name_key, suggestion

_HOW_TO_CHANGE = {
    "north": "use --north",
    "north_source": "use --north",
    "review": "use --reviewed or --room NAME=TYPE",
    "project": "ingest its file again with --project",
    **dict.fromkeys(("bedrooms", "bathrooms", "balconies"), "correct a room's type with --room NAME=TYPE"),
}


class Corrected(list[str]):
    """The ids of the plans that were corrected. `change` is what `undo` takes; None if all was so already."""

    change: int | str | None = None


def correct(
    store: Store,
    ids: Sequence[str],
    *,
    north: float | Literal["file"] | None,
    rooms: Mapping[str, str | None],
    reviewed: bool,
    fields: Mapping[str, Any],
    in_files: Callable[[Sequence[str]], Mapping[str, Plan]],
) -> Corrected:
    """Store or withdraw corrections, and set own fields, as one change. All is checked first.

    Args:
        in_files: Reads plans from their files, where they do not hold what a withdrawn correction covers.
    """
    correcting = north is not None or rooms or reviewed
    if not (correcting or fields):
        raise UsageError("Nothing to set. Give a north, a room's type, reviewed, or key=value.")
    if isinstance(north, str) and north != "file":
        raise UsageError(f"North must be a number of degrees, or 'file', not {north!r}.")
    degrees = None if north is None or north == "file" else bearing(north)
    _check_fields(fields)
    types = _room_types(store, ids, rooms)
    read_again = in_files(ids) if north == "file" or None in types.values() else {}
    detail = {
        "north": north if degrees is None else degrees,
        "reviewed": reviewed or None,
        "fields": fields or None,
    }
    change = Change(store, "correct", {key: value for key, value in detail.items() if value is not None})

    only_rooms = north is None and not (reviewed or fields)
    passed_over: set[str] = set()

    def updates(plans: Sequence[StoredPlan]) -> Iterator[PlanUpdate]:
        for stored in plans:
            named = {
                room.number: given for room in stored.rooms if (given := _naming(room, types)) is not None
            }
            if only_rooms and not named:
                passed_over.add(stored.plan_id)
                continue
            for given in named.values():
                logged = change.project_details[stored.node.properties["project"]]
                logged.setdefault("rooms", {})[given] = types[given]
            corrections = stored.corrections.with_types({number: types[named[number]] for number in named})
            if north is not None:
                corrections = corrections._replace(north=degrees, north_disputed=False)
            yield corrected(stored, corrections, reviewed=reviewed, in_file=read_again.get(stored.plan_id))

    def write(batch: list[str], entry: Entry) -> None:
        if correcting:
            update_plans(entry, list(updates(stored_plans(entry.transaction, batch, store.projects))))
        touched = [plan_id for plan_id in batch if plan_id not in passed_over]
        given = {"ids": touched, "projects": store.projects, "keys": list(fields)}
        for element, project, plan_id, before in run(
            entry.transaction, "store/set_fields", fields={**fields, **change.signature}, **given
        ):
            if note_fields(entry, element, dict(zip(fields, before, strict=True)), fields):
                entry.note_plan(project, plan_id, element, ["changed"])

    for batch in batches(ids, BATCH):
        change.write(partial(write, batch))
    found = Corrected(plan_id for plan_id in ids if plan_id not in passed_over)
    found.change = change.shown
    return found


def corrected(
    stored: StoredPlan, corrections: Corrections, *, reviewed: bool = False, in_file: Plan | None = None
) -> PlanUpdate:
    """The update that gives a plan these corrections in place of its own. `reviewed` accepts its reasons."""
    numbers = [room.number for room in stored.rooms]
    plan, identity = corrections.in_place_of(stored.corrections, stored.plan(), numbers, in_file)
    if reviewed:
        plan = replace(plan, reviewed=(*plan.reviewed, *review_reasons(plan)))
    return PlanUpdate(stored, record_of(plan), stored.rooms, identity, stored.retired)


def note_fields(entry: Entry, element: str, before: Mapping[str, Any], after: Mapping[str, Any]) -> bool:
    """Keep the values that a plan's own fields had, where `after` differs. Returns whether any does."""
    pairs = {key: [values.encode(before.get(key)), values.encode(value)] for key, value in after.items()}
    changed = {key: pair for key, pair in pairs.items() if json.dumps(pair[0]) != json.dumps(pair[1])}
    if changed:
        entry.revisions[element].fields |= changed
        entry.revisions[element].aspects |= {f"field {key}" for key in changed}
    return bool(changed)


def refresh(store: Store, ids: Sequence[str], progress: Callable[[int], None]) -> int:
    """Categorise plans again from their stored rooms. Returns how many changed category."""

    def update(batch: list[str], transaction: Transaction) -> int:
        return recategorize(transaction, stored_plans(transaction, batch, store.projects))

    moved = 0
    for done, batch in enumerate(batches(ids, BATCH)):
        moved += store.write(partial(update, batch))
        progress(done * BATCH + len(batch))
    return moved


def _check_fields(fields: Mapping[str, Any]) -> None:
    for key, value in fields.items():
        if key.lower() in PLAN or key.lower().startswith(PREFIX):
            advice = _HOW_TO_CHANGE.get(key.lower(), "choose another name for your field")
            raise RefusedError(f"{key} is computed by the catalog and cannot be set; {advice}.")
        if not key.strip() or not key.isprintable():
            raise UsageError(f"{key!r} cannot name a field.")
        items = value if isinstance(value, list) else [] if value is None else [value]
        kinds = {type(item) for item in items}
        too_large = any(type(item) is int and abs(item) >= 2**63 for item in items)
        if too_large or len(kinds) > 1 or not kinds <= {str, int, float, bool}:
            raise UsageError(f"{key} must be text, a number, a truth value or a list of one of those.")


def _room_types(store: Store, ids: Sequence[str], rooms: Mapping[str, str | None]) -> dict[str, str | None]:
    """The new type for each room id or name; None to withdraw one. Raises for an unknown room or type."""
    if not rooms:
        return {}
    names = store.read("store/room_names", ids=list(ids), wanted=list(rooms))[0]["names"]
    keys = set(map(room_name_key, names))
    types = {}
    for name, given in rooms.items():
        types[name] = _checked_type(given)
        if room_name_key(name) not in keys:
            hint = suggestion(name, names) or f" The rooms are called {', '.join(map(repr, names[:20]))}."
            raise NotFoundError(f"No room is called {name!r}.{hint}")
    return types


def _checked_type(given: str | None) -> str | None:
    """A room type as a user wrote it; None for none. Raises `UsageError` for one that does not exist."""
    room_type = (given or "").strip().lower() or None
    if room_type and room_type not in ROOM_TYPES:
        hint = suggestion(room_type, ROOM_TYPES)
        raise UsageError(f"{given!r} is no room type.{hint} The types are {', '.join(ROOM_TYPES)}.")
    return room_type


def _naming(room: Node, given: Mapping[str, Any]) -> str | None:
    """Which of the given ids and names means this room. Its id comes before its name."""
    if (room_id := room.properties["room_id"]) in given:
        return str(room_id)
    name = room_name_key(room.properties["name"])
    return next((each for each in reversed(list(given)) if room_name_key(each) == name), None)
