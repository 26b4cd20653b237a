"""Plans like one plan, flats that repeat, and plans that fit an outline."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, FiniteFloat
from shapely import Polygon
from starlette.datastructures import UploadFile

from rfpa_catalog.drawing.fitting import draw_fit
from rfpa_catalog.errors import UnreadableError, UsageError
from rfpa_catalog.reading.outline import outline_of
from rfpa_web import limits
from rfpa_web.answers import Listing, PlanRow
from rfpa_web.asking import Asked, Browsed, Narrowed, Paged, PlanId, Text, Thumbnails
from rfpa_web.guarding import GuardedRoute
from rfpa_web.outlines import read_outline
from rfpa_web.receiving import form, form_spec, keep
from rfpa_web.uploads import without_paths
from rfpa_web.visit import Reader, Visit

router = APIRouter(route_class=GuardedRoute, tags=["Precedents"])
Best = Annotated[int, Field(ge=1, le=limits.RANKED_PLANS, description="How many plans.")]


class Like(Narrowed):
    """A plan, and among which plans to look for its like."""

    id: PlanId
    k: Best = 10
    any_orientation: bool = Field(False, description="Let a plan be turned and mirrored.")
    thumbnails: Thumbnails = False


class Neighbour(PlanRow):
    """A plan, and how far it is from the one asked about."""

    room_difference: int
    rfp_ged: int
    rfp_ged_exact: bool
    same_location: bool
    rfp_iou: float
    difference: str = Field(description="In words.")


class FlatType(PlanRow):
    """The first plan of a type."""

    instances: int


class Copies(Paged):
    """One page of the plans of a plan's type."""

    id: PlanId
    thumbnails: Thumbnails = False


class Fitted(Narrowed):
    """Which plans may go in an outline, whose north is up."""

    entrance: Text | None = Field(None, description="The side of the entrance: N, E, S or W.")
    windows: list[Text] = Field([], max_length=4, description="The sides that may have windows.")
    k: Best = 20
    thumbnails: bool = Field(False, description="Put an SVG of each plan within the outline in its row.")


class Sized(Fitted):
    """A rectangle, in metres."""

    width: FiniteFloat = Field(examples=[9])
    depth: FiniteFloat = Field(examples=[12])


class Outline(Asked):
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
def similar(visit: Reader, asked: Annotated[Like, Query()]) -> Any:
    """The nearest other plans, each with what differs."""
    found = visit.catalog.similar(
        asked.id, asked.q, k=asked.k, any_orientation=asked.any_orientation, **asked.filters()
    )
    return visit.listing(found, thumbnails=asked.thumbnails)


@router.get("/types", response_model=Listing[FlatType])
def types(visit: Reader, asked: Annotated[Browsed, Query()]) -> Any:
    """A row for each flat type, the most used first."""
    page = partial(visit.catalog.types, asked.q, limit=asked.limit, offset=asked.offset, **asked.filters())
    return visit.listing(visit.remembered("types", asked, page), thumbnails=asked.thumbnails)


@router.get("/instances", response_model=Listing[PlanRow])
def instances(visit: Reader, asked: Annotated[Copies, Query()]) -> Any:
    """The plans of one plan's type, itself included."""
    found = visit.catalog.instances(asked.id)
    found[:] = found[asked.offset :][: asked.limit]
    return visit.listing(found, thumbnails=asked.thumbnails)


@router.get("/fit", response_model=Listing[Placed])
def fit(visit: Reader, asked: Annotated[Sized, Query()]) -> Any:
    """The plans that fit a rectangle and cover most of it."""
    return _fitting(visit, outline_of((asked.width, asked.depth)), asked)


@router.post("/fit", response_model=Listing[Placed], openapi_extra=form_spec(Outline, "outline"))
async def fit_outline(visit: Reader, asked: Annotated[Fitted, Query()], request: Request) -> Any:
    """The plans that fit the outline drawn in a file, and cover most of it."""
    async with form(request, Outline, size=limits.OUTLINE_BYTES) as (fields, files):
        outline = await run_in_threadpool(_outline_in, files, fields)
    return await run_in_threadpool(_fitting, visit, outline, asked)


def _fitting(visit: Visit, outline: Polygon, asked: Fitted) -> dict[str, Any]:
    found = visit.catalog.fit(
        outline, asked.q, entrance=asked.entrance, windows=asked.windows, k=asked.k, **asked.filters()
    )
    listing = visit.listing(found)
    rows = listing["plans"] if asked.thumbnails else []
    for row, plan in zip(rows, visit.catalog.plans(row["plan_id"] for row in rows), strict=True):
        row["thumbnail"] = draw_fit(plan, outline, row)
    return listing


def _outline_in(files: list[UploadFile], asked: Outline) -> Polygon:
    if len(files) != 1:
        raise UsageError("Send one file, which holds the outline.")
    with TemporaryDirectory(prefix="rfpa-outline-") as folder:
        file = Path(folder, *keep(files, Path(folder)))
        try:
            return read_outline(file, layer=asked.layer, unit=asked.unit)
        except UnreadableError as error:
            raise UnreadableError(without_paths(str(error))) from error
