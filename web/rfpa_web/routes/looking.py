"""One plan, its drawings, and two plans side by side."""

from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from rfpa_catalog.drawing.comparison import draw_comparison
from rfpa_catalog.errors import NotFoundError
from rfpa_catalog.metrics.comparison import Comparison
from rfpa_catalog.search.cards import cards
from rfpa_catalog.search.differences import differences
from rfpa_web.answers import Schedule
from rfpa_web.asking import Asked, PlanId, Text
from rfpa_web.guarding import GuardedRoute
from rfpa_web.visit import Reader

router = APIRouter(route_class=GuardedRoute, tags=["Plans"])


class Svg(Response):
    """A drawing."""

    media_type = "image/svg+xml"


class One(Asked):
    """A plan."""

    id: PlanId


class Drawn(One):
    """A plan, and how to draw it."""

    v: Text | None = Field(None, description="The plan's `version`.")
    thumbnail: bool = Field(False, description="Without names, areas or scale bar.")
    graph: bool = Field(False, description="With the DOOR and WALL links.")
    quadrants: bool = False


class Two(Asked):
    """Two plans."""

    a: PlanId
    b: PlanId


class Compared(Two):
    """Two plans, and how to compare them."""

    doors_only: bool = Field(False, description="Ignore shared walls.")


@dataclass(frozen=True)
class Differences(Comparison):
    """How two plans differ. `differences` says in words what is different in the second."""

    differences: list[str]


@router.get("/plan", response_model=Schedule)
def plan(visit: Reader, asked: Annotated[One, Query()]) -> Any:
    """A plan's properties, rooms and links."""
    for row in visit.carded([visit.catalog.show(asked.id)]):
        return row
    raise _unknown(asked.id)


@router.get("/drawing", response_class=Svg, responses={304: {"description": "The ETag is current."}})
def drawing(visit: Reader, asked: Annotated[Drawn, Query()], request: Request) -> Response:
    """A plan as SVG. With its current version as `v`, a browser keeps it for good."""
    store = visit.catalog.store
    found = cards(store, [asked.id])
    if not found:
        raise _unknown(asked.id)
    version = found[asked.id].version
    headers = {
        "ETag": f'"{version}"',
        "Cache-Control": "private, " + ("max-age=31536000, immutable" if asked.v == version else "no-cache"),
        "Vary": "Authorization, Cookie",
    }
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    options = asked.model_dump(exclude={"id", "v"})
    for svg in visit.library.drawings.of(store, found, **options).values():
        return Svg(svg, headers=headers)
    raise _unknown(asked.id)


@router.get("/compare")
def compare(visit: Reader, asked: Annotated[Compared, Query()]) -> Differences:
    """How two plans differ, by program, graph, location, RFP-GED and RFP-IoU, and in words."""
    a, b = visit.catalog.plans([asked.a, asked.b])
    comparison = visit.catalog.compare(a, b, doors_only=asked.doors_only)
    return Differences(**vars(comparison), differences=differences(a, b))


@router.get("/compare/drawing", response_class=Svg)
def comparison_drawing(visit: Reader, asked: Annotated[Two, Query()]) -> Response:
    """Two plans side by side as SVG, with their rooms paired."""
    return Svg(draw_comparison(*visit.catalog.plans([asked.a, asked.b])))


def _unknown(plan_id: str) -> NotFoundError:
    return NotFoundError(f"There is no plan {plan_id!r}.")
