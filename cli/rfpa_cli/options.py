"""The options that commands share, each declared once."""

from __future__ import annotations

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from rfpa_catalog.errors import UsageError

if TYPE_CHECKING:
    from rfpa_catalog import Catalog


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


def open_catalog(catalog: str | None) -> Catalog:
    """The catalog that `--catalog` names. The driver is imported only now."""
    from rfpa_catalog import Catalog

    return Catalog.open(catalog)


def assignments(pairs: list[str] | None) -> dict[str, str]:
    """`key=value` arguments, split."""
    for pair in pairs or ():
        if "=" not in pair[1:]:
            raise UsageError(f"{pair!r} is not of the form key=value.")
    return dict(pair.split("=", 1) for pair in pairs or ())


def typed(text: str) -> Any:
    """A number, truth value or list where the text is plainly one. `007` and `1.10` stay text."""
    try:
        value = json.loads(text)
    except ValueError:
        return text
    return value if isinstance(value, str | list | dict) or json.dumps(value) == text else text
