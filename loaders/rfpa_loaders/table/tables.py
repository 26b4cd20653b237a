"""A table as every format gives it (a CSV file, a worksheet or a layer), and what its cells mean."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from unicodedata import normalize

import numpy as np
import shapely

from rfpa_catalog.geometry.arrays import Geometries
from rfpa_catalog.reading.vocabulary import fold

# The headings of each column, best first. Case, spaces and punctuation do not matter.
HEADINGS = {
    "plan": "plan plan_id plan_name plan_no",
    "type": "type room_type space_type typ raumtyp",
    "name": "name room_name space_name long_name raumname room raum bezeichnung nom naam nombre nome label",
    "use": "use usage nutzung function category",
    "storey": "storey story level floor geschoss etage stockwerk niveau",
    "dwelling": "dwelling dwelling_id apartment apartment_id flat flat_no unit unit_id wohnung logement",
    "height": "height clear_height ceiling_height room_height height_m height_mm lichte_höhe raumhöhe höhe",
}
_EXPORTED = "to_storey thickness typed_by source_id declared_area north north_source"
_EXPORTED += " doors_known windows_known scaled doubts reviewed memo fittings"
HEADINGS |= {column: column for column in _EXPORTED.split()}  # these have one heading each
_BLANKS = frozenset(["NULL", "null", "NaN", "nan", "None", "NA", "N/A", "n/a", "#N/A", "<NA>", "\\N", "-"])
_WKT = re.compile(r"\s*(SRID=(\d+);)?(MULTI)?(POLYGON|LINESTRING)\s*Z?M?\s*\(", re.IGNORECASE)
_CURVED = re.compile(r"CURVE|CIRCULAR|COMPOUND|MULTI(CURVE|SURFACE)", re.IGNORECASE)
_FORMULA_GUARD = re.compile(r"^'(?= *[-=+@])")
_GROUND = re.compile(r"g|gf|eg|erdgeschoss|ground|rdc|rez de chaussee|bg|begane grond|pb|planta baja|pt")
_BELOW = re.compile(r"\b(b|ug|kg|basement|cellar|keller|(unter|keller)geschoss|sous sol|lower ground)\b")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")


@dataclass
class Table:
    """The rows of a CSV file, a worksheet or a layer.

    Attributes:
        columns: The cells as text, by the keys of `HEADINGS`. A column with no values is left out.
        shapes: None where a row has no shape that can be read.
        crs: Whatever pyproj takes for a coordinate system, or None.
        first_row: The number by which the user knows the first row.
        hidden: Whether it is a worksheet that its workbook does not show.
    """

    name: str
    headings: list[str]
    columns: dict[str, list[str]]
    shapes: Geometries
    crs: Any = None
    first_row: int = 1
    hidden: bool = False


def make_table(
    name: str, cells: Mapping[str, Iterable[Any]], shapes: Geometries, *, crs: Any = None, first_row: int = 1
) -> Table:
    """A table of the columns that we read, given the cells of all columns by their headings.

    The names in one of our own exports are kept to the letter, even "NULL".
    """
    columns = {}
    for column, heading in column_headings(cells).items():
        exact = column in ("plan", "name", "source_id") and "scaled" in cells
        values = [cell if exact and isinstance(cell, str) else _cell_text(cell) for cell in cells[heading]]
        distinct = set(values) - {""}
        vague = column == "storey" and _heading_key(heading) != "storey"  # "Floor" may be a finish
        if distinct and not (vague and all(parse_storey(cell) is None for cell in distinct)):
            columns[column] = values
    if "use" in columns and "name" not in columns and "type" not in columns:
        columns["name"] = columns.pop("use")
    return Table(name, list(cells), columns, shapes, crs, first_row)


def column_headings(headings: Iterable[str]) -> dict[str, str]:
    """The heading that holds each column. A Shapefile cuts headings to ten characters."""
    by_key = {_heading_key(heading): heading for heading in reversed(list(headings))}
    found = {}
    for column, names in HEADINGS.items():
        keys = (key for name in names.split() for key in (_heading_key(name), _heading_key(name[:10])))
        if key := next((key for key in keys if key in by_key), None):
            found[column] = by_key[key]
    return found


def is_wkt(cell: object) -> bool:
    """Whether a cell begins as the well-known text of a polygon or line."""
    return isinstance(cell, str) and _WKT.match(cell) is not None


def from_wkt(cells: Sequence[Any]) -> tuple[Geometries, str | None]:
    """The shapes in a column, and the coordinate system that PostGIS writes before each."""
    texts = [cell.strip() if isinstance(cell, str) else None for cell in cells]
    first = next(filter(None, (_WKT.match(text) for text in texts if text)), None)
    srid = first[2] if first else None
    if srid:
        texts = [text and text.rpartition(";")[2] for text in texts]
    texts = [None if text and _CURVED.match(text) else text for text in texts]  # shapely raises on these
    with np.errstate(all="ignore"):
        shapes = shapely.from_wkt(np.array(texts, dtype=object), on_invalid="fix")
    return shapes, f"EPSG:{srid}" if srid and int(srid) else None


def parse_number(text: str) -> float | None:
    """A finite number with a decimal point or comma, and perhaps a unit; otherwise None."""
    plain = normalize("NFKC", text).replace("−", "-").replace(",", ".")
    try:
        value = float(re.sub(r"\s*(°|deg|degrees|m|m2)$", "", plain))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


@lru_cache(maxsize=1024)
def parse_storey(text: str) -> int | None:
    """The number in a storey's name: 2, "Level 2", "2. OG", "Ground floor", "Basement"; otherwise None."""
    value = parse_number(text)
    if value is not None:
        return int(value) if value.is_integer() else None
    words = " ".join(re.findall(r"[^\W\d_]+", fold(text)))
    numbers = [int(digits) for digits in re.findall(r"(?:(?<!\w)-)?\d{1,4}", text)]
    numbers += [_ORDINALS.index(word) + 1 for word in words.split() if word in _ORDINALS]
    if len(numbers) > 1:
        return None
    if _BELOW.search(words):
        return -abs(numbers[0]) if numbers else -1
    if numbers:
        return numbers[0]
    plain = words.removesuffix(" floor").removesuffix(" level")
    return 0 if _GROUND.fullmatch(plain) else 1 if plain in ("og", "obergeschoss", "upper") else None


def _heading_key(heading: str) -> str:
    return re.sub(r"\(.*\)|\[.*\]|[\W_]", "", fold(heading))


@lru_cache(maxsize=4096, typed=True)
def _scalar_text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    text = "" if cell is None else _FORMULA_GUARD.sub("", str(cell).strip())
    return "" if text in _BLANKS else text


def _cell_text(cell: Any) -> str:
    """A cell as text. A list becomes one line for each item."""
    return "\n".join(map(str, cell)) if isinstance(cell, list | dict) else _scalar_text(cell)
