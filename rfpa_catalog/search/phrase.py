"""Parsing a search phrase into conditions. A word that is not understood is an error, never ignored."""

import re
from collections.abc import Callable, Collection
from functools import cache, reduce
from typing import NamedTuple

from rfpa_catalog import limits
from rfpa_catalog.errors import UsageError
from rfpa_catalog.search import conditions, wording
from rfpa_catalog.search.conditions import Condition
from rfpa_catalog.search.named_queries import NamedQuery, named_queries
from rfpa_catalog.search.tree import NONE, SOME, Span
from rfpa_catalog.text import suggestion

EXAMPLE = "two-bed plans with south balcony, 60 to 75 m²"
# A size beside a room is that room's up to this many m². A larger one is the whole plan's.
_LARGEST_ROOM = {"living": 50, "bedroom": 25, "kitchen": 25, "dining": 25}
_LARGEST_OTHER = 20
_MOST_BEDROOMS = 9  # that a bare number, as in "at least 3", is taken to count
_ARTICLES = ("a", "an", "the")
_UNIT = f"{wording.SQUARE_METRES}|{wording.SQUARE_FEET}"
_ROOM = "|".join(wording.ROOM_WORDS.values())


class _Number(NamedTuple):
    """Numbers as they were written: "at least 3", "2 or 3", "60 to 75 m²"."""

    comparison: str
    values: list[float]
    alternatives: bool
    unit: str


class _Sides(NamedTuple):
    """Where a room lies, and which way it looks."""

    quadrants: tuple[str, ...] = ()
    facing: tuple[str, ...] = ()


def read_phrase(phrase: str, projects: Callable[[], Collection[str]] = tuple) -> list[Condition]:
    """The conditions of a phrase. `projects` gives the projects' names, and is called only if needed."""
    if len(phrase) > limits.PHRASE_LENGTH:
        raise UsageError(f"The phrase has over {limits.PHRASE_LENGTH} characters, which is the limit.")
    try:
        return _Parser(phrase).read()
    except UsageError:
        rest, names = _without_projects(phrase, projects())
        if not names:
            raise
    return [*_Parser(rest).read(), conditions.in_projects(names)]


def _without_projects(phrase: str, projects: Collection[str]) -> tuple[str, list[str]]:
    """The phrase less its "in Mill Lane", "project A or B" or "the Quay project", and the names in that."""
    found: list[str] = []
    name = "|".join(re.escape(each) for each in sorted(projects, key=len, reverse=True)) or "(?!)"
    quoted = rf"(?:the\s+)?(?:projects?[\s:=]+)?[\"'“‘]?({name})[\"'”’]?(?![\w])(?:\s+projects?\b)?"
    start = rf"(?:\b(?:in|from|at|of|for)\s+|\b(?=project)|(?<!\w)(?=(?:{name})\s+project\b))"
    if mention := re.search(
        rf"{start}{quoted}(?:\s*(?:,|\bor\b|\band\b)\s*(?:in\s+)?{quoted})*", phrase, re.I
    ):
        for written in re.findall(rf"(?<!\w)(?:{name})(?!\w)", re.sub(r"^\w+\s+", "", mention[0]), re.I):
            any_case = [each for each in projects if each.lower() == written.lower()]
            found += [written] if written in projects else any_case
        return f"{phrase[: mention.start()]} , {phrase[mention.end() :]}", found or [mention[1]]
    if unknown := re.search(r"\bprojects?[\s:=]+(.+)", phrase, re.I):
        hint = suggestion(unknown[1], projects) or " `rfpa projects` lists them."
        raise UsageError(f"There is no project called {unknown[1]!r}.{hint}")
    return phrase, []


class _Parser:
    """A parser that reads from left to right. A method that finds no match leaves the position as it was."""

    def __init__(self, phrase: str) -> None:
        self._text = wording.tokens(phrase)
        self._at = 0

    def read(self) -> list[Condition]:
        found: list[Condition] = []
        negation = ""  # "without" lasts until "with"; "no" covers the next condition and those joined by "or"
        pending = ""  # an "or", "no" or "without" that the next condition must complete
        while self._at < len(self._text):
            negated = pending in ("no", "without") or (pending == "or" and negation != "")
            if asked := self._condition(negated=negated, in_without=negation == "without"):
                condition, was_negated = asked
                if pending == "or" and not was_negated:
                    condition = _either(found.pop(), condition)
                found.append(condition)
                pending, negation = "", negation if was_negated else ""
            elif word := self._take(f"{wording.WITHOUT}|{wording.NO}"):
                if pending in ("no", "without") or (pending == "or" and not negation):
                    raise UsageError(f"Cannot read “{pending} {word}”. Search for one thing at a time.")
                pending = negation = "no" if re.fullmatch(wording.NO, word) else "without"
            elif found and self._take("or|nor"):
                pending = "or"
            elif self._take(wording.WITH):
                negation = negation if pending in ("no", "without") else ""
            elif not self._take(wording.FILLER):
                raise self._error()
        if pending:
            raise UsageError(f"The phrase ends after “{pending}”. Say what should follow it.")
        return found

    def _condition(self, *, negated: bool, in_without: bool) -> tuple[Condition, bool] | None:
        """The next condition, and whether it is negated. `in_without` is true after "without a, b"."""
        start = self._at
        if query := self._feature():
            condition = conditions.feature(query)
        elif self._take(wording.STUDIO):
            condition, in_without = conditions.studio(), False
        elif self._take("maisonettes?|duplex(?:es)?"):
            condition, in_without = conditions.storeys(Span(2)), False
        elif self._take(f"bungalows?|(?:on )?(?:a )?single (?:{wording.STOREYS})"):
            condition, in_without = conditions.storeys(Span(1, 1)), False
        elif rooms := self._rooms(negated=negated, in_without=in_without):
            return rooms
        elif measure := self._measure():
            condition, in_without = measure, False
        else:
            self._at = start
            return None
        return (conditions.negated(condition), True) if negated or in_without else (condition, False)

    def _feature(self) -> NamedQuery | None:
        """The named query whose words come next, taking the longest match."""
        rest = self._text[self._at :].split()
        for count in range(len(rest), 0, -1):
            if rest[count - 1] not in _ARTICLES and (query := _features().get(_stems(rest[:count]))):
                self._at += len(" ".join(rest[:count])) + 1
                if rest[count - 1] in ("facing", "aspect") and (room := self._peek(_ROOM)):
                    raise UsageError(
                        f"“{query.words[0]}” is said of a whole plan. Put “with” before “{room}”."
                    )
                return query
        return None

    def _rooms(self, *, negated: bool, in_without: bool) -> tuple[Condition, bool] | None:
        """A condition on rooms: “2 bed”, “south balcony” or “living room over 25 m²”."""
        start = self._at
        number = self._number()
        size, number = (number, None) if number and number.unit else (None, number)
        sides = self._sides_before()
        noun = self._take(_ROOM)
        if not noun:
            if sides.facing and not (number or size):  # a plan faces the way that its living room does
                negated = negated or in_without
                return conditions.rooms("living", NONE if negated else SOME, facing=sides.facing), negated
            self._at = start
            return None
        room_type = next(kind for kind, words in wording.ROOM_WORDS.items() if re.fullmatch(words, noun))
        largest = _LARGEST_ROOM.get(room_type, _LARGEST_OTHER)
        if size and max(_square_metres(size)) > largest:
            self._at = start
            return None
        if number and (more := self._take(f"{wording.OR_MORE}|{wording.OR_LESS}")):
            number = number._replace(comparison=more)
        names_the_plan = room_type == "bedroom" and number and noun not in ("bedrooms", "bed rooms")
        if not names_the_plan:  # in "two-bed facing south" it is the plan that faces
            sides = sides if any(sides) else self._sides_after()
            size = size or self._size_after(largest)

        area = size and wording.span_of(size.comparison, _square_metres(size), whole=False)
        negated = negated or (in_without and not number)
        counts = _counts(number) if number else [NONE if negated else SOME]
        each = (
            conditions.rooms(room_type, count, quadrants=sides.quadrants, facing=sides.facing, area=area)
            for count in counts
        )
        condition = reduce(conditions.either, each)
        return (conditions.negated(condition) if negated and number else condition), negated

    def _measure(self) -> Condition | None:
        """A condition on the plan's area or storeys; or, for a bare "at least three", on its bedrooms."""
        self._take(r"(?:total |floor )?(?:area|size)(?: of)?|on")
        if not (number := self._number()):
            return None
        if number.unit:
            self._take(r"in (?:total|size|area)|total|(?:of )?floor (?:area|space)")
            return conditions.area(wording.span_of(number.comparison, _square_metres(number), whole=False))
        if self._take(wording.STOREYS):
            return reduce(conditions.either, map(conditions.storeys, _counts(number)))
        if query := self._feature():
            raise UsageError(
                f"“{query.words[0]}” cannot be counted. Leave the number out, or put a unit after it."
            )
        if self._peek("rooms?"):
            raise UsageError(
                "Rooms are counted differently from country to country. Count bedrooms: “2 bed”."
            )
        may_follow = f"{wording.FILLER}|{wording.WITH}|{wording.WITHOUT}|or"
        if self._at < len(self._text) and not self._peek(may_follow):
            raise self._error()
        if not number.comparison or number.values[-1] > _MOST_BEDROOMS:
            figure = f"{number.values[-1]:g}"
            raise UsageError(f"{figure} what? Say “{figure} bedrooms”, “{figure} m²” or “{figure} sq ft”.")
        return reduce(conditions.either, (conditions.rooms("bedroom", count) for count in _counts(number)))

    def _number(self) -> _Number | None:
        start = self._at
        comparison = self._take(wording.COMPARISON) or ""
        if not (first := self._take(wording.NUMBER) or (comparison and self._take("an?") and "1")):
            self._at = start
            return None
        values, unit, alternatives = [float(first)], self._take(_UNIT), False
        joiners = "and|to" if comparison == "between" else "to" if unit else "to|or|,|, or"
        while joiner := self._take(f"(?:{joiners})(?= {wording.NUMBER} )"):
            values.append(float(self._take(wording.NUMBER) or 0))
            alternatives |= joiner not in ("and", "to")
            unit = self._take(_UNIT) or unit
        more = f"{wording.OR_MORE}|{wording.OR_LESS}"
        comparison = self._take(more) or (self._take(f"plus(?= (?:{_ROOM}|{_UNIT}) )") and "+") or comparison
        unit = unit or self._take(_UNIT)
        comparison = self._take(more) or comparison
        if comparison == "from" and len(values) == 1:
            comparison = "at least"
        return _Number(comparison, values, alternatives, unit or "")

    def _sides_before(self) -> _Sides:
        """As in “south”, “south-facing” or “facing south or west”."""
        start = self._at
        facing = self._take("facing|faces|face|looking")
        sides = self._compass()
        if not sides:
            self._at = start
        elif facing or self._take("facing|oriented|orientated|aspect"):
            return _Sides(facing=sides)
        else:
            self._take("side")
        return _Sides(sides)

    def _sides_after(self) -> _Sides:
        """As in “to the south” or “that faces west”; but not a direction that belongs to the next room."""
        start = self._at
        self._take("(?:that|which)(?: is| are)?|is|are")
        attached = self._take("(?:to|in|on|at|towards)(?: the)?") or self._peek("facing|faces|face|looking")
        sides = self._sides_before()
        if any(sides) and (attached or not self._peek(_ROOM)):
            return sides
        self._at = start
        return _Sides()

    def _size_after(self, largest: float) -> _Number | None:
        start = self._at
        self._take("of|(?:that|which) (?:is|are)")
        size = self._number()
        if size and size.unit and max(_square_metres(size)) <= largest:
            return size
        self._at = start
        return None

    def _compass(self) -> tuple[str, ...]:
        sides: list[str] = []
        while True:
            if diagonal := re.match(f"{wording.DIAGONAL} ", self._text[self._at :]):
                meant = f"{diagonal[1]} or {diagonal[2]}"
                raise UsageError(f"Rooms lie and face north, east, south or west. Did you mean “{meant}”?")
            if not (side := self._take(wording.SIDE)):
                return tuple(sides)
            sides.append(side[0].upper())
            if not self._take(f"(?:facing )?or(?: the)?(?= {wording.SIDE} )"):
                return tuple(sides)

    def _peek(self, pattern: str) -> str | None:
        match = re.compile(f"({pattern}) ").match(self._text, self._at)
        return match[1] if match else None

    def _take(self, pattern: str) -> str | None:
        if words := self._peek(pattern):
            self._at += len(words) + 1
        return words

    def _error(self) -> UsageError:
        phrases = [words for query in named_queries().values() for words in query.words]
        known = wording.vocabulary().union(*(wording.tokens(words).split() for words in phrases))
        rest = self._text[self._at :].split()
        words = [word for word in rest if word.isalpha() and (len(word) > 2 or not word.isascii())]
        if unknown := [word for word in words if known.isdisjoint((word, word.removesuffix("s")))]:
            problem = f"The word {unknown[0]!r} is not known.{suggestion(unknown[0], known)}"
        elif re.fullmatch(wording.SIDE, rest[0]):
            problem = f"Say what lies {rest[0]}: “{rest[0]} balcony”, or “{rest[0]}-facing”."
        else:
            problem = f"The phrase cannot be read from “{' '.join(rest[:4])}” on."
        return UsageError(f"{problem} A phrase looks like “{EXAMPLE}”; `rfpa find --help` has more.")


@cache
def _features() -> dict[tuple[str, ...], NamedQuery]:
    queries = named_queries().values()
    return {_stems(wording.tokens(words).split()): query for query in queries for words in query.words}


def _stems(words: list[str]) -> tuple[str, ...]:
    """Words without their articles and plural endings."""
    return tuple(word.removesuffix("s") for word in words if word not in _ARTICLES)


def _counts(number: _Number) -> list[Span]:
    groups = [[value] for value in number.values] if number.alternatives else [number.values]
    return [wording.span_of(number.comparison, values, whole=True) for values in groups]


def _square_metres(number: _Number) -> list[float]:
    feet = re.fullmatch(wording.SQUARE_FEET, number.unit)
    return [value * wording.SQUARE_FOOT if feet else value for value in number.values]


def _either(a: Condition, b: Condition) -> Condition:
    """Join two conditions of one kind. "2 bed with study or 3 bed" is refused as ambiguous."""
    kinds = [{"bedroom", "area", "storeys"} & each.bounds.keys() for each in (a, b)]
    if kinds[0] != kinds[1]:
        raise UsageError(
            f"It is unclear what “or” joins in “{a.words} or {b.words}”. Search for each in turn."
        )
    return conditions.either(a, b)
