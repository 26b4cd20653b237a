"""A brief: the rooms, doors, quadrants and sizes that plans are held to, written once in TOML."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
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
    Rule,
    Size,
    Which,
)
from rfpa_catalog.limits import ROOMS
from rfpa_catalog.plan import ROOM_TYPES
from rfpa_catalog.search.conditions import Span

_SWITCHES = ("exact", "exact_doors")
_TABLES = ("rooms", "doors", "quadrants", *UNITS)
_SIDES = {word: side for side, word in SIDES.items()}
_NUMBERED = re.compile(r"(.*?)[ _-]*([1-9]\d{0,2})?", re.DOTALL)
_BELIEVABLE = {
    "rooms": (Span(0, ROOMS), "a whole number of rooms"),
    "area": (Span(0, 10_000), "in square metres"),
    "width": (Span(0, 100), "in metres"),
    "proportion": (Span(1, 1_000), "the longer side over the shorter, so 1 or more"),
}


@dataclass(frozen=True)
class Brief:
    """What plans are held to. With `exact`, they may have no type of room that is not counted."""

    asked: tuple[Rule, ...] = ()
    exact: bool = False

    def __post_init__(self) -> None:
        if self.exact and not any(isinstance(rule, Count) for rule in self.asked):
            raise UsageError("`exact` forbids the types of room that are not counted, so count some rooms.")
        most = {rule.type: rule.limits.high for rule in self.rules(1) if isinstance(rule, Count)}
        for rule in self.asked:
            for which in rule.subjects:
                if max(which.number, not isinstance(rule, Size)) > most.get(which.type, math.inf):
                    raise UsageError(
                        f"The brief contradicts itself: it asks for “{rule}”, but allows "
                        f"{most[which.type]:g} of type {which.type}. Change the count under [rooms]."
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
        brief = {"rooms": _pairs(rooms) if isinstance(rooms, str) else dict(rooms)}
    if isinstance(brief, Mapping):
        brief = _brief(brief)
    elif not isinstance(brief, Brief):
        brief = Brief() if brief is None else toml_files.load(Path(brief), parse_brief, "brief")
    return replace(brief, exact=True) if exact else brief


def parse_brief(text: str) -> Brief:
    """Read a brief from TOML.

    Raises:
        UsageError: It is not TOML, contradicts itself, or has a key or value that means nothing; the nearest
            valid one is offered.
    """
    return _brief(toml_files.document(text, "brief", '"bedroom 1" = "south"'))


def _brief(document: Mapping[str, Any]) -> Brief:
    for key in document:
        if key.lower() in ROOM_TYPES:
            raise UsageError(f"{key!r} needs a heading above it, such as [rooms] for its count or [area].")
    settings = toml_files.entries(document, (*_TABLES, *_SWITCHES), "a heading or setting of a brief")
    tables = {key: toml_files.table(settings.get(key, {}), key) for key in _TABLES}
    exact, exact_doors = (_switch(settings.get(key, False), key) for key in _SWITCHES)
    asked: list[Rule] = []
    for which, value in _rooms(tables["rooms"], "rooms"):
        if which.number:
            raise UsageError(f"Rooms are counted by type. Write {which.type} = {which.number}.")
        asked.append(Count(which.type, _limits(value, "rooms", which)))
    doors = _doors(tables["doors"])
    if exact_doors and not doors:
        raise UsageError("`exact_doors` forbids the doors that are not listed, so list some under [doors].")
    asked += [*doors, NoOtherDoors(doors)] if exact_doors else doors
    for which, value in _rooms(tables["quadrants"], "quadrants"):
        asked.append(Quadrant((which,), tuple(map(_side, _listed(value, which)))))
    for measure in UNITS:
        for which, value in _rooms(tables[measure], measure):
            asked.append(Size((which,), measure, _limits(value, measure, which)))
    if not asked:
        raise UsageError("The brief asks for nothing. Begin with [rooms] and a line such as bedroom = 2.")
    return Brief(tuple(asked), exact)


def _pairs(text: str) -> dict[str, str]:
    pairs = [re.split(r"\s*=\s*", part.strip()) for part in text.split(",") if part.strip()]
    if not pairs or any(len(pair) != 2 for pair in pairs):
        raise UsageError(f"{text!r} is no list of rooms. Write living=1,bedroom=2,bathroom=1:2.")
    counts = {pair[0]: pair[1] for pair in pairs}
    if len(counts) < len(pairs):
        raise UsageError(f"{text!r} counts a type of room twice. Keep one.")
    return counts


def _rooms(table: Mapping[str, Any], heading: str) -> Iterator[tuple[Which, Any]]:
    """The entries of a table whose keys are rooms."""
    met = set()
    for key, value in table.items():
        if key.strip().lower() in _SWITCHES:
            raise UsageError(f"{key!r} stands under [{heading}]. Move it to the top, above every heading.")
        which = _which(key, (*ROOM_TYPES, DWELLING) if heading == "area" else ROOM_TYPES)
        if which in met:
            raise UsageError(f"{which} is given twice under [{heading}]. Keep one.")
        met.add(which)
        yield which, value


def _which(name: Any, types: Collection[str] = ROOM_TYPES) -> Which:
    parts = _NUMBERED.fullmatch(str(name).strip())
    word, number = parts.groups() if parts else (name, None)
    if word.lower() not in types:
        from rfpa_catalog.reading.names import read_name
        from rfpa_catalog.reading.profile import Profile

        if (meant := read_name(word, Profile())) in types:
            raise UsageError(f"{word!r} is not a room type. Did you mean {meant!r}?")
    room_type = toml_files.choose(word, types, "a room type")
    return Which(room_type, 0 if room_type == DWELLING else int(number or 0))


def _doors(table: Mapping[str, Any]) -> tuple[Door, ...]:
    """Each door once, though it be listed from both sides."""
    doors: dict[frozenset[Which], Door] = {}
    for ours, value in _rooms(table, "doors"):
        for theirs in map(_which, _listed(value, ours)):
            if ours == theirs and ours.number:
                raise UsageError(f"{ours} cannot have a door to itself. Name another room.")
            doors.setdefault(frozenset((ours, theirs)), Door((ours, theirs)))
    return tuple(doors.values())


def _side(word: Any) -> str:
    letter = str(word).strip().upper()
    return letter if letter in SIDES else _SIDES[toml_files.choose(word, _SIDES, "a quadrant")]


def _listed(value: Any, which: Which) -> list[Any]:
    if value == []:
        raise UsageError(f"The list for {which} is empty. Fill it in, or leave the line out.")
    return list(value) if isinstance(value, list | tuple) else [value]


def _switch(value: Any, key: str) -> bool:
    return toml_files.choose(value, ("true", "false"), f"a value for {key}") == "true"


def _limits(value: Any, heading: str, which: Which) -> Span:
    """A count may be one number. A size never is, since it would not say whether it is the least or most."""
    entry = f"{which} under [{heading}]"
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
    believable, wanted = _BELIEVABLE[heading]
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not believable.low <= number <= believable.high or (heading == "rooms" and number % 1):
        raise UsageError(f"{entry} has {value!r}. Write a plain number: {wanted}.")
    return number
