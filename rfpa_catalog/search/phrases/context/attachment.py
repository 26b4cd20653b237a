"""What a joining word joins: the "with" of "bedroom with balcony" is a door, and that of "2 bed with balcony"
is only "and".
"""

from rfpa_catalog.search.phrases.context.place import EDGE, FIGURE, MEASURES, QUALITIES, UNITS, Place, Rules
from rfpa_catalog.search.phrases.figures import SMALLEST_PLAN
from rfpa_catalog.search.phrases.vocabulary import family
from rfpa_catalog.search.phrases.words import UnreadError, Word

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
    is_window = (
        place.ahead().value == "window"
        and place.back().value == "list"
        and not _is_described(place.beyond(place.ahead()))
    )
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
    is_beside = before.value == "full_bathroom" and place.ahead("NUMBER").value == "en_suite"
    if is_beside and place.behind(before).back().kind != "TRAIT" and place.choices.either(True):
        place.done.insert(-1, before.as_a("TRAIT", "common"))  # "1 bathroom and 1 en-suite" are two
    elif rooms == [before] and other.kind == "ROOM" and _shares_description(place, other):
        return [word.as_a("BOTH")]
    return [word]


def _shares_description(place: Place, other: Word) -> bool:
    """In "kitchen and bathroom with windows", to ask only for a kitchen would say nothing."""
    room, after = place.back(), place.ahead()
    are_usual = {family(room.value), family(other.value)} <= {*_IN_EVERY_HOME, "dining"}
    if _count_of(place, room) is not EDGE or (after is not other and after.value != "master"):
        return False
    has_first = (
        place.behind(room).back().kind in ("SIDE", "FACING", "ALL")
        or place.behind(room).back().value == "windowless"
    )
    if are_usual:
        return (has_first or _is_described(place.beyond(other))) and place.choices.either(True)
    faces = place.beyond(other).ahead("SIDE").kind == "FACING"
    return (faces or has_first) and place.choices.either(
        faces and family(room.value) in ("living", "bedroom")
    )


def _or(place: Place) -> list[Word]:
    """In "south balcony or terrace", what is said of the one is said of the other."""
    before, after = place.back(), place.ahead()
    if before.kind == after.kind == "ROOM":
        if place.behind(before).back(*_BEFORE_ROOM).kind in _JOINTS:
            return [place.word.as_a("EITHER")]
        families = {family(before.value), family(after.value)}
        is_alike = len(families) == 1 or families <= set(_IN_EVERY_HOME)
        if is_alike and not after.article and (after.plural or _count_of(place, before) is EDGE):
            is_shared = not _is_described(place.beyond(after)) or place.choices.either(True)
            return [place.word.as_a("EITHER") if is_shared else place.word]
    return [place.word]


def _comma(place: Place) -> list[Word]:
    """A comma ends all reach, but within a list of rooms that ends in "or", and before a room's own size."""
    word, before = place.word, place.back()
    if word.value != "list" or not _rooms_before(place):
        return [word]
    last = place.ahead("ROOM", "COMMA")
    listed = (
        place.rest[: place.rest.index(last)] if last.kind in ("OR", "AND") and before.kind == "ROOM" else []
    )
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
    if (unit := place.ahead(*FIGURE)).kind == "AREA" and place.ahead(*_BEFORE_ROOM, "TOTAL").kind != "ROOM":
        is_tiny = (
            place.beyond(unit).back("AFTER").value * unit.value < SMALLEST_PLAN
            if place.ahead("CMP").kind == "NUMBER"
            else False
        )
        return [] if is_tiny or (before.value == "living" and place.choices.either(False)) else [word]
    return [word]


def _room(place: Place) -> list[Word]:
    """ "Kitchen window" and "bedroom balcony" have an unspoken "with"."""
    word, before = place.word, place.back()
    if before.kind == "ROOM" and holds(before.value, word.value) and not word.article:
        is_listed = word.value in ("full_bathroom", "toilet", "storage", "utility", "dining", "kitchen")
        if not is_listed and _is_own(place._replace(rest=[word, *place.rest])):
            return [word.as_a("OWN"), word]
    earlier = place.back(*QUALITIES, *FIGURE, "AREA")
    if (
        place.back(*QUALITIES).kind == "AREA"
        and earlier.kind == "ROOM"
        and _count_of(place, earlier) is not EDGE
        and not _is_described(place)
    ):
        place.done.insert(place.done.index(earlier) + 1, word.as_a("COMMA"))  # "2 bedrooms 25 m² living room"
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


JOINS: Rules = {
    **{"LINK": _link, "WITH": _with, "NO": _no, "AND": _and, "OR": _or, "COMMA": _comma},
    **{"ROOM": _room, "ASPECT": _aspect},
}
