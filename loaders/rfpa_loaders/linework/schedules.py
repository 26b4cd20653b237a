"""Lists of rooms on a sheet: legends, which name no place, and schedules, which name numbered rooms."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np
import shapely

from rfpa_loaders.linework.clusters import clusters
from rfpa_loaders.linework.labels import ROOM_USES, Label
from rfpa_loaders.linework.room_names import PRIVATE

_NUMBER = r"[A-Za-z]{0,2}[ .-]?\d{1,4}(?:[./-]\d{1,3}){0,3}[a-z]?"
_CODE = re.compile(rf"\(?({_NUMBER})[.):]?")
_NUMBERED = re.compile(rf"({_NUMBER})[.):]?[ –-]+(\D.*)")
# In heights of a letter:
_ROW_PITCH = 4.5  # from one row of a list to the next
_RULED_PITCH = 8.0  # the same where the rows are evenly spaced, as rooms are not
_COLUMN_PLAY = 0.5  # by how much the rows of one column may be out of line
_NUMBER_REACH = 15.0  # from a row's number to its name
_AREA_REACH = 45.0  # from its name to its area
_FEWEST_ROWS = 4  # three names in a stack are one open-plan room, unless each has a number
_SAME_SIZE = 0.15
_FULL_ROW_LEEWAY = 6


class _Row(NamedTuple):
    """A row of a list: its name, the number and the area beside it, and the indices of those labels.

    Attributes:
        cells: How many other texts stand on its line, near enough to be in its table.
    """

    name: Label
    code: str
    area: float | None
    labels: list[int]
    cells: int


def apply_schedules(labels: Sequence[Label]) -> list[Label]:
    """The labels without any lists of rooms, and with each room's number named as a list names it."""
    boxes = shapely.STRtree(shapely.points(np.reshape([label.centre for label in labels], (-1, 2))))
    rows = [_row(index, labels, boxes) for index, label in enumerate(labels) if label.words]
    tables = [_numbered_through(rows) for rows in _columns(rows) if _is_list(rows)]
    listed = {index for rows in tables for row in rows for index in row.labels}
    rest = [label for index, label in enumerate(labels) if index not in listed]
    rows_by_code: dict[str, list[_Row]] = defaultdict(list)
    for row in (row for rows in tables for row in rows if row.code):
        rows_by_code[row.code].append(row)
    for index in _room_numbers(rest, rows_by_code):
        number = rest[index]
        row = min(rows_by_code[_code(number.text)], key=lambda row: math.dist(row.name.centre, number.centre))
        rest[index] = number._replace(words=row.name.words, use=row.name.use, area=row.area, role="names")
    return rest


def _columns(rows: Sequence[_Row]) -> list[list[_Row]]:
    """The runs of words that stand one under the other, in line at either end or at their middles."""
    spots = np.asarray(shapely.points(np.reshape([row.name.centre for row in rows], (-1, 2))))
    pairs = shapely.STRtree(spots).query(spots, "dwithin", [_NUMBER_REACH * row.name.height for row in rows])
    following = np.array([_is_next_row(rows[a], rows[b]) for a, b in pairs.T.tolist()], bool)
    groups = clusters(len(rows), *pairs[:, following])
    return [[rows[index] for index in group] for group in groups if len(group) >= _FEWEST_ROWS - 1]


def _is_next_row(above: _Row, below: _Row) -> bool:
    """Whether one row follows another. Rows with a number and an area each need be less exactly in line."""
    upper, lower = above.name, below.name
    right, down = upper.offset(lower)
    leeway = _FULL_ROW_LEEWAY if above.code and below.code and above.area and below.area else 1
    if (
        not 0 < down < _RULED_PITCH * upper.height
        or abs(lower.height / upper.height - 1) > leeway * _SAME_SIZE
    ):
        return False
    aside = min(abs(right - end * (lower.width - upper.width) / 2) for end in (-1, 0, 1))
    return aside < leeway * _COLUMN_PLAY * upper.height and math.dist(upper.up, lower.up) < 0.1


def _row(index: int, labels: Sequence[Label], tree: shapely.STRtree) -> _Row:
    name = labels[index]
    along = np.multiply((name.up[1], -name.up[0]), _AREA_REACH * name.height)
    line = shapely.LineString([name.centre - along, name.centre + along])
    near = tree.query(line, "dwithin", 0.7 * name.height).tolist()
    offsets = {other: name.offset(labels[other]) for other in near if other != index}
    beside = sorted(offsets, key=lambda other: abs(offsets[other][0]))
    before = [i for i in beside if -_NUMBER_REACH * name.height - name.width / 2 < offsets[i][0] < 0][:1]
    after = [i for i in beside if offsets[i][0] > 0 and _figure(labels[i])][:1]
    area = name.area or (_figure(labels[after[0]]) if after else None)
    cells = sum(abs(right) < 2 * _NUMBER_REACH * name.height for right, _ in offsets.values())
    if numbered := _NUMBERED.fullmatch(name.words):
        return _Row(name._replace(words=numbered[2]), _code(numbered[1]), area, [index, *after], cells)
    code = _code(labels[before[0]].text) if before else ""
    return _Row(name, code, area, [index, *after, *(before if code else ())], cells)


def _figure(label: Label) -> float | None:
    """The area in a cell, whose unit may stand only at the head of its column."""
    bare = re.fullmatch(r"(\d{1,3}[.,]\d\d?)( ?m)?", label.text)
    return label.area or (float(bare[1].replace(",", ".")) if bare else None)


def _code(text: str) -> str:
    """A room's number without what varies between a list and the plan; empty for any other text."""
    match = _CODE.fullmatch(text)
    return re.sub(r"[ ./-]+", ".", match[1]).casefold().lstrip("0") if match else ""


def _numbered_through(rows: Sequence[_Row]) -> list[_Row]:
    """The rows from the top, with a number that could not be read taken from those over and under it."""
    rows = sorted(rows, key=lambda row: rows[0].name.offset(row.name)[1])
    for index in range(1, len(rows) - 1):
        before, own, after = (row.code for row in rows[index - 1 : index + 2])
        if not own and before.isdigit() and after == str(int(before) + 2):
            rows[index] = rows[index]._replace(code=str(int(before) + 1))
    return rows


def _is_list(rows: Sequence[_Row]) -> bool:
    known = [row for row in rows if row.name.use in ROOM_USES]
    if len({row.name.use for row in known}) < _FEWEST_ROWS - 1:
        return False
    pitches = np.diff(sorted(rows[0].name.offset(row.name)[1] for row in rows)) / rows[0].name.height
    even = np.abs(pitches / np.median(pitches) - 1) < 0.02 if pitches.all() else pitches < 0
    numbered = len({row.code for row in known if row.code}) > 0.7 * len(known)
    if (
        pitches.max() > _ROW_PITCH
        and not (numbered and len(known) > _FEWEST_ROWS)
        and even.sum() < max(_FEWEST_ROWS - 1, len(pitches) / 2)
    ):
        return False
    tabled = even.all() and all(row.cells for row in rows) and any(row.name.use in PRIVATE for row in known)
    return len(known) >= _FEWEST_ROWS or numbered or tabled


def _room_numbers(labels: Sequence[Label], rows: dict[str, list[_Row]]) -> list[int]:
    """The labels that are the listed rooms' numbers: those of the size in which most appear, and once each.

    Treads, doors and dimensions are numbered too, but in other letters. Where the rooms have names of their
    own beside their numbers, the list adds nothing.
    """
    named = sum(label.use in ROOM_USES for label in labels)
    codes = {index: code for index, label in enumerate(labels) if (code := _code(label.text)) in rows}
    for zero in (label for label in labels if label.text == "0"):  # the figures of a scale bar
        codes = {
            index: code
            for index, code in codes.items()
            if abs(zero.offset(labels[index])[1]) > zero.height / 2
        }
    if named >= 0.7 * sum(map(len, rows.values())) or not codes:
        return []

    def alike(sample: Label) -> list[int]:
        same_layer = (index for index in codes if labels[index].layer == sample.layer)
        return [
            index for index in same_layer if abs(labels[index].height / sample.height - 1) < 2 * _SAME_SIZE
        ]

    def fit(numbers: list[int]) -> tuple[float, float]:
        found = len({codes[index] for index in numbers})
        return found - (len(numbers) - found) / len(numbers), labels[numbers[0]].height

    samples = {(labels[index].layer, round(math.log(labels[index].height), 1)): index for index in codes}
    best = max((alike(labels[index]) for index in samples.values()), key=fit)
    off = {index: abs(labels[index].height - median(labels[each].height for each in best)) for index in best}
    by_code = [
        sorted((index for index in best if codes[index] == code), key=off.__getitem__) for code in rows
    ]
    if sum(map(len, by_code)) < 1.5 * sum(map(len, rows.values())):  # else the plan, or the flat, is repeated
        best = [
            index for own, listed in zip(by_code, rows.values(), strict=True) for index in own[: len(listed)]
        ]
    return best if len({codes[index] for index in best}) > len(rows) / 2 else []
