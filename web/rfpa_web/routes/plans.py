"""One plan, its drawings, and two plans side by side."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from rfpa_catalog.drawing.comparison import draw_comparison
from rfpa_catalog.errors import NotFoundError
from rfpa_catalog.metrics.comparison import Comparison
from rfpa_catalog.search.differences import differences
from rfpa_web.context import Reader
from rfpa_web.request_models import Parameters, PlanId, Text
from rfpa_web.response_models import Schedule, Svg
from rfpa_web.security import SecureRoute

router = APIRouter(route_class=SecureRoute, tags=["Plans"])


class PlanQuery(Parameters):
    """A plan."""

    id: PlanId


class DrawingQuery(PlanQuery):
    """A plan, and how to draw it."""

    v: Text | None = Field(None, description="The plan's `version`.")
    thumbnail: bool = Field(False, description="Without names, areas or scale bar.")
    graph: bool = Field(False, description="With the DOOR and WALL links.")
    quadrants: bool = False


class PairQuery(Parameters):
    """Two plans."""

    a: PlanId
    b: PlanId


class CompareQuery(PairQuery):
    """Two plans, and how to compare them."""

    doors_only: bool = Field(False, description="Ignore shared walls.")


@dataclass(frozen=True)
class Differences(Comparison):
    """How two plans differ. `differences` says in words what is different in the second."""

    differences: list[str]


class PlanSchedule(Schedule):
    """A plan."""

    in_building: bool = Field(description="Whether `/building` gives the building that it lies in.")


@router.get("/plan", response_model=PlanSchedule)
def plan(context: Reader, params: Annotated[PlanQuery, Query()]) -> Any:
    """A plan's properties, rooms and links."""
    for row in context.versioned([context.catalog.show(params.id)]):
        return {**row, "in_building": "neighbours_known" in row}
    raise _unknown(params.id)


@router.get("/drawing", response_class=Svg, responses={304: {"description": "The ETag is current."}})
def drawing(context: Reader, params: Annotated[DrawingQuery, Query()], request: Request) -> Response:
    """A plan as SVG. With its current version as `v`, a browser keeps it for good."""
    found = context.versioned([{"plan_id": params.id}])
    if not found:
        raise _unknown(params.id)
    version = found[0]["version"]
    headers = {
        "ETag": f'"{version}"',
        "Cache-Control": "private, " + ("max-age=31536000, immutable" if params.v == version else "no-cache"),
        "Vary": "Authorization, Cookie",
    }
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    options = params.model_dump(exclude={"id", "v"})
    for svg in context.shared.drawings.draw(context.catalog, found, **options).values():
        return Svg(svg, headers=headers)
    raise _unknown(params.id)


@router.get("/compare")
def compare(context: Reader, params: Annotated[CompareQuery, Query()]) -> Differences:
    """How two plans differ, by program, graph, location, RFP-GED and RFP-IoU, and in words."""
    a, b = context.catalog.plans([params.a, params.b])
    comparison = context.catalog.compare(a, b, doors_only=params.doors_only)
    return Differences(**vars(comparison), differences=differences(a, b))


@router.get("/compare/drawing", response_class=Svg)
def comparison_drawing(context: Reader, params: Annotated[PairQuery, Query()]) -> Response:
    """Two plans side by side as SVG, with their rooms paired."""
    return Svg(draw_comparison(*context.catalog.plans([params.a, params.b])))


def _unknown(plan_id: str) -> NotFoundError:
    return NotFoundError(f"There is no plan {plan_id!r}.")
