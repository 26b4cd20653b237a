"""A building as bytes, and back. Loading them runs no code: they hold only JSON and WKB.

Values are packed a column at a time, under the names of their classes and fields. So a new field with a
default needs nothing here, whereas renaming a class or a field needs a migration.
"""

from __future__ import annotations

import dataclasses
import json
import zlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import chain, islice, repeat
from typing import Any

import numpy as np
import shapely

from rfpa_catalog import layout, plan
from rfpa_catalog.building import building as building_module
from rfpa_catalog.building.building import Building
from rfpa_catalog.layout import Underlay
from rfpa_catalog.reasons import Place, Reason

_Column = list[Any]  # a kind or a class's name, then what its values are made of
_PLAIN = (type(None), bool, int, float, str, np.generic)
_NO_LINES = shapely.MultiLineString()


def pack(building: Building) -> tuple[bytes, bytes | None]:
    """The building without the source's lines and text, and those apart; None where it has none.

    >>> from shapely import box
    >>> from rfpa_catalog.building.assembly import assemble
    >>> building = assemble(layout.Layout([layout.Space("Studio", box(0, 0, 6, 5))]))
    >>> unpack(*pack(building)) == building
    True
    """
    underlays: list[Underlay] = []
    without_lines = _Packer(underlays).packed([building])
    return without_lines, _Packer(None).packed(underlays) if underlays else None


def unpack(packed: bytes, lines: bytes | None = None) -> Building:
    """The building that `pack` was given. Without `lines`, its underlays are empty."""
    building: Building = _Unpacker(packed, _Unpacker(lines, None).all() if lines else None).all()[0]
    return building


class _Packer:
    """Turns values into columns. Given a list of `underlays`, it puts those there instead."""

    def __init__(self, underlays: list[Underlay] | None) -> None:
        self._underlays = underlays
        self._shapes: list[bytes] = []

    def packed(self, values: Sequence[Any]) -> bytes:
        """A line of JSON and then the shapes, compressed."""
        text = json.dumps(self._column(values), separators=(",", ":"), default=lambda number: number.item())
        return zlib.compress(b"".join([text.encode(), b"\n", *self._shapes]), 3)

    def _column(self, values: Sequence[Any]) -> _Column:
        kind_of = {each: _kind(each) for each in set(map(type, values))}
        kinds = set(kind_of.values()) or {"plain"}
        if len(kinds) > 1:
            order, groups = [kind_of[type(value)] for value in values], defaultdict(list)
            for kind, value in zip(order, values, strict=True):
                groups[kind].append(value)
            return ["mixed", order, {kind: self._column(group) for kind, group in groups.items()}]
        match kind := kinds.pop():
            case "plain":
                return [kind, values]
            case "tuple":
                return [kind, list(map(len, values)), self._column(list(chain.from_iterable(values)))]
            case "reason":
                return [kind, values, [each.place for each in values]]
            case "shape":
                shapes = shapely.to_wkb(values, byte_order=1).tolist()
                self._shapes += shapes
                return [kind, list(map(len, shapes))]
            case "Underlay" if self._underlays is not None:
                self._underlays += values
                return ["underlay", [each.storey for each in values]]
        fields = _fields(_classes()[kind])
        return [kind, {name: self._column([getattr(each, name) for each in values]) for name in fields}]


class _Unpacker:
    """Turns columns into values. Shapes and underlays are met in the order in which they were packed."""

    def __init__(self, packed: bytes, underlays: list[Underlay] | None) -> None:
        self._text, _, self._shapes = zlib.decompress(packed).partition(b"\n")
        self._read_to = 0
        self._underlays = iter(underlays or ())

    def all(self) -> list[Any]:
        return self._values(json.loads(self._text))

    def _values(self, column: _Column) -> list[Any]:
        match column:
            case ["plain", values]:
                return list(values)
            case ["mixed", order, columns]:
                groups = {kind: iter(self._values(each)) for kind, each in columns.items()}
                return [next(groups[kind]) for kind in order]
            case ["tuple", lengths, items]:
                rest = iter(self._values(items))
                return [tuple(islice(rest, length)) for length in lengths]
            case ["reason", sentences, places]:
                pairs = zip(map(Reason.read, sentences), places, strict=True)
                return [reason.at(*place) if place else reason for reason, place in pairs]
            case ["shape", lengths]:
                return list(shapely.from_wkb(list(map(self._next_shape, lengths))))
            case ["underlay", storeys]:
                return [next(self._underlays, Underlay(_NO_LINES, storey=storey)) for storey in storeys]
        made, fields = _classes()[column[0]], {name: self._values(each) for name, each in column[1].items()}
        if tuple(fields) == _fields(made):
            return list(map(made, *fields.values()))
        rows = map(zip, repeat(fields), zip(*fields.values(), strict=True))
        return [made(**dict(row)) for row in rows]

    def _next_shape(self, length: int) -> bytes:
        self._read_to += length
        return self._shapes[self._read_to - length : self._read_to]


@cache
def _classes() -> dict[str, Any]:
    """The only classes that are packed or made, by their names."""
    found = (each for module in (layout, plan, building_module) for each in vars(module).values())
    return {each.__name__: each for each in (Place, *found) if isinstance(each, type) and _fields(each)}


@cache
def _fields(made: Any) -> tuple[str, ...]:
    if dataclasses.is_dataclass(made):
        return tuple(field.name for field in dataclasses.fields(made))
    return tuple(getattr(made, "_fields", ()))


def _kind(made: Any) -> str:
    if made in _classes().values():
        return str(made.__name__)
    for kind, bases in (
        ("reason", Reason),
        ("plain", _PLAIN),
        ("tuple", (tuple, list)),
        ("shape", shapely.Geometry),
    ):
        if issubclass(made, bases):
            return kind
    raise TypeError(f"A building cannot be stored with a {made.__name__} in it.")
