"""What a block, family or type name says a fitting is, and what its fittings say a room is."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import cache, lru_cache
from itertools import takewhile

import shapely
from rapidfuzz import process
from rapidfuzz.distance import OSA
from shapely.geometry.base import BaseGeometry

from rfpa_catalog.layout import Space
from rfpa_catalog.reading.names import HABITABLE_AREA, LONGEST_NAME, space_use
from rfpa_catalog.reading.profile import NO_PROFILE, Profile
from rfpa_catalog.reading.vocabulary import words_of
from rfpa_catalog.reading.words import find_words, split_words

FITTINGS = (
    *("washer", "fridge", "hob", "basin", "sink", "shower", "wc", "bath"),
    *("wardrobe", "desk", "dining_table", "sofa", "bed", "stair", "car"),
)
"""Of several in one name, the first wins: a "sofa bed" is a sofa, and a "bath sink" a sink."""

_LARGEST_BATHROOM = 25.0  # m²
_LARGEST_WASHROOM = 4.0  # m²: a larger room with only a basin or a sink is no bathroom
_LARGEST_KITCHEN = 25.0  # m²: a larger room with a hob is lived in
_LARGEST_STAIRWELL = 15.0  # m²
_SMALLEST_GARAGE = 10.0  # m²
_SHORTEST_MISSPELT = 9  # letters: one edit of a shorter term is too often another word


@lru_cache(maxsize=65_536)
def read_fitting(name: str) -> str | None:
    """Which of `FITTINGS` a name is, or None. What only belongs with a fitting is none.

    >>> [read_fitting(name) for name in ("M_Bed-Standard:Queen", "Doppelbett 180", "Bedside table", "A$C12")]
    ['bed', 'bed', None, None]
    """
    name = name[:LONGEST_NAME].rpartition("$0$")[2]  # without the prefix of a bound xref
    found = find_words(name, words_of("fittings"))
    meanings = set(takewhile(lambda meaning: meaning != "with", found)) - {None} or _misspelt(name)
    return None if "accessory" in meanings else next((each for each in FITTINGS if each in meanings), None)


def furnished(space: Space, fittings: Collection[str], profile: Profile = NO_PROFILE) -> Space:
    """A space, with the `FITTINGS` in it and what they add to its name.

    One whose name gives no use is typed by them, as `contents`. One called only "room" is so only where they
    show a living room, a kitchen or a bathroom. A room with a hob is a place to cook, whatever its name.

    >>> from shapely import box
    >>> space = furnished(Space("", box(0, 0, 3, 4)), ["bed", "wardrobe"])
    >>> space.type, space.typed_by
    ('bedroom', 'contents')
    """
    named, shown = space_use(space, profile), use_by_fittings(fittings, space.polygon.area)
    if shown and (named is None or (named == "room" and shown in ("living", "kitchen", "bathroom"))):
        name = space.name or ("Garage" if shown == "other" and "car" in fittings else "")
        space, named = space._replace(name=name, type=shown, typed_by="contents"), shown
    if named in ("living", "dining", "hall") and _cooks(fittings):
        space = space._replace(other_names=(*space.other_names, "Kitchen"))
    return space._replace(fittings=tuple(sorted(set(fittings))))


def with_fittings(spaces: Sequence[Space], fittings: Iterable[tuple[str, BaseGeometry, int]]) -> list[Space]:
    """The spaces, each with the fittings whose middles lie in it. A fitting is (kind, shape, storey)."""
    fitted = list(spaces)
    if found := list(fittings):
        kinds, shapes, storeys = zip(*found, strict=True)
        middles = shapely.centroid(shapely.envelope(shapes))
        pairs = shapely.STRtree([space.polygon for space in spaces]).query(middles, "within")
        for fitting, index in pairs.T.tolist():
            if fitted[index].storey == storeys[fitting]:
                fitted[index] = fitted[index]._replace(fittings=(*fitted[index].fittings, kinds[fitting]))
    return fitted


def use_by_fittings(fittings: Collection[str], area: float) -> str | None:
    """The room type that some of `FITTINGS` show in a room of `area` m², or None.

    >>> use_by_fittings(["sofa", "hob"], 24), use_by_fittings(["basin"], 2), use_by_fittings(["wardrobe"], 12)
    ('living', 'bathroom', None)
    """
    has = set(fittings)
    if _cooks(has):
        return "living" if has & {"sofa", "bed"} or area > _LARGEST_KITCHEN else "kitchen"
    shown = {
        "bedroom": "bed" in has,
        "living": "sofa" in has and area >= HABITABLE_AREA,
        "bathroom": (bool(has & {"wc", "bath", "shower"}) and area <= _LARGEST_BATHROOM)
        or (bool(has & {"basin", "sink"}) and "washer" not in has and area <= _LARGEST_WASHROOM),
        "other": "washer" in has or ("car" in has and area >= _SMALLEST_GARAGE),
        "kitchen": bool(has & {"sink", "fridge"}) and area <= _LARGEST_KITCHEN,
        "dining": "dining_table" in has,
        "stair": "stair" in has and area <= _LARGEST_STAIRWELL,
        "hall": "stair" in has,
        "study": "desk" in has,
        "storage": "wardrobe" in has and area < HABITABLE_AREA,
    }
    return next((use for use, holds in shown.items() if holds), None)


def _cooks(fittings: Collection[str]) -> bool:
    return "hob" in fittings or ("fridge" in fittings and "sink" in fittings)


def _misspelt(name: str) -> set[str | None]:
    """The meanings of the long terms that are one edit from a word of a name, or from two words together."""
    words = split_words(name)
    return {
        words_of("fittings")[key]
        for text in (*words, *map(str.__add__, words, words[1:]))
        for key, _, _ in process.extract(text, _long_terms(), scorer=OSA.distance, score_cutoff=1)
    }


@cache
def _long_terms() -> list[str]:
    return [key for key in words_of("fittings") if len(key) >= _SHORTEST_MISSPELT]
