"""The options that commands share, each declared once."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from enum import StrEnum
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rfpa_catalog.errors import UsageError
from rfpa_catalog.plan import Plan

if TYPE_CHECKING:
    from rfpa_catalog import Catalog, Filters

    FilterOptions = Filters
else:
    FilterOptions = dict  # signatures are evaluated at start-up, which must not import the search


class Format(StrEnum):
    """How data is printed."""

    table = "table"
    json = "json"
    csv = "csv"


CatalogOption = Annotated[
    str | None,
    typer.Option(
        "--catalog",
        envvar="RFPA_CATALOG",
        metavar="FOLDER|ADDRESS",
        help="A folder for a private database, or a bolt:// or neo4j:// address.",
    ),
]
FormatOption = Annotated[
    Format, typer.Option("--format", help="A table shows the first rows; the others all.")
]
PlansArgument = Annotated[list[str] | None, typer.Argument(metavar="PLAN", help="Plan ids.")]
ProjectOption = Annotated[
    str | None, typer.Option("--project", metavar="NAME", help="Only this project's plans.")
]
FindOption = Annotated[
    str | None, typer.Option("--find", metavar="PHRASE", help="The plans that this finds.")
]
ProfileOption = Annotated[
    Path | None,
    typer.Option("--profile", metavar="FILE", help="An office's names, layers, units and north, in TOML."),
]
SchedulerOption = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Read the files on this Dask cluster.")
]
PlanArgument = Annotated[str, typer.Argument(metavar="PLAN", help="A plan's id, a file, or file#dwelling.")]
PhraseArgument = Annotated[
    list[str] | None, typer.Argument(metavar="PHRASE", help='Which plans, such as "two-bed with balcony".')
]
NorthOption = Annotated[
    float | None, typer.Option(metavar="DEG", help="Where north is, clockwise from up the drawing.")
]
LoaderOption = Annotated[str | None, typer.Option(metavar="NAME", help="Read every file with this loader.")]
TimeoutOption = Annotated[
    float | None, typer.Option(min=1, metavar="SECONDS", help="The time that one file may take.")
]
DrawingOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE.svg", help="Also draw it.")
]
SortOption = Annotated[
    str | None, typer.Option("--sort", metavar="COLUMN", help="Such as area, or -area for the largest first.")
]
LimitOption = Annotated[
    int | None, typer.Option("--limit", min=0, max=10**9, metavar="N", help="At most N rows.")
]
OffsetOption = Annotated[
    int, typer.Option("--offset", min=0, max=10**9, metavar="N", help="Skip the first N rows.")
]
ForceOption = Annotated[
    bool, typer.Option("--force", help="Replace the output file even if it is not rfpa's own, unchanged.")
]


def with_search_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the search options of `_filters`, which it receives as one keyword, `filters`."""
    options = signature(_filters, eval_str=True).parameters

    @wraps(command)
    def run(**values: Any) -> None:
        filters = _filters(**{name: values.pop(name) for name in options})
        command(filters=filters, **values)

    own = signature(command, eval_str=True)
    parameters = list(own.parameters.values())
    place = list(own.parameters).index("filters")
    parameters[place : place + 1] = options.values()
    run.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _filters(
    *,
    bedrooms: Annotated[str | None, typer.Option(metavar="N|LOW:HIGH", help="Such as 2, 2:3 or 3:")] = None,
    bathrooms: Annotated[str | None, typer.Option(metavar="N|LOW:HIGH", help="WCs count.")] = None,
    balconies: Annotated[str | None, typer.Option(metavar="N|LOW:HIGH", help="Terraces count.")] = None,
    area: Annotated[str | None, typer.Option(metavar="LOW:HIGH", help="In m², without balconies.")] = None,
    project: ProjectOption = None,
    category: Annotated[
        str | None, typer.Option(metavar="CODE", help="Such as 1-2-1-1-1 or 1-2-1-1-1/3/2.")
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE", help="A field, as in status=built, cost=200:250 or 'done>=2021-06'."
        ),
    ] = None,
    condition: Annotated[
        list[str] | None, typer.Option(metavar="PHRASE", help="One more phrase, which is read by itself.")
    ] = None,
) -> FilterOptions:
    sizes: Filters = {"bedrooms": bedrooms, "bathrooms": bathrooms, "balconies": balconies, "area": area}
    return {**sizes, "project": project, "category": category, "where": where, "conditions": condition}


def open_catalog(catalog: str | None, *, wait_for_restart: bool = True) -> Catalog:
    """The catalog that `--catalog` names. The driver is imported only now."""
    # The driver imports these if it can, to take their types as parameters. No command passes one, and they
    # would double the time of `rfpa find`.
    with _blocked_imports("pandas", "pyarrow"):
        from rfpa_catalog import Catalog
    return Catalog.open(catalog, wait_for_restart=wait_for_restart)


def without_blas() -> AbstractContextManager[None]:
    """Keep numba from importing scipy.linalg in search of a BLAS, which the metrics do not use."""
    return _blocked_imports("scipy.linalg.cython_blas")


def split_assignments(pairs: list[str] | None) -> dict[str, str]:
    """`key=value` arguments, split."""
    for pair in pairs or ():
        if "=" not in pair[1:]:
            raise UsageError(f"{pair!r} is not of the form key=value.")
    return dict(pair.split("=", 1) for pair in pairs or ())


def plans_at(references: list[str], catalog: str | None) -> list[Plan]:
    """The plans that ids or files name. The database is opened only for ids."""
    from rfpa_catalog.references import plan_at

    found = [plan_at(reference, catalog) for reference in references]
    if all(isinstance(plan, Plan) for plan in found):
        return [plan for plan in found if isinstance(plan, Plan)]
    with open_catalog(catalog) as library:
        return [library.plan(plan) for plan in found]


def check_svg_path(output: Path | None) -> None:
    """Refuse an `-o` that names no SVG."""
    if output and output.suffix.lower() != ".svg":
        raise UsageError(f"-o writes an SVG, so name it {output.stem}.svg.")


@contextmanager
def _blocked_imports(*modules: str) -> Iterator[None]:
    """Within the block, importing any of these modules fails, unless it is already loaded."""
    hidden = [name for name in modules if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
