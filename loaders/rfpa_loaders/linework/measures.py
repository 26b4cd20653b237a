"""The lengths, sizes and areas that a drawing's texts state."""

from __future__ import annotations

import re
from typing import NamedTuple

from rfpa_catalog.reading.units import CM, FOOT, INCH, METRE, MM

_MARKS = str.maketrans(
    {"’": "'", "‘": "'", "′": "'", "´": "'", "`": "'", "”": '"', "“": '"', "″": '"', "–": "-"}
)
_NUMBER = r"\d+(?:[.,]\d+)?"
_THOUSANDS = r"\d,\d{3}(?=\s*s)"  # of square feet
_FRACTION = r"(?:[ -]?\d\d?/\d\d?|\s?[½¼¾])"
_INCHES = rf"(?:\d\d?(?:\.\d+)?{_FRACTION}??(?![\d/½¼¾])|{_FRACTION})"
_FEET = rf"""\d{{1,3}}(?:\.\d+)?\s?(?:'(?!')|ft\b)(?:\s?[-.]?\s?{_INCHES}{_FRACTION}?(?:\s?(?:"|''?))?)?"""
_LENGTH = rf"""{_FEET}|\d\d?-\d\d?(?:"|'')|{_NUMBER}(?:\s?(?:mm|cm|m(?![a-wyz²])|"|''))?"""
_SIZE = re.compile(
    rf"\(?(?<![\d.,])({_LENGTH})[\s\"]*[x×*х]\s*({_LENGTH})\"?\)?(?![a-z.,]*[a-z])(?![.,]?\d)", re.IGNORECASE
)
_ONE_LENGTH = re.compile(_LENGTH, re.IGNORECASE)
_AREA = re.compile(
    rf"(?:\b\w{{1,7}}\.?\s?[:=]\s?)?(?:\b(?:ca|approx)\.?\s?)?({_THOUSANDS}|{_NUMBER})\s*"
    r"(?:([mм]\s?\^?[2²]\^?|㎡|qm|mq|mp|sq\.?\s?m(?:ts?|trs?)?|кв\.?\s?м)|(s\.?f\.?t?|sq\.?\s?ft|ft[2²]))(?!\w)\.?",
    re.IGNORECASE,
)
# An area whose raised 2 is a text of its own.
_CUT_AREA = re.compile(
    r"(?:(?:[aps]|[aá]rea)\s?[:=]\s?)(\d+[.,]\d+)(?:\s?m)?|(\d+[.,]\d+)\s?m", re.IGNORECASE
)
_UNITS = {"mm": MM, "cm": CM, "m": METRE, '"': INCH, "''": INCH}
_FRACTIONS = {"½": " 1/2", "¼": " 1/4", "¾": " 3/4"}
_TALLEST_ROOM = 4.0  # m: a smaller figure in metres may be a ceiling's height, and no area


class Length(NamedTuple):
    """A written length: `value` is in metres if `absolute`, and otherwise in a unit that is not written."""

    value: float
    absolute: bool


def read_length(text: str) -> Length | None:
    """The length that a text states and nothing else, as a dimension's does.

    >>> read_length("12'-6\\""), read_length("3,60"), read_length("Bed 1")
    (Length(value=3.81, absolute=True), Length(value=3.6, absolute=False), None)
    """
    text = text.translate(_MARKS).strip().casefold()
    if not _ONE_LENGTH.fullmatch(text):
        return None
    if imperial := re.fullmatch(r"([\d.]+)\s?(?:'(?!')|ft|-)(.*)", text):
        rest = re.sub("[½¼¾]", lambda mark: _FRACTIONS[mark[0]], imperial[2])
        fraction = re.search(r"(\d)/([1-9]\d?)", rest)
        whole = re.search(r"\d+(?:\.\d+)?", rest[: fraction.start()] if fraction else rest)
        inches = (float(whole[0]) if whole else 0) + (int(fraction[1]) / int(fraction[2]) if fraction else 0)
        return Length(round(float(imperial[1]) * FOOT + inches * INCH, 6), True)
    number, unit = re.findall(r"([\d.,]+)\s?(.*)", text)[0]
    return Length(float(number.replace(",", ".")) * _UNITS.get(unit, 1), bool(unit))


def take_size(text: str) -> tuple[Length | None, str]:
    """The side of a square as large as the size written in a text, and the text without that size.

    >>> take_size("BED 4.0 x 9.0")
    (Length(value=6.0, absolute=False), 'BED ')
    """
    plain = text.translate(_MARKS)
    if not (match := _SIZE.search(plain)):
        return None, text
    rest = text[: match.start()] + text[match.end() :]
    first, second = read_length(match[1]), read_length(match[2])
    if not (first and second and first.value and second.value):
        return None, rest
    if first.absolute != second.absolute:  # 3.5 x 4.5 m, or 12' x 10
        marked = match[1 if first.absolute else 2].casefold()
        unit = next((_UNITS[each] for each in ("mm", "cm", "m") if marked.endswith(each)), FOOT)
        return Length((first.value * second.value * unit) ** 0.5, True), rest
    return Length((first.value * second.value) ** 0.5, first.absolute), rest


def _heading(stamp: re.Match[str]) -> str:
    """The "AREA" of "LIVING AREA = 120 m²", which is part of the name; not the "A" of "Sala A=12 m²"."""
    word = re.match(r"(?i)area\b", stamp[0]) if stamp.start() else None
    return word[0] if word else ""


def take_area(text: str) -> tuple[float | None, str]:
    """The m² that a text states, and the text without them.

    >>> take_area("Küche 12,5 m²")
    (12.5, 'Küche ')
    """
    if stamp := _AREA.search(text):
        figure = stamp[1].replace(",", "" if stamp[3] and len(stamp[1].partition(",")[2]) == 3 else ".")
        return float(figure) * (FOOT**2 if stamp[3] else 1), _AREA.sub(_heading, text)
    if cut := _CUT_AREA.fullmatch(text):
        area = float((cut[1] or cut[2]).replace(",", "."))
        return (area if cut[1] or area > _TALLEST_ROOM else None), ""
    return None, text
