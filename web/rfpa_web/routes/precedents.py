"""Plans like one plan, dwellings that repeat, and plans that fit an outline."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, FiniteFloat
from shapely import Polygon
from starlette.datastructures import UploadFile

from rfpa_catalog import Found, read_outline
from rfpa_catalog.drawing.fitting import draw_fit
from rfpa_catalog.errors import UnreadableError, UsageError
from rfpa_catalog.reading.outline import outline_of
from rfpa_web import limits
from rfpa_web.context import Reader, RequestContext
from rfpa_web.forms import form_spec, read_form, save_files, without_paths
from rfpa_web.lists import PlanListQuery, columns_of, listed_plans, whole
from rfpa_web.request_models import Limit, Parameters, PlanId, SearchQuery, Text
from rfpa_web.response_models import Listing, PlanRow
from rfpa_web.security import SecureRoute

router = APIRouter(route_class=SecureRoute, tags=["Precedents"])
HowMany = Annotated[int, Field(ge=1, le=limits.RANKED_PLANS, description="How many plans.")]


class TypesQuery(SearchQuery, PlanListQuery):
    """The types among the plans of a search."""


class RankingQuery(SearchQuery, PlanListQuery):
    """The best `k` plans of a search. Those are the list that is sorted, paged and exported."""

    limit: Limit = limits.RANKED_PLANS


class SimilarQuery(RankingQuery):
    """A plan, and among which plans to look for similar ones."""

    id: PlanId
    k: HowMany = 10
    any_orientation: bool = Field(False, description="Let a plan be turned and mirrored.")
    one_per_type: bool = Field(False, description="Give only the nearest of a type's copies.")


class Neighbour(PlanRow):
    """A plan, and how far it is from the one asked about."""

    room_difference: int
    rfp_ged: int
    rfp_ged_exact: bool
    same_location: bool
    rfp_iou: float
    difference: str = Field(description="In words.")
    instances: int | None = Field(None, description="The plans of its type, with `one_per_type`.")
    is_copy: bool | None = Field(None, description="Whether the plan asked about is one of those.")


class FlatType(PlanRow):
    """The first plan of a type."""

    instances: int


class InstancesQuery(PlanListQuery):
    """One page of the plans of a plan's type."""

    id: PlanId


class FitQuery(RankingQuery):
    """Which plans may go in an outline, whose north is up."""

    entrance: Text | None = Field(None, description="The side of the entrance: N, E, S or W.")
    windows: list[Text] = Field([], max_length=4, description="The sides that may have windows.")
    k: HowMany = 20
    thumbnails: bool = Field(False, description="Put an SVG of each plan within the outline in its row.")


class RectangleQuery(FitQuery):
    """A rectangle, in metres."""

    width: FiniteFloat = Field(examples=[9])
    depth: FiniteFloat = Field(examples=[12])


class Outline(Parameters):
    """How to read an outline's file."""

    layer: Text | None = Field(
        None, pattern=r"^[^/\\#\x00]*$", description="The layer that holds it, where there are several."
    )
    unit: Text | None = Field(None, description="`mm`, `cm`, `m`, `in` or `ft`, in place of the file's.")


class Placed(PlanRow):
    """A plan, mirrored in x if need be, turned clockwise, then moved by x and y."""

    overlap: float = Field(description="The share of the outline that its rooms cover.")
    width: float
    depth: float
    mirrored: bool
    turn: float
    x: float
    y: float


@router.get("/similar", response_model=Listing[Neighbour])
def similar(context: Reader, params: Annotated[SimilarQuery, Query()]) -> Any:
    """The nearest other plans, each with what differs."""
    options = params.model_dump(include={"k", "any_orientation", "one_per_type"})
    rank = partial(context.catalog.similar, params.id, params.q, **options, **params.filters())
    found = context.cached("similar", params.unpaged(), rank)
    return listed_plans(context, params, "similar", columns_of(Neighbour), whole(found))


@router.get("/types", response_model=Listing[FlatType])
def types(context: Reader, params: Annotated[TypesQuery, Query()]) -> Any:
    """A row for each flat type, the most used first."""
    fetch = context.cached_pages(
        "types", params, partial(context.catalog.types, params.q, **params.filters())
    )
    return listed_plans(context, params, "types", columns_of(FlatType), fetch)


@router.get("/instances", response_model=Listing[PlanRow])
def instances(context: Reader, params: Annotated[InstancesQuery, Query()]) -> Any:
    """The plans of one plan's type, itself included."""
    found = context.catalog.instances(params.id)
    return listed_plans(context, params, "copies", columns_of(PlanRow), whole(found))


@router.get("/fit", response_model=Listing[Placed])
def fit(context: Reader, params: Annotated[RectangleQuery, Query()]) -> Any:
    """The plans that fit a rectangle and cover most of it."""
    return _fit_listing(context, outline_of((params.width, params.depth)), params)


@router.post("/fit", response_model=Listing[Placed], openapi_extra=form_spec(Outline, "outline"))
async def fit_outline(context: Reader, params: Annotated[FitQuery, Query()], request: Request) -> Any:
    """The plans that fit the outline drawn in a file, and cover most of it."""
    async with read_form(request, Outline, size=limits.OUTLINE_BYTES) as (fields, files):
        outline = await run_in_threadpool(_read_uploaded_outline, files, fields)
    return await run_in_threadpool(_fit_listing, context, outline, params)


def _fit_listing(context: RequestContext, outline: Polygon, params: FitQuery) -> Any:
    found = context.catalog.fit(
        outline, params.q, entrance=params.entrance, windows=params.windows, k=params.k, **params.filters()
    )

    def answer(page: Found) -> dict[str, Any]:
        listing = context.listing(page)
        rows = listing["plans"] if params.thumbnails else []
        for row, plan in zip(rows, context.catalog.plans(row["plan_id"] for row in rows), strict=True):
            row["thumbnail"] = draw_fit(plan, outline, row)
        return listing

    return listed_plans(context, params, "fit", columns_of(Placed), whole(found), answer)


def _read_uploaded_outline(files: list[UploadFile], params: Outline) -> Polygon:
    if len(files) != 1:
        raise UsageError("Send one file, which holds the outline.")
    with TemporaryDirectory(prefix="rfpa-outline-") as folder:
        file = Path(folder, *save_files(files, Path(folder)))
        try:
            return read_outline(file, layer=params.layer, unit=params.unit, timeout=limits.OUTLINE_SECONDS)
        except UnreadableError as error:
            raise UnreadableError(without_paths(str(error), Path(folder))) from error
