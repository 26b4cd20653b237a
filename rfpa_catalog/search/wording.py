"""The words of a search phrase, and the numbers, sizes and directions that they spell."""

import math
import re
import unicodedata

from rfpa_catalog.errors import UsageError
from rfpa_catalog.search.tree import Span

ROOM_WORDS = {
    "bedroom": r"bed ?rooms?|bedroomed|bedded|beds?|bdrms?|bds?|br",
    "bathroom": r"bath ?rooms?|baths?|shower rooms?|toilets?|wcs?|ba",
    "living": r"(?:living|sitting) rooms?|living(?: areas?)?|lounges?",
    "kitchen": r"kitchens?|kitchenettes?",
    "balcony": r"balcony|balconies|terraces?|loggias?",
    "dining": r"dining(?: rooms?| areas?)?",
    "study": r"study|studies|(?:home )?offices?",
    "hall": r"(?:entrance )?halls?|hallways?|corridors?",
    "stair": r"stairs?|staircases?",
    "storage": r"(?:storage|store|utility) ?rooms?|storage|stores?|closets?",
}
DWELLING = r"(?:floor ?)?plans?|flats?|apartments?|dwellings?|units?|homes?|houses?|layouts?"
FILLER = (
    rf"{DWELLING}|show|find|list|give|me|please|all|any|some|an?|the|that|which|is|are|of|and|plus|also|,"
)
WITH = r"with|has|have|having|including|but"
WITHOUT = r"without|lacking|excluding|neither"
NO = r"no|not"
STUDIO = r"studios?|bedsits?"
STOREYS = r"storeys?|storeyed|story|stories|floors?(?! ?plan| area| space)|levels?"
SIDE = r"(?:north|south|east|west)(?:ern)?"
DIAGONAL = r"(north|south) ?(east|west)(?:ern)?"
SQUARE_METRES = r"m 2|sq ?m|sq(?:uare)? met(?:re|er)s?"
SQUARE_FEET = r"ft 2|sq ?ft|sf|sq(?:uare)? (?:feet|foot)"
SQUARE_FOOT = 0.09290304  # m²
SIZE_TOLERANCE = 0.05  # "70 m²" is within this share of 70, and "about 70 m²" within twice that

_LARGEST_NUMBER = 1e6
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())}
_SIGNS = {"&": "and", "/": "or", "≥": ">=", "≤": "<=", "~": "about", "≈": "about", ";": ",", "..": "to"}
_TOKEN = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+(?:[.,][0-9]+)?|[^\W0-9_]+|[<>]=?|\.\.|\S")
_PUNCTUATION = set("-‐‑–—.!?\"'“”‘’()^_")
_AT_LEAST = r"at least|min(?:imum)?(?: of)?|(?:no|not) (?:less|fewer|smaller) than|>="
_MORE = r"(?:more|larger|bigger|greater) than|over|above|>"
_AT_MOST = r"at most|max(?:imum)?(?: of)?|up to|(?:no|not) (?:more|larger|bigger) than|not over|<="
_LESS = r"(?:less|fewer|smaller) than|under|below|<"
_ABOUT = r"about|around|roughly|approx(?:imately)?|circa"
COMPARISON = "|".join((_AT_LEAST, _MORE, _AT_MOST, _LESS, _ABOUT, "exactly|only|just|between|from"))
OR_MORE = r"\+|(?:or|and) (?:more|over|above|larger|bigger|up)(?! than| [0-9])"
OR_LESS = r"(?:or|and) (?:less|fewer|under|below|smaller)(?! than| [0-9])"
NUMBER = r"[0-9]+(?:\.[0-9]+)?"


def tokens(phrase: str) -> str:
    """The phrase in lower case, with digits for numbers, and a space after each word."""
    text = unicodedata.normalize("NFKC", re.sub(r"(?<=[0-9])²", " 2", phrase)).casefold()
    text = re.sub(r"\bw/", "with ", re.sub(r"\bw/o\b", "without", text))
    text = re.sub(r"/(?=\s*\d+[ -]?ba)", ",", text)  # "2 bed/2 bath" asks for both, "1/2 bed" for either
    if re.search(r"(?:^|[a-z] +)[-−][0-9]", text):
        raise UsageError("A count or an area cannot be negative.")
    found = [_NUMBERS.get(token, _SIGNS.get(token, token)) for token in _TOKEN.findall(text)]
    words = []
    for before, token, after in zip(["", *found], found, [*found[1:], ""], strict=False):
        if token in "-–—:" and before[:1].isdigit() and after[:1].isdigit():
            words.append("to")
        elif token[0].isdigit():
            words.append(re.sub(r",(?=[0-9]{3}(?![0-9]))", "", token).replace(",", "."))
        elif token not in _PUNCTUATION and token != ":":
            words.append(token)
    return "".join(f"{word} " for word in words)


def span_of(comparison: str, numbers: list[float], *, whole: bool) -> Span:
    """The range that numbers mean after a word such as "over". A count is `whole`; a size is approximate."""
    low, high = numbers[0], numbers[-1]
    if low > high:
        raise UsageError(
            f"The range from {low:g} to {high:g} runs backwards. Did you mean {high:g} to {low:g}?"
        )
    if high > _LARGEST_NUMBER or (whole and any(number % 1 for number in numbers)):
        raise UsageError(f"No plan has {high:g} of those. Give a whole number, such as 2.")
    step = 1 if whole else 1e-4  # areas are stored to four decimals
    tolerance = 0 if whole or low < high else SIZE_TOLERANCE * (2 if re.fullmatch(_ABOUT, comparison) else 1)
    for words, meant in (
        (f"{_AT_LEAST}|{OR_MORE}", Span(low, math.inf)),
        (_MORE, Span(low + step, math.inf)),
        (f"{_AT_MOST}|{OR_LESS}", Span(0, high)),
        (_LESS, Span(0, high - step)),
    ):
        if re.fullmatch(words, comparison):
            if meant.high < 0:
                raise UsageError("A count or an area cannot be less than 0.")
            return meant
    return Span(low * (1 - tolerance), high * (1 + tolerance))


def vocabulary() -> set[str]:
    """Every word that a phrase may have, from which to correct a misspelling."""
    patterns = (*ROOM_WORDS.values(), FILLER, WITH, WITHOUT, STUDIO, STOREYS, SIDE, COMPARISON, _NUMBER_WORDS)
    words = set(re.findall(r"[a-z]{3,}", " ".join(patterns).replace("s?", "")))
    return words - {"ern"} | {"bedroom", "bathroom", "facing", "project", "maisonette", "sqm", "sqft"}
