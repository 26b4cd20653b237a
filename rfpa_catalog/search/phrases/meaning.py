"""What a parsed phrase means: its scopes, and what it says of the whole plan."""

import math
from collections.abc import Callable

from rfpa_catalog.search.phrases import figures
from rfpa_catalog.search.phrases.figures import plan_facing, plan_size, sides_of
from rfpa_catalog.search.phrases.grammar import Node
from rfpa_catalog.search.phrases.logic import all_of, any_of, negated, parts_of
from rfpa_catalog.search.phrases.rooms import Phrase, read_rooms
from rfpa_catalog.search.phrases.words import Choices, UnreadError, Word
from rfpa_catalog.search.tree import (
    AllOf,
    AnyOf,
    Between,
    Condition,
    Count,
    Faces,
    Feature,
    Field,
    Measure,
    Order,
    Quarter,
    Reading,
    Room,
    Span,
)

_MOST_BEDROOMS = 9  # that a bare number, as in "at least 3", is taken to count
_MOST_STOREYS = 5  # of one dwelling; more are a building's
_BARE_AREAS = Span(25, 300)  # a bare limit or range within these, after a kind of plan, is in m²
_BY_ROOMS = {  # the codes that count all rooms: where they are used, and what they say of the kitchen
    "rooms": ("Switzerland, Germany and France", ""),
    "type": ("France", ""),
    "kitchen_corner": ("Czechia", "open_kitchen"),
    "kitchen_apart": ("Czechia", "closed_kitchen"),
}
_BEDROOM = Room("bedroom")
_STUDIO = Feature("studio")


def meaning(start: Node, choices: Choices) -> Reading:
    """The conditions and the order that a parse asks for."""
    phrase = Phrase(start.words(), choices)
    conditions = list(parts_of(_group(start, phrase)))
    # "One double and one single bedroom" has no third.
    sized = [each.span for each in phrase.by_bedspaces if each in conditions and isinstance(each, Count)]
    is_open = any(_subject(each) == "bedrooms" for each in conditions) or any(
        low != high for low, high in sized
    )
    if sized and not is_open and choices.either(True):
        total = sum(span.low for span in sized)
        conditions.insert(0, Count(_BEDROOM, Span(total, total)))
    orders = list(dict.fromkeys(map(_order, start.nodes("order"))))
    if len(orders) > 1:
        raise start.nodes("order")[-1].refuse("Plans are sorted in one way at a time.")
    return Reading(tuple(conditions), orders[0] if orders else None, tuple(dict.fromkeys(choices.notes)))


def _group(node: Node, phrase: Phrase) -> Condition:
    if node.rule == "group" and (node.nodes("order") or not node.nodes()):
        raise node.refuse("Brackets hold conditions.")
    outer, found = phrase.beside, []
    for at, part in enumerate(node.parts):
        if isinstance(part, Node) and part.rule == "choice":
            phrase.beside = []
            round_it = (*node.parts[max(at - 1, 0) : at], *node.parts[at + 1 : at + 2])
            is_alone = all(
                isinstance(each, Word) and each.kind in ("COMMA", "OPEN", "CLOSE") for each in round_it
            )
            found += [_choice(part, phrase, is_alone=is_alone), *phrase.beside]
    phrase.beside = outer
    return all_of(found)


def _choice(node: Node, phrase: Phrase, *, is_alone: bool) -> Condition:
    """ "Or" joins like with like, or all that stands between two commas."""
    options = node.nodes()
    conditions = [_RULES[option.rule](option, phrase) for option in options]
    is_bracketed = all(option.rule == "group" and option.words()[0].text in "([" for option in options)
    if len(set(map(_subject, conditions))) > 1 and not (is_alone or is_bracketed):
        raise node.refuse(
            "It is unclear what “or” joins. Put each side in brackets: “(2 bed with study) or (3 bed)”."
        )
    return any_of(conditions)


def _subject(condition: Condition) -> str:
    """`bedrooms` or `area` for a condition on those, and nothing for any other."""
    match condition:
        case AllOf(parts) | AnyOf(parts) if parts:
            return _subject(parts[0])
        case Measure("area" | "gia"):
            return "area"
        case Count(Room("bedroom", (), False)) | Feature("studio"):
            return "bedrooms"
    return ""


def _denial(node: Node, phrase: Phrase) -> Condition:
    denied: list[Condition] = []
    for part in node.nodes():
        term = part.nodes()[0] if part.rule == "nor" else part
        condition = _RULES[term.rule](term, phrase)
        denied += (
            condition.conditions if isinstance(condition, AnyOf) and term.rule != "group" else [condition]
        )
    if AllOf(()) in denied:
        raise node.refuse("Say how many bedrooms are not wanted.")
    return all_of(map(negated, denied))


def _beds(node: Node, phrase: Phrase) -> Condition:
    (word,), (number,) = node.own("BED"), node.nodes("number")
    spans = figures.counts(number, node, halves=word.value in _BY_ROOMS or word.text.lower() == "bhk")
    more = [_people(each, phrase) for each in node.nodes("people")]
    # Portugal's T3 and Turkey's 3+1 have three bedrooms.
    if word.value in _BY_ROOMS and (
        word.value not in ("type", "kitchen_apart") or phrase.choices.either(True)
    ):
        countries, kitchen = _BY_ROOMS[word.value]
        rule = "one is the living room, and kitchens and half rooms do not count"
        phrase.choices.notes.append(f"rooms are counted as in {countries}: {rule}")
        if any(span.high < 1 for span in spans):
            raise node.refuse("Every plan has a room.")
        spans = [
            Span(max(low // 1 - 1, 0), high if high == math.inf else high // 1 - 1) for low, high in spans
        ]
        more += [Feature(kitchen)] if kitchen else []
    return all_of([any_of(_bedrooms(span, node, phrase) for span in spans), *more])


def _bedrooms(span: Span, node: Node, phrase: Phrase) -> Condition:
    if span.low % 1 == 0 and (span.high == math.inf or span.high % 1 == 0):
        return _STUDIO if span.high == 0 and node.own("BED")[0].value != "bed" else Count(_BEDROOM, span)
    if span.low != span.high:
        raise node.refuse("Give whole numbers in a range.")
    phrase.choices.notes.append("the half room is taken as a study")
    return AllOf((Count(_BEDROOM, Span(span.low // 1, span.low // 1)), Count(Room("study"))))


def _measure(name: str, note: str = "") -> Callable[[Node, Phrase], Condition]:
    def read(node: Node, phrase: Phrase) -> Condition:
        phrase.choices.notes += [note] * bool(note)
        return any_of(Measure(name, span) for span in figures.counts(node))

    return read


_people = _measure("bedspaces")


def _storeys(node: Node, phrase: Phrase) -> Condition:
    if any(not 0 < word.value <= _MOST_STOREYS for word in node.words("NUMBER")):
        raise node.refuse("Storeys are the dwelling's own. For its place in the building, say “on floor 6”.")
    if node.own("FLOOR")[0].text.lower() == "floor" and node.words("NUMBER")[-1].value > 1:
        raise node.refuse("Say “3rd floor” for its place in the building, or “3 storeys” for its own.")
    return _measure("storeys")(node, phrase)


def _floor(node: Node, phrase: Phrase) -> Condition:
    ordinals = node.own("ORDINAL")
    has_top = any(word.value == math.inf for word in ordinals)
    if has_top and node.words("CMP", "TO", "AFTER"):
        if len(ordinals) == 1 and [word.value for word in node.words("CMP", "AFTER")] == ["under"]:
            return negated(Feature("top_floor"))
        raise node.refuse("Ask for “top floor”, or for a range of numbered floors.")
    spans = figures.counts(node, least=-math.inf)
    if any(0 < word.value < math.inf for word in node.words("ORDINAL", "NUMBER")):
        phrase.choices.notes.append("the ground floor is 0")
        if (
            ordinals and all(word.value for word in ordinals) and phrase.choices.either(False)
        ):  # as in America
            spans = [Span(span.low - 1, span.high - 1) for span in spans]
    return any_of(
        Feature("top_floor") if span.low == math.inf else Measure("entrance_floor", span) for span in spans
    )


def _size(node: Node, phrase: Phrase) -> Condition:
    return all_of(plan_size(node, size) for size in figures.sizes(node, phrase.choices))


def _aspect(node: Node, phrase: Phrase) -> Condition:
    if node.own("SIDES"):
        if node.own("SIDES")[0].text.lower().startswith("aspect") or node.words("CMP", "AFTER", "TO", "OR"):
            return _measure("aspects")(node, phrase)
        (span,) = figures.counts(node)
        return Measure("aspects", span if span.low == 1 else Span(span.low))
    name = node.own("ASPECT")[0].value
    aspect = Measure("aspects", Span(3)) if name == "triple" else Feature(name)
    if not node.nodes():
        return aspect
    (direction,) = node.nodes()
    groups = sides_of(direction)
    if (
        name != "single_aspect"
        and len(groups[0]) > 1
        and any(word.value == "slash" for word in node.words("OR"))
    ):
        groups = [(side,) for group in groups for side in group]  # "dual aspect east/west"
    if name != "single_aspect" and len(groups) == 1 and direction.rule == "facing":
        phrase.beside.append(plan_facing(direction))
        return aspect
    return all_of([aspect, *map(Faces, groups)])


def _tally(node: Node, phrase: Phrase) -> Condition:
    (room,), (number,) = node.own("ROOM"), node.nodes()
    if not (room.plural or number.words()[0].tied or number.words("CMP", "AFTER")):
        raise node.refuse("Put the number first, as in “2 bedrooms”, or give its unit.")
    if room.value != "bedroom" and number.words("NUMBER")[-1].value > _MOST_STOREYS:
        return _bare(number, phrase)
    if number.words("NUMBER")[-1].value > _MOST_BEDROOMS:
        return _bare(number, phrase)
    return read_rooms(Node("rooms", [number, Node("kinds", [room])]), phrase)


def _field(node: Node, _: Phrase) -> Condition:
    (word,) = node.own("KEY")
    key, values = word.value
    if numbers := node.nodes("number"):
        spans = figures.spans(numbers[0], least=-math.inf, largest=math.inf)
        asked = any_of(
            Field(key, span if span.low < span.high else int(span.low) if span.low % 1 == 0 else span.low)
            for span in spans
        )
    elif ranges := node.nodes("between"):
        ends = [each.value for each in ranges[0].own("VALUE")]
        way = next((each.value for each in ranges[0].own("CMP", "AFTER")), "")
        low, high = (
            ends if len(ends) == 2 else (ends[0], "") if way in ("at_least", "under") else ("", ends[0])
        )
        if not all(isinstance(end, str) for end in ends) or way not in (
            "",
            "at_least",
            "at_most",
            "over",
            "under",
        ):
            raise node.refuse("Give a range of dates or of text, as in “done from 2021-06-01”.")
        asked = negated(Between(key, low, high)) if way in ("over", "under") else Between(key, low, high)
    elif given := node.own("VALUE"):
        asked = any_of(Field(key, each.value) for each in given)
    elif any(isinstance(value, bool) for value in values):
        asked = Field(key, True)
    else:
        example = f"{key} {values[0]}" if values else f"{key} over 10"
        raise UnreadError(f"Give a value for the field {key!r}, as in “{example}”.", word)
    return negated(asked) if node.own("NO") else asked


def _word(node: Node, phrase: Phrase) -> Condition:
    (word,) = node.words()
    if word.kind == "NAME":
        named: Condition = word.value
        return named
    if (word.kind, word.value) == (
        "FACT",
        "family",
    ):  # by London's custom, unless the phrase counts the bedrooms itself
        is_counted = any(each.kind == "BED" or each.value == "bedroom" for each in phrase.words)
        return AllOf(()) if is_counted else Count(_BEDROOM, Span(3))
    if word.kind != "TRAIT":
        return Feature(word.value)
    if word.value == "open" and word.text.lower() != "open":
        return Feature("open_kitchen")
    following = next((each for each in phrase.words if each.start >= word.end), None)
    if word.value in ("big", "small") and following and following.kind not in ("COMMA", "CLOSE"):
        return Quarter(word.value == "big")
    raise UnreadError(f"Say which room is {word.text}, as in “big balcony” or “separate kitchen”.", word)


def _bare(node: Node, phrase: Phrase) -> Condition:
    """A bare "at least three" counts bedrooms, and the 70 of "2 bed under 70" is an area."""
    before = Word("") if (at := phrase.words.index(node.words()[0])) == 0 else phrase.words[at - 1]
    follows_plan = before.kind in ("BED", "HOME", "STUDIO", "PEOPLE", "COMMA") or (
        before.value == "bedroom" and at > 1 and phrase.words[at - 2].kind == "NUMBER"
    )
    are_areas = all(_BARE_AREAS.low <= word.value <= _BARE_AREAS.high for word in node.words("NUMBER"))
    if follows_plan and are_areas and node.words("CMP", "AFTER", "TO"):
        phrase.choices.notes.append("a figure with no unit is taken as m²")
        return any_of(Measure("area", span) for span in figures.spans(node, tolerance=figures.SIZE_TOLERANCE))
    last = node.words("NUMBER")[-1]
    if (
        not node.words("CMP", "AFTER")
        or last.value > _MOST_BEDROOMS
        or last.value % 1
        or phrase.words[0] is not node.words()[0]
    ):
        figure = f"{last.value:g}"
        raise UnreadError(f"{figure} what? Say “{figure} bedrooms”, “{figure} m²” or “{figure} sq ft”.", last)
    return any_of(Count(_BEDROOM, span) for span in figures.counts(node))


def _order(node: Node) -> Order:
    by = "area"
    for word in node.own("EXTENT", "ROOM", "KEY"):
        if word.kind == "ROOM" and word.value != "bedroom":
            raise node.refuse("Plans can be sorted by area, GIA, bedrooms or an own field.")
        by = word.value[0] if word.kind == "KEY" else "bedrooms" if word.kind == "ROOM" else word.value
    return Order(by, any(word.value in ("largest", "down") for word in node.words("EXTREME", "WAY")))


_RULES: dict[str, Callable[[Node, Phrase], Condition]] = {
    "group": _group,
    "denial": _denial,
    "beds": _beds,
    "people": _people,
    "storeys": _storeys,
    "floor": _floor,
    "core": _measure("flats_per_core"),
    "size": _size,
    "outlook": lambda node, _: plan_facing(node),
    "aspect": _aspect,
    "rooms": read_rooms,
    "tally": _tally,
    "field": _field,
    "word": _word,
    "bare": _bare,
}
