"""Settling, from its neighbours, which terminal of the grammar a word is.

The "+" of "3+ bed" is "or more", and that of "1 bed + study" is "and". A rule takes a word of one kind in its
`Place`, and returns the words that stand for it. This module has the rules for figures, signs and nouns that
are left out; `attachment` has those for what belongs to which room.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from rfpa_catalog.search.phrases.vocabulary import family
from rfpa_catalog.search.phrases.words import Choices, UnreadError, Word

EDGE = Word("EDGE")  # what lies beyond either end of a phrase
UNITS = ("AREA", "LENGTH")
MEASURES = ("EXTENT", "DIMENSION")
FIGURE = ("CMP", "NUMBER", "TO", "AFTER")
QUALITIES = ("TRAIT", "EXTREME", "SIDE", "FACING")
ENDS = ("EDGE", "COMMA", "CLOSE")
_LONGEST_LIST = 12  # the highest number in a list of counts or floors
_ONE_SPACE = ("living", "dining", "kitchen", "kitchen_diner", "living_dining", "living_kitchen")


class Place(NamedTuple):
    """A word, the settled words before it, and those still to come. A rule may change either list."""

    done: list[Word]
    word: Word
    rest: list[Word]
    choices: Choices

    def back(self, *skipped: str) -> Word:
        """The nearest word before, passing over those of some kinds."""
        return next((word for word in reversed(self.done) if word.kind not in skipped), EDGE)

    def ahead(self, *skipped: str) -> Word:
        """The nearest word after, passing over those of some kinds."""
        return next((word for word in self.rest if word.kind not in skipped), EDGE)

    def beyond(self, word: Word) -> "Place":
        """The place of a word that lies ahead."""
        at = next((at for at, each in enumerate(self.rest) if each is word), len(self.rest))
        return Place([*self.done, self.word, *self.rest[:at]], word, self.rest[at + 1 :], self.choices)

    def behind(self, word: Word) -> "Place":
        """The place of a word that lies before."""
        at = next((at for at, each in enumerate(self.done) if each is word), 0)
        return Place(self.done[:at], word, [*self.done[at + 1 :], self.word, *self.rest], self.choices)

    def refuse(self, advice: str) -> UnreadError:
        """The error for a word that cannot be read here."""
        return UnreadError(f"“{self.word.text}” cannot be read here. {advice}", self.word)


Rules: TypeAlias = Mapping[str, Callable[[Place], list[Word]]]


def apply_rules(rules: Rules, words: list[Word], choices: Choices) -> list[Word]:
    """The words after one pass from left to right, with the rule for each one's kind."""
    done: list[Word] = []
    rest = list(words)
    while rest:
        word = rest.pop(0)
        stands_for = rules[word.kind](Place(done, word, rest, choices)) if word.kind in rules else [word]
        done += stands_for
    return done


def counts_bedrooms(place: Place) -> bool:
    """Whether a count of the plan's bedrooms comes next: "2 bed", "studio"."""
    return place.ahead().kind == "STUDIO" or place.ahead(*FIGURE, "OR").kind == "BED"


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
        if place.rest[1].start != figures[-1].end + 1 or place.rest[1].value > _LONGEST_LIST:
            break
        joint = place.rest.pop(0)
        figures += [joint.as_a("TO" if joint.kind == "DASH" else "OR"), place.rest.pop(0)]
    return [*figures, place.word.as_a("BED", "type")]


def _plus(place: Place) -> list[Word]:
    word, before, after = place.word, place.back(), place.ahead()
    if before.kind == "NUMBER":
        if after.text.lower() == "kk":  # the Czech "2+kk"
            return []
        if after.value == "study" and not after.plural:  # "1+den"
            return [word.as_a("BED", "bed"), word.as_a("AND")]
        if after.kind == "NUMBER" and after.start == word.end:
            raise place.refuse("“2+1” is counted differently from country to country. Say “2 bed”.")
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
    if ends_figure and word.value in ("at_least", "at_most", "about", "exactly"):
        return [word.as_a("AFTER")]
    raise UnreadError(f"Give a figure after “{word.text}”.", word)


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
        is_listed &= before.kind == "ORDINAL" or after.value <= _LONGEST_LIST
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


def _side(place: Place) -> list[Word]:
    """ "East-west" is both."""
    before = place.back()
    is_pair = before.kind == "SIDE" and {before.value, place.word.value} in ({"N", "S"}, {"E", "W"})
    return (
        [place.word.as_a("AND"), place.word]
        if is_pair and before.end + 1 == place.word.start
        else [place.word]
    )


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
        and not (before.kind == "ROOM" and _is_uncounted(place.behind(before)))
    ):
        return []
    raise place.refuse("Say “every bedroom facing east”, or “no balcony in the north”.")


def _is_uncounted(room: Place) -> bool:
    return room.back(*QUALITIES, "AFTER").kind != "NUMBER"


def _bed(place: Place) -> list[Word]:
    """ "2 bed" counts bedrooms, "master bed" is one, and "1 bed to 3 bed" is one range."""
    word = place.word
    if place.back("AFTER").kind != "NUMBER":
        if word.value != "bed" or len(word.text) == 1 or word.text.lower() == "bhk":
            raise place.refuse(f"Put a number before it: “2 {word.text}”.")
        return [word.as_a("ROOM", "bedroom")]
    return [] if place.ahead().kind == "TO" and place.ahead("TO", "NUMBER").kind == "BED" else [word]


def _studio(place: Place) -> list[Word]:
    """ "Studio to 2 bed" is a range from none."""
    is_range = place.ahead().kind == "TO" and place.ahead("TO").kind == "NUMBER"
    return [place.word.as_a("NUMBER", 0.0) if is_range else place.word]


def _counted_room(place: Place) -> list[Word]:
    """ "2-bedroom" and "3-room" name a kind of plan, as "2 bed" does; "2 bedrooms" are rooms."""
    word, number, after = place.word, place.back("AFTER"), place.ahead()
    if number.kind != "NUMBER" or word.tied:
        return [word]
    if word.value == "room" and word.text.lower() in ("room", "rooms"):
        return [word if word.plural and after.kind in ("FACING", "LINK") else word.as_a("BED", "rooms")]
    if word.value != "bedroom" or (word.plural and after.kind not in ("HOME", "TO")):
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
    if (
        noun.value in ("bedroom", "bed")
        or word.tied
        or (place.back().value == "bedroom" and word.value != "master")
    ):
        return [word]
    if (
        place.ahead().kind == "OR"
        and place.ahead("OR").value in ("double", "single")
        and place.back().kind == "NUMBER"
    ):
        raise place.refuse("Count the bedrooms: “2 bed”.")
    return [word, word.as_a("ROOM", "bedroom")]


def _last_counted(place: Place) -> Word:
    """The room that was last counted, which "both" or "one" can stand for."""
    rooms = [word for word in place.done if word.kind in ("ROOM", "BED")]
    counted = [word for word in rooms if not _is_uncounted(place.behind(word))]
    if place.ahead("WITH", "NO", "TRAIT").value in ("en_suite", "wardrobe"):
        counted = [word for word in counted if word.kind == "BED" or word.value == "bedroom"]
    return counted[-1] if counted else EDGE


def _as_room(counted: Word, word: Word) -> Word:
    return replace(
        word, kind="ROOM", value="bedroom" if counted.kind == "BED" else counted.value, plural=True, tied=True
    )


def _all(place: Place) -> list[Word]:
    """ "All bedrooms" is each one, "all 2-beds" is only polite, and "3 bed, all en-suite" has no noun."""
    word = place.word
    noun = place.ahead(*QUALITIES, "NUMBER", "OPEN", "OR", "TOTAL", *MEASURES)
    if (
        noun.value == "en_suite"
        and place.ahead() is noun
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


SPACES: Rules = {"ROOM": _one_space, "LETTER": _letter}
SIGNS: Rules = {
    **{"PLUS": _plus, "SLASH": _slash, "DASH": _dash, "CMP": _comparison, "BOUND": _comparison},
    **{"SIDE": _side, "ONLY": _only},
}
NOUNS: Rules = {
    **{"COMMA": _list, "AND": _list, "BED": _bed, "STUDIO": _studio, "ROOM": _counted_room, "TRAIT": _trait},
    **{"ALL": _all, "NUMBER": _number, "EXTENT": _measure, "DIMENSION": _measure},
}
