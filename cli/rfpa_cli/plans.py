"""`rfpa show` and `compare`."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rfpa_catalog.errors import NotFoundError, UsageError
from rfpa_catalog.plan import Plan
from rfpa_catalog.text import printable
from rfpa_cli.buildings import print_building
from rfpa_cli.options import (
    CatalogOption,
    DrawingOption,
    ForceOption,
    Format,
    FormatOption,
    check_svg_path,
    open_catalog,
    plans_at,
    without_blas,
)
from rfpa_cli.output import check_files, note, print_record, print_rows, write_file

if TYPE_CHECKING:
    from rfpa_catalog import Catalog

app = typer.Typer()
_SUMMARY = ("plan_id", "category", "program", "bedrooms", "area", "north", "north_source", "source")
_MEASURES = ("gia", "bedspaces", "wcs")
_POSITION = ("entrance_floor", "entered_from", "flats_per_core")


@app.command()
def show(
    plan: Annotated[
        str,
        typer.Argument(metavar="PLAN|BUILDING", help="A plan's id, a file, file#dwelling, or a building."),
    ],
    output: DrawingOption = None,
    graph: Annotated[bool, typer.Option("--graph", help="Lay the room graph over the drawing.")] = False,
    quadrants: Annotated[bool, typer.Option("--quadrants", help="Lay the quadrants over it.")] = False,
    force: ForceOption = False,
    catalog: CatalogOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Show a plan's rooms, links and quadrants, and draw it; or a building's floors and key plan.

    A building is named by its id from `rfpa buildings`, or as PROJECT/NAME.

    Example: rfpa show "Mill Lane/block-a.ifc#A" -o flat-a.svg --graph
    """
    from rfpa_catalog.references import plan_at

    check_svg_path(output)
    check_files(output, force=force)
    found = plan_at(plan, catalog, or_building=True)
    if isinstance(found, Plan):
        from rfpa_catalog import schedule_of

        schedule = schedule_of(found)
    else:
        with open_catalog(catalog) as library:
            if building := _building_called(library, found):
                if graph or quadrants:
                    raise UsageError("--graph and --quadrants are for a plan, and this is a building.")
                print_building(building, format)
                if output:
                    write_file(output, library.key_plan(found), force=force)
                return
            schedule, found = library.show(found), library.plan(found)
    if format is Format.json:
        print_record(schedule, format)
    elif format is Format.csv:
        print_rows(schedule["rooms"], format)
    else:
        _print_schedule(schedule)
    if output:
        from rfpa_catalog import draw

        write_file(output, draw(found, graph=graph, quadrants=quadrants), force=force)


@app.command()
def compare(
    a: Annotated[str, typer.Argument(metavar="A", help="A plan's id, a file, or file#dwelling.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Another.")],
    doors_only: Annotated[bool, typer.Option("--doors-only", help="Ignore shared walls.")] = False,
    output: DrawingOption = None,
    force: ForceOption = False,
    catalog: CatalogOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Compare two plans.

    It gives their programs, graphs and locations, RFP-GED and RFP-IoU. Files need no database.

    Example: rfpa compare option-1.dxf option-2.dxf
    """
    from rfpa_catalog import compare
    from rfpa_catalog.search.differences import differences

    check_svg_path(output)
    check_files(output, force=force)
    plans = plans_at([a, b], catalog)
    with without_blas():
        result = compare(*plans, doors_only=doors_only).to_dict()
    result["differences"] = differences(*plans)
    for warning in result["warnings"]:
        note(f"Warning: {warning}")
    if format is Format.table:
        print_record({key: value for key, value in result.items() if not isinstance(value, list)}, format)
        print()
        print_rows(result["rooms"], format, noun="room", shown=len(result["rooms"]))
        if result["differences"]:
            print(printable(f"In the second: {'; '.join(result['differences'])}."))
    else:
        print_record(result, format)
    if output:
        from rfpa_catalog.drawing.comparison import draw_comparison

        write_file(output, draw_comparison(*plans), force=force)


def _building_called(library: "Catalog", name: str) -> dict[str, Any] | None:
    """The building that a name means, unless it is a plan's."""
    with suppress(NotFoundError):
        return None if name in library else library.building(name)
    return None


def _print_schedule(schedule: dict[str, Any]) -> None:
    summary = {key: schedule[key] for key in (*_SUMMARY, *_POSITION) if key in schedule}
    summary |= {key: schedule[key] for key in _MEASURES if schedule[key] is not None}
    review = {"review": "; ".join(schedule["review"])} if schedule["review"] else {}
    print_record(summary | review | schedule["fields"], Format.table)
    print()
    rooms = schedule["rooms"]
    rows = [{"#": number, **room, "doors to": [], "walls with": []} for number, room in enumerate(rooms, 1)]
    for link in schedule["links"]:
        for here, there in ((link["a"], link["b"]), (link["b"], link["a"])):
            rows[here]["doors to" if link["type"] == "DOOR" else "walls with"].append(there + 1)
    compass = ("quadrant", "facing") if schedule["north"] is not None else ()
    optional = ("subtype", "clear_width", "bedspaces", "height")
    measures = (key for key in optional if any(room[key] is not None for room in rooms))
    columns = ("#", "name", "type", "storey", "area", *measures, *compass, "doors to", "walls with")
    print_rows(rows, Format.table, noun="room", columns=columns, shown=len(rows))
    if not compass:
        note("North is unknown, so no directions are shown. Set it with `rfpa set PLAN --north DEG`.")
