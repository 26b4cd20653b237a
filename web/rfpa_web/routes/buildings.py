"""Buildings, their floors and their key plans."""

from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from rfpa_web.context import Reader
from rfpa_web.lists import ListQuery, columns_of, listed
from rfpa_web.request_models import Parameters, Text
from rfpa_web.response_models import Svg
from rfpa_web.security import SecureRoute

router = APIRouter(route_class=SecureRoute, tags=["Buildings"])


class BuildingsQuery(ListQuery):
    """One page of the buildings."""

    project: Text | None = None


class BuildingQuery(Parameters):
    """A building."""

    id: Text = Field(description="A `building_id`, or the id of its file or of one of its plans.")


class KeyPlanQuery(BuildingQuery):
    """A building, and which floor to draw."""

    storey: int | None = Field(
        None, ge=-(10**6), le=10**6, description="The default is all, or a plan's own."
    )


class Figures(BaseModel):
    """The figures of a building or a floor. What its source does not tell is null."""

    unit_mix: dict[str, int] = Field(description="The plans of each size: `studio`, `1-bed` and so on.")
    needs_review: int = Field(description="The plans that count as no size.")
    flats_per_core: float | None = Field(description="The most that one core serves on one floor.")
    net_area: float | None
    gross_area: float | None
    net_to_gross: float | None


class NamedBuilding(Figures):
    """What a building's row and its details both hold."""

    building_id: str
    project: str
    name: str
    file_id: str
    untraced: bool = Field(description="It has no plan yet, and is kept so that one can be traced.")


class BuildingRow(NamedBuilding):
    """A building in a list."""

    floors: int
    plans: int


class Buildings(BaseModel):
    """One page of buildings."""

    total: int
    buildings: list[BuildingRow]


class FloorRow(Figures):
    """A floor. A maisonette counts on each of its floors."""

    storey: int
    plans: int
    cores: int


class PlacedPlan(BaseModel):
    """A plan, and where it lies in its building."""

    plan_id: str
    name: str
    bedrooms: int | None
    area: float | None
    storeys: list[int]
    entrance_floor: int | None
    top_floor: bool | None
    entered_from: Literal["outside", "deck", "corridor", "stair"] | None
    deck_access: bool | None
    flats_per_core: float | None
    dwelling_above: bool | None
    dwelling_below: bool | None
    is_house: bool | None


class SharedSpace(BaseModel):
    """A space of no dwelling."""

    type: Literal["stair", "lift", "corridor", "shaft", "other"]
    name: str
    storey: int
    area: float | None
    polygon: str = Field(description="WKT, in metres.")
    open_air: bool | None = Field(description="Whether a corridor is an open deck.")
    inferred: bool = Field(description="It is taken for a lift by its size and place.")


class Building(NamedBuilding):
    """A building, floor by floor."""

    floors: list[FloorRow]
    plans: list[PlacedPlan]
    shared_spaces: list[SharedSpace]


@router.get("/buildings", response_model=Buildings)
def buildings(context: Reader, params: Annotated[BuildingsQuery, Query()]) -> Any:
    """The buildings, by project and name."""
    fetch = partial(context.catalog.buildings, project=params.project or None)
    columns = list(
        dict.fromkeys(["building_id", "project", "name", "floors", "plans", *columns_of(BuildingRow)])
    )
    return listed(params, "buildings", columns, fetch, lambda page: {"total": page.total, "buildings": page})


@router.get("/building", response_model=Building)
def building(context: Reader, params: Annotated[BuildingQuery, Query()]) -> Any:
    """A building's figures, floors, plans and shared spaces."""
    return context.catalog.building(params.id)


@router.get("/building/drawing", response_class=Svg)
def key_plan(context: Reader, params: Annotated[KeyPlanQuery, Query()]) -> Response:
    """A key plan as SVG. Given a plan's id, it marks that plan."""
    return Svg(
        context.cached("key plan", params, lambda: context.catalog.key_plan(params.id, storey=params.storey))
    )
