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
from rfpa_catalog.evaluation.cases import Case, Cases
from rfpa_catalog.evaluation.rules import SIDES, STEPS, Count, Door, NoOtherDoors, Quadrant, Reads, Rule
from rfpa_catalog.evaluation.schedule import DWELLING, ENTRANCE, Measuring, RoomRef
from rfpa_catalog.evaluation.size_rules import MEASURES, DoorWidth, Limit, Size, Whole
from rfpa_catalog.limits import ROOMS
from rfpa_catalog.plan import ROOM_TYPES, SUBTYPES
from rfpa_catalog.search.tree import Span
from rfpa_catalog.text import suggestion

_STANDARDS = {path.stem: path for path in sorted(Path(__file__).with_name("standards").glob("*.toml"))}

_SWITCHES = ("exact", "exact_doors")
_SETTINGS = (*_SWITCHES, "name", "credit")
_TABLES = ("rooms", "doors", "quadrants", *MEASURES, "measuring")
_KINDS = (*ROOM_TYPES, *SUBTYPES)
_SUBJECTS = {  # of the headings that take more than kinds of room, or less
    "area": (*_KINDS, DWELLING),
    "height": (*_KINDS, DWELLING),
    "gia": (DWELLING,),
    "storeys": (DWELLING,),
    "bedspaces": ("bedroom", DWELLING),
    "door_width": (*_KINDS, DWELLING, ENTRANCE),
}
_CONDITIONS = ("bedrooms", "bedspaces", "storeys", *_KINDS)
_COUNTED = ("rooms", "bedspaces", "storeys")
_SIDES = {word: side for side, word in SIDES.items()}
_NUMBERED = re.compile(r"(.*?)[ _-]*([1-9]\d{0,2})?", re.DOTALL)
_PLAUSIBLE = {
    "rooms": (Span(0, ROOMS), "a whole number of rooms"),
    "share": (Span(0.01, 1), "a share of the floor, such as 0.75"),
    **{heading: (measure.plausible, measure.wanted) for heading, measure in MEASURES.items()},
}


@dataclass(frozen=True)
class Brief:
    """The rules that plans must meet. With `exact`, they may have no type of room that is not counted."""

    asked: tuple[Rule, ...] = ()
    exact: bool = False
    tables: Mapping[str, Any] = field(default_factory=dict, compare=False)  # as they were written
    measuring: Measuring = field(default_factory=Measuring)
    name: str = ""
    credit: str = ""

    def __post_init__(self) -> None:
        if self.exact and not any(rule.step == 1 for rule in self.asked):
            raise UsageError("`exact` forbids the types of room that are not counted, so count some rooms.")
        most = {rule.type: rule.limits.high for rule in self.rules(1) if isinstance(rule, Count)}
        for subtype, types in SUBTYPES.items():
            most[subtype] = min(most.get(subtype, math.inf), sum(most.get(each, math.inf) for each in types))
        for rule in self.asked:
            least = {ref.type: 0.0 for ref in rule.subjects}
            for ref in rule.subjects if not isinstance(rule, Cases) else ():
                least[ref.type] = max(least[ref.type], ref.number, not isinstance(rule, Limit))
            for kind, count in ({rule.type: rule.limits.low} if isinstance(rule, Count) else least).items():
                if count > most.get(kind, math.inf):
                    raise UsageError(
                        f"The brief contradicts itself: it asks for “{rule}”, but allows "
                        f"{most[kind]:g} of type {kind}. Change the counts under [rooms]."
                    )

    @property
    def reads(self) -> Reads:
        """How much of a plan its rules look at."""
        return max([Reads(self.measuring != Measuring()), *(rule.reads for rule in self.asked)])

    def rules(self, step: int) -> list[Rule]:
        """The rules of one step."""
        rules = [rule for rule in self.asked if rule.step == step]
        if step == 1 and self.exact:
            counted = {rule.subject for rule in rules}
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


def brief_or_standard(brief: BriefLike | None, standard: str | None) -> Brief:
    """The brief to check plans against: one of the user's own, or one that ships."""
    if (brief is None) == (standard is None):
        names = ", ".join(_STANDARDS)
        raise UsageError(f"Give a brief or a standard ({names}){'' if brief is None else ', not both'}.")
    return brief_for(brief) if standard is None else parse_brief(standards(standard)[0]["brief"])


def standards(only: str | None = None) -> list[dict[str, str]]:
    """The briefs that ship, or one, as rows with `standard`, `name`, `credit` and the TOML as `brief`."""
    keys = _STANDARDS if only is None else [toml_files.choose(only, _STANDARDS, "a standard")]
    texts = {key: _STANDARDS[key].read_text(encoding="utf-8") for key in keys}
    return [
        {"standard": key, "name": (brief := parse_brief(text)).name, "credit": brief.credit, "brief": text}
        for key, text in texts.items()
    ]


def parse_brief(text: str) -> Brief:
    """Read a brief from TOML. Raises `UsageError` for bad TOML, a contradiction or an unknown entry."""
    return _from_tables(toml_files.document(text, "brief", '"bedroom 1" = "south"'))


def _from_tables(document: Mapping[str, Any]) -> Brief:
    for key in document:
        if key.lower() in _KINDS:
            raise UsageError(f"{key!r} needs a heading above it, such as [rooms] for its count or [area].")
    settings = toml_files.entries(document, (*_TABLES, *_SETTINGS), "a heading or setting of a brief")
    tables = {key: toml_files.table(settings.get(key, {}), key) for key in _TABLES}
    exact, exact_doors = (_switch(settings.get(key, False), key) for key in _SWITCHES)
    asked = [_limited(value, "rooms", ref) for ref, value in _room_entries(tables["rooms"], "rooms")]
    doors = _doors(tables["doors"])
    if exact_doors and not doors:
        raise UsageError("`exact_doors` forbids the doors that are not listed, so list some under [doors].")
    joined = tuple(ref for door in doors for ref in door.subjects)
    asked += [*doors, NoOtherDoors(joined, doors)] if exact_doors else doors
    for ref, value in _room_entries(tables["quadrants"], "quadrants"):
        asked.append(Quadrant((ref,), tuple(map(_side, _listed(value, ref)))))
    for measure in MEASURES:
        asked += [_limited(value, measure, ref) for ref, value in _room_entries(tables[measure], measure)]
    if not asked:
        raise UsageError("The brief asks for nothing. Begin with [rooms] and a line such as bedroom = 2.")
    name, credit = (str(settings.get(key, "")) for key in ("name", "credit"))
    return Brief(tuple(asked), exact, dict(document), _measuring(tables["measuring"]), name, credit)


def _limited(value: Any, heading: str, ref: RoomRef) -> Rule:
    """The rule of an entry that sets limits: for all dwellings, for some, or by a table of them."""
    if ref.number and heading == "rooms":
        raise UsageError(f"Rooms are counted by type. Write {ref.type} = {ref.number}.")
    if ref.number and heading == "total":
        raise UsageError(f"A total is of all the rooms of a type. Write {ref.type}, with no number.")
    if isinstance(value, list | tuple) and any(isinstance(row, Mapping) for row in value):
        entries = (f"row {number} of {ref} under [{heading}]" for number in range(1, len(value) + 1))
        rows = zip(value, entries, strict=True)
        return Cases(tuple(_case(row, heading, ref, entry) for row, entry in rows), table=True)
    case = _case(value, heading, ref, f"{ref} under [{heading}]")
    return Cases((case,), table=False) if case.when else case.rule


def _case(value: Any, heading: str, ref: RoomRef, entry: str) -> Case:
    """Limits, with the counts of the dwellings that they hold for."""
    when, share = {}, 1.0
    if isinstance(value, Mapping):
        keys = ("min", "max", *["share"] * ((heading, ref.type) == ("height", DWELLING)), *_CONDITIONS)
        for key in value:
            if str(key).strip().lower() not in keys:
                raise UsageError(
                    f"{key!r} is not a limit or a condition of {entry}.{suggestion(str(key), keys)} "
                    "Use min, max, bedrooms, bedspaces, storeys or a type of room."
                )
        value = toml_files.entries(value, keys, f"a limit of {entry}")
        share = _number(value.pop("share", 1), "share", f"The share of {entry}")
        for key in [key for key in value if key in _CONDITIONS]:
            counts = _limits(value.pop(key), key if key in MEASURES else "rooms", f"{key} in {entry}")
            when["bedroom" if key == "bedrooms" else key] = counts
        if when and not value:
            raise UsageError(f"{entry} sets no limit. Add a min or a max; min = 0 asks for nothing.")
    limits = _limits(value, heading, entry)
    rule: Rule
    if heading == "rooms":
        rule = Count(ref.type, limits)
    elif heading == "door_width":
        rule = DoorWidth((ref,), heading, limits)
    elif heading == "total" or ref.type == DWELLING:
        rule = Whole((ref,), heading, limits, share)
    else:
        rule = Size((ref,), heading, limits)
    return Case(tuple(when.items()), rule)


def _measuring(table: Mapping[str, Any]) -> Measuring:
    given = toml_files.entries(table, Measuring._fields, "a setting under [measuring]")
    perhaps = given.get("perhaps_storage", [])
    subtypes = tuple(
        toml_files.choose(word, SUBTYPES, "a subtype")
        for word in (perhaps if isinstance(perhaps, list | tuple) else [perhaps])
    )
    if "wardrobes" not in given:
        return Measuring(None, subtypes)
    bedrooms = ("single", "double")
    kept = toml_files.table(given["wardrobes"], "measuring.wardrobes")
    kept = toml_files.entries(kept, bedrooms, "a size of bedroom")
    single, double = (_number(kept.get(key, 0), "area", f"{key} under wardrobes") for key in bedrooms)
    return Measuring((single, double), subtypes)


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
        if key.strip().lower() in _SETTINGS:
            raise UsageError(f"{key!r} stands under [{heading}]. Move it to the top, above every heading.")
        ref = _room_ref(key, _SUBJECTS.get(heading, _KINDS))
        if ref in seen:
            raise UsageError(f"{ref} is given twice under [{heading}]. Keep one.")
        seen.add(ref)
        yield ref, value


def _room_ref(name: Any, types: Collection[str] = _KINDS) -> RoomRef:
    parts = _NUMBERED.fullmatch(str(name).strip())
    word, number = parts.groups() if parts else (name, None)
    if (joined := word.replace(" ", "_")).lower() in types:
        word = joined
    elif types == (DWELLING,):
        raise UsageError(f"{word!r} has no such measure. Write dwelling.")
    else:
        from rfpa_catalog.reading.names import read_name  # the vocabulary is slow to load
        from rfpa_catalog.reading.profile import Profile

        if (meant := read_name(word, Profile())) in types:
            raise UsageError(f"{word!r} is not a room type. Did you mean {meant!r}?")
    room_type = toml_files.choose(word, types, "a room type")
    return RoomRef(room_type, 0 if room_type in (DWELLING, ENTRANCE) else int(number or 0))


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


def _limits(value: Any, heading: str, entry: str) -> Span:
    """An entry's range. One number will do for a count, but a size must say if it is a `min` or a `max`."""
    ends = value.split(":") if isinstance(value, str) and ":" in value else value
    if isinstance(ends, list | tuple) and len(ends) == 2:
        ends = {key: end for key, end in zip(("min", "max"), ends, strict=True) if end not in ("", None)}
    elif not isinstance(ends, dict) and heading in _COUNTED:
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
    if not plausible.low <= number <= plausible.high or (heading in _COUNTED and number % 1):
        raise UsageError(f"{entry} has {value!r}. Write a plain number: {wanted}.")
    return number
