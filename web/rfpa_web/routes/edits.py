"""A floor as the editor shows it, the source's lines under it, and edits."""

import gzip
import json
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from rfpa_web.advice import Advice
from rfpa_web.context import Editor, Reader
from rfpa_web.error_responses import refusal_as_conflict
from rfpa_web.request_models import Parameters, Text
from rfpa_web.response_models import ChangeId
from rfpa_web.security import SecureRoute

router = APIRouter(route_class=SecureRoute, tags=["Edits"])
Place = Annotated[list[Any], Field(description="`[x, y, storey]`. A room's name may follow.")]
Edit = Annotated[
    dict[str, Any],
    Field(description="A `kind` and its fields.", examples=[{"kind": "drop", "rooms": [[2.5, 4.0, 0]]}]),
]
Line = list[list[float]]


class FloorQuery(Parameters):
    """One storey of a building."""

    id: Text = Field(description="A `plan_id` or a `building_id`.")
    storey: int | None = Field(None, ge=-(2**31), lt=2**31, description="The default is the plan's lowest.")


class LinesQuery(FloorQuery):
    """One storey of a source drawing, or one of its spare views."""

    view: int | None = Field(None, ge=0, description="An index into the floor's `views`.")
    v: Text | None = Field(None, description="The floor's `lines`.")


class Edits(FloorQuery):
    """Edits to make as one change. `storey` is the one whose floor is sent back."""

    edits: list[Edit] = Field(min_length=1)
    copies: bool = Field(False, description="Make them to the flat's copies on other floors too.")


class Space(BaseModel):
    """A room, a shared space, or an outline that was dropped."""

    index: int
    at: Place
    name: str
    type: str
    subtype: str | None
    typed_by: str
    area: float
    polygon: list[Line] = Field(description="The outer ring, then any holes.")
    state: str = Field(description="`room`, `shared` or `dropped`.")
    plans: list[str]
    room_id: str | None


class Fix(BaseModel):
    """A likely fix, whose `edits` can be sent as they are."""

    label: str
    edits: list[Edit]


class Doubt(BaseModel):
    """A reason for review."""

    code: str
    text: str
    place: Place | None
    fixes: list[Fix]


class Dwelling(BaseModel):
    """A plan that has a room on the floor."""

    plan_id: str
    name: str | None
    retired: bool
    bedrooms: int = Field(description="As read, even if it needs review.")
    bathrooms: int
    balconies: int
    area: float | None
    storeys: list[int]
    spaces: list[int]
    at: Place
    needs_review: bool
    accepted: list[str]
    reasons: list[Doubt]


class Stretch(BaseModel):
    """A stretch of wall or an opening, with the one or two spaces beside it."""

    kind: str
    line: Line
    spaces: list[int]


class Floor(BaseModel):
    """One storey, in metres, with x to the right and y up."""

    id: str = Field(description="The `building_id`, or the id of a plan that has no building.")
    whole: bool = Field(description="False for such a plan.")
    project: str
    file: str
    version: str
    storey: int
    storeys: list[int]
    scaled: bool
    north: float | None
    bounds: list[float]
    kinds: list[str] = Field(description="The edits that it takes.")
    lines: str | None = Field(description="The version of the source's lines, if it has any.")
    spaces: list[Space]
    dwellings: list[Dwelling]
    walls: list[Stretch]
    openings: list[Stretch]
    misfits: list[str] = Field(description="The edits that no longer fit the drawing.")
    views: list[dict[str, Any]] = Field(description="The source's views that are no storey of it.")
    others: list[dict[str, Any]] = Field(description="The other buildings of its file.")


class Lines(BaseModel):
    """What the source draws."""

    lines: list[list[float]] = Field(description="Each is x, y, x, y….")
    texts: list[tuple[str, float, float, float, float]] = Field(
        description="Text, the x and y of its middle, height, and degrees anticlockwise."
    )


class Copies(BaseModel):
    """The same edits for the flat's copies on other floors, which can be sent as they are."""

    plans: list[str]
    edits: list[Edit]


class Edited(BaseModel):
    """The change, the plans that result, and the floor as it is now."""

    change: ChangeId | None = Field(description="Null if all was so already.")
    summary: str
    plans: list[dict[str, Any]] = Field(description="Rows as a search gives them.")
    retired: list[str]
    warnings: list[Advice]
    floor: Floor | None = Field(description="Null once a plan that has no building is retired.")
    copies: Copies | None


@router.get("/floor", response_model=Floor)
def floor(context: Reader, params: Annotated[FloorQuery, Query()]) -> Any:
    """One storey of a building: its spaces, walls and plans, with each reason for review and likely fixes."""
    return context.catalog.floor(params.id, params.storey)


@router.get("/floor/lines", response_model=Lines, responses={304: {"description": "The ETag is current."}})
def lines(context: Reader, params: Annotated[LinesQuery, Query()], request: Request) -> Response:
    """The source's own lines and text. With the floor's `lines` as `v`, a browser keeps them for good."""
    drawn = context.catalog.floor_lines(params.id, params.storey, view=params.view)
    version = drawn.pop("version")
    headers = {
        "ETag": f'"{version}"',
        "Cache-Control": "private, " + ("max-age=31536000, immutable" if params.v == version else "no-cache"),
        "Vary": "Accept-Encoding, Authorization, Cookie",
    }
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    body = json.dumps(drawn, separators=(",", ":")).encode()
    if "gzip" in request.headers.get("accept-encoding", ""):
        body, headers["Content-Encoding"] = gzip.compress(body, compresslevel=1), "gzip"
    return Response(body, headers=headers, media_type="application/json")


@router.post("/edits", response_model=Edited)
def edit(context: Editor, params: Edits) -> Any:
    """Mend a reading. All the edits are one change, and if one makes no sense, none is made."""
    with refusal_as_conflict():
        edited = context.catalog.edit(params.id, edits=params.edits, copies=params.copies)
    return {
        "change": edited.change,
        "summary": edited.summary,
        "plans": edited,
        "retired": edited.retired,
        "warnings": edited.warnings,
        "floor": edited.floor(params.storey),
        "copies": edited.copies(),
    }
