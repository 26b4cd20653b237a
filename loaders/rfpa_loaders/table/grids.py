"""CSV files and Excel workbooks: grids of cells, with well-known text in one column."""

from __future__ import annotations

import csv
import warnings
import zlib
from collections.abc import Sequence
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from charset_normalizer import from_path

from rfpa_catalog import limits
from rfpa_catalog.errors import OtherFormatError, UnreadableError
from rfpa_catalog.reading.zips import Allowance
from rfpa_loaders.table.sheet import Sheet, column_headings, from_wkt, is_wkt, make_sheet

TOP_ROWS = 200  # the headings and the first shape are looked for among this many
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
                return [_sheet(path.stem, [*top, *reader], *place)]
    if path.suffix.lower() in (".csv", ".tsv"):
        raise UnreadableError(
            "its shapes are not in a column of their own beside one headed 'type' or 'name'; "
            "add a row of headings, and put each shape in double quotes"
        )
    raise OtherFormatError(NO_SHAPES)


def read_workbook(path: Path) -> list[Sheet]:
    """The sheets of a workbook that hold shapes."""
    from openpyxl import load_workbook

    sheets = []
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            if refusal := Allowance(path.stat().st_size, most=limits.FILE_BYTES).refusal(ZipFile(file)):
                raise UnreadableError(f"{refusal}; split the workbook, or save it as CSV")
            for page in load_workbook(file, read_only=True, data_only=True).worksheets:
                page.reset_dimensions()  # some programs write them wrong
                rows = page.iter_rows(values_only=True)
                top = list(islice(rows, TOP_ROWS))
                if place := _find_table(top, headed=False):
                    sheets.append(_sheet(page.title, [*top, *rows], *place))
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


def _sheet(name: str, rows: Rows, heading: int, shape_column: int) -> Sheet:
    headings = ["" if cell is None else str(cell) for cell in rows[heading]]
    body = [() if row == rows[heading] else row for row in rows[heading + 1 :]]  # each page may repeat them
    columns = list(zip_longest(*body))
    shapes, crs = from_wkt(columns[shape_column])
    cells: dict[str, Sequence[Any]] = {}
    for title, column in zip(headings, columns, strict=False):
        cells.setdefault(title, column)
    return make_sheet(name, cells, shapes, crs=crs, first_row=heading + 2)
