"""The same edits for a flat's copies on other floors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rfpa_catalog.building.edits.fixes import on_copies
from rfpa_catalog.building.edits.values import SetType
from rfpa_catalog.errors import RfpaError
from rfpa_catalog.mending.requests import Request, Requests, request_for
from rfpa_catalog.mending.subject import Subject, outlines
from rfpa_catalog.store.store import Store, Transaction, run

_OF_ONE_PLACE = ("retire", "same_as", "scale", "storey", "copy")


def on_other_floors(
    store: Store, before: Subject, requests: Sequence[Request], transaction: Transaction
) -> dict[str, Any] | None:
    """The `plans` that are copies of the flat that some requests edit, and the `edits` that do so to them.

    None if there is no copy that they fit. `before` is the building without them.
    """
    if not before.state or any(request["kind"] in _OF_ONE_PLACE for request in requests):
        return None
    subject = replace(before, transaction=transaction)
    reader = Requests(store, subject)
    try:
        # An acceptance or a withdrawn type is no edit of the building, so one that names its room stands in.
        values = [
            SetType(rooms=(reader.mark(each.get("room")),), type="other")
            if _is_stand_in(each)
            else reader.value(each)
            for each in requests
        ]
        fixes = on_copies(subject.edited, values)
        marks = [mark for fix in fixes for edit in fix.edits for mark in edit.rooms[:1]]
        spaces = [subject.edited.building.spaces[subject.space_at(mark)] for mark in marks]
    except RfpaError:  # they name rooms that only they make
        return None
    edits = [
        {**given, "room": request_for(edit)["room"]} if _is_stand_in(given) else request_for(edit)
        for fix in fixes
        for given, edit in zip(requests, fix.edits, strict=True)
    ]
    if not edits:
        return None
    rooms = list(map(list, outlines(spaces)))
    plans = run(transaction, "mending/plans_with_rooms", building_id=subject.name, rooms=rooms)[0][0]
    return {"plans": plans, "edits": edits}


def _is_stand_in(request: Request) -> bool:
    return request["kind"] == "accept" or (request["kind"] == "type" and not request.get("type"))
