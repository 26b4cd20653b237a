"""Named queries, and free Cypher where the operator allows it."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, Field

from rfpa_catalog import Found
from rfpa_catalog.errors import RefusedError
from rfpa_catalog.search.named_queries import named_queries
from rfpa_catalog.text import parse_value
from rfpa_web import limits
from rfpa_web.context import Reader
from rfpa_web.lists import ListQuery, listed
from rfpa_web.request_models import Parameters, PlanId, SearchQuery, Text
from rfpa_web.response_models import Table, explanation
from rfpa_web.security import SecureRoute

router = APIRouter(route_class=SecureRoute, tags=["Queries"])
HowMany = Annotated[int, Field(ge=0, le=limits.QUERY_ROWS)]
IouTo = Annotated[PlanId | None, Field(description="Give each row its `rfp_iou` to this plan.")]


class Parameter(BaseModel):
    """A number that a named query takes."""

    default: float
    means: str


class Named(BaseModel):
    """A named query."""

    name: str
    answers: str
    words: list[str] = Field(description="What a phrase can call it.")
    parameters: dict[str, Parameter]
    columns: list[str]
    cypher: str


class NamedRowsQuery(SearchQuery, ListQuery):
    """A named query's parameters, the plans to ask it of, and which of its rows to give."""

    limit: HowMany = 1000
    iou_to: IouTo = None
    parameter: list[Annotated[Text, Field(pattern="^[^=]+=")]] = Field(
        [], max_length=20, description="As `name=2`. May be repeated."
    )


class Cypher(Parameters):
    """A query that only reads."""

    cypher: str = Field(max_length=100_000, examples=["MATCH (p:Plan:TwoBed) RETURN p.plan_id AS plan_id"])
    parameters: dict[str, Any] = Field(default_factory=dict)
    limit: HowMany = 1000
    iou_to: IouTo = None


@router.get("/queries", response_model=list[Named])
def queries() -> Any:
    """The named queries."""
    return [
        {
            **query._asdict(),
            "parameters": {name: each._asdict() for name, each in query.parameters.items()},
            "columns": query.columns,
        }
        for query in named_queries().values()
    ]


@router.get("/queries/{name}", response_model=Table)
def named_query(
    context: Reader,
    name: Annotated[str, Path(pattern=r"^[a-z0-9_-]+$")],
    params: Annotated[NamedRowsQuery, Query()],
) -> Any:
    """The rows of a named query, asked of the plans that a search finds."""

    def answer(page: Found) -> dict[str, Any]:
        return {**explanation(page), "truncated": params.offset + len(page) < page.total, "rows": page}

    pairs = (pair.partition("=") for pair in params.parameter)
    fetch = partial(
        context.catalog.query_rows,
        name,
        {key: parse_value(value) for key, _, value in pairs},
        phrase=params.q,
        order=params.order or None,
        iou_to=params.iou_to,
        timeout=limits.QUERY_SECONDS,
        **params.filters(),
    )
    return listed(params, name, (), fetch, answer, ordered=True)


@router.post("/cypher", response_model=Table)
def cypher(context: Reader, params: Cypher) -> Any:
    """The rows of a query that only reads. It is off unless the server runs with `--free-cypher`."""
    if not context.shared.free_cypher:
        raise RefusedError("Free Cypher is off. The operator can turn it on with `rfpa serve --free-cypher`.")
    found = context.catalog.query_rows(
        params.cypher,
        params.parameters,
        iou_to=params.iou_to,
        timeout=limits.QUERY_SECONDS,
        limit=params.limit + 1,
    )
    rows = found[: params.limit]
    return {**explanation(found), "total": None, "truncated": len(found) > len(rows), "rows": rows}
