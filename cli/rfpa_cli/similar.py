"""`rfpa similar`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from rfpa_cli.filters import FilterOptions, filtered
from rfpa_cli.options import (
    CatalogOption,
    FindOption,
    Format,
    FormatOption,
    PlanArgument,
    open_catalog,
    without_blas,
)
from rfpa_cli.output import note_search, print_rows, write_file

app = typer.Typer()
COLUMNS = ("plan_id", "room_difference", "rfp_ged", "same_location", "rfp_iou", "difference")
GIST = 3  # differences in a row of the table


@app.command()
@filtered
def similar(
    plan: PlanArgument,
    k: Annotated[int, typer.Option("-k", min=1, metavar="N", help="How many plans.")] = 10,
    any_orientation: Annotated[
        bool, typer.Option("--any-orientation", help="Let plans be turned and mirrored to match.")
    ] = False,
    find: FindOption = None,
    *,
    filters: FilterOptions,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a gallery, nearest first.")
    ] = None,
    catalog: CatalogOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Find the plans nearest to one, and say how each differs.

    Nearest is by rooms, then by doors and walls (RFP-GED), then by where the rooms lie, then by their shapes
    (RFP-IoU). A table gives each plan's first differences; JSON, CSV and the gallery give all.

    \b
    rfpa similar "Mill Lane/block-a.ifc#A" -k 5
    rfpa similar sketch.dxf --any-orientation --find "south balcony" --html precedents.html
    """
    from rfpa_catalog.references import plan_at

    reference = plan_at(plan, catalog)
    with open_catalog(catalog) as library, without_blas():
        found = library.similar(reference, find or "", k=k, any_orientation=any_orientation, **filters)
    note_search(found)
    rows = (
        [{**row, "difference": _gist(row["difference"])} for row in found]
        if format is Format.table
        else found
    )
    print_rows(rows, format, noun="plan", columns=COLUMNS, shown=k)
    if html:
        from rfpa_catalog.drawing.ranking import ranking_page

        page = ranking_page(found.reference, found.plans, found, reading=found.reading, notes=found.notes)
        write_file(html, page)


def _gist(difference: str) -> str:
    clauses = difference.split("; ")
    return "; ".join(clauses[:GIST]) + f" (+{len(clauses) - GIST} more)" * (len(clauses) > GIST)
