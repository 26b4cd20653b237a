"""Data to stdout; notes and progress to stderr."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rfpa_catalog.text import counted, printable, write_csv
from rfpa_cli.options import Format
from rfpa_cli.tables import cell, table_lines

if TYPE_CHECKING:
    from rfpa_catalog.search.find import Found

TABLE_ROWS = 20


def print_rows(
    rows: Sequence[Mapping[str, Any]],
    format: Format,
    *,
    total: int | None = None,
    noun: str = "row",
    columns: Sequence[str] | None = None,
    shown: int = TABLE_ROWS,
) -> None:
    """Print all rows as JSON or CSV, or the first of them, in `columns`, as a table with the total."""
    if format is Format.json:
        _print_json(rows)
    elif format is Format.csv:
        write_csv(rows, sys.stdout)
    else:
        total = len(rows) if total is None else total
        first = rows[:shown]
        if first:
            width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
            print("\n".join(table_lines(first, columns or list(first[0]), width=width)))
        more = f", the first {len(first)} shown; --format csv or json gives all" if total > len(first) else ""
        print(f"{counted(total, noun)}{more}")


def print_record(record: Mapping[str, Any], format: Format) -> None:
    """Print one object."""
    if format is Format.json:
        _print_json(record)
    elif format is Format.csv:
        write_csv([record], sys.stdout)
    else:
        width = max(map(len, record))
        for key, value in record.items():
            print(f"{key:<{width}}  {cell(value, digits=1 if key == 'area' else 4)}")


def note(message: str) -> None:
    """Tell the user something that is not data."""
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def note_search(found: Found) -> None:
    """Say how a search was read, and what it had to leave out."""
    for line in [f"Read as: {found.reading}"] * bool(found.reading) + found.notes:
        note(line)


def write_file(path: Path, text: str) -> None:
    """Save a drawing or a page, and say so."""
    path.write_text(text, encoding="utf-8")
    note(f"Wrote {path}")


@contextmanager
def progress(doing: str) -> Iterator[Callable[[str], None]]:
    """A spinner at a terminal; call what it gives with how far the work has come."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console

    with Console(stderr=True).status(doing) as status:
        yield lambda state: status.update(f"{doing} {state}")


def _print_json(data: Any) -> None:
    print(json.dumps(data, default=str))
