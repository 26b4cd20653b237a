"""Wording for messages, and users' text made safe for terminals, drawings and spreadsheets."""

import csv
import difflib
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TextIO, TypeVar

T = TypeVar("T")

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# Besides control characters: what XML forbids, and the marks that would reorder the text round them.
_NOT_XML = re.compile("[\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text with a space for each control character."""
    return _CONTROL.sub(" ", text)


def legible(words: str) -> str:
    """A user's text on one line, without the characters that SVG or HTML cannot hold."""
    return " ".join(_NOT_XML.sub(" ", printable(words)).split())


def counted(count: int, noun: str) -> str:
    """`1 plan` or `1,200 plans`, for a noun whose plural ends in s."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def first_few(items: Sequence[T], word: Callable[[T], str] = str, *, most: int = 3) -> str:
    """`a, b, c and 2 more`. `word` turns an item into text, and is called only for those shown."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(word, items[:most])) + more


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the choice nearest to a mistyped word; empty where none is near."""
    by_lower = {choice.lower(): choice for choice in choices}
    near = difflib.get_close_matches(word.lower(), by_lower, n=1)
    return f" Did you mean {by_lower[near[0]]!r}?" if near else ""


def room_name_key(name: str) -> str:
    """What two rooms' names share if they differ only in case and spacing."""
    return " ".join(name.casefold().split())


def parse_value(text: str) -> Any:
    """The JSON number, boolean or list that the text spells, or else the text. `007` and `1.10` stay text."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    if isinstance(value, list):
        return value if all(map(_is_storable, value)) else text
    return value if _is_storable(value) and json.dumps(value, ensure_ascii=False) == text else text


def write_csv(rows: Sequence[Mapping[str, Any]], file: TextIO) -> None:
    """Write rows so that no spreadsheet takes a cell for a formula."""
    columns = list(dict.fromkeys(column for row in rows for column in row))
    writer = csv.writer(file, lineterminator="\n")
    if columns:
        writer.writerow(map(spreadsheet_cell, columns))
    writer.writerows([spreadsheet_cell(row.get(column)) for column in columns] for row in rows)


def spreadsheet_cell(value: Any) -> Any:
    """A value as a spreadsheet cell. Text that would be taken for a formula gets a leading apostrophe."""
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r")):
        return "'" + value
    return value


def _is_storable(value: Any) -> bool:
    if isinstance(value, str):
        return value.isprintable()
    return isinstance(value, int | float) and abs(value) < 2**63
