"""Rows as text in columns. No id or figure is ever broken, so each can be copied from a narrow terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich.cells import cell_len

from rfpa_catalog.text import printable

_GAP = "   "
_LONG = 20  # letters, past which the last column may go under its row


def table_lines(
    rows: Sequence[Mapping[str, Any]], columns: Sequence[str], *, width: int | None = None
) -> Iterator[str]:
    """The headings, a rule and the rows. Past `width`, a long last column goes under each row."""
    padded = [_column(name, [row.get(name) for row in rows]) for name in columns]
    sizes = [cell_len(column[0]) for column in padded]
    whole = sum(sizes) + len(_GAP) * (len(sizes) - 1)
    under = width is not None and whole > width and len(sizes) > 1 and sizes[-1] > _LONG
    for number, cells in enumerate(zip(*padded, strict=True)):
        yield _GAP.join(cells[:-1] if under else cells).rstrip()
        if width and under:
            lines = textwrap.wrap(
                cells[-1], max(width - len(_GAP), _LONG), break_long_words=False, break_on_hyphens=False
            )
            yield from (_GAP + line for line in lines)
        if number == 0:
            yield "─" * min(whole, width or whole)


def cell(value: Any, *, digits: int) -> str:
    """A value on one line."""
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return str(round(value, digits))
    if isinstance(value, list | tuple):
        return ", ".join(cell(item, digits=digits) for item in value)
    return printable(str(value))


def _column(name: str, values: Sequence[Any]) -> list[str]:
    """The heading and the cells, all of one width. Figures stand to the right, with as many decimals each."""
    digits = 1 if "area" in name else 3
    decimals = max(
        (len(f"{each:.{digits}f}".partition(".")[2].rstrip("0")) for each in values if type(each) is float),
        default=0,
    )
    cells = [printable(name)]
    cells += [
        f"{each:.{decimals or 1}f}" if type(each) is float else cell(each, digits=digits) for each in values
    ]
    size = max(map(cell_len, cells))
    gaps = [" " * (size - cell_len(each)) for each in cells]
    figures = any(type(each) in (int, float) for each in values)
    return [gap + each if figures else each + gap for gap, each in zip(gaps, cells, strict=True)]
