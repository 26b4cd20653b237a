"""What responses hold. Only what is declared here leaves the server."""

from collections.abc import Iterable
from typing import Annotated, Any, Generic, Literal, TypeVar
from urllib.parse import quote

from fastapi.responses import Response, StreamingResponse
from pydantic import BaseModel, ConfigDict, Field

from rfpa_catalog import Found
from rfpa_web.advice import Advice
from rfpa_web.users import Role

ChangeId = Annotated[int | str, Field(description="A number; an opaque id for a user limited to projects.")]


class Svg(Response):
    """A drawing."""

    media_type = "image/svg+xml"


class Download(StreamingResponse):
    """A file that a browser saves and never shows."""

    media_type = "application/octet-stream"

    def __init__(self, content: Iterable[bytes], status_code: int = 200, *, name: str, size: int) -> None:
        quoted = quote(name, safe="")
        named = f'filename="{name}"' if quoted == name else f"filename*=UTF-8''{quoted}"
        headers = {"Content-Disposition": f"attachment; {named}", "Content-Length": str(size)}
        super().__init__(content, status_code, headers)


class Pictured(BaseModel):
    """A plan that can be drawn."""

    plan_id: str
    version: str = Field(description="Give it to `/drawing` as `v`, and the drawing can be kept for good.")
    thumbnail: str | None = Field(None, description="SVG, where `thumbnails` was asked for.")


class PlanRow(Pictured):
    """A plan in a list. What is not known is null."""

    project: str
    name: str
    bedrooms: int | None
    bathrooms: int
    balconies: int
    area: float | None = Field(description="In m², without balconies.")
    storeys: int
    north: float | None
    category: str
    review: list[str] | None = Field(description="Why the bedroom count is in doubt.")


Row = TypeVar("Row", bound=Pictured)


class Alternative(BaseModel):
    """Another natural reading of a search."""

    phrase: str = Field(description="To send as `q`, with no `conditions`.")
    differing: int | None = Field(description="If it swaps quadrant and outlook, the matches that it lacks.")


class Explained(BaseModel):
    """What the answer to a search says of itself."""

    reading: str = Field(description="How the search was understood.")
    left_out: dict[str, int] = Field(description="How many plans could not be told, by what they lack.")
    notes: list[Advice] = Field(description="The same in words, and then anything else worth knowing.")
    conditions: list[str] = Field(description="Those of `q` and `conditions`, each as a phrase.")
    conventions: list[str] = Field(description="What words were taken to mean.")
    alternatives: list[Alternative]


def explanation(found: Found) -> dict[str, Any]:
    """The `total` of a search, and the fields of `Explained`."""
    about = {name: getattr(found, name) for name in ("total", *Explained.model_fields)}
    return about | {"alternatives": [each._asdict() for each in found.alternatives]}


class Listing(Explained, Generic[Row]):
    """One page of plans."""

    total: int
    plans: list[Row]


class Count(BaseModel):
    """How many plans have one value."""

    value: bool | int | float | str
    plans: int


class Facets(BaseModel):
    """How the plans of a search divide. A plan that does not know a value is not counted under it."""

    bedrooms: list[Count]
    bathrooms: list[Count]
    balconies: list[Count]
    storeys: list[Count]
    area: list[Count] = Field(description="A value is the low end of a band of 20 m².")
    project: list[Count]
    balcony_side: list[Count] = Field(description="`north`, `east`, `south` or `west`.")
    state: list[Count] = Field(description="`needs review` or `north unknown`; each is a phrase too.")
    fields: dict[str, list[Count]] = Field(description="For each field asked for, its commonest values.")


class Branch(BaseModel):
    """A category, with one of its plans."""

    category: str
    level: Literal["program", "graph", "location"]
    plans: int
    description: str
    signature: str
    example: Pictured


class Branches(Explained):
    """One page of one level of the tree, the fullest first."""

    total: int
    categories: list[Branch]


class Room(BaseModel):
    """A room. The firm's own properties stand beside ours."""

    model_config = ConfigDict(extra="allow")

    room_id: str
    name: str
    type: str
    typed_by: str
    storey: int
    area: float | None
    width: float | None
    depth: float | None
    quadrant: str = Field(description="Where north is unknown, up stands in for it.")
    facing: list[str] | None
    polygon: str = Field(description="WKT, in metres.")


class Link(BaseModel):
    """A door or a shared wall. `a` and `b` are indexes into `rooms`."""

    a: int
    b: int
    type: Literal["DOOR", "WALL"]
    kind: str
    length: float | None


class CorrectedParts(BaseModel):
    """What a person has put right, and can withdraw."""

    north: bool
    rooms: list[str] = Field(description="The `room_id` of each.")


class Schedule(PlanRow):
    """All that is stored of a plan."""

    source: str = Field(description="Its file, as `project/name`.")
    dwelling: str | None = None
    gia: float | None = Field(None, description="The gross internal area, in m².")
    bedspaces: int | None = None
    wcs: int | None = Field(None, description="Those of its `bathrooms` that have no bath or shower.")
    program: str
    graph_signature: str
    door_signature: str | None = None
    location_signature: str
    quadrant_code: str
    north_source: str
    doors_known: bool
    windows_known: bool
    corrected: CorrectedParts
    changed_by: str | None = None
    changed_at: str | None = None
    fields: dict[str, Any] = Field(description="The firm's own.")
    rooms: list[Room]
    links: list[Link]


class Me(BaseModel):
    """The user, and what this server lets them do."""

    name: str
    role: Role
    projects: list[str] | None = Field(description="The only projects that they see; null for all.")
    can_sign_out: bool = Field(description="Whether the server's own sign-in let them in.")
    free_cypher: bool
    upload_bytes: int
    upload_files: int
    room_types: list[str]
    export_formats: list[str]


class Table(Explained):
    """The rows of a query."""

    total: int | None = Field(description="How many rows there are in all; null for free Cypher.")
    truncated: bool = Field(description="Whether there are more rows than these.")
    rows: list[dict[str, Any]]
