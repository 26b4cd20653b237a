"""Telling a room's name from the other text of a drawing: fittings' names, captions, notes and measures."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import Literal

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from rfpa_catalog.plan import ROOM_TYPES
from rfpa_catalog.reading.fittings import read_fitting
from rfpa_catalog.reading.names import LONGEST_NAME, read_element, read_name
from rfpa_catalog.reading.profile import NO_PROFILE, Profile
from rfpa_catalog.reading.vocabulary import fold, terms, words_of
from rfpa_catalog.reading.words import UNKNOWN, find_words, read_terms

TextKind = Literal["room", "short", "fitting", "element", "caption", "note", "measure", "unknown"]

_LONGEST_LABEL = 6  # terms: more make a sentence
_MOST_UNKNOWN = 1  # words that a room's name may have beside those that are known: "Anna's Bedroom"
_SHORTEST_MENDED, _TWICE_MENDED = 5, 9  # letters, for one wrong letter and for two
_ELSEWHERE = re.compile(  # "Balcony over" and "Up to terrace" name a room that is not there
    r"\w (over|above|below)\W*$|^((way|up|dn|down) )?(to|from) ", re.IGNORECASE
)
_LOOKALIKES = str.maketrans("0158|", "OISBI")


def text_kind(text: str, profile: Profile = NO_PROFILE) -> TextKind:
    """What one text of a drawing is, by its words alone.

    | Kind | Is |
    |---|---|
    | `room` | The name of a space, which `read_name` reads |
    | `short` | The same by an abbreviation or a short word, which may be a tag or a fitting: BR1, WC, BED |
    | `fitting` | What stands in a room, which `read_fitting` reads |
    | `element` | A door, window, wall or piece of furniture |
    | `caption` | The title of a view, or a heading of a title block or legend |
    | `note` | A sentence or an instruction, even if it mentions a room |
    | `measure` | Numbers, with no word |
    | `unknown` | A word or two that may be a room's name in another language |

    >>> [text_kind(text) for text in ("BED ROOM 10'x12'", "BR1", "DOUBLE BED", "KITCHEN DETAIL", "3.5 x 4.5")]
    ['room', 'short', 'fitting', 'caption', 'measure']
    >>> text_kind("PROVIDE EXHAUST FAN IN BATHROOM")
    'note'
    """
    if profile.names and read_name(text, profile) != read_name(text, NO_PROFILE):
        return "room"
    return _kind_by_vocabulary(" ".join(text.split()))


def mend_misread(text: str) -> str:
    """Text from OCR, with each word that is a letter or two off one room's name put right.

    >>> mend_misread("LIMING R00M 12'x14'")
    "LIVING ROOM 12'x14'"
    """
    return re.sub(r"[^\W\d_](?:[\w|]*[^\W\d_])?", lambda word: _mended(word[0]), text)


@lru_cache(maxsize=65_536)
def _kind_by_vocabulary(text: str) -> TextKind:
    if len(text) > LONGEST_NAME:
        return "note"
    found, use = read_terms(text), read_name(text, NO_PROFILE)
    if not found:
        return "measure"
    if use in ROOM_TYPES and _ELSEWHERE.search(text):
        return "note"
    unknown = found.count(UNKNOWN)
    words = set(find_words(text, words_of("captions")))
    if len(found) > _LONGEST_LABEL or ("note" in words and (unknown or not use)):
        return "note"
    has_noun = any(term.table == "nouns" for term in found)
    if "caption" in words and (unknown or not has_noun or any(term.meaning == "unclear" for term in found)):
        return "caption"
    if all(term.also == "fitting" for term in found):
        return "fitting"
    has_part = any(term.table == "parts" for term in found)
    fitting = read_fitting(text)
    if fitting and (not use or has_part or _is_bed_by_size(text, fitting, has_noun=has_noun)):
        return "fitting"
    if has_part and read_element(text):
        return "element"
    if unknown > _MOST_UNKNOWN + (not use):
        return "note"
    if not use:
        return "unknown"
    letters = sum(map(str.isalpha, text))
    return "room" if (has_noun and (letters > 2 or not text.isascii())) or letters > 3 else "short"


def _is_bed_by_size(text: str, fitting: str, *, has_noun: bool) -> bool:
    """Whether a text names a bed, as "King bed" does, and not a bedroom, as "Master bed" does."""
    sized = re.search(r"\b(king|queen|single|double|twin|bunk|sofa|size)", text, re.IGNORECASE)
    return fitting in ("bed", "sofa") and not has_noun and sized is not None


def _mended(word: str) -> str:
    letters = word.translate(_LOOKALIKES)
    key = fold(letters)
    if key in terms():
        return letters
    if len(key) < _SHORTEST_MENDED or key in words_of("captions") or key in words_of("fittings"):
        return word
    edits = 2 if len(key) >= _TWICE_MENDED else 1
    near = process.extract(key, _nouns(), scorer=Levenshtein.distance, score_cutoff=edits, limit=None)
    nearest = [term for term, distance, _ in near if distance == near[0][1]]
    return nearest[0].upper() if len({terms()[term].meaning for term in nearest}) == 1 else word


@cache
def _nouns() -> list[str]:
    return [key for key, term in terms().items() if term.table == "nouns" and len(key) >= _SHORTEST_MENDED]
