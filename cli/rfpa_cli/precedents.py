"""`rfpa similar`, `types` and `fit`."""

from pathlib import Path
from typing import Annotated

import typer

from rfpa_catalog.errors import UsageError
from rfpa_cli.options import (
    CatalogOption,
    FilterOptions,
    FindOption,
    ForceOption,
    Format,
    FormatOption,
    PhraseArgument,
    PlanArgument,
    check_svg_path,
    open_catalog,
    with_search_options,
    without_blas,
)
from rfpa_cli.output import PLAN_COLUMNS, TABLE_ROWS, check_files, note, note_search, print_rows, write_file

app = typer.Typer()
_SIMILAR_COLUMNS = ("plan_id", "room_difference", "rfp_ged", "same_location", "rfp_iou", "difference")
_DIFFERENCES_SHOWN = 3  # in a row of the table
_TYPE_COLUMNS = ("plan_id", "instances", *PLAN_COLUMNS[1:])
_FIT_COLUMNS = ("plan_id", "overlap", "width", "depth", "turn", "mirrored", "bedrooms", "bathrooms", "area")


@app.command()
@with_search_options
def similar(
    plan: PlanArgument,
    k: Annotated[int, typer.Option("-k", min=1, metavar="N", help="How many plans.")] = 10,
    any_orientation: Annotated[
        bool, typer.Option("--any-orientation", help="Let plans be turned and mirrored to match.")
    ] = False,
    one_per_type: Annotated[
        bool, typer.Option("--one-per-type", help="Give only the nearest of a type's copies.")
    ] = False,
    find: FindOption = None,
    *,
    filters: FilterOptions,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a gallery, nearest first.")
    ] = None,
    force: ForceOption = False,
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

    check_files(html, force=force)
    reference = plan_at(plan, catalog)
    with open_catalog(catalog) as library, without_blas():
        found = library.similar(
            reference, find or "", k=k, any_orientation=any_orientation, one_per_type=one_per_type, **filters
        )
    note_search(found)
    shortened = [{**row, "difference": _first_differences(row["difference"])} for row in found]
    columns = ("plan_id", *["instances"] * one_per_type, *_SIMILAR_COLUMNS[1:])
    print_rows(shortened if format is Format.table else found, format, noun="plan", columns=columns, shown=k)
    if html:
        from rfpa_catalog.drawing.gallery import ranking_page

        page = ranking_page(found.reference, found.plans, found, reading=found.reading, notes=found.notes)
        write_file(html, page, force=force)


def _first_differences(difference: str) -> str:
    clauses = difference.split("; ")
    more = len(clauses) - _DIFFERENCES_SHOWN
    return "; ".join(clauses[:_DIFFERENCES_SHOWN]) + (f" (+{more} more)" if more > 0 else "")


@app.command()
@with_search_options
def types(
    phrase: PhraseArgument = None,
    of: Annotated[str | None, typer.Option(metavar="PLAN", help="List this plan's copies instead.")] = None,
    *,
    filters: FilterOptions,
    limit: Annotated[
        int | None, typer.Option(min=0, max=10**9, metavar="N", help="At most this many types.")
    ] = None,
    catalog: CatalogOption = None,
    format: FormatOption = Format.table,
) -> None:
    """List the flat types, most used first. Copies that are moved, turned or mirrored are one type.

    \b
    rfpa types
    rfpa types "two-bed plans" --project "Mill Lane"
    rfpa types --of "Mill Lane/block-a.ifc#A"
    """
    if of is not None and (phrase or limit is not None or any(filters.values())):
        raise UsageError("--of lists all of one plan's copies, so it takes no phrase, filter or limit.")
    first = TABLE_ROWS if format is Format.table and limit is None else limit
    with open_catalog(catalog) as library, without_blas():
        if of is None:
            found = library.types(" ".join(phrase or ()), limit=first, **filters)
        else:
            found = library.instances(of)
    note_search(found)
    noun, columns = ("type", _TYPE_COLUMNS) if of is None else ("plan", PLAN_COLUMNS)
    print_rows(found, format, total=found.total, noun=noun, columns=columns, shown=limit or TABLE_ROWS)


@app.command()
@with_search_options
def fit(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="OUTLINE PHRASE", help="Such as 8x10 or plot.dxf, then which plans."),
    ] = None,
    width: Annotated[float | None, typer.Option(metavar="M", help="West to east, in metres.")] = None,
    depth: Annotated[float | None, typer.Option(metavar="M", help="South to north, in metres.")] = None,
    outline: Annotated[
        str | None, typer.Option(metavar="FILE[#LAYER]", help="A closed line in a DXF, DWG or GeoJSON file.")
    ] = None,
    unit: Annotated[str | None, typer.Option(metavar="mm|cm|m|in|ft", help="The outline's unit.")] = None,
    entrance: Annotated[str | None, typer.Option(metavar="SIDE", help="The way the entrance faces.")] = None,
    windows: Annotated[
        list[str] | None, typer.Option(metavar="SIDES", help="The sides that may have windows, such as N,S.")
    ] = None,
    k: Annotated[
        int, typer.Option("-k", "--limit", min=0, max=10**9, metavar="N", help="How many plans.")
    ] = 20,
    *,
    filters: FilterOptions,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw each plan over the outline.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.svg", help="Also draw the best.")
    ] = None,
    force: ForceOption = False,
    catalog: CatalogOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Find the plans that fit an outline.

    They may be turned or mirrored. Those that fill most of it come first.

    \b
    rfpa fit 8x10
    rfpa fit --width 8 --depth 10 "two-bed with balcony" --entrance north --windows south,east
    rfpa fit --outline plot.dxf --html fits.html
    """
    from rfpa_catalog.reading.outline import outline_of

    check_svg_path(output)
    check_files(html, output, force=force)
    given, phrase = _outline_and_phrase(words or [], width, depth, outline)
    polygon = outline_of(given, unit=unit)
    with open_catalog(catalog) as library:
        found = library.fit(polygon, phrase, entrance=entrance, windows=windows or (), k=k, **filters)
        plans = library.plans(found.ids[: None if html else bool(output)])
    note_search(found)
    print_rows(found, format, noun="plan", columns=_FIT_COLUMNS, shown=k)
    if len(found) == k:
        note("More may fit; -k sets how many are listed.")
    if html or output:
        from rfpa_catalog.drawing.fitting import draw_fit, fit_page

        if html:
            write_file(html, fit_page(plans, polygon, found, subtitle=found.reading), force=force)
        if output and found:
            write_file(output, draw_fit(plans[0], polygon, found[0]), force=force)
        elif output:
            note(f"No plan fits, so {output} was not written.")


def _outline_and_phrase(
    words: list[str], width: float | None, depth: float | None, file: str | None
) -> tuple[str | tuple[float, float], str]:
    """The first argument is the outline, unless options give it."""
    if file is not None and (width, depth) != (None, None):
        raise UsageError("Give --outline, or --width and --depth, but not both.")
    if file is not None:
        return file, " ".join(words)
    if width is not None and depth is not None:
        return (width, depth), " ".join(words)
    if (width, depth) != (None, None):
        raise UsageError(f"Give {'--width' if width is None else '--depth'} too.")
    if not words:
        raise UsageError("Give an outline: `rfpa fit 8x10`, --width and --depth, or a DXF or GeoJSON file.")
    taken = 3 if words[1:2] in (["x"], ["×"]) else 1
    return "".join(words[:taken]), " ".join(words[taken:])
