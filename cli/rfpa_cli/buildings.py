"""`rfpa buildings`, and how `rfpa show` prints a building."""

from typing import Annotated, Any

import typer

from rfpa_catalog.text import counted
from rfpa_cli.options import CatalogOption, Format, FormatOption, open_catalog
from rfpa_cli.output import TABLE_ROWS, note, print_record, print_rows

app = typer.Typer()
_FIGURES = ("plans", "flats_per_core", "net_to_gross", "unit_mix")
_FLOOR_COLUMNS = ("storey", "plans", "cores", "flats_per_core", "net_area", "gross_area", *_FIGURES[2:])
_PLAN_COLUMNS = ("plan_id", "storeys", "bedrooms", "area", "entered_from")


@app.command()
def buildings(
    project: Annotated[str | None, typer.Option(metavar="NAME", help="Only this project's.")] = None,
    catalog: CatalogOption = None,
    format: FormatOption = Format.table,
) -> None:
    """List the buildings, with their floors, unit mix, flats a core and net to gross.

    `rfpa show BUILDING -o key.svg` gives one floor by floor, and draws its key plan.
    """
    with open_catalog(catalog) as library:
        found = library.buildings(project=project, limit=TABLE_ROWS if format is Format.table else None)
    columns = ("building_id", "project", "name", "floors", *_FIGURES)
    rows = [_for_printing(row, format) for row in found]
    print_rows(rows, format, total=found.total, noun="building", columns=columns)
    if not found.total:
        note("Buildings come from files of whole floors. One stored earlier must be ingested again.")


def print_building(building: dict[str, Any], format: Format) -> None:
    """Print all of a building as JSON, its floors as CSV, or its figures, floors and plans as tables."""
    floors = [_for_printing(floor, format) for floor in building["floors"]]
    if format is Format.json:
        print_record(building, format)
    elif format is Format.csv:
        print_rows([{"building_id": building["building_id"], **floor} for floor in floors], format)
    else:
        whole = _for_printing(building, format) | {"plans": len(building["plans"])}
        print_record({key: whole[key] for key in ("building_id", "project", "name", *_FIGURES)}, format)
        for rows, noun, columns in (
            (floors, "floor", _FLOOR_COLUMNS),
            (building["plans"], "plan", _PLAN_COLUMNS),
        ):
            if building["plans"]:
                print()
                print_rows(rows, format, noun=noun, columns=columns, shown=len(rows))
    if building["untraced"]:
        note("No dwelling was found in its drawing. Run `rfpa serve`, and trace one from its page.")


def _for_printing(row: dict[str, Any], format: Format) -> dict[str, Any]:
    """A row with its unit mix in words, unless it is for JSON. A table adds there what has no size."""
    if format is Format.json:
        return row
    words = [f"{size}: {count}" for size, count in row["unit_mix"].items()]
    if format is Format.table:
        words += [f"{counted(row['needs_review'], 'plan')} to review"] * bool(row["needs_review"])
        words += ["no plan yet"] * row.get("untraced", False)
    return row | {"unit_mix": ", ".join(words)}
