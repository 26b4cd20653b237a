"""Reading a brief: the rooms, doors, quadrants and sizes that plans must have, written in TOML."""

import math
import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias

from rfpa_catalog import toml_files
from rfpa_catalog.errors import UsageError
from rfpa_catalog.evaluation.rules import (
    DWELLING,
    SIDES,
    STEPS,
    UNITS,
    Count,
    Door,
    NoOtherDoors,
    Quadrant,
    RoomRef,
    Rule,
    Size,
)
from rfpa_catalog.limits import ROOMS
from rfpa_catalog.plan import ROOM_TYPES
from rfpa_catalog.search.tree import Span

_SWITCHES = ("exact", "exact_doors")
_TABLES = ("rooms", "doors", "quadrants", *UNITS)
_SIDES = {word: side for side, word in SIDES.items()}
_NUMBERED = re.compile(r"(.*?)[ _-]*([1-9]\d{0,2})?", re.DOTALL)
_PLAUSIBLE = {
    "rooms": (Span(0, ROOMS), "a whole number of rooms"),
    "area": (Span(0, 10_000), "in square metres"),
    "width": (Span(0, 100), "in metres"),
    "proportion": (Span(1, 1_000), "the longer side over the shorter, so 1 or more"),
}


@dataclass(frozen=True)
class Brief:
    """The rules that plans must meet. With `exact`, they may have no type of room that is not counted."""

    asked: tuple[Rule, ...] = ()
    exact: bool = False
    tables: Mapping[str, Any] = field(default_factory=dict, compare=False)  # as they were written

    def __post_init__(self) -> None:
        if self.exact and not any(isinstance(rule, Count) for rule in self.asked):
            raise UsageError("`exact` forbids the types of room that are not counted, so count some rooms.")
        most = {rule.type: rule.limits.high for rule in self.rules(1) if isinstance(rule, Count)}
        for rule in self.asked:
            for ref in rule.subjects:
                if max(ref.number, not isinstance(rule, Size)) > most.get(ref.type, math.inf):
                    raise UsageError(
                        f"The brief contradicts itself: it asks for “{rule}”, but allows "
                        f"{most[ref.type]:g} of type {ref.type}. Change the count under [rooms]."
                    )

    def rules(self, step: int) -> list[Rule]:
        """The rules of one step."""
        rules = [rule for rule in self.asked if rule.step == step]
        if step == 1 and self.exact:
            counted = {rule.type for rule in rules if isinstance(rule, Count)}
            rules += [Count(other, Span(0, 0)) for other in ROOM_TYPES if other not in counted]
        return rules

    def words(self, step: int) -> str:
        """What one step asks for; empty where it asks for nothing."""
        asked = [str(rule) for rule in self.asked if rule.step == step]
        return ", ".join(asked + ["no other rooms"] * (step == 1 and self.exact))

    def __str__(self) -> str:
        return "; ".join(filter(None, map(self.words, STEPS)))


BriefLike: TypeAlias = Brief | Mapping[str, Any] | str | os.PathLike[str]
"""A brief, the tables of one, or the path of its file."""


def brief_for(
    brief: BriefLike | None = None, *, rooms: Mapping[str, Any] | str | None = None, exact: bool = False
) -> Brief:
    """The brief that a user gives, whole or as counts such as `bedroom=2,bathroom=1:2`."""
    if rooms is not None:
        if brief is not None:
            raise UsageError("Give the rooms or a brief, not both. A brief has its counts under [rooms].")
        brief = {"rooms": _room_counts(rooms) if isinstance(rooms, str) else dict(rooms)}
    if isinstance(brief, Mapping):
        brief = _from_tables(brief)
    elif not isinstance(brief, Brief):
        brief = Brief() if brief is None else toml_files.load(Path(brief), parse_brief, "brief")
    return replace(brief, exact=True) if exact else brief


def parse_brief(text: str) -> Brief:
    """Read a brief from TOML. Raises `UsageError` for bad TOML, a contradiction or an unknown entry."""
    return _from_tables(toml_files.document(text, "brief", '"bedroom 1" = "south"'))


def _from_tables(document: Mapping[str, Any]) -> Brief:
    for key in document:
        if key.lower() in ROOM_TYPES:
            raise UsageError(f"{key!r} needs a heading above it, such as [rooms] for its count or [area].")
    settings = toml_files.entries(document, (*_TABLES, *_SWITCHES), "a heading or setting of a brief")
    tables = {key: toml_files.table(settings.get(key, {}), key) for key in _TABLES}
    exact, exact_doors = (_switch(settings.get(key, False), key) for key in _SWITCHES)
    asked: list[Rule] = []
    for ref, value in _room_entries(tables["rooms"], "rooms"):
        if ref.number:
            raise UsageError(f"Rooms are counted by type. Write {ref.type} = {ref.number}.")
        asked.append(Count(ref.type, _limits(value, "rooms", ref)))
    doors = _doors(tables["doors"])
    if exact_doors and not doors:
        raise UsageError("`exact_doors` forbids the doors that are not listed, so list some under [doors].")
    asked += [*doors, NoOtherDoors(doors)] if exact_doors else doors
    for ref, value in _room_entries(tables["quadrants"], "quadrants"):
        asked.append(Quadrant((ref,), tuple(map(_side, _listed(value, ref)))))
    for measure in UNITS:
        for ref, value in _room_entries(tables[measure], measure):
            asked.append(Size((ref,), measure, _limits(value, measure, ref)))
    if not asked:
        raise UsageError("The brief asks for nothing. Begin with [rooms] and a line such as bedroom = 2.")
    return Brief(tuple(asked), exact, dict(document))


def _room_counts(text: str) -> dict[str, str]:
    pairs = [re.split(r"\s*=\s*", part.strip()) for part in text.split(",") if part.strip()]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise UsageError(f"{text!r} is no list of rooms. Write living=1,bedroom=2,bathroom=1:2.")
    counts = {pair[0]: pair[1] for pair in pairs}
    if len(counts) < len(pairs):
        raise UsageError(f"{text!r} counts a type of room twice. Keep one.")
    return counts


def _room_entries(table: Mapping[str, Any], heading: str) -> Iterator[tuple[RoomRef, Any]]:
    """Each entry of a table, with its key read as a name for rooms."""
    seen = set()
    for key, value in table.items():
        if key.strip().lower() in _SWITCHES:
            raise UsageError(f"{key!r} stands under [{heading}]. Move it to the top, above every heading.")
        ref = _room_ref(key, (*ROOM_TYPES, DWELLING) if heading == "area" else ROOM_TYPES)
        if ref in seen:
            raise UsageError(f"{ref} is given twice under [{heading}]. Keep one.")
        seen.add(ref)
        yield ref, value


def _room_ref(name: Any, types: Collection[str] = ROOM_TYPES) -> RoomRef:
    parts = _NUMBERED.fullmatch(str(name).strip())
    word, number = parts.groups() if parts else (name, None)
    if word.lower() not in types:
        from rfpa_catalog.reading.names import read_name  # the vocabulary is slow to load
        from rfpa_catalog.reading.profile import Profile

        if (meant := read_name(word, Profile())) in types:
            raise UsageError(f"{word!r} is not a room type. Did you mean {meant!r}?")
    room_type = toml_files.choose(word, types, "a room type")
    return RoomRef(room_type, 0 if room_type == DWELLING else int(number or 0))


def _doors(table: Mapping[str, Any]) -> tuple[Door, ...]:
    """A rule for each door, even if it is listed from both sides."""
    doors: dict[frozenset[RoomRef], Door] = {}
    for ours, value in _room_entries(table, "doors"):
        for theirs in map(_room_ref, _listed(value, ours)):
            if ours == theirs and ours.number:
                raise UsageError(f"{ours} cannot have a door to itself. Name another room.")
            doors.setdefault(frozenset((ours, theirs)), Door((ours, theirs)))
    return tuple(doors.values())


def _side(word: Any) -> str:
    letter = str(word).strip().upper()
    return letter if letter in SIDES else _SIDES[toml_files.choose(word, _SIDES, "a quadrant")]


def _listed(value: Any, ref: RoomRef) -> list[Any]:
    if value == []:
        raise UsageError(f"The list for {ref} is empty. Fill it in, or leave the line out.")
    return list(value) if isinstance(value, list | tuple) else [value]


def _switch(value: Any, key: str) -> bool:
    return toml_files.choose(value, ("true", "false"), f"a value for {key}") == "true"


def _limits(value: Any, heading: str, ref: RoomRef) -> Span:
    """An entry's range. One number will do for a count, but a size must say if it is a `min` or a `max`."""
    entry = f"{ref} under [{heading}]"
    ends = value.split(":") if isinstance(value, str) and ":" in value else value
    if isinstance(ends, list | tuple) and len(ends) == 2:
        ends = {key: end for key, end in zip(("min", "max"), ends, strict=True) if end not in ("", None)}
    elif not isinstance(ends, dict) and heading == "rooms":
        ends = {"min": ends, "max": ends}
    if not ends or not isinstance(ends, dict):
        raise UsageError(
            f"{entry} is {value!r}. Write {{ min = 2 }}, {{ max = 3 }} or {{ min = 2, max = 3 }}."
        )
    given = toml_files.entries(ends, ("min", "max"), f"a limit of {entry}")
    numbers = {key: _number(end, heading, entry) for key, end in given.items()}
    limits = Span(numbers.get("min", 0), numbers.get("max", math.inf))
    if limits.low > limits.high:
        raise UsageError(f"{entry} has a min of {limits.low:g} above its max of {limits.high:g}. Swap them.")
    return limits


def _number(value: Any, heading: str, entry: str) -> float:
    plausible, wanted = _PLAUSIBLE[heading]
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not plausible.low <= number <= plausible.high or (heading == "rooms" and number % 1):
        raise UsageError(f"{entry} has {value!r}. Write a plain number: {wanted}.")
    return number
