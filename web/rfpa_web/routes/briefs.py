"""Holding stored plans to a brief."""

from collections import Counter
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Response
from pydantic import BaseModel, ConfigDict, Field

from rfpa_catalog import Found
from rfpa_catalog.errors import UsageError
from rfpa_catalog.evaluation.brief import Brief, brief_or_standard, parse_brief, standards
from rfpa_web import limits
from rfpa_web.context import Reader
from rfpa_web.downloads import download
from rfpa_web.lists import ListQuery, listed, whole
from rfpa_web.request_models import PageQuery, Parameters, PlanId, SearchQuery, Text
from rfpa_web.response_models import Explained, Svg, explanation
from rfpa_web.security import SecureRoute

router = APIRouter(route_class=SecureRoute, tags=["Briefs"])
BriefText = Annotated[str, Field(description="A brief, as TOML text.", examples=["[rooms]\nbedroom = 2"])]
Verdict = Literal["met", "missed", "cannot tell"]


class BriefQuery(Parameters):
    """A brief, or else the name of a standard."""

    brief: BriefText | None = None
    standard: Text | None = Field(None, description="One of `/standards`.", examples=["ndss"])

    def wanted(self) -> Brief:
        """The brief. Its text is never taken for a path."""
        return brief_or_standard(None if self.brief is None else parse_brief(self.brief), self.standard)


class Checking(BriefQuery, SearchQuery, PageQuery):
    """A brief, the plans to hold to it, and one page of their misses."""


class Tabulating(BriefQuery, SearchQuery, ListQuery):
    """A brief, the plans to hold to it, and one page of those plans."""


class Marking(BriefQuery):
    """A brief, and the plan to draw with its misses."""

    id: PlanId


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


class Finding(Miss):
    """A miss, or something that a plan cannot tell."""

    verdict: Verdict


class Cell(BaseModel):
    """One plan against one rule."""

    verdict: Verdict
    findings: list[Finding]


class CheckedPlan(BaseModel):
    """One plan against every rule, with how many it misses and cannot tell."""

    plan_id: str
    verdict: Verdict
    missed: int
    untold: int
    rules: list[Cell]


class Rule(BaseModel):
    """A rule, with how many of all the plans miss it."""

    title: str
    rule: str
    missed: int


class Verdicts(Explained):
    """One page of plans against rules. `met` and `missed` count all the plans."""

    total: int
    met: int
    missed: int
    rules: list[Rule]
    plans: list[CheckedPlan]
    credit: str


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


@router.post("/check/table", response_model=Verdicts)
def check_table(context: Reader, params: Tabulating) -> Any:
    """The plans of a search against each rule of a brief: met, missed or cannot tell."""
    found = context.catalog.check(params.wanted(), params.q, **params.filters())
    if params.table:
        if len(found.results) > limits.EXPORTED_PLANS:
            raise UsageError(f"A download holds at most {limits.EXPORTED_PLANS:,} plans. Narrow the search.")
        return download(f"check.{params.table}", found.save)
    missed = Counter(index for result in found.results for index in result.missed)
    rows = [
        {"plan_id": each.plan_id, "missed": len(each.missed), "untold": len(each.untold), "result": each}
        for each in found.results
    ]

    def answer(page: Found) -> dict[str, Any]:
        plans = [
            {**row, "verdict": row["result"].verdict, "rules": row["result"].cells(found.rules)}
            for row in page
        ]
        return {
            **explanation(found.searched),
            "total": page.total,
            "notes": [*found.searched.notes, *found.untold_notes()],
            "plans": plans,
            "met": found.met,
            "missed": len(found.ids),
            "rules": [
                {"title": rule.title, "rule": str(rule), "missed": missed[index]}
                for index, rule in enumerate(found.rules)
            ],
            "credit": found.brief.credit,
        }

    return listed(params, "check", ("plan_id", "missed", "untold"), whole(rows), answer)


@router.post("/check/drawing", response_class=Svg)
def check_drawing(context: Reader, params: Marking) -> Response:
    """A plan as SVG, with its misses marked and numbered as `/check/table` lists them."""
    return Svg(context.catalog.draw_check(params.id, params.wanted()))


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
