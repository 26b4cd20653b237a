"""The page of `rfpa similar`: one plan, then the plans nearest to it in their order."""

from collections.abc import Mapping, Sequence
from typing import Any

from rfpa_catalog.drawing.dwelling import draw
from rfpa_catalog.drawing.gallery import bedrooms_in_words
from rfpa_catalog.drawing.page import render
from rfpa_catalog.plan import Plan


def ranking_page(
    reference: Plan,
    plans: Sequence[Plan],
    rows: Sequence[Mapping[str, Any]],
    *,
    reading: str = "all plans",
    notes: Sequence[str] = (),
) -> str:
    """One self-contained HTML page. `rows` are those of `Catalog.similar`, one for each of `plans`."""
    name = reference.plan_id or reference.dwelling or "this plan"
    return render(
        "ranking.html",
        title=f"Plans like {name}",
        subtitle=f"Nearest first: {reading}",
        figures={"plan": len(plans)},
        name=name,
        reference=reference,
        results=list(zip(plans, rows, strict=True)),
        notes=notes,
        draw=draw,
        bedrooms=bedrooms_in_words,
    )
