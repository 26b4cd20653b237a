"""Where a thing is said to be: on a side, on a floor, or in another room."""

from rfpa_catalog.search.phrases.context.place import EDGE, ENDS, FIGURE, QUALITIES, UNITS, Place, Rules
from rfpa_catalog.search.phrases.vocabulary import family
from rfpa_catalog.search.phrases.words import UnreadError, Word


def _preposition(place: Place) -> list[Word]:
    """ "In", "on" or "to": before a side, a floor, a name, or a room that holds the one before."""
    word, before, after = place.word, place.back(), place.ahead()
    room = place.ahead("ALL", "NUMBER", "TRAIT", "EXTREME")
    if word.kind == "TO" and after.kind in ("NUMBER", "ORDINAL", "VALUE"):
        return [word]
    if after.kind == "SIDE":
        if not after.article and word.text.lower() in ("in", "at") and place.ahead("SIDE").kind == "ROOM":
            raise UnreadError(f"Say what lies {after.text}, as in “{after.text} balcony”.", after)
        return [word.as_a("TO")]
    if before.kind == "ROOM" and room.kind == "ROOM":
        return [word.as_a("LINK", "in")]
    if before.value == "window" and place.ahead(*FIGURE, "OR").kind == "SIDES":  # "windows on two sides"
        place.done.pop()
        if (room := place.back("WITH")).kind == "ROOM" and place.behind(room).is_uncounted():
            raise UnreadError(f"Sides are counted of a whole plan. Put a comma after “{room.text}”.", before)
        return []
    if word.text.lower() == "from" and after.kind in ("NUMBER", "VALUE"):
        return [] if place.ahead("NUMBER", "VALUE", *UNITS).kind == "TO" else [word.as_a("CMP", "at_least")]
    if after.kind == "ROOM" or after.kind in ENDS or word.kind == "TO":
        raise UnreadError(
            f"It is unclear what “{word.text} {after.text}” is said of.", word if after is EDGE else after
        )
    if before.kind == "ROOM" and after.kind == "ORDINAL":
        _check_floor(place.behind(before), after, is_before=False)
    return []


def _check_floor(room: Place, ordinal: Word, *, is_before: bool) -> None:
    """Refuse a floor that is said of one room. Only a plan's floor is known."""
    kind = family(room.word.value)
    if kind in ("balcony", "other") or room.back(*QUALITIES).kind == "NUMBER":
        return
    has_storeys = any(
        word.value == "house" or (word.kind == "FLOOR" and word.plural) for word in room.done + room.rest
    )
    if is_before or has_storeys or kind == "bedroom" or room.back(*QUALITIES, "WITH", "NO") is EDGE:
        raise UnreadError(
            f"“{ordinal.text}” is the floor of a whole plan, not of its {room.word.text}. Put a comma "
            "between them, or ask for “bedroom at entrance level”.",
            ordinal,
        )


def _ordinal(place: Place) -> list[Word]:
    """A "ground floor bedroom" is one at the level of the front door."""
    word, floor = place.word, place.ahead()
    room = place.beyond(floor).ahead() if floor.kind == "FLOOR" else EDGE
    if word.value == 0 and room.value == "bedroom":
        del place.rest[:2]
        return [word.as_a("FACT", "entrance_level_bedroom")]
    if room.kind == "ROOM" and not room.article:
        _check_floor(place.beyond(room), word, is_before=True)
    return [word]


def _bedroom_downstairs(place: Place) -> list[Word]:
    """And so is a "bedroom on the ground floor"."""
    following = [(word.kind, word.value) for word in place.rest[:3]]
    is_plain = place.word.value == "bedroom" and place.back().kind not in (*QUALITIES, "NUMBER", "ALL")
    if is_plain and following == [("AT", "at"), ("ORDINAL", 0), ("FLOOR", "floor")]:
        del place.rest[:3]
        return [place.word.as_a("FACT", "entrance_level_bedroom")]
    return [place.word]


def _open(place: Place) -> list[Word]:
    """A bracket after "off" or "every" holds a room, not a group of conditions."""
    return [place.word.as_a("BEGIN") if place.back(*FIGURE).kind in ("LINK", "ALL") else place.word]


PLACES: Rules = {
    **{"AT": _preposition, "TO": _preposition, "ORDINAL": _ordinal, "ROOM": _bedroom_downstairs},
    "OPEN": _open,
}
