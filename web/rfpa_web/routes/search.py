"""Finding plans, and how they divide."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query

from rfpa_catalog import Found
from rfpa_catalog.versions import VERSION_PROPERTIES
from rfpa_web.context import Reader
from rfpa_web.lists import ListQuery, PlanListQuery, columns_of, listed, listed_plans
from rfpa_web.request_models import OnePerType, Parameters, SearchQuery
from rfpa_web.response_models import Branch, Branches, Count, Facets, Listing, PlanRow
from rfpa_web.security import SecureRoute

router = APIRouter(route_class=SecureRoute, tags=["Search"])


class PlansQuery(SearchQuery, PlanListQuery):
    """The plans of a search. `order` may also be `gia`, `bedspaces`, `entrance_floor` or an own field."""

    one_per_type: OnePerType = False


class CategoriesQuery(SearchQuery, ListQuery):
    """The categories of a search."""

    thumbnails: bool = False


@router.get("/plans", response_model=Listing[PlanRow])
def plans(context: Reader, params: Annotated[PlansQuery, Query()]) -> Any:
    """The plans that a phrase and filters describe."""
    ordered = params.order in ("id", "area", "bedrooms")
    options: dict[str, Any] = {
        "order": params.order if ordered else "id",
        "one_per_type": params.one_per_type,
        "also": VERSION_PROPERTIES,
    }
    fetch = partial(context.catalog.find, params.q, **options, **params.filters())
    return listed_plans(context, params, "plans", columns_of(PlanRow), fetch, ordered=ordered)


@router.get("/review", response_model=Listing[PlanRow])
def review(context: Reader, params: Annotated[PlansQuery, Query()]) -> Any:
    """The plans whose bedroom count is in doubt, each with its reasons in `review`."""
    return plans(context, params.model_copy(update={"q": f"needs review, {params.q}"}))


@router.get("/facets", response_model=Facets)
def facets(context: Reader, params: Annotated[SearchQuery, Query()]) -> Any:
    """How many of a search's plans have each bedroom count, size, project and so on."""
    found = context.cached("facets", params, lambda: context.catalog.facets(params.q, **params.filters()))
    return {name: [count._asdict() for count in counts] for name, counts in found.items()}


@router.get("/projects")
def projects(context: Reader) -> list[Count]:
    """The projects, with how many plans each has."""
    sizes = context.cached("projects", Parameters(), context.catalog.projects)
    return [Count(value=name, plans=size) for name, size in sizes.items()]


@router.get("/categories", response_model=Branches)
def categories(context: Reader, params: Annotated[CategoriesQuery, Query()]) -> Any:
    """One level of the program → graph → location tree: the programs, or what lies within `category`."""

    def answer(found: Found) -> dict[str, Any]:
        examples = {row["plan_id"]: row for row in context.versioned(found, thumbnails=params.thumbnails)}
        rows = [{**row, "example": examples[row["plan_id"]]} for row in found if row["plan_id"] in examples]
        return {"total": found.total, "reading": found.reading, "categories": rows}

    fetch = partial(context.catalog.branches, params.q, **params.filters())
    return listed(
        params, "categories", columns_of(Branch), context.cached_pages("categories", params, fetch), answer
    )
