"""`rfpa evaluate` and `figure`."""

from __future__ import annotations

import shlex
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rfpa_catalog.errors import UsageError
from rfpa_catalog.text import first_few, printable
from rfpa_cli.options import (
    CatalogOption,
    ForceOption,
    Format,
    LoaderOption,
    NorthOption,
    ProfileOption,
    SchedulerOption,
    TimeoutOption,
    open_catalog,
    plans_at,
)
from rfpa_cli.output import (
    TABLE_ROWS,
    check_files,
    note,
    print_rows,
    progress,
    table_lines,
    write_file,
)

if TYPE_CHECKING:
    from rfpa_catalog import Evaluation

app = typer.Typer()
_BRIEF = typer.Option("--brief", metavar="FILE", help="Counts, doors, quadrants and sizes, in TOML.")


class TableFormat(StrEnum):
    """How an evaluation is printed."""

    table = "table"
    json = "json"
    csv = "csv"
    latex = "latex"


@app.command()
def evaluate(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="PATH", help="Folders, zips or files: a row each.")
    ] = None,
    project: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A stored project, as a further row.")
    ] = None,
    rooms: Annotated[
        list[str] | None, typer.Option(metavar="TYPE=N,...", help="Such as living=1,bedroom=2.")
    ] = None,
    exact: Annotated[bool, typer.Option("--exact", help="No other types of room may be there.")] = False,
    brief: Annotated[Path | None, _BRIEF] = None,
    truth: Annotated[str | None, typer.Option(metavar="PATH", help="Ground truth, paired by name.")] = None,
    given: Annotated[
        str | None,
        typer.Option(
            metavar="WHAT,...",
            help="What a model had of its truth, and is held to: rooms, doors, walls, adjacency, quadrants "
            "or all. By default rooms,doors.",
        ),
    ] = None,
    train: Annotated[
        str | None, typer.Option(metavar="PATH", help="The training set, to find copies.")
    ] = None,
    reference: Annotated[str | None, typer.Option(metavar="PATH", help="A real set to compare with.")] = None,
    include: Annotated[
        list[str] | None, typer.Option(metavar="PATTERN", help="Only such files count, as in '*_out.png'.")
    ] = None,
    runs: Annotated[bool, typer.Option("--runs", help="Each path's subfolders are a model's runs.")] = False,
    equal: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Also count the categories expected in N plans.")
    ] = None,
    steps: Annotated[str, typer.Option(metavar="STEP,...", help="In order, by number or name.")] = "1,2,3,4",
    parallel: Annotated[bool, typer.Option("--parallel", help="Take every step on all plans.")] = False,
    rough: Annotated[bool, typer.Option("--rough", help="RFP-GED β from the ground truth, not α.")] = False,
    doors_only: Annotated[bool, typer.Option("--doors-only", help="Ignore shared walls.")] = False,
    baselines: Annotated[
        str,
        typer.Option(metavar="NAME,...", help="With --truth: ged, iou, psnr, ssim, ssig or all; and fid."),
    ] = "",
    explain: Annotated[
        str | None, typer.Option(metavar="PLAN", help="Say instead which step this plan fails, and why.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a report with drawings.")
    ] = None,
    funnel: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw the funnel, as SVG or PDF.")
    ] = None,
    categories: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw the categories' shares, as SVG or PDF.")
    ] = None,
    north: NorthOption = None,
    profile: ProfileOption = None,
    loader: LoaderOption = None,
    timeout: TimeoutOption = None,
    scheduler: SchedulerOption = None,
    force: ForceOption = False,
    catalog: CatalogOption = None,
    format: Annotated[TableFormat, typer.Option("--format", help="How to print it.")] = TableFormat.table,
) -> None:
    """Score sets of plans for accuracy and diversity.

    A set may be a generator's output or a stored project. Files need no database.

    \b
    rfpa evaluate run1 run2 --rooms living=1,bedroom=2,bathroom=1,kitchen=1,balcony=1 --exact
    rfpa evaluate run1 --brief two-bed.toml --html report.html
    rfpa evaluate run1 --truth real --baselines all --format latex
    rfpa evaluate model --runs --train rplan/train --reference rplan/test --funnel funnel.pdf
    """
    from rfpa_catalog import evaluate

    _check_figure_files(funnel, categories)
    check_files(html, funnel, categories, force=force)
    if explain is not None and format is TableFormat.latex:
        raise UsageError("--explain prints as a table, JSON or CSV.")
    sets: list[Any] = list(paths or ())
    if project:
        with open_catalog(catalog) as library:
            for name in project:
                where = ("--catalog", catalog) if catalog and name == project[-1] else ()
                sets.append(library.plan_set(name)._replace(arguments=("--project", name, *where)))
    with progress("Evaluating") as show:
        result = evaluate(
            *sets,
            rooms=",".join(rooms) if rooms else None,
            exact=exact,
            brief=brief,
            truth=truth,
            given=given,
            train=train,
            reference=reference,
            include=include or (),
            runs=runs,
            equal=equal,
            steps=steps,
            parallel=parallel,
            rough=rough,
            doors_only=doors_only,
            baselines=baselines,
            north=north,
            profile=profile,
            loader=loader,
            scheduler=scheduler,
            timeout=timeout,
            progress=show,
        )
    note(str(result.method))
    if len(result) > 2 and all(row["plans"] == 1 for row in result):
        note("Each path is a set of its own. To evaluate these plans together, give their folder.")
    if explain is None:
        _print_evaluation(result, format)
    else:
        _print_explanation(result, explain, Format(format))
    if html:
        write_file(html, result.html(), force=force)
    for path, plot in (funnel, result.plot_funnel), (categories, result.plot_categories):
        if path:
            plot(path, force=force)
            note(f"Wrote {path}")


@app.command()
def figure(
    plans: Annotated[
        list[str], typer.Argument(metavar="A B [A B]...", help="Pairs of plans: ids, files or file#dwelling.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="An SVG or a PDF.")],
    force: ForceOption = False,
    catalog: CatalogOption = None,
) -> None:
    """Draw pairs of plans with their scores, as the paper's figures 6 and 7 do.

    Example: rfpa figure real/1.png run1/1.png real/2.png run1/2.png -o pairs.pdf
    """
    if len(plans) % 2:
        raise UsageError(f"Give the plans in pairs. {plans[-1]} has no partner.")
    _check_figure_files(output)
    check_files(output, force=force)
    from rfpa_catalog import plot_pairs

    found = plans_at(plans, catalog)
    where = ["--catalog", catalog] if catalog else []
    command = shlex.join(["rfpa", "figure", *plans, *where, "-o", f"pairs{output.suffix.lower()}"])
    plot_pairs(zip(found[::2], found[1::2], strict=True), output, force=force, command=command)
    note(f"Wrote {output}")


def _check_figure_files(*paths: Path | None) -> None:
    for path in filter(None, paths):
        if path.suffix.lower() not in (".svg", ".pdf"):
            raise UsageError(f"A figure is an SVG or a PDF, so name it {path.stem}.svg or {path.stem}.pdf.")


def _print_explanation(result: Evaluation, plan: str, format: Format) -> None:
    rows = result.explain(plan)
    line = result.provenance.line_with(["--explain", plan, "--format", format], "")
    about = {} if format is Format.table else result.provenance.columns(line)
    print_rows([row | about for row in rows], format, noun="step", shown=len(rows))
    if format is Format.table:
        print(result.provenance.versions, printable(line), sep="\n")


def _print_evaluation(result: Evaluation, format: TableFormat) -> None:
    if format is TableFormat.latex:
        print(result.latex(), end="")
    elif format is TableFormat.table:
        for table in result.tables():
            print(table.title, *table_lines(table.lines(), list(table.cells[0])), "", sep="\n")
        print(
            *result.legend(), result.provenance.versions, printable(result.provenance.line("table")), sep="\n"
        )
    else:
        print_rows(result.figures() if format is TableFormat.csv else list(result), Format(format))
    for row in result:
        lines = [f"{row['name']}: {line}" for line in row["notes"]]
        if copies := row.get("copies"):
            listed = first_few(copies, lambda copy: f"{copy['plan']} of {copy['original']}")
            lines.append(f"{row['name']}: Copies: {listed}. --html draws them beside their originals.")
        unreadable = [f"{row['name']}: {each['plan']}: {each['reason']}" for each in row["unreadable"]]
        warnings = [f"{each['source']}: {each['message']}" for each in row["warnings"]]
        for kind, items in ("Unreadable", unreadable), ("Warning", warnings):
            lines += [f"{kind}: {item}" for item in items[:TABLE_ROWS]]
            if more := items[TABLE_ROWS:]:
                lines.append(f"{kind}: {len(more):,} more; --format json gives all.")
        for line in lines:
            note(line)
