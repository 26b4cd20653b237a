"""The log of changes, undo, revisions and retired plans."""

from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from rfpa_catalog import Found
from rfpa_catalog.errors import NotFoundError
from rfpa_web.context import Editor, Reader
from rfpa_web.error_responses import refusal_as_conflict
from rfpa_web.lists import ListQuery, columns_of, listed, whole, with_rows
from rfpa_web.request_models import Parameters, PlanId, Text
from rfpa_web.response_models import ChangeId, Svg
from rfpa_web.security import SecureRoute

router = APIRouter(route_class=SecureRoute, tags=["Changes"])
Moment = Annotated[Text | None, Field(description="A revision's number, or a date such as `2026-03-31`.")]


class ProjectQuery(Parameters):
    """One project, or all."""

    project: Text | None = None


class ProjectPageQuery(ProjectQuery, ListQuery):
    """One page of their rows."""


class ChangesQuery(ProjectPageQuery):
    """A page of the log."""

    id: PlanId | None = Field(None, description="Only this plan's changes, less those by an ingest.")


class Change(BaseModel):
    """What one change did to one project."""

    change: ChangeId
    at: str
    user: str
    action: Literal["upload", "ingest", "correct", "edit", "bring_back", "remove", "undo"]
    project: str
    summary: str
    detail: dict[str, Any] = Field(description="What was set; for an upload, its id and first files.")
    plans: int = Field(description="How many plans it concerns. For an upload or ingest, see `files`.")
    plan_ids: list[str] = Field(description="The first 100 of them.")
    files: list[str] = Field(description="The first 100 files that were stored.")
    undoes: ChangeId | None
    undone_by: ChangeId | None
    undoable: bool


class Changes(BaseModel):
    """A page of the log, the latest first."""

    total: int
    changes: list[Change]


class Undo(Parameters):
    """A change to take back."""

    change: Annotated[int, Field(ge=0, lt=2**63)] | Text


class Undone(BaseModel):
    """The new change, which can be undone in its turn."""

    change: ChangeId
    summary: str


class HistoryQuery(Parameters):
    """A plan or a file."""

    id: Text = Field(description="A `plan_id`, a `retired_id` or a file's id.")


class SpanQuery(HistoryQuery):
    """Two revisions of a plan or a file."""

    since: Moment = None
    until: Moment = None


class Revision(BaseModel):
    """One state of a plan or file, and how it differs from the one before."""

    revision: int
    change: ChangeId | None
    at: str | None
    by: str | None
    action: str | None
    plan_id: str | None = Field(None, description="The id that a plan then had; null for a file.")
    differences: list[str]


class PlanDifferences(BaseModel):
    """How one plan differs between two revisions."""

    plan_id: str
    differences: list[str]


class RetiredPlan(BaseModel):
    """A plan that its file no longer has."""

    plan_id: str = Field(description="The id that it had, which another plan may have now.")
    retired_id: str = Field(description="What `/history`, `/returns`, `/losses` and `/removals` take.")
    project: str
    change: ChangeId | None
    at: str | None
    by: str | None
    additions: list[str] = Field(description="What people had added. It keeps all of that.")


class RetiredPlans(BaseModel):
    """One page of retired plans."""

    total: int
    plans: list[RetiredPlan]


class Return(Parameters):
    """A retired plan to bring back."""

    id: Text = Field(description="Its `retired_id`.")


class Returned(BaseModel):
    """The plan that is back."""

    plan_id: str


@router.get("/changes", response_model=Changes)
def changes(context: Reader, params: Annotated[ChangesQuery, Query()]) -> Any:
    """Who changed what, over HTTP, by command or in Python: a row for each project of a change."""
    context.shared.import_old_log()
    log = partial(context.catalog.log, project=params.project, by_project=True)

    def fetch(*, limit: int, offset: int) -> Found:
        if params.id is None:
            page = log(limit=limit, offset=offset)
        else:
            rows = (row for row in log(plan=params.id) if row["action"] != "ingest")
            page = whole(rows)(limit=limit, offset=offset)
        return with_rows(page, map(_change, page))

    return listed(
        params, "changes", columns_of(Change), fetch, lambda page: {"total": page.total, "changes": page}
    )


@router.post("/undo", response_model=Undone)
def undo(context: Editor, params: Undo) -> Any:
    """Take a change back. The answer is 409, naming them, where later changes rest on it."""
    with refusal_as_conflict():
        return context.catalog.undo(params.change)


@router.get("/history", response_model=list[Revision])
def history(context: Reader, params: Annotated[HistoryQuery, Query()]) -> Any:
    """The revisions of a plan or a file, the oldest first, each with what changed in words.

    A drawing that is kept to be traced, and has never had a plan, has none.
    """
    try:
        return context.catalog.history(params.id)
    except NotFoundError:
        if any(row["file_id"] == params.id and row["untraced"] for row in context.catalog.buildings()):
            return []
        raise


@router.get("/history/differences", response_model=list[PlanDifferences])
def differences(context: Reader, params: Annotated[SpanQuery, Query()]) -> Any:
    """What changed between two revisions of a plan or a file, a row for each plan that differs."""
    return context.catalog.differences(params.id, since=params.since, until=params.until)


@router.get("/history/drawing", response_class=Svg)
def history_drawing(context: Reader, params: Annotated[SpanQuery, Query()]) -> Response:
    """One revision of a plan or a file over another, as SVG. The default is the last that was redrawn."""
    return Svg(context.catalog.draw_history(params.id, since=params.since, until=params.until))


@router.get("/files")
def files(context: Reader, params: Annotated[ProjectQuery, Query()]) -> list[str]:
    """The ids of the stored files."""
    return context.catalog.files(params.project)


@router.get("/retired", response_model=RetiredPlans)
def retired(context: Reader, params: Annotated[ProjectPageQuery, Query()]) -> Any:
    """The plans that a revision or an undo has retired. No search sees them."""
    fetch = partial(context.catalog.retired, project=params.project)
    return listed(
        params, "retired", columns_of(RetiredPlan), fetch, lambda page: {"total": page.total, "plans": page}
    )


@router.post("/returns")
def bring_back(context: Editor, params: Return) -> Returned:
    """Bring a retired plan back, with all that was added to it."""
    with refusal_as_conflict():
        return Returned(plan_id=context.catalog.bring_back(params.id))


def _change(row: dict[str, Any]) -> dict[str, Any]:
    shown = {**row, "user": row["by"]}
    if row["action"] == "ingest":
        shown |= {"action": "upload" if "upload" in row["detail"] else "ingest", "plans": 0, "plan_ids": []}
    return shown
