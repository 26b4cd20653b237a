"""Reading a phrase: its words, their parse and its meaning, and then its other meanings."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

from rfpa_catalog import limits
from rfpa_catalog.errors import PhraseError, UsageError
from rfpa_catalog.search.phrases import vocabulary
from rfpa_catalog.search.phrases.context import settle
from rfpa_catalog.search.phrases.grammar import parse
from rfpa_catalog.search.phrases.meaning import meaning
from rfpa_catalog.search.phrases.names import all_names, marked_names, name_at
from rfpa_catalog.search.phrases.wording import reading_words
from rfpa_catalog.search.phrases.words import (
    QUOTATION,
    Choices,
    UnknownWordError,
    UnreadError,
    Word,
    cut,
    plain,
)
from rfpa_catalog.search.tree import Names, Reading

EXAMPLE = "two-bed plans with south balcony, 60 to 75 m²"
_MOST_ALTERNATIVES = 3
_MOST_DOUBTS = 6  # that are tried the other way
_MOST_RETRIES = 12  # one for each name or misspelling


def read_phrase(phrase: str, names: Callable[[], Names] = Names) -> Reading:
    """What a phrase asks. Raises `PhraseError`, with the word at fault, for one that cannot be read whole.

    `names` gives what the catalog holds. It is called only if the vocabulary cannot read the phrase.

    >>> reading_words(read_phrase("2BR w/o balcony, dual aspect"))
    '2 bedrooms; no balcony; dual aspect'
    """
    if len(phrase) > limits.PHRASE_LENGTH:
        raise UsageError(f"The phrase has over {limits.PHRASE_LENGTH} characters, which is the limit.")
    names = cache(names)
    try:
        reading, settled, doubts = _usual_reading(phrase, names)
    except UnreadError as error:
        raise _refusal(error, phrase, names) from None
    offered: dict[str, None] = {}
    for doubt in range(min(doubts, _MOST_DOUBTS)):
        with suppress(UnreadError):
            other = _read(phrase, settled, Choices(doubt))
            if set(other.conditions) != set(reading.conditions):
                offered[reading_words(other)] = None
    mends = [f"“{word.text}” is taken as “{word.value}”" for word in settled if word.kind == "MENDED"]
    return reading._replace(notes=(*mends, *reading.notes), alternatives=tuple(offered)[:_MOST_ALTERNATIVES])


def reading_if_any(phrase: str, names: Callable[[], Names]) -> Reading | None:
    """The usual reading of a phrase, with no alternatives; None if it has none."""
    try:
        return _usual_reading(phrase, names)[0] if len(phrase) <= limits.PHRASE_LENGTH else None
    except UnreadError:
        return None


def _read(phrase: str, settled: Sequence[Word], choices: Choices) -> Reading:
    words = settle(cut(phrase, settled, choices), choices)
    return meaning(parse(words), choices) if words else Reading()


def _usual_reading(phrase: str, names: Callable[[], Names]) -> tuple[Reading, list[Word], int]:
    """The reading, the names and mended spellings that it took, and how many doubts it settled."""
    settled = marked_names(phrase, names)
    while True:
        try:
            choices = Choices()
            return _read(phrase, settled, choices), settled, choices.doubts
        except UnreadError as error:
            found = name_at(phrase, error.start, names())
            if not found and isinstance(error, UnknownWordError):
                found = _mended(phrase, error.start)
            overlaps = any(old.start < new.end and new.start < old.end for old in settled for new in found)
            if not found or overlaps or len(settled) > _MOST_RETRIES:
                raise
            settled += found


def _mended(phrase: str, at: int) -> list[Word]:
    """The misspelt word at a place, mended; or the next, if the two are read together: "dual apsect"."""
    for word in list(re.compile("[a-z]+").finditer(plain(phrase), at))[:2]:
        if meant := vocabulary.mended(word[0]):
            return [Word("MENDED", meant, *word.span(), phrase[slice(*word.span())])]
        if word[0] not in vocabulary.known_words():
            break
    return []


def _refusal(error: UnreadError, phrase: str, names: Callable[[], Names]) -> PhraseError:
    """The error for the user, with the phrases that its advice makes of this one."""
    said = phrase[error.start : error.end]
    message = str(error).replace(QUOTATION, f"“{said}”", 1)
    if isinstance(error, UnknownWordError):
        message += vocabulary.advice(plain(said), all_names(names())) or f" A phrase looks like “{EXAMPLE}”."
    advised = [quoted or meant for quoted, meant in re.findall(r"“(.+?)”|Did you mean '(.+)'", message)]
    mends = [words for words in advised if words not in (said, EXAMPLE)][:_MOST_ALTERNATIVES]
    phrases = [f"{phrase[: error.start]}{words}{phrase[error.end :]}" for words in mends]
    nearest = tuple(each for each in phrases if reading_if_any(each, names))
    return PhraseError(message, phrase=phrase, start=error.start, end=error.end, nearest=nearest)
