"""Ways to finish a phrase that is half typed."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from rfpa_catalog import limits
from rfpa_catalog.search.phrases import vocabulary
from rfpa_catalog.search.phrases.names import all_names
from rfpa_catalog.search.phrases.reader import reading_if_any
from rfpa_catalog.search.phrases.words import plain
from rfpa_catalog.search.tree import Names

_MOST_TRIED = 24
_LONGEST_OVERLAP = 4  # words at the end of the phrase that a completion may begin with


def completions(phrase: str, names: Callable[[], Names] = Names, *, most: int = 8) -> list[str]:
    """Whole phrases that begin with this one, and can be read. No two of them mean the same.

    >>> completions("2 bed with balc", most=1)
    ['2 bed with balcony']
    """
    if len(phrase) > limits.PHRASE_LENGTH:
        return []
    names = cache(names)
    found: dict[object, str] = {}
    for candidate in list(dict.fromkeys(_candidates(phrase, names())))[:_MOST_TRIED]:
        if reading := reading_if_any(candidate, names):
            found.setdefault((reading.conditions, reading.order), candidate)
        if len(found) == most:
            break
    return list(found.values())


def _candidates(phrase: str, names: Names) -> Iterator[str]:
    """The phrase with each ending that its last words begin, those that repeat the most words first."""
    common = [entry.spelling for entry in vocabulary.spellings("COMPLETION")]
    fields = [f"{key} {value}" for key, values in names.fields for value in values if isinstance(value, str)]
    kinds = ("ROOM", "QUERY", "FACT", "ASPECT", "IDIOM", "STUDIO", "BED", "AREA", "PEOPLE")
    words = [entry.spelling for entry in vocabulary.entries().values() if entry.kind in kinds]
    endings = [
        (ending, plain(ending).replace("-", " ")) for ending in (*common, *all_names(names), *fields, *words)
    ]
    text = plain(phrase).replace("-", " ")
    for start in [word.start() for word in re.finditer(r"[^\s,;(]+", text)][-_LONGEST_OVERLAP:]:
        typed = text[start:]
        yield from (
            phrase[:start] + ending for ending, key in endings if key.startswith(typed) and key != typed
        )
    if not phrase or phrase[-1] in " ,;":
        yield from (
            f"{phrase.rstrip()} {ending}".lstrip() for ending in common if plain(ending) not in plain(phrase)
        )
