"""`rfpa edit`."""

from typing import Annotated, Any

import typer

from rfpa_catalog.errors import UsageError
from rfpa_catalog.text import printable
from rfpa_cli.options import CatalogOption, Format, FormatOption, open_catalog
from rfpa_cli.output import note, print_rows

app = typer.Typer()
_COLUMNS = ("plan_id", "bedrooms", "bathrooms", "balconies", "area", "review")


def _rooms(does: str) -> Any:
    return typer.Option(metavar="ROOM…", help=does)


def _pair(does: str) -> Any:
    return typer.Option(metavar="ROOM ROOM", help=does)


@app.command()
def edit(
    plan: Annotated[str, typer.Argument(metavar="PLAN", help="A plan's id.")],
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    split: Annotated[list[str] | None, _rooms("Make these rooms a dwelling of their own.")] = None,
    merge: Annotated[str | None, typer.Option(metavar="PLAN", help="Take in that plan's rooms.")] = None,
    share: Annotated[list[str] | None, _rooms("Make these rooms common space.")] = None,
    drop: Annotated[list[str] | None, _rooms("These are no rooms at all, as a title block is not.")] = None,
    door: Annotated[tuple[str, str] | None, _pair("Put a door between two rooms.")] = None,
    no_door: Annotated[tuple[str, str] | None, _pair("Take away the door between two rooms.")] = None,
    entrance: Annotated[
        str | None, typer.Option(metavar="ROOM", help="The front door is in this room.")
    ] = None,
    same_as: Annotated[
        str | None, typer.Option(metavar="PLAN", help="That plan is this flat too: take over from it.")
    ] = None,
    retire: Annotated[bool, typer.Option("--retire", help="Take it out of every search and count.")] = False,
    catalog: CatalogOption = None,
    format: FormatOption = Format.table,
) -> None:
    """Mend how a plan was read, and list the plans that result. It holds through revisions.

    A room is a room_id, or a name that one room has.

    \b
    rfpa edit "Mill Lane/block-a.dxf#3" --split "Hall B" "Living B" "Bedroom B" "Bathroom B"
    rfpa edit "Mill Lane/block-a.dxf#3" --door Hall Kitchen
    """
    if sum(map(bool, (split, merge, share, drop, door, no_door, entrance, same_as, retire))) != 1:
        raise UsageError("Give one edit, such as --split ROOM… or --retire. `rfpa edit --help` lists them.")
    if listed := split or share or drop:  # an option takes one value, so the other rooms come as arguments
        listed.extend(more or ())
    elif more:
        raise UsageError(f"{more[0]!r} is one argument too many. Put a name that has spaces in quotes.")
    with open_catalog(catalog) as library:
        edited = library.edit(
            plan,
            split=split,
            merge=merge,
            share=share,
            drop=drop,
            door=door,
            no_door=no_door,
            entrance=entrance,
            same_as=same_as,
            retire=retire,
        )
    made = f"{edited.summary}. This is change {edited.change}." if edited.change else "That was so already."
    if format is Format.table:
        print(printable(made))
    else:
        note(made)
    for warning in edited.warnings:
        note(f"Warning: {warning}")
    if edited or format is not Format.table:
        print_rows(edited, format, noun="plan", columns=_COLUMNS)
