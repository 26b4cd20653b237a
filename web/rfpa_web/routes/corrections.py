"""Correcting and removing plans."""

from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from rfpa_web.context import Editor
from rfpa_web.error_responses import refusal_as_conflict
from rfpa_web.request_models import Correction, Removal, Selection
from rfpa_web.security import SecureRoute

router = APIRouter(route_class=SecureRoute, tags=["Changes"])


class Corrected(BaseModel):
    """How many plans were corrected."""

    changed: int


class Removed(BaseModel):
    """How many plans were removed."""

    removed: int


class Loss(BaseModel):
    """What a removal would destroy with one plan."""

    plan_id: str
    file: str
    retired: bool
    revisions: int = Field(description="Its earlier ones.")
    originals: int = Field(description="Its file's, if that is left with no plan.")
    additions: list[str] = Field(description="What people have added, for which a removal needs `force`.")


@router.post("/corrections")
def correct(context: Editor, params: Correction, response: Response) -> Corrected:
    """Set or withdraw a north, rooms' types or the firm's own fields, or accept a plan that needs review.

    If anything differs afterwards, the header `Rfpa-Change` names the change, for `/undo`.
    """
    with refusal_as_conflict():
        changed = context.catalog.set(**params.model_dump())
    if changed.change is not None:
        response.headers["Rfpa-Change"] = str(changed.change)
    return Corrected(changed=len(changed))


@router.post("/losses", response_model=list[Loss])
def losses(context: Editor, params: Selection) -> Any:
    """What removing these plans would destroy. It changes nothing."""
    return context.catalog.losses(**params.model_dump())


@router.post("/removals")
def remove(context: Editor, params: Removal) -> Removed:
    """Delete plans for good. Unless forced, the answer is 409 if anyone has corrected or added to one."""
    with refusal_as_conflict():
        return Removed(removed=context.catalog.remove(**params.model_dump()))
