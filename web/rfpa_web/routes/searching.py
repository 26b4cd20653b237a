"""Finding plans, and how they divide."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query

from rfpa_catalog.search.cards import CARD_PROPERTIES
from rfpa_web.answers import Branches, Count, Facets, Listing, PlanRow
from rfpa_web.asking import Asked, Browsed, Narrowed, Ordered
from rfpa_web.guarding import GuardedRoute
from rfpa_web.visit import Reader

router = APIRouter(route_class=GuardedRoute, tags=["Search"])


@router.get("/plans", response_model=Listing[PlanRow])
def plans(visit: Reader, asked: Annotated[Ordered, Query()]) -> Any:
    """The plans that a phrase and filters describe."""
    found = visit.catalog.find(
        asked.q,
        order=asked.order,
        limit=asked.limit,
        offset=asked.offset,
        one_per_type=asked.one_per_type,
        also=CARD_PROPERTIES,
        **asked.filters(),
    )
    return visit.listing(found, thumbnails=asked.thumbnails)


@router.get("/review", response_model=Listing[PlanRow])
def review(visit: Reader, asked: Annotated[Ordered, Query()]) -> Any:
    """The plans whose bedroom count is in doubt, each with its reasons in `review`."""
    return plans(visit, asked.model_copy(update={"q": f"needs review, {asked.q}"}))


@router.get("/facets", response_model=Facets)
def facets(visit: Reader, asked: Annotated[Narrowed, Query()]) -> Any:
    """How many of a search's plans have each bedroom count, size, project and so on."""
    found = visit.remembered("facets", asked, lambda: visit.catalog.facets(asked.q, **asked.filters()))
    return {name: [count._asdict() for count in counts] for name, counts in found.items()}


@router.get("/projects")
def projects(visit: Reader) -> list[Count]:
    """The projects, with how many plans each has."""
    sizes = visit.remembered("projects", Asked(), visit.catalog.projects)
    return [Count(value=name, plans=size) for name, size in sizes.items()]


@router.get("/categories", response_model=Branches)
def categories(visit: Reader, asked: Annotated[Browsed, Query()]) -> Any:
    """One level of the program → graph → location tree: the programs, or what lies within `category`."""
    page = partial(visit.catalog.branches, asked.q, limit=asked.limit, offset=asked.offset, **asked.filters())
    found = visit.remembered("categories", asked, page)
    examples = {row["plan_id"]: row for row in visit.carded(found, thumbnails=asked.thumbnails)}
    rows = [{**row, "example": examples[row["plan_id"]]} for row in found if row["plan_id"] in examples]
    return {"total": found.total, "reading": found.reading, "categories": rows}
