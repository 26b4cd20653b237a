"""CSV files and Excel workbooks: grids of cells, with well-known text in one column."""

from __future__ import annotations

import csv
import warnings
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from sys import intern
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import numpy as np
from charset_normalizer import from_path

from rfpa_catalog import limits
from rfpa_catalog.errors import OtherFormatError, UnreadableError
from rfpa_catalog.reading.zips import Allowance, Unpacking
from rfpa_loaders.table.sheet import Sheet, column_headings, from_wkt, is_wkt, make_sheet

TOP_ROWS = 200  # the headings and the first shape are looked for among this many
BATCH_ROWS = 1000  # the text of so many shapes is held at once
DELIMITERS = ",;\t|"
NO_SHAPES = "it has no column of shapes as well-known text, such as POLYGON ((0 0, 4 0, 4 3, 0 3, 0 0))"

Rows = Sequence[Sequence[Any]]


def read_csv(path: Path) -> list[Sheet]:
    """The one sheet of a CSV file. Its delimiter is the one that sets the shapes apart."""
    csv.field_size_limit(2**31 - 1)  # the default is less than a curved room takes
    with path.open(encoding=_encoding(path), errors="replace", newline="") as file:
        for delimiter in DELIMITERS:
            file.seek(0)
            reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
            top = list(islice(reader, TOP_ROWS))
            if place := _find_table(top):
                return [_sheet(path.stem, top, reader, *place)]
    if path.suffix.lower() in (".csv", ".tsv"):
        raise UnreadableError(
            "its shapes are not in a column of their own beside one headed 'type' or 'name'; "
            "add a row of headings, and put each shape in double quotes"
        )
    raise OtherFormatError(NO_SHAPES)


def read_workbook(path: Path) -> list[Sheet]:
    """The sheets of a workbook that hold shapes."""
    from openpyxl import load_workbook

    sheets, advice = [], "split the workbook, or save it as CSV"
    unpacking = Unpacking(path, advice)
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            if refusal := Allowance(path.stat().st_size, most=limits.FILE_BYTES).refusal(ZipFile(file)):
                raise UnreadableError(f"{refusal}; {advice}")
            for page in load_workbook(file, read_only=True, data_only=True).worksheets:
                page.reset_dimensions()  # some programs write them wrong
                rows = _counted(page.iter_rows(values_only=True), unpacking)
                top = list(islice(rows, TOP_ROWS))
                if place := _find_table(top, headed=False):
                    sheets.append(_sheet(page.title, top, rows, *place))
    except (
        BadZipFile,
        zlib.error,
        NotImplementedError,
        EOFError,
        KeyError,
        ParseError,
        OSError,
        ValueError,
    ) as error:
        raise UnreadableError(f"the workbook is cut off or damaged ({error}); save it again") from error
    if not sheets:
        raise OtherFormatError(NO_SHAPES)
    return sheets


def _counted(rows: Iterable[Sequence[Any]], unpacking: Unpacking) -> Iterator[Sequence[Any]]:
    """A sheet's rows, within the limits. Its file holds each text once, and no blank row or cell."""
    for number, row in enumerate(rows, 1):
        if number > limits.SHEET_ROWS:
            raise UnreadableError(f"a sheet has more than {limits.SHEET_ROWS:,} rows; save it as CSV")
        unpacking.count(len(row) + sum(len(cell) for cell in filter(None, row) if isinstance(cell, str)))
        yield row


def _encoding(path: Path) -> str:
    """Which of Excel's encodings a file is in."""
    match = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if match is None:
        raise UnreadableError("its text cannot be decoded; save it as UTF-8")
    return "utf-8-sig" if match.encoding == "utf_8" else match.encoding


def _find_table(top: Rows, *, headed: bool = True) -> tuple[int, int] | None:
    """The row of headings and the column of shapes, below whatever title there is."""
    for row, cells in enumerate(top):
        for column, cell in enumerate(cells):
            if is_wkt(cell) and cell.rstrip().endswith(")") and row:
                known = [column_headings(map(str, above)) for above in top[:row]]
                heading = max(range(row), key=lambda above: (len(known[above]), any(top[above]), above))
                named = not known[heading].keys().isdisjoint(["type", "name", "use"])
                return (heading, column) if named or not headed else None
    return None


def _sheet(name: str, top: Rows, rest: Iterable[Sequence[Any]], heading: int, shape_column: int) -> Sheet:
    """Only the columns that mean something are kept, and each repeated cell once."""
    headings = ["" if cell is None else str(cell) for cell in top[heading]]
    places = {title: headings.index(title) for title in column_headings(headings).values()}
    cells: dict[str, list[Any]] = {title: [] for title in headings}
    shapes, crs = [], None
    rows = chain(top[heading + 1 :], rest)
    while batch := [() if row == top[heading] else row for row in islice(rows, BATCH_ROWS)]:  # on each page
        for title, place in places.items():
            cells[title] += [intern(cell) if type(cell) is str else cell for cell in _column(batch, place)]
        parsed, system = from_wkt(_column(batch, shape_column))
        shapes.append(parsed)
        crs = crs or system
    return make_sheet(name, cells, np.concatenate(shapes), crs=crs, first_row=heading + 2)


def _column(rows: Rows, place: int) -> list[Any]:
    return [row[place] if place < len(row) else None for row in rows]
