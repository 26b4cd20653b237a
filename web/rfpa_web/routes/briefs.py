"""Holding stored plans to a brief."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from rfpa_catalog.evaluation.brief import Brief, brief_or_standard, parse_brief, standards
from rfpa_web.context import Reader
from rfpa_web.request_models import PageQuery, Parameters, SearchQuery, Text
from rfpa_web.security import SecureRoute

router = APIRouter(route_class=SecureRoute, tags=["Briefs"])
BriefText = Annotated[str, Field(description="A brief, as TOML text.", examples=["[rooms]\nbedroom = 2"])]


class BriefQuery(Parameters):
    """A brief, or else the name of a standard."""

    brief: BriefText | None = None
    standard: Text | None = Field(None, description="One of `/standards`.", examples=["ndss"])

    def wanted(self) -> Brief:
        """The brief. Its text is never taken for a path."""
        return brief_or_standard(None if self.brief is None else parse_brief(self.brief), self.standard)


class Checking(BriefQuery, SearchQuery, PageQuery):
    """A brief, the plans to hold to it, and one page of their misses."""


class Evaluating(Parameters):
    """Projects to score, and what to hold them to."""

    projects: list[Text] = Field(min_length=1, max_length=20, examples=[["Mill Lane"]])
    brief: BriefText | None = None
    truth: Text | None = Field(None, description="The project that is their ground truth, paired by name.")
    given: Text | None = Field(None, description="What a model had of it. By default `rooms,doors`.")
    train: Text | None = Field(None, description="The project in which to look for the originals of copies.")
    reference: Text | None = Field(None, description="A real project to compare with, as the last row.")
    include: list[Annotated[str, Field(max_length=200)]] = Field(
        [], max_length=20, description="Patterns for the names that count."
    )
    runs: bool = Field(False, description="A project's subfolders are runs of one model.")
    equal: int | None = Field(
        None, ge=1, le=10**9, description="Also count the categories expected in so many plans."
    )


class Miss(BaseModel):
    """One way in which a plan falls short."""

    plan_id: str
    room: str | None
    room_id: str | None
    subject: str
    measure: str
    required: float | str | None
    actual: float | str | None
    by: float | None
    reason: str


class Misses(BaseModel):
    """One page of misses."""

    total: int
    met: int = Field(description="How many plans meet the whole brief.")
    reading: str
    left_out: dict[str, int]
    misses: list[Miss]
    untold: list[Miss] = Field(description="The same page of the rules that plans cannot tell.")
    untold_total: int


class Standard(BaseModel):
    """A brief that ships."""

    standard: str
    name: str
    credit: str
    brief: str = Field(description="Its TOML text.")


class Score(BaseModel):
    """A project's accuracy and diversity, as `rfpa evaluate` gives them. Runs give means of the counts."""

    model_config = ConfigDict(extra="allow")

    name: str
    plans: int | float
    valid: float
    reachable: float
    accuracy: float | None
    accuracy_interval: list[float] | None
    provenance: dict[str, Any]
    programs: int | float | None
    graphs: int | float | None
    locations: int | float | None
    mean_rfp_iou: float | None
    steps: list[dict[str, Any]]


@router.post("/check", response_model=Misses)
def check(context: Reader, params: Checking) -> Any:
    """Where the plans of a search miss a brief, and by how much."""
    found = context.catalog.check(params.wanted(), params.q, **params.filters())
    about = {"total": found.total, "met": found.met, "reading": found.reading, "left_out": found.left_out}
    page = slice(params.offset, params.offset + params.limit)
    return {**about, "misses": found[page], "untold": found.untold[page], "untold_total": len(found.untold)}


@router.get("/standards", response_model=list[Standard])
def shipped_standards(context: Reader) -> Any:
    """The briefs that ship, to check by name or to copy."""
    return standards()


@router.post("/evaluate", response_model=list[Score])
def evaluate(context: Reader, params: Evaluating) -> Any:
    """The accuracy and diversity of projects by RFP-A's four steps."""
    catalog = context.catalog
    others = params.model_dump(include={"truth", "train", "reference"}, exclude_none=True)
    sets = {key: catalog.plan_set(name) for key, name in others.items()}  # a name would be taken for a path
    brief = None if params.brief is None else parse_brief(params.brief)
    options = params.model_dump(include={"given", "include", "runs", "equal"})
    return catalog.evaluate(*params.projects, brief=brief, **sets, **options)
