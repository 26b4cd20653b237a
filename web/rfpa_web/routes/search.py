"""Finding plans, and how they divide."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from rfpa_catalog import Found
from rfpa_catalog.search.phrases import reading_words
from rfpa_catalog.search.tree import Reading
from rfpa_catalog.versions import VERSION_PROPERTIES
from rfpa_web.context import Reader
from rfpa_web.lists import ListQuery, PlanListQuery, columns_of, listed, listed_plans
from rfpa_web.request_models import OnePerType, Parameters, SearchQuery, Text
from rfpa_web.response_models import Branch, Branches, Count, Facets, Listing, PlanRow, explanation
from rfpa_web.security import SecureRoute

router = APIRouter(route_class=SecureRoute, tags=["Search"])


class PlansQuery(SearchQuery, PlanListQuery):
    """The plans of a search. `order` may also be `gia`, `bedspaces`, `entrance_floor` or an own field."""

    one_per_type: OnePerType = False


class CategoriesQuery(SearchQuery, ListQuery):
    """The categories of a search."""

    thumbnails: bool = False


class FacetsQuery(SearchQuery):
    """A search, and which own fields to count its plans by."""

    fields: list[Text] = Field([], max_length=20, description="May be repeated.")


class PhraseQuery(Parameters):
    """A phrase, or its beginning."""

    q: Text = ""


class PhrasePart(BaseModel):
    """One condition of a phrase, or the order that it asks for."""

    words: str
    without: str = Field(description="A phrase for all the rest.")


@router.get("/plans", response_model=Listing[PlanRow])
def plans(context: Reader, params: Annotated[PlansQuery, Query()]) -> Any:
    """The plans that a phrase and filters describe."""
    options: dict[str, Any] = {
        "order": params.order or None,
        "one_per_type": params.one_per_type,
        "also": VERSION_PROPERTIES,
    }
    fetch = partial(context.catalog.find, params.q, **options, **params.filters())
    return listed_plans(context, params, "plans", columns_of(PlanRow), fetch, ordered=True)


@router.get("/review", response_model=Listing[PlanRow])
def review(context: Reader, params: Annotated[PlansQuery, Query()]) -> Any:
    """The plans whose bedroom count is in doubt, each with its reasons in `review`."""
    return plans(context, params.model_copy(update={"conditions": ["needs review", *params.conditions]}))


@router.get("/facets", response_model=Facets)
def facets(context: Reader, params: Annotated[FacetsQuery, Query()]) -> Any:
    """How many of a search's plans have each bedroom count, size, project and so on."""
    count = partial(context.catalog.facets, params.q, fields=params.fields, **params.filters())
    found = count() if params.fields else context.cached("facets", params, count)
    counts = {name: [each._asdict() for each in values] for name, values in found.items()}
    return {**counts, "fields": {key: counts[f"field:{key}"] for key in params.fields}}


@router.get("/fields")
def fields(context: Reader) -> list[str]:
    """The names of the firm's own fields."""
    return context.catalog.fields()


@router.get("/phrase")
def phrase(context: Reader, params: Annotated[PhraseQuery, Query()]) -> list[PhrasePart]:
    """The conditions that a phrase is read as, and then its order. Nothing is searched."""
    reading = context.catalog.read_phrase(params.q)
    conditions, order = reading.conditions, reading.order
    pairs = [
        (Reading((each,)), Reading(conditions[:at] + conditions[at + 1 :], order))
        for at, each in enumerate(conditions)
    ]
    pairs += [(Reading(order=order), Reading(conditions))] if order else []
    return [
        PhrasePart(words=reading_words(part), without=reading_words(rest) if any(rest) else "")
        for part, rest in pairs
    ]


@router.get("/completions")
def completions(context: Reader, params: Annotated[PhraseQuery, Query()]) -> list[str]:
    """Whole phrases that finish a half-typed one."""
    return context.catalog.completions(params.q)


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
        return {**explanation(found), "categories": rows}

    fetch = partial(context.catalog.branches, params.q, **params.filters())
    return listed(
        params, "categories", columns_of(Branch), context.cached_pages("categories", params, fetch), answer
    )
