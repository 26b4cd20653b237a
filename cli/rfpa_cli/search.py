"""`rfpa find`, `query`, `categorize` and `projects`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from rfpa_catalog.errors import UsageError
from rfpa_catalog.text import parse_value, printable
from rfpa_cli.options import (
    CatalogOption,
    FilterOptions,
    FindOption,
    ForceOption,
    Format,
    FormatOption,
    LimitOption,
    OffsetOption,
    PhraseArgument,
    ProjectOption,
    SortOption,
    open_catalog,
    plans_at,
    split_assignments,
    with_search_options,
)
from rfpa_cli.output import (
    PLAN_COLUMNS,
    TABLE_ROWS,
    check_files,
    note,
    note_search,
    print_rows,
    progress,
    write_file,
)

app = typer.Typer()
GALLERY_PLANS = 500
_BRANCHES_SHOWN = {"program": 12, "graph": 3, "location": 2}  # shown within each parent, by level


@app.command()
@with_search_options
def find(
    phrase: PhraseArgument = None,
    *,
    filters: FilterOptions,
    sort: SortOption = None,
    limit: LimitOption = None,
    offset: OffsetOption = 0,
    one_per_type: Annotated[bool, typer.Option("--one-per-type", help="Leave out copies.")] = False,
    cypher: Annotated[bool, typer.Option("--cypher", help="Print the query instead of running it.")] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a gallery of drawings.")
    ] = None,
    force: ForceOption = False,
    catalog: CatalogOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Find plans by a phrase, by options, or both. It says how it read the phrase.

    \b
    rfpa find "two-bed plans with south balcony"
    rfpa find "studio or 1 bed, under 500 sq ft, without balcony"
    rfpa find "at least three bedrooms and a west-facing living room in Mill Lane"
    rfpa find --bedrooms 2 --area 60:75 --html two-beds.html

    \b
    Counts      2 bed, 2-4 bed, studio, 2B4P, 3 BHK, 2.5 bath, no balcony
    One room    master bedroom with en-suite, balcony off the living room
    Each room   all bedrooms over 12 m², every bathroom has a window
    Directions  south balcony, south-facing living room, corner flat
    Sizes       60-75 m², GIA over 70, living room 3.5 m wide, smallest 2 bed
    Building    house, maisonette, ground floor, bedroom next to a lift
    Layout      en-suite, dual aspect, and the others of `rfpa query --list`
    Names       in PROJECT, status built, year over 2015, needs review

    A comma ends the reach of "no", "without" and "or".
    """
    check_files(html, force=force)
    if cypher and one_per_type:
        raise UsageError("Types are told apart outside the database, so --one-per-type has no --cypher.")
    words = " ".join(phrase or ())
    with open_catalog(catalog) as library:
        if cypher:
            print(library.cypher(words, order=sort, **filters))
            return
        first = (GALLERY_PLANS if html else TABLE_ROWS) if format is Format.table else None
        sorted_by = [] if (by := (sort or "id").removeprefix("-")) in ("id", "category") else [by]
        found = library.find(
            words,
            order=sort,
            limit=first if limit is None else limit,
            offset=offset,
            one_per_type=one_per_type,
            also=[*sorted_by, *(library.fields() if format is Format.csv else ())],
            **filters,
        )
        note_search(found)
        columns = list(dict.fromkeys([*PLAN_COLUMNS, *sorted_by]))
        print_rows(found, format, total=found.total, noun="plan", columns=columns, shown=limit or TABLE_ROWS)
        if not found.total and not library.projects():
            note("This catalog is empty. `rfpa ingest PATH` fills it, and --catalog names another.")
        if html:
            ids = found.ids[: limit or GALLERY_PLANS]
            part = f"; the first {len(ids):,} of {found.total:,}" if len(ids) < found.total else ""
            write_file(
                html, library.gallery(ids, title=words or "Plans", subtitle=found.reading + part), force=force
            )
            if part:
                note(f"The gallery has {part[2:]}; --limit sets how many.")


@app.command()
@with_search_options
def query(
    text: Annotated[str | None, typer.Argument(metavar="QUERY", help="Cypher, or a query's name.")] = None,
    *,
    parameter: Annotated[
        list[str] | None, typer.Option("--param", "-p", metavar="KEY=VALUE", help="A value for $KEY.")
    ] = None,
    find: FindOption = None,
    filters: FilterOptions,
    sort: SortOption = None,
    limit: LimitOption = None,
    offset: OffsetOption = 0,
    write: Annotated[bool, typer.Option("--write", help="Allow it to change the database.")] = False,
    iou_to: Annotated[
        str | None, typer.Option(metavar="PLAN", help="Add rfp_iou to each row that has a plan_id.")
    ] = None,
    list_: Annotated[bool, typer.Option("--list", help="List the named queries.")] = False,
    catalog: CatalogOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Run Cypher, or a named query. It only reads, unless --write.

    A named query also takes a search, --sort and --offset.

    \b
    rfpa query 'MATCH (p:Plan:TwoBed) WHERE p.area > $m RETURN p.plan_id' -p m=70
    rfpa query dual_aspect -p angle=150 --find "2 bed" --sort -area
    """
    if list_:
        from rfpa_catalog.search.named_queries import named_queries

        queries = [
            {
                "name": each.name,
                "answers": each.answers,
                "phrase": next(iter(each.words), None),
                "parameters": [f"{key}={value.default:g}" for key, value in each.parameters.items()],
            }
            for each in named_queries().values()
        ]
        print_rows(queries, format, noun="name", shown=len(queries))
        return
    if not text:
        raise UsageError("Give Cypher or the name of a query. `rfpa query --list` lists the names.")
    parameters = {key: parse_value(value) for key, value in split_assignments(parameter).items()}
    reference = plans_at([iou_to], catalog)[0] if iou_to else None
    with open_catalog(catalog) as library:
        page: dict[str, Any] = {"order": sort, "limit": limit, "offset": offset}
        rows = library.query_rows(
            text, parameters, write=write, iou_to=reference, phrase=find or "", **page, **filters
        )
    note_search(rows)
    print_rows(rows, format, total=rows.total, shown=limit or TABLE_ROWS)


@app.command()
def categorize(
    project: ProjectOption = None,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="First recompute it from the stored rooms.")
    ] = False,
    catalog: CatalogOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Show the program → graph → location tree in plain words."""
    with open_catalog(catalog) as library, progress("Categorising") as show:
        rows = library.categorize(project=project, refresh=refresh, progress=lambda done: show(f"{done:,}"))
    if format is Format.table:
        _print_tree(rows)
    else:
        print_rows(rows, format)


@app.command()
def projects(catalog: CatalogOption = None, format: FormatOption = Format.table) -> None:
    """List the projects, with how many plans each has."""
    with open_catalog(catalog) as library:
        rows = [{"project": name, "plans": plans} for name, plans in library.projects().items()]
    print_rows(rows, format, noun="project", shown=len(rows))


def _print_tree(rows: list[dict[str, Any]]) -> None:
    """The fullest branches, and the totals."""
    shown = {"": 0}
    for row in rows:
        parent = row["category"].rpartition("/")[0]
        if shown.get(parent, _BRANCHES_SHOWN[row["level"]]) < _BRANCHES_SHOWN[row["level"]]:
            shown[parent] += 1
            shown[row["category"]] = 0
            indent = "  " * row["category"].count("/")
            print(f"{indent}{row['category']} ({row['plans']:,})  {printable(row['description'])}")
    totals = ", ".join(
        f"{sum(row['level'] == level for row in rows):,} {level}s" for level in _BRANCHES_SHOWN
    )
    plans = sum(row["plans"] for row in rows if row["level"] == "program")
    more = "; the fullest are shown, and --format csv or json gives all" if len(shown) <= len(rows) else ""
    print(f"{plans:,} plans in {totals}{more}")
