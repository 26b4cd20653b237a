"""The queues of what a person has yet to settle."""

from bisect import bisect_left, bisect_right
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from rfpa_catalog.versions import VERSION_PROPERTIES
from rfpa_web.context import Reader
from rfpa_web.request_models import Parameters, Text
from rfpa_web.response_models import PlanRow
from rfpa_web.security import SecureRoute

router = APIRouter(route_class=SecureRoute, prefix="/review", tags=["Review"])

PAGE_SIZE = 12
Lack = Literal["bedrooms", "north", "dwellings"]
_PHRASES = {"bedrooms": "needs review", "north": "north unknown"}


class QueueQuery(Parameters):
    """A queue, and a place in it."""

    lack: Lack = Field(default="bedrooms", description="What is not known.")
    project: Text | None = None
    id: Text | None = Field(default=None, description="The entry in hand. It may have left the queue.")
    page: int = Field(
        default=1, ge=1, le=10**9, description="Without `id`, the first of this page is in hand."
    )


class KeptDrawing(BaseModel):
    """A drawing in which no dwelling was found."""

    building_id: str
    project: str
    name: str


class Queue(BaseModel):
    """A place in a queue, which is sorted by id and starts again after its last entry."""

    counts: dict[Lack, int] = Field(description="The length of each queue.")
    id: str | None = Field(description="The entry in hand; null if none was named and the queue is empty.")
    position: int | None = Field(description="From 1; null if it is not in the queue.")
    previous: str | None
    next: str | None
    page: int
    page_size: int
    plans: list[PlanRow] = Field(default=[], description="Those on the page where the entry is, or would be.")
    drawings: list[KeptDrawing] = Field(default=[], description="In their place, if `lack` is `dwellings`.")


class RoomNameQuery(Parameters):
    """A room's name in a project."""

    project: Text
    name: Text = ""


class PlanIds(BaseModel):
    """Some plans."""

    plans: list[str]


@router.get("/queue", response_model=Queue)
def queue(context: Reader, params: Annotated[QueueQuery, Query()]) -> Any:
    """A place in a queue for review, with the entries before and after it."""
    catalog, project = context.catalog, params.project or None

    def queued_plans() -> dict[str, list[str]]:
        return {lack: sorted(catalog.select(project=project, find=q)) for lack, q in _PHRASES.items()}

    drawings = {row["building_id"]: row for row in catalog.untraced(project=project)}
    queues = context.cached("review/queue", QueueQuery(project=project), queued_plans)
    queues = {**queues, "dwellings": sorted(drawings)}
    place = _place_in(queues[params.lack], params.id, params.page)
    place["counts"], offset = (
        {lack: len(ids) for lack, ids in queues.items()},
        (place["page"] - 1) * PAGE_SIZE,
    )
    if params.lack == "dwellings":
        return {**place, "drawings": [drawings[each] for each in queues["dwellings"][offset:][:PAGE_SIZE]]}
    phrase = _PHRASES[params.lack]
    found = catalog.find(phrase, project=project, also=VERSION_PROPERTIES, limit=PAGE_SIZE, offset=offset)
    return {**place, "plans": context.versioned(found, thumbnails=True)}


@router.get("/room-name")
def room_name(context: Reader, params: Annotated[RoomNameQuery, Query()]) -> PlanIds:
    """The plans in which a room's type rests on this name. Give them to `/corrections` to type them all."""
    return PlanIds(plans=context.catalog.plans_with_room(params.name, project=params.project))


def _place_in(ids: list[str], in_hand: str | None, page: int) -> dict[str, Any]:
    """Where an id stands among sorted ids, or would stand. Without one, it is the first of a page."""
    place = {"id": in_hand, "position": None, "previous": None, "next": None, "page": 1}
    if ids:
        last_page = (len(ids) - 1) // PAGE_SIZE + 1
        in_hand = in_hand or ids[(min(page, last_page) - 1) * PAGE_SIZE]
        before, after = bisect_left(ids, in_hand), bisect_right(ids, in_hand)
        place |= {"id": in_hand, "page": min(before // PAGE_SIZE + 1, last_page)}
        if after > before:
            place["position"] = after
        if ids != [in_hand]:
            place |= {"previous": ids[before - 1], "next": ids[after % len(ids)]}
    return {**place, "page_size": PAGE_SIZE}
