"""A room's subtype, which is finer than its type: what its names and its fittings tell, and no more.

It follows from what a `Room` holds, so it is found again whenever a plan is corrected, edited or refreshed.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

from rfpa_catalog.plan import OUTSIDE_AREA, SUBTYPES, Plan, Room
from rfpa_catalog.reading.names import LONGEST_NAME, garage_or_porch, own_terms, read_name
from rfpa_catalog.reading.profile import NO_PROFILE
from rfpa_catalog.reading.room_types import is_ledge
from rfpa_catalog.reading.vocabulary import words_of
from rfpa_catalog.reading.words import split_words, without_sizes

TELLING_FITTINGS = frozenset({"bath", "shower", "wc", "washer", "wardrobe", "car"})

# m²: the largest room that is taken to have no bath or shower
_TOO_SMALL_TO_WASH_IN = 2.0  # whatever else the dwelling has
_LARGEST_TOILET = 3.0  # called "toilet" beside a bathroom, or drawn with only a WC in it
_LARGEST_WC = 6.0  # called "WC" beside a bathroom, which allows for a wheelchair
_LARGEST_HALF_BATH = 10.0  # called "powder room"

_LAVATORIES = frozenset({"half_bath", "wc", "toilet"})
_WC_IS_ANY_BATHROOM = frozenset({"pt", "vi"})  # the languages in which it is
_BY_SECOND_MEANING = {"back_kitchen": "scullery", "staff": "staff"}


def with_subtypes(plan: Plan) -> Plan:
    """The plan, with each room's subtype. A porch or a Juliet ledge is no balcony.

    A balcony that the format fixes, or that a user has corrected, stays one.

    >>> from shapely import box
    >>> rooms = [Room(name, "bathroom", box(0, 0, 1.5, 2.4)) for name in ("Bad", "WC", "DU/WC", "Toilet")]
    >>> [room.subtype for room in with_subtypes(Plan(tuple(rooms))).rooms]
    [None, 'wc', 'shower', None]
    """
    rooms = None
    for index, room in enumerate(plan.rooms):
        if (subtype := _subtype(room, plan)) != room.subtype:
            rooms = rooms or list(plan.rooms)
            no_balcony = room.type == "balcony" and subtype in OUTSIDE_AREA
            rooms[index] = room._replace(subtype=subtype, type="other" if no_balcony else room.type)
    return replace(plan, rooms=tuple(rooms)) if rooms else plan


def telling_name(names: Iterable[str]) -> str | None:
    """The first of a room's other names that bears on a subtype: its class "Garage", but not its number."""
    return next((name for name in names if _meanings(name) - {"bathroom"} or garage_or_porch(name)), None)


@lru_cache(maxsize=4096)
def has_dining(name: str) -> bool:
    """Whether dining is among a name's uses, as in "Kitchen/Diner" and "LDK"."""
    return "with_dining" in _meanings(name) or any(term.meaning == "dining" for term in own_terms(name))


def _subtype(room: Room, plan: Plan) -> str | None:
    if room.type == "bathroom":
        return _of_bathroom(room, plan.rooms, scaled=plan.scaled)
    stated_balcony = room.type == "balcony" and room.typed_by in ("source", "user")
    if room.type in ("balcony", "hall", "other") and not stated_balcony:
        shallow = is_ledge(room.name, room.width, doors_known=plan.doors_known)
        if shallow and "balcony" in (room.type, read_name(room.name, NO_PROFILE)):
            return "juliet"
        if outdoors := garage_or_porch(room.name) or (room.other_name and garage_or_porch(room.other_name)):
            return outdoors
    named = _named(room.name, room.type) or (room.other_name and _named(room.other_name, room.type))
    return named or (_by_fittings(room) if room.fittings else None)


@lru_cache(maxsize=65_536)
def _named(name: str, room_type: str) -> str | None:
    """The first subtype that a name tells and a room of this type may have."""
    meanings = _meanings(name)
    return next((each for each, types in SUBTYPES.items() if each in meanings and room_type in types), None)


def _by_fittings(room: Room) -> str | None:
    """A washing machine makes a utility room. A car or a wardrobe tells only where the name does not."""
    if "car" in room.fittings and room.type == "other" and room.typed_by == "contents":
        return "garage"
    if "washer" in room.fittings and room.type in SUBTYPES["utility"]:
        return "utility"
    by_contents = room.type == "storage" and room.typed_by == "contents"
    return "wardrobe" if by_contents and "wardrobe" in room.fittings else None


def _of_bathroom(room: Room, rooms: Sequence[Room], *, scaled: bool) -> str | None:
    """`bath`, `shower`, `wc`, or None for a bathroom that may be any of them."""
    meanings = _bathroom_meanings(room)
    if "bath" in room.fittings or "bath" in meanings:
        return "bath"
    if "shower" in room.fittings or ("shower" in meanings and "bathroom" not in meanings):
        return "shower"
    lavatory = _is_called_lavatory(meanings)
    if "shower" in meanings or not (lavatory or "wc" in room.fittings):
        return None
    largest = _largest_wc(room, meanings, [each for each in rooms if each is not room])
    return "wc" if (round(room.area, 6) <= largest if scaled else largest >= _LARGEST_WC) else None


def _largest_wc(room: Room, meanings: frozenset[str], others: list[Room]) -> float:
    """The m² up to which a room that is named or fitted as a WC is believed to be only that.

    A dwelling has somewhere to wash, so where all its bathrooms are "toilets", as in India, they are full
    bathrooms. So is a bedroom's own, and a "WC" among Portuguese or Vietnamese names.
    """
    bathrooms = [each for each in others if each.type == "bathroom"]
    baths_drawn = any("bath" in each.fittings or "shower" in each.fittings for each in bathrooms)
    if "half_bath" in meanings and _is_called_lavatory(meanings):
        return _LARGEST_HALF_BATH
    if "wc" in room.fittings and baths_drawn:
        return _LARGEST_WC
    if not _is_called_lavatory(meanings):
        return _LARGEST_TOILET
    washes_elsewhere = baths_drawn or not all(_is_called_lavatory(_bathroom_meanings(r)) for r in bathrooms)
    languages = (term.languages for each in others for term in own_terms(each.name) if term.table == "nouns")
    if not washes_elsewhere or "en_suite" in meanings or any(own <= _WC_IS_ANY_BATHROOM for own in languages):
        return (
            _LARGEST_TOILET if "wc" in room.fittings and "toilet" not in meanings else _TOO_SMALL_TO_WASH_IN
        )
    return _LARGEST_WC if "wc" in meanings else _LARGEST_TOILET


def _bathroom_meanings(room: Room) -> frozenset[str]:
    """What its name says or, where that is no word for a bathroom, its other name."""
    meanings = _meanings(room.name)
    return meanings if meanings or not room.other_name else _meanings(room.other_name)


def _is_called_lavatory(meanings: frozenset[str]) -> bool:
    """Whether a name has a word for a WC and none for a bathroom: "Guest WC", but not "Bad/WC"."""
    return not _LAVATORIES.isdisjoint(meanings) and meanings.isdisjoint(("bathroom", "bath", "shower"))


@lru_cache(maxsize=65_536)
def _meanings(name: str) -> frozenset[str]:
    """The tables of `subtypes.toml` that list a name or its terms; and `bathroom` for any other bathroom."""
    if whole := words_of("subtypes").get("".join(split_words(without_sizes(name[:LONGEST_NAME])))):
        return frozenset([whole])
    terms = own_terms(name)
    uses = {term.meaning for term in terms}
    found = {term.subtype or _BY_SECOND_MEANING.get(term.also or "") for term in terms}
    if any(term.meaning == "bathroom" and not term.subtype for term in terms):
        found.add("bathroom")
    if {"bathroom", "bedroom"} <= uses and "guest" not in found:  # "Master WC"
        found.add("en_suite")
    if {"roof", "balcony"} <= uses:
        found.add("roof_terrace")
    return frozenset(filter(None, found))
