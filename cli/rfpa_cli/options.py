"""The options that commands share, each declared once."""

from __future__ import annotations

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rfpa_catalog.errors import UsageError
from rfpa_catalog.plan import Plan
from rfpa_catalog.text import typed

if TYPE_CHECKING:
    from rfpa_catalog import Catalog
    from rfpa_catalog.search.filters import Filters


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
PlansArgument = Annotated[list[str] | None, typer.Argument(metavar="[PLAN]...", help="Plan ids.")]
ProjectOption = Annotated[str | None, typer.Option("--project", help="Only this project's plans.")]
FindOption = Annotated[
    str | None, typer.Option("--find", metavar="PHRASE", help="The plans that this finds.")
]
ProfileOption = Annotated[
    Path | None, typer.Option("--profile", help="An office's names, layers, units and north, in TOML.")
]
SchedulerOption = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Read the files on this Dask cluster.")
]
PlanArgument = Annotated[str, typer.Argument(metavar="PLAN", help="A plan's id, a file, or file#dwelling.")]
BedroomsOption = Annotated[
    str | None, typer.Option("--bedrooms", metavar="N|LOW:HIGH", help="Such as 2, 2:3 or 3:")
]
BathroomsOption = Annotated[str | None, typer.Option("--bathrooms", metavar="N|LOW:HIGH", help="WCs count.")]
BalconiesOption = Annotated[
    str | None, typer.Option("--balconies", metavar="N|LOW:HIGH", help="Terraces count.")
]
AreaOption = Annotated[
    str | None, typer.Option("--area", metavar="LOW:HIGH", help="In m², without balconies.")
]
CategoryOption = Annotated[str | None, typer.Option("--category", help="Such as 1-2-1-1-1 or 1-2-1-1-1/3/2.")]
WhereOption = Annotated[
    list[str] | None, typer.Option("--where", metavar="KEY=VALUE", help="A field, such as status=built.")
]


def open_catalog(catalog: str | None) -> Catalog:
    """The catalog that `--catalog` names. The driver is imported only now."""
    # The driver imports these if it can, to take their types as parameters. No command passes one, and they
    # would double the time of `rfpa find`.
    hidden = [name for name in ("pandas", "pyarrow") if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        from rfpa_catalog import Catalog
    finally:
        for name in hidden:
            del sys.modules[name]
    return Catalog.open(catalog)


def assignments(pairs: list[str] | None) -> dict[str, str]:
    """`key=value` arguments, split."""
    for pair in pairs or ():
        if "=" not in pair[1:]:
            raise UsageError(f"{pair!r} is not of the form key=value.")
    return dict(pair.split("=", 1) for pair in pairs or ())


def filters(
    bedrooms: str | None,
    bathrooms: str | None,
    balconies: str | None,
    area: str | None,
    project: str | None,
    category: str | None,
    where: list[str] | None,
) -> Filters:
    """The search options, as the library takes them."""
    return {
        "bedrooms": bedrooms,
        "bathrooms": bathrooms,
        "balconies": balconies,
        "area": area,
        "project": project,
        "category": category,
        "where": {key: typed(value) for key, value in assignments(where).items()},
    }


def plans_at(references: list[str], catalog: str | None) -> list[Plan]:
    """The plans that ids or files name. The database is opened only for ids."""
    from rfpa_catalog.references import plan_at

    found = [plan_at(reference, catalog) for reference in references]
    if all(isinstance(plan, Plan) for plan in found):
        return [plan for plan in found if isinstance(plan, Plan)]
    with open_catalog(catalog) as library:
        return [library.plan(plan) for plan in found]
