"""`rfpa check` and `standards`."""

from pathlib import Path
from typing import Annotated

import typer

from rfpa_catalog.errors import UsageError
from rfpa_cli.options import (
    CatalogOption,
    FilterOptions,
    ForceOption,
    Format,
    FormatOption,
    PhraseArgument,
    open_catalog,
    with_search_options,
)
from rfpa_cli.output import check_files, note, note_search, print_rows, progress

app = typer.Typer()


@app.command()
@with_search_options
def check(
    phrase: PhraseArgument = None,
    *,
    brief: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Counts, doors, quadrants and sizes, in TOML.")
    ] = None,
    standard: Annotated[
        str | None, typer.Option(metavar="NAME", help="A brief that ships, such as ndss.")
    ] = None,
    verdicts: Annotated[
        bool, typer.Option("--verdicts", help="List every plan and rule: met, missed or cannot tell.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the verdicts: CSV or Excel.")
    ] = None,
    force: ForceOption = False,
    filters: FilterOptions,
    catalog: CatalogOption = None,
    format: FormatOption = Format.table,
) -> None:
    """List where stored plans miss a brief or a standard, and by how much.

    Example: rfpa check --standard ndss "two-bed plans in Mill Lane"
    """
    from rfpa_catalog.evaluation.brief import brief_or_standard

    if (brief is None) == (standard is None):
        raise UsageError("Give one of --brief FILE and --standard NAME. `rfpa standards` lists those.")
    wanted = brief_or_standard(brief, standard)
    check_files(output, force=force)
    with open_catalog(catalog) as library, progress("Checking"):
        found = library.check(wanted, " ".join(phrase or ()), **filters)
        if output:
            found.save(output, force=force)
    note_search(found)
    if verdicts:
        print_rows(
            [*found.verdicts()], format, noun="verdict", columns=("plan_id", "rule", "verdict", "reason")
        )
    else:
        print_rows(found, format, noun="shortfall", columns=("plan_id", "room", "measure", "by", "reason"))
    missed = len(found.ids)
    untold = len(found.results) - missed - found.met
    rest = f" Plans that miss nothing, but cannot tell a rule: {untold:,}." if untold else ""
    note(f"Plans that miss the brief: {missed:,}. Plans that meet it: {found.met:,}.{rest}")
    if output:
        note(f"Wrote {output}")


@app.command()
def standards(
    name: Annotated[str | None, typer.Argument(help="The one to print, as a brief to copy.")] = None,
    format: FormatOption = Format.table,
) -> None:
    """List the briefs that ship, or print one.

    Example: rfpa standards ndss > ours.toml
    """
    from rfpa_catalog.evaluation import brief

    rows = brief.standards(name)
    if name is not None and format is Format.table:
        print(rows[0]["brief"], end="")
    else:
        print_rows(rows, format, noun="standard", columns=("standard", "name"))
