"""Cutting a phrase into words of the vocabulary, numbers and names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from rfpa_catalog.errors import UsageError
from rfpa_catalog.search.phrases.vocabulary import (
    ARTICLES,
    PASSED_OVER,
    PIECE,
    Entry,
    entries,
    folded,
    notes,
    stem,
)

QUOTATION = "“…”"  # in an error's message, this stands for the words at fault
_LONGEST_ENTRY = 9  # pieces
_SIGNS = str.maketrans("’‘`´“”„‐‑‒—−≈·•\n", "''''\"\"\"--–––~;;;")
_SQUARE_FEET = r"\s*(?:sq\.?\s*f|square f|sf|ft2)"
_FIGURE = re.compile(
    rf"""(?P<grouped>[1-9][0-9]{{0,2}}(?:,[0-9]{{3}})+(?![0-9])                 # 1,000
        |[1-9][.'][0-9]{{3}}(?=(?:\s*(?:-|–|to|and)\s*[0-9.']+)?{_SQUARE_FEET})  # 1.000 sq ft
        |[1-9]\s[0-9]{{2}}0(?={_SQUARE_FEET}))
      |[0-9](?=,[0-9](?:,[0-9]\b|\s*(?:or|and|&)\s*[0-9](?![.,0-9]))|,[0-46-9][\s-]*b)  # the list "1,2 or 3"
      |(?P<feet>[0-9]+)\s*(?:'|′|ft\.?|feet|foot)[\s-]*(?P<inches>[0-9]|1[01])\s*(?:"|″|''|inch(?:es)?\b|in\b)
      |(?P<whole>[0-9]+)[\s-]1/2
      |(?P<ordinal>[0-9]+)(?:st|nd|rd|th)\b
      |[0-9]+(?:\.[0-9]+|(?<!\b[tf][0-9]),[0-9]{{1,2}}(?![0-9]))?|(?<![\w.])\.[0-9]+""",
    re.VERBOSE,
)
_COMPASS_LETTER = re.compile(
    r"(?<![\w'])(?:[nsew](?=[- ]?facing)|(?<=facing )[nsew]\b|[nse](?=[/-][nsew]\b)|(?<=\b[nse][/-])[nsew]\b)"
)


@dataclass(frozen=True)
class Word:
    """One or more words of a phrase that have one meaning.

    Attributes:
        kind: A terminal of the grammar, or a table of the vocabulary.
        start, end: Where it stands in the phrase.
        article: "A" or "some" stood before it, or "the" before a singular.
        tied: "Of", "that" or "is" stood before it, and ties it to what went before.
    """

    kind: str
    value: Any = None
    start: int = 0
    end: int = 0
    text: str = ""
    plural: bool = False
    article: bool = False
    tied: bool = False

    def as_a(self, kind: str, value: Any = None) -> "Word":
        """The same word as another terminal, perhaps with another value."""
        return replace(self, kind=kind, value=self.value if value is None else value)


class UnreadError(UsageError):
    """A phrase cannot be read, because of a word. That word may yet be part of a name, or a misspelling."""

    def __init__(self, message: str, word: "Word | _Piece") -> None:
        super().__init__(message)
        self.start, self.end = word.start, word.end


class UnknownWordError(UnreadError):
    """A word is not in the vocabulary."""


@dataclass
class Choices:
    """The doubts met in one reading of a phrase, and the conventions that it follows.

    Each doubt is settled the usual way, but for the one numbered `turned`. That gives another reading.
    """

    turned: int | None = None
    doubts: int = 0
    notes: list[str] = field(default_factory=list)

    def either(self, usual: bool) -> bool:
        """Settle a doubt: `usual`, or the opposite in the reading that turns this one."""
        self.doubts += 1
        return usual != (self.doubts - 1 == self.turned)


class _Piece(NamedTuple):
    text: str
    start: int
    end: int
    word: Word | None = None  # a number or a name, which needs no vocabulary


def plain(phrase: str) -> str:
    """The phrase in lower case, with one form of each sign, and every character where it was."""
    signs = (folded(char.translate(_SIGNS)) for char in phrase)
    return "".join(sign if len(sign) == 1 else char for sign, char in zip(signs, phrase, strict=True))


def cut(phrase: str, settled: Sequence[Word], choices: Choices) -> list[Word]:
    """The words of a phrase. `settled` are its names, and its misspellings as words of the kind `MENDED`."""
    pieces, words = list(_pieces(plain(phrase), settled)), list[Word]()
    at, article, tied = 0, "", False
    while at < len(pieces):
        first = pieces[at]
        if first.text in PASSED_OVER:
            if at + 1 == len(pieces) or pieces[at + 1].text in (",", ";", "with", "or", "and", "in"):
                raise UnreadError(f"Say what follows “{first.text}”.", first)
            at, article = at + 1, first.text if first.text in ARTICLES else article
            continue
        entry, count = _longest_entry(pieces[at:], words[-1] if words else None)
        end = pieces[at + count - 1].end
        word = Word("", None, first.start, end, phrase[first.start : end], article=bool(article), tied=tied)
        if entry:
            said = [piece.text for piece in pieces[at : at + count] if piece.text not in PASSED_OVER]
            plural = any(stem(each) != each for each in said) and not entry.spelling.endswith("s")
            if note := notes().get("".join(map(stem, said))):
                choices.notes.append(note)
            meant = _meaning(
                entry,
                replace(word, plural=plural, article=word.article and not (plural and article == "the")),
            )
        elif first.word:
            meant = [word.as_a(first.word.kind, first.word.value)]
        else:
            raise UnknownWordError(f"The word {word.text!r} is not known.", word)
        at, article = at + count, "" if meant else article
        tied = bool(entry and (entry.kind == "TIE" or entry.value == "totalling" or (tied and not meant)))
        words += meant
    return _whole_numbers(words)


def _pieces(text: str, settled: Sequence[Word]) -> Iterator[_Piece]:
    """Runs of letters, numbers and signs. A hyphen within words, and a full stop after one, are left out."""
    by_start, at = {word.start: word for word in settled}, 0
    while at < len(text):
        before, char, after = text[at - 1 : at], text[at], text[at + 1 : at + 2]
        piece = None
        if word := by_start.get(at):
            is_mended = word.kind == "MENDED"
            piece = _Piece(word.value if is_mended else "\0", at, word.end, None if is_mended else word)
        elif figure := _FIGURE.match(text, at):
            yield from _figure(figure)
            at = figure.end()
            continue
        elif _COMPASS_LETTER.match(text, at):
            piece = _Piece({"n": "north", "s": "south", "e": "east", "w": "west"}[char], at, at + 1)
        elif char in "-–":
            if after.strip() and not before.strip() and not text[:at].rstrip()[-1:].isdigit():
                raise UnreadError(
                    "A count or a size cannot be negative. To leave a thing out, say “no”.",
                    _Piece(char, at, at + 1),
                )
            is_range = re.search(r"(?:[0-9]|[0-9](?:st|nd|rd|th)|[0-9] ?(?:m|sqm|ft)) ?$", text[:at])
            if (is_range and re.match(r" ?[tf]?[0-9]", text[at + 1 :])) or before == after == " ":
                piece = _Piece("–", at, at + 1)
        elif char in "'\"" and before.isdigit() and text[:at].count(char) % 2 * (char == '"') == 0:
            piece = _Piece("′" if char == "'" else "″", at, at + 1)
        elif char == "." and after != ".":
            if after == " " and not re.search(r"\b(?:\w{1,4}|approx|bdrm)$", text[:at]):
                piece = _Piece(char, at, at + 1)
        elif char == "!" and after == "=":
            piece = _Piece("not", at, at + 2)
        elif (char not in "'\"?^!" or (char == "!" and after.isalpha())) and (run := PIECE.match(text, at)):
            piece = _Piece(run[0], at, run.end())
        if piece:
            yield piece
        at = piece.end if piece else at + 1


def _figure(figure: re.Match[str]) -> Iterator[_Piece]:
    start, end = figure.span()
    if figure["feet"]:
        value = float(figure["feet"]) + float(figure["inches"]) / 12
    elif figure["whole"]:
        value = float(figure["whole"]) + 0.5
    else:
        digits = re.sub(r"\D", "", figure[0]) if figure["grouped"] else figure["ordinal"] or figure[0]
        value = float(digits.replace(",", "."))
    yield _Piece(figure[0], start, end, Word("ORDINAL" if figure["ordinal"] else "NUMBER", value))
    if figure["feet"]:
        yield _Piece("ft", end, end)


def _longest_entry(pieces: Sequence[_Piece], before: Word | None) -> tuple[Entry | None, int]:
    """The longest entry that the pieces begin with, and how many of them it takes."""
    for count in range(min(len(pieces), _LONGEST_ENTRY), 0, -1):
        taken, rest = pieces[:count], pieces[count:]
        entry = entries().get("".join(stem(piece.text) for piece in taken if piece.text not in PASSED_OVER))
        if (
            entry
            and taken[-1].text not in PASSED_OVER
            and (count == 1 or _is_whole(entry, taken, before, rest))
        ):
            return entry, count
    return None, 1


def _is_whole(entry: Entry, taken: Sequence[_Piece], before: Word | None, rest: Sequence[_Piece]) -> bool:
    """Whether pieces that spell an entry are meant as it, and do not belong to the words round them."""
    last, following = taken[-1], rest[0].text if rest else ""
    kinds = [_kind(piece.text) for piece in taken]
    is_split = sum(piece.text not in PASSED_OVER for piece in taken) > len(PIECE.findall(entry.spelling))
    if is_split and all(kinds) and entry.kind not in ("ROOM", "HOME"):
        return False  # "bed room" is a bedroom, but the "with in" of "with in-unit laundry" is not "within"
    if entry.kind == "AFTER":  # "2 bed and over 70 m²"
        is_figure = following[:1].isdigit() or _kind(following) in ("NUMBER", "ORDINAL")
        return following not in ("than", "to") and not (is_figure and kinds[-1] == "CMP")
    if entry.kind == "AREA":  # "3 m 2 bathrooms"
        return last.text != "2" or last.start == taken[-2].end or _kind(following) not in ("ROOM", "BED")
    if "half" in entry.spelling or entry.spelling.startswith(("½", "1/2")):  # "1½ baths", "and a half bath"
        return (entry.kind == "NUMERAL") == bool(before and before.kind == "NUMBER") or taken[0].text in (
            "half",
            "bath",
        )
    if entry.kind != "QUERY":
        return True
    # A named query's words may be only part of what is said of a room: "master bedroom next to a lift".
    if kinds[0] == "TRAIT" and taken[0].text != "windowless":
        return False
    if "FACING" in kinds:
        return _kind(following) != "ROOM" and not (before and before.kind == "ROOM")
    is_qualified = before and before.kind in ("NUMBER", "TRAIT", "EXTREME", "SIDE", "FACING", "ALL", "LINK")
    goes_on = following == "or" and len(rest) > 1 and "ROOM" in (_kind(piece.text) for piece in rest[1:3])
    return "ROOM" not in kinds or not (is_qualified or goes_on)


def _kind(piece: str) -> str:
    return entry.kind if (entry := entries().get(stem(piece))) else ""


def _meaning(entry: Entry, word: Word) -> list[Word]:
    """The words that an entry stands for: none if it only ties or is polite, and several for an idiom."""
    if entry.kind == "REFUSED":
        raise UnreadError(f"“{word.text}” cannot be searched for. {entry.value}", word)
    if entry.kind in ("TIE", "POLITE"):
        return []
    if entry.kind == "IDIOM":
        first, *rest = (
            replace(each, start=word.start, end=word.end, text=word.text)
            for each in cut(entry.value, (), Choices())
        )
        return [
            replace(first, article=word.article, tied=word.tied, plural=word.plural or first.plural),
            *rest,
        ]
    is_figure = entry.kind in ("NUMBER", "ORDINAL", "AREA", "LENGTH")
    return [
        word.as_a(
            "FACT" if entry.kind == "QUERY" else entry.kind, float(entry.value) if is_figure else entry.value
        )
    ]


def _whole_numbers(words: list[Word]) -> list[Word]:
    """The words, with one number for "seventy five", "one hundred and ten", "two and a half" or "minus 1"."""
    joined: list[Word] = []
    for word in words:
        last = joined[-1] if joined else Word("")
        spelled = word.kind == "NUMBER" and word.text.isalpha()
        if spelled and last.kind == "AND" and joined[-2:-1] and joined[-2].text.endswith("hundred"):
            joined.pop()
            last = joined[-1]
        if word.kind == "NUMERAL" and word.value != "minus":
            base = joined.pop() if last.kind == "NUMBER" else word.as_a("NUMBER", float(word.value != "half"))
            value = {"half": base.value + 0.5, "hundred": base.value * 100, "thousand": base.value * 1000}
            word = replace(base, value=value[word.value], end=word.end, text=f"{base.text} {word.text}")
        elif word.kind == "NUMBER" and (last.kind, last.value) == ("NUMERAL", "minus"):
            word = replace(joined.pop(), kind="NUMBER", value=-word.value, end=word.end)
        elif (
            spelled
            and last.kind == "NUMBER"
            and last.text.endswith(("ty", "hundred"))
            and word.value < last.value
        ):
            word = replace(joined.pop(), value=last.value + word.value, end=word.end, text=word.text)
        joined.append(word)
    return joined
