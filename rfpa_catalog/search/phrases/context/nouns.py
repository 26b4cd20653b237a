"""What is counted, and the nouns that people leave out: "1, 2 and 3 bed", "3 bed, all doubles"."""

from dataclasses import replace

from rfpa_catalog.search.phrases.context.place import (
    EDGE,
    ENDS,
    FIGURE,
    LONGEST_LIST,
    MEASURES,
    QUALITIES,
    UNITS,
    Place,
    Rules,
)
from rfpa_catalog.search.phrases.words import Word


def _list(place: Place) -> list[Word]:
    """The commas and the "and" of "1, 2 and 3 bed" are "or"."""
    word, before, after = place.word, place.back(), place.ahead("AND")
    if word.kind == "COMMA" and after.kind == "OR":
        return []
    if word.value in ("stop", "but") or before.kind != after.kind:
        return [word]
    if before.kind == "SIDE":
        is_listed = word.kind == "COMMA" and place.ahead("SIDE", "COMMA").kind == "OR"
    elif before.kind in ("NUMBER", "ORDINAL"):
        is_owned = place.back(*FIGURE, "OR").kind in ("KEY", "FLOOR", *MEASURES) or place.back(*FIGURE).plural
        has_noun = place.ahead(*FIGURE, "AND", "OR", "COMMA").kind in ("BED", "ROOM", "PEOPLE", *UNITS)
        is_listed = before.value < after.value and not (is_owned and has_noun)
        is_listed &= before.kind == "ORDINAL" or after.value <= LONGEST_LIST
    else:
        is_listed = before.kind == "NAME" and _is_same_field(before, after)
    if is_listed and place.ahead().kind == "AND":
        place.rest.pop(0)
    return [word.as_a("OR") if is_listed else word]


def _is_same_field(one: Word, other: Word) -> bool:
    """Whether no plan can have both names: "Mill Lane and Weir Walk" then means either."""
    first, second = (
        getattr(word.value, "what", None) or getattr(word.value, "key", id(word)) for word in (one, other)
    )
    return first == second != "category"


def _bed(place: Place) -> list[Word]:
    """ "2 bed" counts bedrooms, "master bed" is one, and "1 bed to 3 bed" is one range."""
    word = place.word
    if place.back("AFTER").kind != "NUMBER":
        if word.text.lower() == "ldk":
            return [word.as_a("ROOM", "living_kitchen")]
        if word.value != "bed" or len(word.text) == 1 or word.text.lower() == "bhk":
            raise place.refuse(f"Put a number before it: “2 {word.text}”.")
        return [word.as_a("ROOM", "bedroom")]
    if (
        word.text in "bB"
        and place.back("NUMBER", "COMMA").text in ("b", "B")
        and place.ahead().kind != "NUMBER"
    ):
        return [word.as_a("ROOM", "full_bathroom")]  # "3b2b"
    return [] if place.ahead().kind == "TO" and place.ahead("TO", "NUMBER").kind == "BED" else [word]


def _studio(place: Place) -> list[Word]:
    """ "Studio to 2 bed" is a range from none."""
    is_range = place.ahead().kind == "TO" and place.ahead("TO").kind == "NUMBER"
    return [place.word.as_a("NUMBER", 0.0) if is_range else place.word]


def _counted_room(place: Place) -> list[Word]:
    """ "2-bedroom" and "3-room" name a kind of plan, as "2 bed" does; "2 bedrooms" are rooms."""
    word, number, after = place.word, place.back("AFTER"), place.ahead()
    if word.text.lower() == "bath" and number.kind != "NUMBER":  # in Britain, "a bath" is the tub
        is_tub = word.article or number.kind == "NO" or place.back("WITH").value == "full_bathroom"
        return [word.as_a("ROOM", "bath") if is_tub and place.choices.either(True) else word]
    is_any = word.text.lower() in ("room", "rooms")
    if (
        is_any and number.kind in ("ALL", "NO") and place.choices.either(True)
    ):  # no one means halls and stores
        return [word.as_a("ROOM", "habitable")]
    if number.kind != "NUMBER" or word.tied:
        return [word]
    if is_any:
        return [word if word.plural and after.kind in ("FACING", "LINK") else word.as_a("BED", "rooms")]
    earlier = place.back(*FIGURE, "AND", "COMMA")
    is_listed = earlier.kind == "STUDIO" and earlier.plural and after.kind in (*ENDS, "AND", "WITH")
    names_plans = after.kind in ("HOME", "TO") or is_listed or number.value == 1  # "studios and one bedrooms"
    if word.value != "bedroom" or (word.plural and not names_plans):
        return [word]
    if after.kind == "TO" and place.ahead("TO").kind != "NUMBER" and word.plural:
        return [word]
    is_described = (
        after.kind in ("WITH", "NO", "FACING", "SIDE", "LINK", "AT", "TO", "CMP", "NUMBER", "OPEN")
        or after.tied
    )
    if number.value == 1 and is_described:
        is_one_of_several = any(
            each.kind == "BED" or (each.value == "bedroom" and each.plural) for each in place.done
        )
        if is_one_of_several or after.kind == "LINK" or place.behind(number).back().kind == "CMP":
            return [word]
        if after.kind in ("WITH", "FACING") and place.choices.either(False):
            return [word]
    return _bed(place._replace(word=word.as_a("BED", "bed")))


def _trait(place: Place) -> list[Word]:
    """ "Master" and "two doubles" are bedrooms."""
    word, noun = place.word, place.ahead(*QUALITIES)
    if word.value not in ("master", "double", "single") or place.ahead("TRAIT").kind in ("ROOM", "BED"):
        return [word]
    is_predicate = word.tied and place.back().kind != "NUMBER"
    if (
        noun.value in ("bedroom", "bed")
        or is_predicate
        or (place.back().value == "bedroom" and word.value != "master")
    ):
        return [word]
    if (
        place.ahead().kind == "OR"
        and place.ahead("OR").value in ("double", "single")
        and place.back().kind == "NUMBER"
    ):
        raise place.refuse("Count the bedrooms: “2 bed”.")
    return [word, replace(word, kind="ROOM", value="bedroom", tied=False)]


def _last_counted(place: Place) -> Word:
    """The room that was last counted, which "both" or "one" can stand for."""
    rooms = [word for word in place.done if word.kind in ("ROOM", "BED")]
    counted = [word for word in rooms if not place.behind(word).is_uncounted()]
    if place.ahead("WITH", "NO", "TRAIT").value in ("en_suite", "wardrobe"):
        counted = [word for word in counted if word.kind == "BED" or word.value == "bedroom"]
    return counted[-1] if counted else EDGE


def _as_room(counted: Word, word: Word) -> Word:
    return replace(
        word, kind="ROOM", value="bedroom" if counted.kind == "BED" else counted.value, plural=True, tied=True
    )


def _all(place: Place) -> list[Word]:
    """ "All bedrooms" is each one, "all 2-beds" is only polite, and "3 bed, all en-suite" has no noun."""
    word, before = place.word, place.back()
    if (
        before.kind == "ROOM"
        and (room := place.behind(before)).is_uncounted()
        and place.ahead(*QUALITIES).kind != "ROOM"
    ):
        if (joint := room.back(*QUALITIES)).kind == "AND":  # "living room and balcony both facing south"
            place.done[place.done.index(joint)] = joint.as_a("BOTH")
        else:  # "bedrooms all over 10 m²"
            place.done.insert(len(place.done) - 1, word)
            place.rest[:1] = [replace(each, tied=True) for each in place.rest[:1]]
        return []
    noun = place.ahead(*QUALITIES, "NUMBER", "OPEN", "OR", "TOTAL", *MEASURES)
    if (
        noun.value == "en_suite"
        and place.ahead() is noun
        and word.text.lower() != "every"
        and place.beyond(noun).ahead().kind in (*ENDS, "AND", "WITH")
    ):
        return [word, word.as_a("ROOM", "bedroom"), word.as_a("WITH")]
    if noun.kind in ("ROOM", "BED") or place.ahead().value in ("double", "single"):
        following = place.beyond(noun).ahead()
        names_plans = noun.kind == "BED" or (noun.value == "bedroom" and not noun.plural)
        names_plans = (names_plans and place.beyond(noun).back().kind == "NUMBER") or following.kind == "HOME"
        is_both_and = word.text.lower() == "both" and not noun.plural and noun.kind == "ROOM"
        return [] if names_plans or is_both_and else [word]
    counted = _last_counted(place)
    if counted is EDGE or place.ahead().kind not in ("WITH", "NO", "LINK", *QUALITIES, *FIGURE, "BOUND"):
        return []
    is_of_plans = counted.kind == "BED" and place.ahead("WITH", "NO", "TRAIT").value not in (
        "en_suite",
        "wardrobe",
        "window",
    )
    if is_of_plans and place.choices.either(
        word.text.lower() != "both" and any(each.kind == "HOME" for each in place.done)
    ):
        return []
    return [word.as_a("COMMA"), word, _as_room(counted, word)]


def _number(place: Place) -> list[Word]:
    """ "3 bed, one with en-suite" leaves out the noun, and "2 aspects" counts sides."""
    after = place.ahead()
    facing = place.ahead("AFTER")
    if facing.kind == "FACING" and facing.text.lower().startswith(("aspect", "exposure", "orientation")):
        place.rest[place.rest.index(facing)] = facing.as_a("SIDES")
    begins = place.back("CMP").kind in ("COMMA", "AND", "OPEN", "BED", "ROOM")
    if (
        begins
        and after.kind in ("WITH", "FACING", "LINK")
        and place.ahead() is after
        and (counted := _last_counted(place)) is not EDGE
    ):
        return [place.word, _as_room(counted, place.word)]
    return [place.word]


def _measure(place: Place) -> list[Word]:
    """ "The width of the living room" is "the living room's width"."""
    room = place.ahead("ALL", *QUALITIES)
    if room.kind == "ROOM" and place.ahead().tied and place.back(*MEASURES).kind not in UNITS:
        place.rest.insert(place.rest.index(room) + 1, replace(place.word, tied=True))
        place.rest[0] = replace(place.rest[0], tied=False)
        return []
    return [place.word]


NOUNS: Rules = {
    **{"COMMA": _list, "AND": _list, "BED": _bed, "STUDIO": _studio, "ROOM": _counted_room, "TRAIT": _trait},
    **{"ALL": _all, "NUMBER": _number, "EXTENT": _measure, "DIMENSION": _measure},
}
