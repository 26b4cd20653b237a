"""The words that a phrase may have, from `vocabulary.toml` and the named queries, and their misspellings."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rfpa_catalog.plan import SUBTYPES
from rfpa_catalog.search.named_queries import named_queries
from rfpa_catalog.text import suggestion

ARTICLES = ("a", "an", "the", "any", "some")
PASSED_OVER = (*ARTICLES, "direct", "directly")  # these do not count within an entry
PIECE = re.compile(r"[0-9]+(?:\.[0-9]+)?|[^\W0-9_]+(?:'[a-z]{1,2}\b)?|[<>=]=|=[<>]|\.\.|[^\s_-]")
_SHORTEST_MENDED = 5  # letters
_SHORTEST_TWICE_MENDED = 10
_FAMILIES = {
    **dict.fromkeys(("full_bathroom", "en_suite", "toilet"), "bathroom"),
    **dict.fromkeys(("living_dining", "living_kitchen"), "living"),
    **{"kitchen_diner": "kitchen", "storage_space": "storage", "habitable": "room", "any_stair": "stair"},
}
_ACCENT = re.compile("[\u0300-\u036f]")


class Entry(NamedTuple):
    """What some words mean: their table and their key in the vocabulary, and how they are spelled there."""

    kind: str
    value: str
    spelling: str


def folded(text: str) -> str:
    """The text in lower case, without accents."""
    if text.isascii():
        return text.lower()
    return "".join(
        char if char in "½″" else _ACCENT.sub("", unicodedata.normalize("NFKD", char))
        for char in text.lower()
    )


@cache
def stem(word: str) -> str:
    """A word without its plural ending."""
    if (len(word) < 4 and word not in ("wcs", "brs", "bds")) or word.endswith(("ss", "'s")):
        return word
    return re.sub(r"(?:(?<=x)|(?<=ch))es$|s$", "", re.sub("ies$", "y", word))


def key_of(words: str) -> str:
    """What the ways to write some words share: `en-suites` and `an ensuite` both give `ensuite`."""
    return "".join(stem(piece) for piece in PIECE.findall(folded(words)) if piece not in PASSED_OVER)


def family(kind: str) -> str:
    """The room type that a kind of room is a case of: a loggia is a balcony. Others are their own."""
    return _FAMILIES.get(kind) or SUBTYPES.get(kind, (kind,))[0]


def spellings(kind: str) -> Iterator[Entry]:
    """Each entry of one table."""
    for value, listed in _tables()[kind].items():
        yield from (Entry(kind, value, spelling.strip()) for spelling in listed.split(","))


@cache
def entries() -> dict[str, Entry]:
    """Every entry, by its `key_of`. A named query's words, of the kind `QUERY`, yield to all others."""
    queries = [Entry("QUERY", each.name, words) for each in named_queries().values() for words in each.words]
    listed = [
        entry
        for kind in _tables()
        if kind not in ("NOTE", "SPELLING", "COMPLETION")
        for entry in spellings(kind)
    ]
    return {key_of(entry.spelling): entry for entry in (*queries, *listed)} | {
        ",": Entry("COMMA", "list", ",")
    }


@cache
def notes() -> dict[str, str]:
    """The convention behind some words, by their key."""
    return {key_of(entry.spelling): entry.value for entry in spellings("NOTE")}


def noun(kind: str) -> str:
    """What a kind of room is called, in the singular."""
    return str(_tables()["ROOM"].get(kind, f"{kind} room").partition(",")[0])


@cache
def known_words() -> frozenset[str]:
    """Each word that occurs in an entry."""
    return frozenset(
        word for entry in entries().values() for word in re.findall("[a-z]+", folded(entry.spelling))
    )


def advice(word: str, names: Iterable[str]) -> str:
    """A sentence on what an unknown word may have meant; empty where nothing is near."""
    from rapidfuzz.distance import OSA

    listed = [entry.spelling for entry in entries().values() if entry.kind not in ("POLITE", "REFUSED")]
    if longer := [spelling for spelling in listed if word in re.split("[ -]", folded(spelling))]:
        return f" It is read only with others, as in “{min(longer, key=len)}”."
    near = [each for each in listed if OSA.distance(word, folded(each)) <= len(word) // 4]
    return suggestion(word, [*names, *near])


def mended(word: str) -> str | None:
    """The known word that a misspelling stands for; None for a real word, or with a close rival.

    So `balcny` is `balcony`, but `badroom` may be a bedroom or a bathroom.
    """
    from rapidfuzz.distance import OSA

    listed = {entry.spelling: entry.value for entry in spellings("SPELLING")}
    if (
        len(word) < _SHORTEST_MENDED
        or not known_words().isdisjoint((word, stem(word)))
        or listed.keys() & {word, stem(word)}
    ):
        return None
    allowed = 1 if len(word) < _SHORTEST_TWICE_MENDED else 2
    slips = {
        known: min(OSA.distance(word, known), OSA.distance(stem(word), known))
        for known in {*known_words(), *listed}
        if known[0] == word[0]
    }
    near = [known for known in slips if listed.get(known) == "mended" and slips[known] <= allowed]
    if not near:
        return None
    best = min(sorted(near), key=slips.__getitem__)
    kind, meaning = _meaning(best)
    for rival in slips.keys() & known_words():
        is_close = slips[rival] <= slips[best] + (
            _meaning(rival)[0] == kind == "ROOM" and len(rival) >= _SHORTEST_MENDED
        )
        if is_close and _meaning(rival)[1] != meaning:
            return None
    return f"{best}s" if stem(word) != word and best[-1] != "s" else best


def _meaning(word: str) -> tuple[str, str]:
    kind, value, _ = entries().get(stem(word), Entry("", stem(word), word))
    return ("ROOM", "bedroom") if value == "bed" else (kind, value)


@cache
def _tables() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
