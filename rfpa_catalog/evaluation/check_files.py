"""A check as a spreadsheet. No text becomes a formula."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from rfpa_catalog.errors import UsageError
from rfpa_catalog.evaluation.brief import Brief
from rfpa_catalog.evaluation.rules import Rule
from rfpa_catalog.export.schedules import Worksheet, write_table
from rfpa_catalog.output_files import writing

COLUMNS = (
    *("plan_id", "rule", "verdict", "room", "room_id"),
    *("subject", "measure", "required", "actual", "by", "reason"),
)


def save(
    brief: Brief,
    rules: Sequence[Rule],
    table: Iterable[Sequence[str]],
    verdicts: Iterable[Mapping[str, Any]],
    path: str | os.PathLike[str],
    *,
    force: bool,
) -> None:
    """Write a CSV of the verdicts, or a workbook with the `table` of plans against rules before them."""
    path = Path(path)
    if (suffix := path.suffix.lower()) not in (".csv", ".xlsx"):
        raise UsageError(f"A check is saved as CSV or Excel, so name it {path.stem}.csv or {path.stem}.xlsx.")
    rows = ([row[key] for key in COLUMNS] for row in verdicts)
    with writing(path, force=force) as draft:
        if suffix == ".csv":
            write_table(COLUMNS, rows, draft)
            return
        from openpyxl import Workbook

        book = Workbook(write_only=True)
        Worksheet(book, "Plans", ["plan_id", "verdict", *(rule.title for rule in rules)]).extend(table)
        Worksheet(book, "Verdicts", COLUMNS).extend(rows)
        about = [("name", brief.name), ("credit", brief.credit), *((rule.title, str(rule)) for rule in rules)]
        Worksheet(book, "Brief", ["name", "text"]).extend(row for row in about if row[1])
        book.save(draft)
