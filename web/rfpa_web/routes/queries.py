"""Named queries, and free Cypher where the operator allows it."""

from typing import Annotated, Any

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, Field

from rfpa_catalog.errors import RefusedError
from rfpa_catalog.search.named_queries import named_queries
from rfpa_web import limits
from rfpa_web.context import Reader, RequestContext
from rfpa_web.request_models import Parameters, PlanId
from rfpa_web.response_models import Table
from rfpa_web.security import SecureRoute

router = APIRouter(route_class=SecureRoute, tags=["Queries"])


class Named(BaseModel):
    """A named query."""

    name: str
    answers: str
    words: list[str] = Field(description="What a phrase can call it.")
    cypher: str


class RowsQuery(Parameters):
    """How many rows, and what to add to them."""

    limit: int = Field(1000, ge=0, le=limits.QUERY_ROWS)
    iou_to: PlanId | None = Field(None, description="Give each row its `rfp_iou` to this plan.")


class Cypher(RowsQuery):
    """A query that only reads."""

    cypher: str = Field(max_length=100_000, examples=["MATCH (p:Plan:TwoBed) RETURN p.plan_id AS plan_id"])
    parameters: dict[str, Any] = Field(default_factory=dict)


@router.get("/queries")
def queries() -> list[Named]:
    """The named queries."""
    return [Named(**query._asdict()) for query in named_queries().values()]


@router.get("/queries/{name}")
def named_query(
    context: Reader,
    name: Annotated[str, Path(pattern=r"^[a-z0-9_-]+$")],
    params: Annotated[RowsQuery, Query()],
) -> Table:
    """The rows of a named query."""
    return _table(context, name, {}, params)


@router.post("/cypher")
def cypher(context: Reader, params: Cypher) -> Table:
    """The rows of a query that only reads. It is off unless the server runs with `--free-cypher`."""
    if not context.shared.free_cypher:
        raise RefusedError("Free Cypher is off. The operator can turn it on with `rfpa serve --free-cypher`.")
    return _table(context, params.cypher, params.parameters, params)


def _table(context: RequestContext, query: str, parameters: dict[str, Any], params: RowsQuery) -> Table:
    found = context.catalog.query_rows(
        query, parameters, iou_to=params.iou_to, timeout=limits.QUERY_SECONDS, limit=params.limit + 1
    )
    rows = found[: params.limit]
    return Table(
        reading=found.reading,
        left_out=found.left_out,
        notes=found.notes,
        total=None,
        truncated=len(found) > len(rows),
        rows=rows,
    )
