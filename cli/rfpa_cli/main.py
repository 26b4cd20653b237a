"""The commands under one name, and the exit codes: 0 success, 1 failure, 2 wrong usage."""

import atexit
import gc
import io
import os
import sys
import warnings
from typing import Annotated

import typer

from rfpa_catalog.errors import RfpaError, UsageError
from rfpa_cli import (
    buildings,
    check,
    corrections,
    demo,
    edit,
    evaluate,
    export,
    history,
    ingest,
    plans,
    precedents,
    search,
    serve,
    upkeep,
)
from rfpa_cli.output import note

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for module in (
    demo,
    ingest,
    search,
    plans,
    buildings,
    precedents,
    check,
    evaluate,
    export,
    corrections,
    edit,
    history,
    serve,
    upkeep,
):
    app.add_typer(module.app)
app.add_typer(upkeep.db, name="db")


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("rfpa-catalog"))
        raise typer.Exit


@app.callback()
def _rfpa(
    catalog: Annotated[
        str | None, typer.Option(metavar="FOLDER|ADDRESS", help="The same as --catalog after the command.")
    ] = None,
    _: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """A library of residential floor plans in Neo4j, categorised by RFP-A. Begin with `rfpa demo`."""
    if catalog:
        os.environ["RFPA_CATALOG"] = catalog


def main() -> None:
    """Run `rfpa`. What a user can cause ends in a message, never a traceback."""
    gc.set_threshold(200_000)  # at the default, collecting takes a fifth of a short command's time
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    warnings.showwarning = lambda message, *_, **__: note(f"Warning: {message}")
    try:
        app(prog_name="rfpa")
    except RfpaError as error:
        note(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except UnicodeEncodeError as error:
        note(f"Error: {error.object[:200]!a} is not valid text.")
        sys.exit(2)
    except OSError as error:
        note(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
        sys.exit(1)
