"""The words that rooms are named with: a TOML file a language, each value a comma-separated list of terms.

| Table | Its terms |
|---|---|
| `nouns` | Name a use, whatever words stand beside them. |
| `short` | Abbreviations and everyday words. They count only where the name's other words are known. |
| `implied` | As `short`, but any noun outranks them: "Guest" is a bedroom, and "Guest WC" is not. |
| `parts` | No rooms: `door`, `entrance`, `window`, `opening`, `wall` and `furniture`. |
| `grammar` | `and`, `with`, `of`, `communal`, `qualifier`, and `unclear` for words never taken for typos. |
| `also` | A second meaning of a term above: "LDK" has a `kitchen`, "Carport" is a `garage`. |
| `local` | Mean this only where most other names are in this language: "KT" is an Indonesian bedroom. |

Three more files have a table for each meaning with a list for each language: `fittings.toml` for what stands
in a room, `captions.toml` for what is written round a plan, and `subtypes.toml` for a room's finer use.

Case, accents, spaces and punctuation do not matter, so `bed room` and `W.C.` need no entries of their own.
"""

from __future__ import annotations

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import NamedTuple

_PLAIN_LETTERS = str.maketrans(
    {
        "ø": "o",
        "æ": "ae",
        "œ": "oe",
        "ł": "l",
        "ð": "d",
        "þ": "th",
        "ı": "i",
        "đ": "d",
        "ة": "ه",
        "ى": "ي",
        "ی": "ي",
        "ک": "ك",
        "ـ": "",
    }
)
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})


class Term(NamedTuple):
    """What a term means, the table that lists it, and the languages that have it."""

    meaning: str
    table: str
    languages: frozenset[str]
    also: str | None = None
    subtype: str | None = None


def fold(text: str) -> str:
    """Text without its case, accents and character widths."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_LETTERS)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def spaced(text: str) -> str:
    """Folded text with one space between its words: the form in which a profile's names are compared."""
    return " ".join(fold(text).split())


@cache
def terms() -> dict[str, Term]:
    """Every term, by its folded letters."""
    found: dict[str, Term] = {}
    for key, term in sorted(entries(), key=lambda entry: entry[1].table == "also"):
        known = found.get(key)
        if term.table == "also":
            found[key] = found[key]._replace(also=term.meaning)
        elif term.table != "local":
            found[key] = known._replace(languages=known.languages | term.languages) if known else term
    for key, subtype in words_of("subtypes").items():
        if key in found:
            found[key] = found[key]._replace(subtype=subtype)
    return found


@cache
def local_terms() -> dict[str, dict[str, str]]:
    """For each term of the `local` tables, its meaning by language."""
    found: dict[str, dict[str, str]] = {}
    for key, term in entries():
        if term.table == "local":
            found.setdefault(key, {}).update(dict.fromkeys(term.languages, term.meaning))
    return found


@cache
def words_of(name: str) -> dict[str, str]:
    """The meaning of each term of `fittings`, `captions` or `subtypes`, by its folded letters."""
    tables = tomllib.loads((files(__name__) / f"{name}.toml").read_text(encoding="utf-8"))
    return {
        key: meaning
        for meaning, lists in tables.items()
        for listed in lists.values()
        for key in _keys(listed)
    }


@cache
def entries() -> list[tuple[str, Term]]:
    """Each entry of each language's file."""
    found: list[tuple[str, Term]] = []
    for file in sorted(files(__name__).iterdir(), key=lambda file: file.name):
        if not re.fullmatch(r"[a-z]{2}\.toml", file.name):
            continue
        language = frozenset([file.name.removesuffix(".toml")])
        for table, lists in tomllib.loads(file.read_text(encoding="utf-8")).items():
            for meaning, listed in lists.items():
                term = Term(meaning, table, language)
                found += [(key, term) for key in _keys(listed)]
    return found


def _keys(listed: str) -> list[str]:
    """The folded letters of each term in a list. One with an umlaut comes twice: `kuche` and `kueche`."""
    letters = re.sub(r"[^\w,]", "", listed)
    return [
        key for key in dict.fromkeys(fold(f"{letters},{letters.translate(_SPELT_OUT)}").split(",")) if key
    ]
