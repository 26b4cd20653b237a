"""The options that narrow a search, for every command that takes them."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer

from rfpa_catalog.text import typed
from rfpa_cli.options import ProjectOption, assignments

if TYPE_CHECKING:
    from rfpa_catalog.search.filters import Filters

FilterOptions: TypeAlias = "Filters"


def filtered(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer the options of `_filters` in place of a command's keyword-only parameter `filters`."""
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
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="A field, such as status=built.")
    ] = None,
) -> FilterOptions:
    return {
        "bedrooms": bedrooms,
        "bathrooms": bathrooms,
        "balconies": balconies,
        "area": area,
        "project": project,
        "category": category,
        "where": {key: typed(value) for key, value in assignments(where).items()},
    }
