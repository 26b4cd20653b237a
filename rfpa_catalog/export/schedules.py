"""Schedules: a CSV of rooms, or a workbook of plans, rooms and links. No text becomes a formula."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rfpa_catalog.text import printable, spreadsheet_cell

Schedule = Mapping[str, Any]

PLAN_COLUMNS = (
    *("plan_id", "project", "bedrooms", "bathrooms", "balconies", "area", "storeys", "north"),
    *("gia", "bedspaces", "wcs", "balcony_facing"),
    *("doors_known", "windows_known", "category", "review"),
)
ROOM_COLUMNS = (
    *("plan_id", "room_id", "name", "type", "storey", "area", "width", "depth", "declared_area"),
    *("quadrant", "facing", "windows", "entrance"),
    *("subtype", "clear_width", "bedspaces", "height", "facing_point"),
)
_PLAN_COLUMNS_IN_CSV = {
    "project": "project",
    "plan_bedrooms": "bedrooms",
    "plan_area": "area",
    "plan_gia": "gia",
    "plan_bedspaces": "bedspaces",
    "plan_wcs": "wcs",
    "category": "category",
    "review": "review",
}
LINK_COLUMNS = ("plan_id", "kind", "from_room_id", "from_name", "to_room_id", "to_name", "length")
SHEET_ROWS = 1_048_576  # Excel's limit
_WIDTHS = {"plan_id": 36, "room_id": 38, "from_room_id": 38, "to_room_id": 38, "review": 50}


def write(schedules: Iterable[Schedule], path: Path, fields: Sequence[str] = ()) -> None:
    """Write the schedules of `store.schedule`, with a column for each own field. The unknown is blank."""
    (_write_csv if path.suffix == ".csv" else _write_workbook)(schedules, path, fields)


def _headings(ours: Sequence[str], fields: Sequence[str]) -> list[str]:
    """Our headings, then the own fields'. A field that has a name of ours is headed as in `field:type`."""
    return [*ours, *(f"field:{key}" if key in ours else key for key in fields)]


def _write_csv(schedules: Iterable[Schedule], path: Path, fields: Sequence[str]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the mark to read UTF-8
        writer = csv.writer(file)
        writer.writerow(map(spreadsheet_cell, _headings([*ROOM_COLUMNS, *_PLAN_COLUMNS_IN_CSV], fields)))
        for plan in schedules:
            shared = [*map(plan.get, _PLAN_COLUMNS_IN_CSV.values()), *map(plan["fields"].get, fields)]
            writer.writerows(
                [spreadsheet_cell(_cell(value)) for value in (*room, *shared)] for room in _rooms(plan)
            )


def _write_workbook(schedules: Iterable[Schedule], path: Path, fields: Sequence[str]) -> None:
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    plans = Worksheet(book, "Plans", _headings(PLAN_COLUMNS, fields))
    rooms = Worksheet(book, "Rooms", ROOM_COLUMNS)
    links = Worksheet(book, "Links", LINK_COLUMNS)
    try:
        for plan in schedules:
            balconies = (room for room in plan["rooms"] if room["type"] == "balcony" and room["facing"])
            cells = {**plan, "balcony_facing": sorted({room["facing"][0] for room in balconies})}
            plans.extend([[*map(cells.get, PLAN_COLUMNS), *map(plan["fields"].get, fields)]])
            rooms.extend(_rooms(plan))
            links.extend(_links(plan))
    finally:
        for sheet in book.worksheets:
            sheet.close()
    book.save(path)


class Worksheet:
    """Rows under their headings, which run on to another sheet when one is full."""

    def __init__(self, book: Any, title: str, headings: Sequence[str]) -> None:
        self._book, self._title, self._headings = book, title, headings
        self._sheets = 0
        self._begin_sheet()

    def extend(self, rows: Iterable[Sequence[Any]]) -> None:
        for row in rows:
            if self._rows == SHEET_ROWS:
                self._begin_sheet()
            self._sheet.append([self._safe(_cell(value)) for value in row])
            self._rows += 1

    def _begin_sheet(self) -> None:
        from openpyxl.styles import Font
        from openpyxl.utils import get_column_letter

        self._sheets += 1
        self._sheet = self._book.create_sheet(self._title + f" {self._sheets}" * (self._sheets > 1))
        self._sheet.freeze_panes = "B2"
        cells = [self._text(_storable(heading)) for heading in self._headings]
        for number, cell in enumerate(cells, 1):
            cell.font = Font(bold=True)
            usual = 22 if cell.value.endswith(("name", "category", "project")) else 15
            width = _WIDTHS.get(cell.value, usual)
            self._sheet.column_dimensions[get_column_letter(number)].width = width
        self._sheet.append(cells)
        self._rows = 1

    def _safe(self, value: Any) -> Any:
        """A value that stays what it is. openpyxl would take `=…` for a formula, and `#N/A` for an error."""
        if not isinstance(value, str):
            return value
        text = _storable(value)
        return self._text(text) if text.startswith(("=", "#")) else text

    def _text(self, text: str) -> Any:
        from openpyxl.cell import WriteOnlyCell

        cell = WriteOnlyCell(self._sheet, text)
        cell.data_type, cell.quotePrefix = "s", text.startswith("=")
        return cell


def write_table(headings: Sequence[str], rows: Iterable[Sequence[Any]], path: Path) -> None:
    """Write any rows under their headings: as CSV if the path ends in `.csv`, and otherwise as a workbook."""
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            lines = ([spreadsheet_cell(_cell(value)) for value in row] for row in (headings, *rows))
            csv.writer(file).writerows(lines)
    else:
        from openpyxl import Workbook

        book = Workbook(write_only=True)
        Worksheet(book, "List", headings).extend(rows)
        book.save(path)


def _storable(text: str) -> str:
    """The text without the characters that a workbook cannot hold."""
    return printable(text).replace("\ufffe", " ").replace("\uffff", " ")


def _rooms(plan: Schedule) -> Iterator[list[Any]]:
    """A row for each room. Where north is unknown a quadrant is only a side of the page, and is left out."""
    blank = {"quadrant": None} if plan["north"] is None else {}
    for room in plan["rooms"]:
        cells = {**room, **blank, "plan_id": plan["plan_id"]}
        yield [cells.get(key) for key in ROOM_COLUMNS]


def _links(plan: Schedule) -> Iterator[list[Any]]:
    for link in plan["links"]:
        ends = [plan["rooms"][link[end]][key] for end in "ab" for key in ("room_id", "name")]
        measured = plan["area"] is not None and link["kind"] != "stair"
        yield [plan["plan_id"], link["kind"], *ends, link["length"] if measured else None]


def _cell(value: Any) -> Any:
    """A list, or a point's coordinates, as one line of text."""
    if isinstance(value, dict):
        value = [f"{key}: {each}" for key, each in value.items()]
    return "; ".join(map(str, value)) or None if isinstance(value, list) else value
