"""Signs and small words with several meanings: "+", "/", "-", "min", "only", "by"."""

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
from rfpa_catalog.search.phrases.vocabulary import family
from rfpa_catalog.search.phrases.words import UnreadError, Word

_ONE_SPACE = ("living", "dining", "kitchen", "kitchen_diner", "living_dining", "living_kitchen")


def _one_space(place: Place) -> list[Word]:
    """ "Living/dining" and "kitchen living room" are each one space."""
    word, rest = place.word, place.rest
    kinds = {word.value}
    is_marked = place.back().value in ("open", "total")  # "open-plan kitchen and living room"
    while (
        word.value in _ONE_SPACE
        and (other := place.ahead("SLASH", "PLUS", "AND", "COMMA")).value in _ONE_SPACE
    ):
        joints, after = rest[: rest.index(other)], place.beyond(other)
        has_size = after.ahead(*FIGURE, "BOUND", "EXTENT").kind in ("AREA", "TOTAL")
        lacks_noun = word.text.lower().endswith(("living", "dining")) and "room" in other.text.lower()
        joint = joints[0].kind if joints else "SLASH"
        joins = {
            "SLASH": not other.article,
            "PLUS": True,
            "AND": is_marked
            or has_size
            or lacks_noun
            or len(kinds) > 1
            or other.text.lower().endswith("area"),
            "COMMA": is_marked and place.beyond(other).ahead("AND").value in _ONE_SPACE,
        }
        if other.kind != "ROOM" or other.value in kinds or len(joints) > 1 or not joins[joint]:
            break
        kinds.add(other.value)
        del rest[: len(joints) + 1]
        word = replace(word, end=other.end, text=f"{word.text}/{other.text}")
    if len(kinds) == 1:
        return [word]
    families = set(map(family, kinds))
    if "living" not in families:
        return [word.as_a("ROOM", "kitchen_diner")]
    return [
        word.as_a(
            "ROOM",
            "living_kitchen" if "kitchen" in families or "living_kitchen" in kinds else "living_dining",
        )
    ]


def _letter(place: Place) -> list[Word]:
    """The T of "T3", and that of "3 BHK 2T", which counts toilets."""
    if place.back().kind == "NUMBER" and place.back().end == place.word.start and place.word.text in "tT":
        return [place.word.as_a("ROOM", "toilet")]
    if place.ahead().kind != "NUMBER":
        raise place.refuse("A flat's type looks like “T3”.")
    figures = [place.rest.pop(0)]
    while [word.kind for word in place.rest[:2]] in (["DASH", "NUMBER"], ["SLASH", "NUMBER"]):
        if place.rest[1].start != figures[-1].end + 1 or place.rest[1].value > LONGEST_LIST:
            break
        joint = place.rest.pop(0)
        figures += [joint.as_a("TO" if joint.kind == "DASH" else "OR"), place.rest.pop(0)]
    return [*figures, place.word.as_a("BED", "type")]


def _by(place: Place) -> list[Word]:
    """ "By" sorts, but not in "3 by 4 m" or "bedroom by the lift"."""
    word, before, after = place.word, place.back(), place.ahead()
    if word.text.lower() == "by" and before.kind in ("NUMBER", "LENGTH") and after.kind == "NUMBER":
        return [word.as_a("TIMES")]
    is_place = word.text.lower() == "by" and before.kind == "ROOM" and after.kind in ("ROOM", "TRAIT")
    return [word.as_a("LINK", "wall") if is_place else word]


def _people(place: Place) -> list[Word]:
    """ "5p/6p" and "3p-4p" say the noun twice."""
    joint, number = place.ahead(), place.ahead("SLASH", "OR", "TO", "DASH")
    if number.kind != "NUMBER" or place.beyond(number).ahead().kind != "PEOPLE":
        return [place.word]
    return [place.word.as_a("TO")] if joint is number else []


def _needed(place: Place) -> list[Word]:
    if place.back("ROOM", "FACT", "ASPECT", *QUALITIES).kind == "NO":
        raise place.refuse("Leave out what is not needed, or say “without” for what is not wanted.")
    return []


def _times(place: Place) -> list[Word]:
    """ "2 x bathrooms" is two."""
    return (
        []
        if place.back().kind == "NUMBER" and place.ahead().kind in ("ROOM", "BED", "TRAIT")
        else [place.word]
    )


def _home(place: Place) -> list[Word]:
    """In "no flats on the ground floor", the "no" is of the floor."""
    is_denied = place.back().kind == "NO" and place.back().value == "no"
    return [] if is_denied and place.ahead().kind not in (*ENDS, "OR", "AND") else [place.word]


def _plus(place: Place) -> list[Word]:
    word, before, after = place.word, place.back(), place.ahead()
    if before.kind == "NUMBER":
        if after.text.lower() == "kk":  # the Czech "2+kk"
            return []
        if after.value == "study" and not after.plural:  # "1+den"
            return [word.as_a("BED", "bed"), word.as_a("AND")]
        if after.kind == "NUMBER" and after.start == word.end:
            if place.rest.pop(0).value != 1:
                raise place.refuse("Say how many bedrooms, as in “2 bed”.")
            return [word.as_a("BED", "kitchen_apart")]
        return [word.as_a("AFTER", "at_least")]
    if before.kind == "AFTER" or before is EDGE:
        return [word.as_a("AND")]
    if after.kind in (*ENDS, *MEASURES, "WITH", "HOME", "AND", "OR", "PLUS"):
        return [word.as_a("AFTER", "at_least")]
    trails = word.text == "+" and before.end == word.start and after.start > word.end  # "70 m²+ balcony"
    is_more = trails and (before.kind in UNITS or place.choices.either(after.value != "study"))
    return [word.as_a("AFTER", "at_least") if is_more else word.as_a("AND")]


def _slash(place: Place) -> list[Word]:
    """A slash between like things is "or": "1/2 bed", "balcony/terrace". Otherwise it is a comma."""
    before, after = place.back(), place.ahead()
    if before.kind == after.kind == "SIDE":
        return [place.word.as_a("OR", "slash")]
    alike = before.kind == after.kind and before.kind in ("NUMBER", "ORDINAL", "NAME", "ASPECT", "HOME")
    if before.kind == after.kind == "ROOM" and place.behind(before).back().kind != "NUMBER":
        alike = family(before.value) == family(after.value) or place.choices.either(
            after.start == before.end + 1
        )
    return [place.word.as_a("OR" if alike else "COMMA", "list")]


def _dash(place: Place) -> list[Word]:
    before, after = place.back(), place.ahead()
    following = place.beyond(after).ahead()
    is_range = (
        (before.kind == after.kind and before.kind in ("NUMBER", "ORDINAL"))
        or (before.kind in UNITS and after.kind == "NUMBER" and following.kind in UNITS)
        or (before.kind in ("BED", "STUDIO") and (after.kind == "LETTER" or following.kind == "BED"))
    )
    return [place.word.as_a("TO" if is_range else "COMMA")]


def _comparison(place: Place) -> list[Word]:
    """Put "min", "at least" or "between" where the grammar expects it: by the figure that it belongs to."""
    word, before, after = place.word, place.back(), place.ahead()
    if word.value == "between":
        if (joint := place.ahead("NUMBER", "ORDINAL", "VALUE", "FLOOR", "BED", *UNITS)).kind not in (
            "AND",
            "TO",
            "DASH",
        ):
            raise place.refuse("Give both ends, as in “between 60 and 75 m²”.")
        place.rest[place.rest.index(joint)] = joint.as_a("TO")
        return []
    ends_figure = before.kind in (*UNITS, *MEASURES, "NUMBER", "BED", "ROOM", "FLOOR", "PEOPLE")
    lone_size = place.back(*MEASURES).kind in UNITS and place.back(*MEASURES, *UNITS, "NUMBER").kind != "CMP"
    if after.kind in ("NUMBER", "ORDINAL", "FLOOR", "VALUE"):
        noun = place.ahead("NUMBER", "DASH", "TO")
        if word.value == "over" and noun.kind == "FLOOR" and noun.plural and place.choices.either(True):
            return []  # a maisonette "over two floors" has two
        trails = word.kind == "BOUND" and ends_figure and before.kind != "ROOM"
        if trails and lone_size and place.choices.either(noun.kind not in UNITS):  # "70 m² min 2 bed"
            return [word.as_a("AFTER")]
        if trails and before.kind == "BED" and place.choices.either(False):  # "2 bed min 70 m²"
            return [word.as_a("AFTER")]
        return [word.as_a("CMP")]
    figure = place.ahead("ROOM", "TRAIT", "TOTAL", "AT", *MEASURES)
    between = place.rest[: place.rest.index(figure)] if figure.kind == "NUMBER" else []
    has_unit = place.beyond(figure).ahead().kind in UNITS
    if between and not lone_size and (has_unit or any(each.kind in MEASURES for each in between)):
        place.rest.insert(len(between), word.as_a("CMP"))  # "minimum bedroom size 10 m²" is of every one
        is_of_bedrooms = [each.value for each in between if each.kind in ("ROOM", "TRAIT")] in (
            ["bedroom"],
            ["room"],
        )
        return [word.as_a("ALL")] if is_of_bedrooms else []
    if after.article and after.kind in ("ROOM", *QUALITIES):  # "at least a balcony"
        return [word.as_a("CMP"), word.as_a("NUMBER", 1.0)]
    if before.kind == "ROOM" and (unit := place.behind(before).back(*QUALITIES, *MEASURES)).kind in UNITS:
        place.done.insert(place.done.index(unit) + 1, word.as_a("AFTER"))  # "5 m² balcony minimum"
        return []
    if ends_figure and word.value in ("at_least", "at_most", "about", "exactly"):
        return [word.as_a("AFTER")]
    raise UnreadError(f"Give a figure after “{word.text}”.", word)


def _side(place: Place) -> list[Word]:
    """ "East-west" is both sides, and an "east-west flat" faces both."""
    word, before = place.word, place.back()
    is_pair = before.kind == "SIDE" and {before.value, word.value} in ({"N", "S"}, {"E", "W"})
    if not is_pair or before.end + 1 != word.start:
        return [word]
    neighbours = {place.back("SIDE").kind, place.ahead().kind}
    is_alone = neighbours.isdisjoint(("FACING", "ASPECT", "ROOM", "TO", "AT"))
    return [word.as_a("AND"), word, *[word.as_a("FACING")] * is_alone]


def _only(place: Place) -> list[Word]:
    before, after = place.back(), place.ahead()
    if after.kind == "TRAIT" and after.value in ("double", "single"):
        return [place.word.as_a("ALL")]
    has_side = {before.kind, after.kind} & {"SIDE", "FACING"}
    if has_side and "ROOM" not in (place.ahead(*QUALITIES, "OR").kind, place.back(*QUALITIES, "OR").kind):
        return [place.word.as_a("ASPECT", "single_aspect")]
    if (
        not has_side
        and after.kind not in ("ROOM", "LINK", "ALL")
        and not (before.kind == "ROOM" and place.behind(before).is_uncounted())
    ):
        return []
    raise place.refuse("Say “every bedroom facing east”, or “no balcony in the north”.")


SPACES: Rules = {
    "ROOM": _one_space,
    "LETTER": _letter,
    "SORT": _by,
    "PEOPLE": _people,
    "NEEDED": _needed,
    "TIMES": _times,
    "HOME": _home,
}
SIGNS: Rules = {
    **{"PLUS": _plus, "SLASH": _slash, "DASH": _dash, "CMP": _comparison, "BOUND": _comparison},
    **{"SIDE": _side, "ONLY": _only},
}
