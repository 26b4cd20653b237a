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

from rfpa_catalog import read_outline
from rfpa_catalog.drawing.fitting import draw_fit
from rfpa_catalog.errors import UnreadableError, UsageError
from rfpa_catalog.reading.outline import outline_of
from rfpa_web import limits
from rfpa_web.context import Reader, RequestContext
from rfpa_web.forms import form_spec, read_form, save_files, without_paths
from rfpa_web.request_models import (
    PageQuery,
    Parameters,
    PlanId,
    SearchPageQuery,
    SearchQuery,
    Text,
    Thumbnails,
)
from rfpa_web.response_models import Listing, PlanRow
from rfpa_web.security import SecureRoute

router = APIRouter(route_class=SecureRoute, tags=["Precedents"])
HowMany = Annotated[int, Field(ge=1, le=limits.RANKED_PLANS, description="How many plans.")]


class SimilarQuery(SearchQuery):
    """A plan, and among which plans to look for similar ones."""

    id: PlanId
    k: HowMany = 10
    any_orientation: bool = Field(False, description="Let a plan be turned and mirrored.")
    one_per_type: bool = Field(False, description="Give only the nearest of a type's copies.")
    thumbnails: Thumbnails = False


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


class InstancesQuery(PageQuery):
    """One page of the plans of a plan's type."""

    id: PlanId
    thumbnails: Thumbnails = False


class FitQuery(SearchQuery):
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
    found = context.catalog.similar(
        params.id,
        params.q,
        k=params.k,
        any_orientation=params.any_orientation,
        one_per_type=params.one_per_type,
        **params.filters(),
    )
    return context.listing(found, thumbnails=params.thumbnails)


@router.get("/types", response_model=Listing[FlatType])
def types(context: Reader, params: Annotated[SearchPageQuery, Query()]) -> Any:
    """A row for each flat type, the most used first."""
    page = partial(
        context.catalog.types, params.q, limit=params.limit, offset=params.offset, **params.filters()
    )
    return context.listing(context.cached("types", params, page), thumbnails=params.thumbnails)


@router.get("/instances", response_model=Listing[PlanRow])
def instances(context: Reader, params: Annotated[InstancesQuery, Query()]) -> Any:
    """The plans of one plan's type, itself included."""
    found = context.catalog.instances(params.id)
    found[:] = found[params.offset :][: params.limit]
    return context.listing(found, thumbnails=params.thumbnails)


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


def _fit_listing(context: RequestContext, outline: Polygon, params: FitQuery) -> dict[str, Any]:
    found = context.catalog.fit(
        outline, params.q, entrance=params.entrance, windows=params.windows, k=params.k, **params.filters()
    )
    listing = context.listing(found)
    rows = listing["plans"] if params.thumbnails else []
    for row, plan in zip(rows, context.catalog.plans(row["plan_id"] for row in rows), strict=True):
        row["thumbnail"] = draw_fit(plan, outline, row)
    return listing


def _read_uploaded_outline(files: list[UploadFile], params: Outline) -> Polygon:
    if len(files) != 1:
        raise UsageError("Send one file, which holds the outline.")
    with TemporaryDirectory(prefix="rfpa-outline-") as folder:
        file = Path(folder, *save_files(files, Path(folder)))
        try:
            return read_outline(file, layer=params.layer, unit=params.unit, timeout=limits.OUTLINE_SECONDS)
        except UnreadableError as error:
            raise UnreadableError(without_paths(str(error), Path(folder))) from error
