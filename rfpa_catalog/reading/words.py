"""Cutting a room's name into the vocabulary's terms: phrases, compounds and typos."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from rfpa_catalog.reading.vocabulary import Term, fold, terms

UNKNOWN = Term("unclear", "grammar", frozenset())
LONGEST_PHRASE = 6  # words
LONGEST_WORD = 40  # letters

_SHORTEST_CORRECTED = 5  # letters: a shorter word is never taken for a typo
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # kana and Chinese characters
_TOKEN = re.compile(rf"[{_UNSPACED}]+|[^\W\d_{_UNSPACED}]+|\d+|[/\\+&,;、(\[]")
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_CAMEL_CASE = re.compile(r"(?<=[a-z]{3})(?=[A-Z])")
_INITIALS = re.compile(r"(?<![^\W\d_])([^\W\d_]|[mc]t) ?[/\\&+] ?(?=[^\W\d_](?![^\W\d_]))")  # W/C, MT & B
_SLASHED_ROOM = re.compile(r"\b([a-z]) ?/ ?(?=r(oo)?m\b)")  # D/ROOM
_LETTER_SPACED = re.compile(r"(?<![\w'])[^\W\d_](?: [^\W\d_]){2,}(?![^\W\d_])")  # H A L L
_LENGTH = r"""\d[\d.,/ ½¼¾-]*(?:(?:['"’”′″]+|mm|cm|m|ft|in)[\d.,/ ½¼¾-]*){0,2}"""
_SIZE = re.compile(  # 10'-6" x 12', 3.5m x 4.5m, A = 12,5 m²
    rf"(?<![\d.,]){_LENGTH}[x×*х] ?{_LENGTH}(?![^\W\d_])"
    r"|(?:\b[^\W\d_]{1,2} ?[:=] ?)?(?<![\d.,])\d[\d.,]* ?(?:[mм][2²]|㎡)",
    re.IGNORECASE,
)
_ARABIC_ARTICLE = "ال"
_NOISE = re.compile(r"(?<=\d)(st|nd|rd|th|e|er|ere|eme)\b|['’`]s\b|・")
_MARKS = {mark: Term("of" if mark in "([" else "and", "grammar", frozenset()) for mark in "/\\+&,;、(["}
_COMPOUNDING = frozenset(["de", "nl", "sv", "no", "da", "fi", "is"])
_LINKING_LETTERS = ("", "s", "n", "e", "en", "es", "er")


def read_terms(name: str) -> list[Term]:
    """The terms of a name in order, with `UNKNOWN` for each word that is none. Numbers are left out."""
    text = fold(_CAMEL_CASE.sub(" ", unicodedata.normalize("NFKC", without_sizes(name))))
    text = _LETTER_SPACED.sub(lambda letters: letters[0].replace(" ", ""), _SLASHED_ROOM.sub(r"\1 ", text))
    text = _NOISE.sub(" ", _INITIALS.sub(r"\1", re.sub(r"\bw/(?!\w\b)", " with ", text)))
    tokens = ["room" if token == "rm" else token for token in _TOKEN.findall(text)]
    if len(tokens) == 1 and tokens[0] in terms():  # only here is one letter a word: K, but not K12
        return [terms()[tokens[0]]]
    found = list(_phrases([token for token in tokens if not _is_spelt_out(token, tokens)]))
    if UNKNOWN in found and len(tokens) > 1:
        corrected = _correct_typo("".join(token for token in tokens if not token.isdigit()))
        if corrected:
            return [corrected]
    return found


def without_sizes(name: str) -> str:
    """A name without the room's width, depth and area.

    >>> without_sizes("BR1 10'-6''x12'"), without_sizes("Sala A=12,5 m²")
    ('BR1', 'Sala')
    """
    return _SIZE.sub(lambda size: _number_before(size[0]), name).strip()


def _number_before(size: str) -> str:
    """The room's number that the text of a size begins with: the 1 of "1 10x12"."""
    number = re.match(r"\d+ (?=\d)", size)
    return number[0] if number else " "


def find_words(text: str, meanings: Mapping[str, str]) -> list[str | None]:
    """The meaning of each longest phrase of a text that `meanings` lists, and None for each other word.

    >>> find_words("KingSize_Bed-02 (oak)", {"kingsizebed": "bed", "bed": "bed"})
    ['bed', None]
    """
    words = split_words(text)
    found: list[str | None] = []
    while words:
        ends = range(min(len(words), LONGEST_PHRASE), 0, -1)
        end = next((end for end in ends if "".join(words[:end]) in meanings), 1)
        found.append(meanings.get("".join(words[:end])))
        del words[:end]
    return found


def split_words(text: str) -> list[str]:
    """A text's folded words, without numbers and marks. Each Chinese or Japanese character is one."""
    return _WORD.findall(fold(_CAMEL_CASE.sub(" ", text)))


def _is_spelt_out(word: str, words: list[str]) -> bool:
    """Whether a word is an abbreviation of another in its name, as "BA" is in "BA / Balkon"."""
    is_short = len(word) > 1 and word in terms() and terms()[word].table == "short"
    return is_short and any(other != word and other.startswith(word) and other in terms() for other in words)


def _phrases(tokens: list[str]) -> Iterator[Term]:
    """The longest term that begins at each word."""
    start = 0
    while start < len(tokens):
        for end in range(min(len(tokens), start + LONGEST_PHRASE), start, -1):
            key = "".join(tokens[start:end])
            term = terms().get(key)
            if term and (len(key) > 1 or term.table == "grammar" or _is_unspaced(key)):
                yield term
                break
        else:
            numbered = end < len(tokens) and tokens[end].isdigit()
            yield from _unlisted_word(tokens[start], numbered=numbered)
        start = end


def _unlisted_word(word: str, *, numbered: bool) -> list[Term]:
    """The terms in a word that the vocabulary does not list."""
    if word in _MARKS:
        return [_MARKS[word]]
    if _is_unspaced(word):
        return _characters(word)
    if word.isdigit() or len(word) <= (2 if numbered else 1):  # a room's number: 12, A101, XY-3
        return []
    if len(word) > LONGEST_WORD:
        return [UNKNOWN]
    if word.startswith(_ARABIC_ARTICLE) and (term := terms().get(word.removeprefix(_ARABIC_ARTICLE))):
        return [term]
    if parts := _compound(word, None):
        return _head_first(parts)
    if corrected := _correct_typo(word):
        return [corrected]
    for cut in range(3, len(word) - 4):
        head = terms().get(word[cut:])
        if head and head.table == "nouns" and head.languages & _COMPOUNDING and "en" not in head.languages:
            return [head, UNKNOWN]
    return [UNKNOWN]


def _compound(word: str, languages: frozenset[str] | None) -> list[Term] | None:
    """The terms of one language that a word is made of: Gäste|bad, Küche|n|schrank."""
    for cut in range(len(word), 2, -1):
        term = terms().get(word[:cut])
        if term is None or term.meaning in ("unclear", "and", "with", "of"):
            continue
        shared = term.languages & (languages or _COMPOUNDING | {"en"})
        if not shared:
            continue
        if cut == len(word):
            return [term]
        for link in _LINKING_LETTERS if shared & _COMPOUNDING else ("",):
            if word.startswith(link, cut) and (rest := _compound(word[cut + len(link) :], shared)):
                return [term, *rest]
    return None


def _head_first(parts: list[Term]) -> list[Term]:
    """A compound's parts, ordered as its language orders separate words: Flurschrank as Schrank Flur."""
    return parts if all("en" in part.languages for part in parts) else parts[::-1]


def _characters(text: str) -> list[Term]:
    """The terms in Chinese or Japanese text, which has no spaces. The head comes last, so start there."""
    found = []
    while text:
        start = next((start for start in range(len(text)) if text[start:] in terms()), len(text) - 1)
        found.append(terms().get(text[start:], UNKNOWN))
        text = text[:start]
    return found[::-1]


def _correct_typo(word: str) -> Term | None:
    """The term that is one typo from a word, if no other meaning is as near. A noun counts as `short`."""
    if len(word) < _SHORTEST_CORRECTED or _is_unspaced(word):
        return None
    near = process.extract(
        word, _by_initial().get(word[0], []), scorer=OSA.distance, score_cutoff=2, limit=None
    )
    typos = [key for key, distance, _ in near if distance == 1 and _is_likely_typo(word, key)]
    if not typos:
        return None
    # With a wrong letter, a longer word two edits away is a rival too: Badroom may be Bedroom or Bathroom.
    misspelt = all(len(key) == len(word) and sorted(key) != sorted(word) for key in typos)
    rivals = [key for key, distance, _ in near if distance == 1 or (misspelt and len(key) > len(word))]
    if len({terms()[key].meaning for key in rivals}) > 1:
        return None
    term = terms()[typos[0]]
    return term._replace(table="short") if term.table == "nouns" else term


def _is_likely_typo(word: str, key: str) -> bool:
    """Whether one edit is likely a typo. In short words most edits make another word: Diving, Stare."""
    swapped = sorted(word) == sorted(key)
    doubled = any(word[i] == word[i - 1] and word[:i] + word[i + 1 :] == key for i in range(1, len(word)))
    return swapped or doubled or len(word) < len(key) or len(key) >= 7


@cache
def _by_initial() -> dict[str, list[str]]:
    """The terms that a typo may be corrected to, by their first letter."""
    keys: dict[str, list[str]] = {}
    for key, term in terms().items():
        if term.meaning != "unclear":
            keys.setdefault(key[0], []).append(key)
    return keys


def _is_unspaced(text: str) -> bool:
    return "\u3040" <= text[0] <= "\u9fff"
