"""Correcting and removing plans, and the log of who did."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field

from rfpa_catalog.errors import RefusedError
from rfpa_catalog.search.cards import cards
from rfpa_web.asking import Correction, Paged, PlanId, Removal, Selection
from rfpa_web.changes import Action, Changes
from rfpa_web.guarding import GuardedRoute
from rfpa_web.visit import Editor, Reader, Visit

router = APIRouter(route_class=GuardedRoute, tags=["Changes"])


class Corrected(BaseModel):
    """How many plans were corrected."""

    changed: int


class Removed(BaseModel):
    """How many plans were removed."""

    removed: int


class Logged(Paged):
    """A page of the log."""

    id: PlanId | None = Field(None, description="Only the corrections and removals of this plan.")


@router.post("/corrections")
def correct(visit: Editor, asked: Correction) -> Corrected:
    """Set a north, rooms' types or the firm's own fields, or accept a plan that needs review."""
    with _changing(visit, "correct", asked) as ids:
        settings = asked.model_dump(exclude=set(Selection.model_fields))
        return Corrected(changed=len(visit.catalog.set(ids, **settings)) if ids else 0)


@router.post("/removals")
def remove(visit: Editor, asked: Removal) -> Removed:
    """Delete plans. Unless forced, the answer is 409 if others have added to any of them."""
    with _changing(visit, "remove", asked) as ids:
        return Removed(removed=visit.catalog.remove(ids, force=asked.force) if ids else 0)


@router.get("/changes")
def changes(visit: Reader, asked: Annotated[Logged, Query()]) -> Changes:
    """Who uploaded, corrected and removed what, the latest first."""
    return visit.library.changes.page(visit.user, plan=asked.id, limit=asked.limit, offset=asked.offset)


@contextmanager
def _changing(visit: Visit, action: Action, asked: Selection) -> Iterator[list[str]]:
    """The ids that were selected, with the change to them on record."""
    ids = visit.catalog.select(asked.plans, project=asked.project, find=asked.find)
    projects = {plan_id: card.project for plan_id, card in cards(visit.catalog.store, ids).items()}
    detail = asked.model_dump(mode="json", exclude=set(Selection.model_fields), exclude_defaults=True)
    try:
        with visit.library.changes.recording(visit.user, action, projects, detail):
            yield ids
    except RefusedError as error:
        raise HTTPException(409, str(error)) from error
