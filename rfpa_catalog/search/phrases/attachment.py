"""Settling what a joining word joins: the "with" of "bedroom with balcony" is a door, and that of "2 bed with
balcony" is only "and". The rules have the form that `context` describes.
"""

from dataclasses import replace

from rfpa_catalog.search.phrases import context
from rfpa_catalog.search.phrases.context import (
    EDGE,
    ENDS,
    FIGURE,
    MEASURES,
    QUALITIES,
    UNITS,
    Place,
    Rules,
    counts_bedrooms,
)
from rfpa_catalog.search.phrases.vocabulary import family
from rfpa_catalog.search.phrases.words import Choices, UnreadError, Word

# What a room can be said to have, besides a window, by the family of either or by its own kind
_HOLDS = {
    "bedroom": ("balcony", "en_suite", "wardrobe", "storage", "full_bathroom", "shower", "toilet"),
    "living": ("balcony", "dining", "kitchen"),
    "kitchen": ("balcony", "pantry", "utility", "scullery", "dining"),
    "bathroom": ("bath", "shower"),
    **dict.fromkeys(("dining", "study", "room"), ("balcony", "en_suite")),
}
_NEVER_ALONE = ("window", "bath", "shower")  # after a room that can have one, these are always that room's
_IN_EVERY_HOME = ("living", "bedroom", "kitchen", "bathroom")
_BEFORE_ROOM = (*QUALITIES, *FIGURE, *UNITS, "DIMENSION", "OR", "ALL")
_WITHIN_ROOMS = (*_BEFORE_ROOM, *MEASURES, "NO", "AND", "TIMES", "TOTAL", "OPEN", "BEGIN", "CLOSE")
_JOINTS = ("LINK", "OWN", "EITHER", "BOTH")


def settle(words: list[Word], choices: Choices) -> list[Word]:
    """The words as terminals of the grammar."""
    for rules in (context.SPACES, context.SIGNS, context.NOUNS, _PLACES, _JOINS, _SCOPES):
        words = context.apply_rules(rules, words, choices)
    return words


def holds(room: str, other: str) -> bool:
    """Whether "ROOM with OTHER" can mean that the other is that room's own."""
    held = _HOLDS.get(family(room), ())
    return other == "window" or other in held or (family(other) == "balcony" and "balcony" in held)


def _rooms_before(place: Place) -> list[Word]:
    """The rooms of the description that the word follows, the nearest first and the main one last."""
    found: list[Word] = []
    depth = 0
    for word in reversed(place.done):
        depth += (word.kind == "CLOSE") - (word.kind in ("OPEN", "BEGIN") and depth > 0)
        if word.kind == "ROOM":
            found.append(word)
            if place.behind(word).back(*_BEFORE_ROOM, "BEGIN").kind not in _JOINTS:
                is_closed = depth and place.behind(word).back(*QUALITIES).kind != "BEGIN"
                return [] if is_closed else found
        elif word.kind not in (*_WITHIN_ROOMS, *_JOINTS):
            break
    return []


def _count_of(place: Place, room: Word) -> Word:
    """The number before a room, unless "all" stands before that."""
    before = place.behind(room)
    number = before.back(*QUALITIES, "AFTER", "OR")
    return number if number.kind == "NUMBER" and before.back(*QUALITIES, *FIGURE).kind != "ALL" else EDGE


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


def _link(place: Place) -> list[Word]:
    """Turn "a window in every bedroom" round, to "every bedroom with a window"."""
    word, held = place.word, place.back()
    if held.kind == "WITH" and _rooms_before(place.behind(held)):  # "with access to"
        place.done.pop()
        held = place.back()
    room = place.ahead("ALL", "NUMBER", *QUALITIES)
    is_within = word.value == "in" and room.kind == "ROOM" and holds(room.value, held.value)
    is_fitting = is_within and family(held.value) not in ("balcony", "kitchen", "dining")
    if held.kind == "ROOM" and (is_fitting or place.ahead().kind == "ALL") and room.kind == "ROOM":
        at = len(place.done) - 1
        while at and place.done[at - 1].kind in QUALITIES:
            at -= 1
        moved, ahead = place.done[at:], place.rest[: place.rest.index(room) + 1]
        del place.done[at:], place.rest[: len(ahead)]
        return [*ahead, word.as_a("OWN") if word.value == "in" else word, *moved]
    if word.value == "in":
        if not is_within:
            raise place.refuse("Say “off” for a door between two rooms, or “next to” for a wall.")
        return [word.as_a("LINK", "door" if family(held.value) == "balcony" else "open")]
    return [word]


def _is_own(place: Place, *, denied: bool = False) -> bool:
    """Whether the room that comes next belongs to one that went before."""
    other = place.ahead(*_BEFORE_ROOM)
    owners = [
        room for room in _rooms_before(place) if other.kind == "ROOM" and holds(room.value, other.value)
    ]
    if not owners or (place.back().kind == "AND" and place.back("AND") is _rooms_before(place)[-1]):
        return False
    owner, traits = owners[0], {word.value for word in place.rest[: place.rest.index(other)]}
    said = place.behind(owner)
    if other.value == "window" or (other.value in _NEVER_ALONE and family(owner.value) == "bathroom"):
        return True
    if other.value == "kitchen" and traits & {"open", "separate"}:
        return False
    if (number := _count_of(place, owner)) is not EDGE:  # "2 bedrooms with balcony" is a 2-bed with one
        is_some = number.value == 1 and place.behind(number).back().value == "at_least"
        is_each = other.value == "en_suite" and other.plural and place.ahead().kind != "NUMBER"
        return is_some or owner.tied or place.choices.either(is_each or "private" in traits)
    if said.back(*QUALITIES, "NUMBER").kind == "ALL" or other.value in ("en_suite", "wardrobe"):
        return True
    is_feature = said.back().value in ("open", "separate")  # "open kitchen with balcony" lists two things
    is_aside = denied and family(owner.value) != "bedroom" and said.back(*QUALITIES).kind == "WITH"
    return place.choices.either(
        not (is_feature or is_aside or place.ahead(*QUALITIES, "CMP").kind == "NUMBER")
    )


def _with(place: Place) -> list[Word]:
    if _is_own(place):
        return [place.word.as_a("OWN")]
    described = place.ahead("CMP", "TOTAL").kind in (*MEASURES, "FACING") or (
        place.ahead(*FIGURE, "SIDE", "OR").kind in (*UNITS, "FACING")
        and place.ahead(*_BEFORE_ROOM).kind != "ROOM"
    )
    if described and _rooms_before(place):  # "living room with a width of 4 m"
        return []
    return [place.word]


def _no(place: Place) -> list[Word]:
    if place.ahead().kind == "WITH" and _is_own(
        place.beyond(place.ahead())._replace(done=place.done), denied=True
    ):
        return [place.word, place.rest.pop(0).as_a("OWN")]
    if place.back().kind == "WITH" and place.word.value == "no":
        place.done.pop()
    is_own = place.word.value != "not" and _is_own(place, denied=True)
    is_window = place.ahead().value == "window"
    if is_own or (
        is_window
        and place.back().kind == "COMMA"
        and _is_own(place.behind(place.back())._replace(rest=place.rest))
    ):
        if not is_own:
            place.done.pop()
        return [place.word, place.word.as_a("OWN")]
    return [place.word]


def _denial(place: Place) -> Word:
    """The "no" or "without" whose reach the word stands at the end of."""
    is_run = place.back().kind in ("ROOM", "FACT", "ASPECT")
    word = place.back("ROOM", "FACT", "ASPECT", "EITHER", "OR", *QUALITIES)
    return word if is_run and word.kind == "NO" else EDGE


def _is_described(room: Place) -> bool:
    """Whether something is said of a room after its name."""
    after = room.ahead("NO")
    is_side = after.kind == "SIDE" and room.ahead(*QUALITIES, "NO", "OR").kind != "ROOM"
    has_window = room.ahead("WITH", "NO", "TRAIT").value == "window"
    return (
        after.kind in ("FACING", "TO", "LINK") or is_side or has_window or room.ahead(*FIGURE).kind in UNITS
    )


def _and(place: Place) -> list[Word]:
    word, before, after = place.word, place.back(), place.ahead()
    rooms = _rooms_before(place)
    if word.value == "but":
        is_test = after.kind == "NO" and place.ahead("NO").kind in ("FACING", "SIDE", "TO", "LINK") and rooms
        return [] if is_test else [word.as_a("AND" if after.kind == "CMP" else "WITH")]
    other = place.ahead(*QUALITIES)
    joint = place.behind(rooms[0]).back(*_BEFORE_ROOM) if rooms else EDGE
    if len(rooms) > 1 and other.kind == "ROOM":
        if joint.kind != "LINK" and holds(rooms[-1].value, other.value):  # "with en-suite and balcony"
            is_usual = other.value in (*_NEVER_ALONE, "en_suite", "wardrobe", "pantry")
            if other.value == "window" or place.choices.either(is_usual or rooms[-1].value == "bedroom"):
                denial = place.behind(joint).back()
                return [word, *[denial] * (denial.kind == "NO"), word.as_a("OWN")]
        is_next = before is rooms[0] and other is after and not _is_described(place.beyond(other))
        if (
            joint.kind == "LINK"
            and is_next
            and family(other.value) in _IN_EVERY_HOME
            and place.choices.either(True)
        ):
            return [word.as_a("BOTH")]  # "balcony off the living room and the bedroom"
    if (denial := _denial(place)) is not EDGE and other.kind in ("ROOM", "FACT", "ASPECT"):
        return [
            word.as_a("OR")
            if place.choices.either(denial.value == "without" and other.kind == "ROOM")
            else word
        ]
    if rooms == [before] and other.kind == "ROOM" and _shares_description(place, other):
        return [word.as_a("BOTH")]
    return [word]


def _shares_description(place: Place, other: Word) -> bool:
    """In "kitchen and bathroom with windows", to ask only for a kitchen would say nothing."""
    room, after = place.back(), place.ahead()
    are_usual = {family(room.value), family(other.value)} <= {*_IN_EVERY_HOME, "dining"}
    if (
        not are_usual
        or _count_of(place, room) is not EDGE
        or (after is not other and after.value != "master")
    ):
        return False
    has_first = (
        place.behind(room).back().kind in ("SIDE", "FACING", "ALL")
        or place.behind(room).back().value == "windowless"
    )
    return (has_first or _is_described(place.beyond(other))) and place.choices.either(True)


def _or(place: Place) -> list[Word]:
    """In "south balcony or terrace", what is said of the one is said of the other."""
    before, after = place.back(), place.ahead()
    if before.kind == after.kind == "ROOM":
        if place.behind(before).back(*_BEFORE_ROOM).kind in _JOINTS:
            return [place.word.as_a("EITHER")]
        families = {family(before.value), family(after.value)}
        is_alike = len(families) == 1 or families <= set(_IN_EVERY_HOME)
        if is_alike and not after.article and (after.plural or _count_of(place, before) is EDGE):
            return [place.word.as_a("EITHER")]
    return [place.word]


def _comma(place: Place) -> list[Word]:
    """A comma ends all reach, but within a list of rooms that ends in "or", and before a room's own size."""
    word, before = place.word, place.back()
    if word.value != "list" or before.kind != "ROOM":
        return [word]
    last = place.ahead("ROOM", "COMMA")
    listed = place.rest[: place.rest.index(last)] if last.kind in ("OR", "AND") else []
    if (
        listed
        and listed[0].kind == place.beyond(last).ahead().kind == "ROOM"
        and _count_of(place, before) is EDGE
    ):
        is_alike = all(family(each.value) == family(before.value) for each in listed if each.kind == "ROOM")
        is_denied = _denial(place) is not EDGE
        goes_on = place.behind(before).back().text == "," and place.behind(before).back().kind != "COMMA"
        if (last.kind == "OR" or is_denied) and (
            goes_on or place.choices.either(last.kind == "OR" and (is_alike or is_denied))
        ):
            return _or(place._replace(word=word.as_a("OR")))
    if place.ahead(*FIGURE, "DIMENSION").kind == "LENGTH" and place.ahead(*_BEFORE_ROOM).kind != "ROOM":
        return [word] if "high" in (each.value for each in place.rest[:4]) else []
    return [word]


def _room(place: Place) -> list[Word]:
    """ "Kitchen window" and "bedroom balcony" have an unspoken "with"."""
    word, before = place.word, place.back()
    if before.kind == "ROOM" and holds(before.value, word.value) and not word.article:
        is_listed = word.value in ("full_bathroom", "toilet", "storage", "utility", "dining", "kitchen")
        if not is_listed and _is_own(place._replace(rest=[word, *place.rest])):
            return [word.as_a("OWN"), word]
    is_sided = word.value in ("living", "bedroom", "kitchen", "living_dining", "living_kitchen", "room")
    if before.kind == "ASPECT" and (is_sided or before.value in ("corner", "through")):
        raise UnreadError(
            f"“{before.text}” is said of a whole plan. Put “with” before “{word.text}”.", before
        )
    return [word]


def _aspect(place: Place) -> list[Word]:
    room = place.back("WITH")
    if room.kind == "ROOM" and family(room.value) in ("living", "bedroom") and _count_of(place, room) is EDGE:
        raise place.refuse(f"It is said of a whole plan, so put a comma after “{room.text}”.")
    return [place.word]


def _open(place: Place) -> list[Word]:
    """A bracket after "off" or "every" holds a room, not a group of conditions."""
    return [place.word.as_a("BEGIN") if place.back(*FIGURE).kind in ("LINK", "ALL") else place.word]


def _bedroom_counts(place: Place) -> list[Word]:
    """No plan is both, so "studios and 1 beds" is either."""
    if place.word.value in ("stop", "but") or place.back("HOME", "PEOPLE", "NUMBER").kind not in (
        "BED",
        "STUDIO",
    ):
        return [place.word]
    if place.ahead().kind == "AND" and counts_bedrooms(place.beyond(place.ahead())):
        return []
    is_plain = place.ahead().kind != "CMP" and place.back("HOME", "BED", "NUMBER").kind not in (
        "CMP",
        "AFTER",
    )
    is_denied = place.word.kind == "COMMA" and place.back("HOME", "BED", "STUDIO", "NUMBER").kind == "NO"
    return [place.word.as_a("OR") if counts_bedrooms(place) and is_plain and not is_denied else place.word]


def _parallel(place: Place) -> list[Word]:
    """ "1 bed with study or 2 bed with balcony" has two halves, each of which begins with its bedrooms."""
    if not counts_bedrooms(place):
        return [place.word]
    start = max((at + 1 for at, word in enumerate(place.done) if word.kind in ("COMMA", "OPEN")), default=0)
    end = next((at for at, word in enumerate(place.rest) if word.kind in ("COMMA", "CLOSE")), len(place.rest))
    halves = place.done[start:], place.rest[:end]
    said = [
        [word.kind for word in half if word.kind not in (*FIGURE, "BED", "STUDIO", "PEOPLE", "OR", "NAME")]
        for half in halves
    ]
    has_house = "FACT" in said[1][:1] and said[0] == ["HOME"]
    if not (has_house or all(set(each) - {"HOME"} for each in said)) or not counts_bedrooms(
        place._replace(rest=halves[0])
    ):
        return [place.word]
    place.done.insert(start, place.word.as_a("OPEN"))
    place.rest.insert(end, place.word.as_a("CLOSE"))
    return [place.word.as_a("CLOSE"), place.word, place.word.as_a("OPEN")]


def _denied_plans(place: Place) -> list[Word]:
    """ "No ground floor studios" leaves out the plans that are both."""
    run = []
    for word in place.rest:
        if word.kind not in (
            "ASPECT",
            "SIDE",
            "FACING",
            "ORDINAL",
            "FLOOR",
            "FACT",
            "NUMBER",
            "BED",
            "STUDIO",
            "HOME",
        ):
            break
        run.append(word)
        if word.kind in ("HOME", "STUDIO", "BED") or word.value == "house":
            terms = sum(each.kind in ("ASPECT", "FACING", "FLOOR", "FACT", "BED", "STUDIO") for each in run)
            is_head = word.plural or place.beyond(word).ahead().kind == "HOME" or word.kind == "HOME"
            if terms > 1 and place.choices.either(place.word.value == "no" and is_head):
                place.rest.insert(len(run), word.as_a("CLOSE"))
                return [place.word, replace(place.word, kind="OPEN")]
            if is_head:
                break
    return [place.word]


_PLACES: Rules = {
    **{"AT": _preposition, "TO": _preposition, "ORDINAL": _ordinal, "ROOM": _bedroom_downstairs},
    "OPEN": _open,
}
_JOINS: Rules = {
    **{"LINK": _link, "WITH": _with, "NO": _no, "AND": _and, "OR": _or, "COMMA": _comma},
    **{"ROOM": _room, "ASPECT": _aspect},
}
_SCOPES: Rules = {"AND": _bedroom_counts, "COMMA": _bedroom_counts, "OR": _parallel, "NO": _denied_plans}
