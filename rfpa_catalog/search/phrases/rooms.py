"""What the description of a room means: "2 south-facing bedrooms over 12 m²".

Some of what follows a room's name is not about the room. In "balcony under 70 m²" the size is the plan's.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from rfpa_catalog.search.phrases import figures
from rfpa_catalog.search.phrases.context.attachment import holds
from rfpa_catalog.search.phrases.figures import plan_facing, plan_size, sides_of
from rfpa_catalog.search.phrases.grammar import Node
from rfpa_catalog.search.phrases.logic import BEDSPACES, all_of, any_of, has_link, in_order, negated, parts_of
from rfpa_catalog.search.phrases.vocabulary import family
from rfpa_catalog.search.phrases.words import Choices, UnreadError, Word
from rfpa_catalog.search.tree import (
    NONE,
    SOME,
    AllOf,
    AnyOf,
    Condition,
    Count,
    Every,
    Faces,
    Feature,
    Lies,
    Linked,
    Measure,
    Not,
    Quarter,
    Room,
    Span,
    Total,
)

SHARED = ("lift", "common_stair", "common_corridor", "shaft")
# The m² up to which a size after a room is that room's: for "under" or a range, and for "over"
_LARGEST_ROOM = {"living": (50, 60), "bedroom": (25, 30), "kitchen": (25, 30), "dining": (25, 30)}
_LARGEST_ROOM |= {"room": (25, 40), "terrace": (25, 49), "roof_terrace": (25, 49), "kitchen_diner": (30, 45)}
_LARGEST_LIVING_AREA = 45  # on the Continent, "living area" is the whole dwelling's
_SMALLEST_IN_DOUBT = 20
_LARGEST_OTHER = (20, 29)
_ONE_SPACE = ("living_dining", "living_kitchen", "kitchen_diner")  # their areas are sums already
_PLAIN_KINDS = {"storage_space": "storage", "any_stair": "stair"}
_KITCHENS = {"open": Feature("open_kitchen"), "separate": Feature("closed_kitchen")}
_LENGTHS = {"wide": "clear_width", "across": "width", "long": "depth", "deep": "depth", "high": "height"}


@dataclass
class Phrase:
    """One reading of a phrase, while it is made.

    Attributes:
        beside: What a room's description said of the whole plan. No "not" or "or" reaches it.
        by_bedspaces: The counts of double and single bedrooms, which may add up to the plan's.
    """

    words: Sequence[Word]
    choices: Choices
    beside: list[Condition] = field(default_factory=list)
    by_bedspaces: list[Condition] = field(default_factory=list)


def has_no_outlook(kind: str) -> bool:
    """Whether people seldom ask which way such a room faces, so that a side after it is the plan's."""
    return family(kind) in ("storage", "other", "hall") or kind in ("en_suite", "wc")


def read_rooms(node: Node, phrase: Phrase) -> Condition:
    """The condition that a node of the rule `rooms` puts on the plan."""
    head = node
    while inner := head.nodes("rooms"):
        head = inner[0]
    (kinds,) = head.nodes("kinds")
    each = [_Description(node, word, phrase).condition() for word in kinds.own("ROOM")]
    return all_of(each) if kinds.own("BOTH") else any_of(each)


class _Description:
    """One kind of room, with what a node of the rule `rooms` or `other` says of it."""

    def __init__(self, node: Node, word: Word, phrase: Phrase, more: Sequence[Node] = ()) -> None:
        self._node, self._word, self._phrase, self._choices = node, word, phrase, phrase.choices
        self._number = next(iter(node.nodes("number")), None)
        self._is_other = node.rule == "other"
        self._kind, self._largest = word.value, False
        self._is_total = bool(node.own("TOTAL")) or (word.value == "storage_space")
        self._is_each = bool(node.own("ALL"))
        self._is_neighbours = False
        self._sides: list[Condition] = []  # "balconies east and west" asks for one of each
        self._facts: list[Condition] = []  # what the words say of the plan: "open kitchen"
        self._before: list[Condition] = []
        self._after: list[Condition] = []
        for inner in node.nodes("rooms"):
            room = _Description(inner, word, phrase)._room()
            self._kind, self._largest, self._before = room.kind, room.largest, list(room.tests)
        for part in node.nodes("quality", "size_before"):
            self._before += self._quality(part)
        self._read_tests([*node.nodes("test"), *more])

    def condition(self) -> Condition:
        """What it asks of the plan."""
        if self._kind == "window":
            return self._plan_windows()
        if self._kind in SHARED or self._is_neighbours:
            raise self._node.refuse("It is no room of a dwelling. Ask for “bedroom next to a lift”.")
        tests = [*self._before, *self._after]
        if self._facts and not (tests or self._number or self._kind in ("kitchen_diner", "kitchenette")):
            return all_of(self._facts)
        if self._sides:
            if self._is_each or not (self._word.plural or self._number):
                raise self._node.refuse("A room faces one main way. Join the sides with “or”.")
            counted = [self._counted(self._room())] if self._number else []
            return all_of([*counted, *(Count(self._room(side)) for side in self._sides)])
        return all_of([*self._facts, self._total() or self._each() or self._counted(self._room())])

    def _room(self, *more: Condition, tests: Sequence[Condition] | None = None) -> Room:
        tests = [*self._before, *self._after, *more] if tests is None else tests
        for way in (Lies, Faces):
            if sum(isinstance(test, way) for test in tests) > 1:
                raise UnreadError(
                    f"“{self._word.text}” is given two sides. Put a comma between two rooms.",
                    self._node.words("SIDE")[-1],
                )
        if self._kind == "toilet":
            self._kind = self._toilet()
        return Room(_PLAIN_KINDS.get(self._kind, self._kind), in_order(tests), self._largest)

    def _toilet(self) -> str:
        """ "A WC" is a room of its own. "2 toilets" counts the bathrooms too, unless they are named."""
        has_bathroom = any(word.value in ("full_bathroom", "shower") for word in self._phrase.words)
        if has_bathroom or self._is_other:
            return "wc"
        return (
            "bathroom"
            if self._choices.either(bool(self._number or self._is_each or self._node.words("LINK")))
            else "wc"
        )

    def _total(self) -> Condition | None:
        tests = [*self._before, *self._after]
        areas = [test for test in tests if isinstance(test, Measure) and test.name == "area"]
        if not self._is_total or len(areas) != 1 or self._is_each:
            return None
        total = Total(self._room(tests=[test for test in tests if test not in areas]), areas[0].span)
        return all_of([self._counted(Room(total.room.kind)), total]) if self._number else total

    def _each(self) -> Condition | None:
        """ "All bedrooms over 12 m²"; and the same without "all", where that is what people mean."""
        tests = self._after or self._before
        has_article = self._node.words()[0].article
        if not self._is_each:
            if self._number or self._largest or not tests or has_article or self._follows("NO"):
                return None
            is_shunned = any(isinstance(test, Not) and has_link(test) for test in tests) and bool(
                self._node.words("LINK")
            )
            is_wanted = not any(map(_is_fault, tests))
            is_general = family(self._kind) in ("bedroom", "room") or Measure("windows", SOME) in tests
            if not (self._word.plural or is_shunned) or not self._choices.either(
                is_shunned or (is_general and is_wanted)
            ):
                return None
        if not tests:
            raise self._node.refuse("Say what holds for each, as in “all bedrooms over 10 m²”.")
        every = Every(self._room(tests=self._before if self._after else []), in_order(tests))
        return all_of([self._counted(every.room), every]) if self._number else every

    def _follows(self, kind: str) -> bool:
        words = self._phrase.words
        first = next(at for at, word in enumerate(words) if word is self._node.words()[0])
        return first > 0 and words[first - 1].kind == kind

    def _counted(self, room: Room) -> Condition:
        if not self._number:
            if self._node.own("AFTER"):
                raise self._node.refuse("Give a number, as in “2 or more”.")
            if room.largest and not room.tests and self._node.words("EXTREME"):
                raise self._node.refuse(
                    "Plans are sorted by their own area. Ask for a big one: “big balcony”."
                )
            return Feature("en_suite") if room == Room("en_suite") else Count(room)
        if room.largest and any(word.value > 1 for word in self._number.words("NUMBER")):
            raise self._node.refuse("Only one can be the largest. Ask for “2 en-suites”.")
        spans = figures.counts(self._number, self._node, halves=room == Room("full_bathroom"))
        if spans == [Span(1, 1)] and self._word.tied:  # "one of the bedrooms"
            spans = [SOME]
        count = any_of(
            _bathrooms(span)
            if span.low % 1 or (span.high < math.inf and span.high % 1)
            else Count(room, span)
            for span in spans
        )
        if any(test in BEDSPACES.values() for test in self._before) and not self._after:
            self._phrase.by_bedspaces.append(count)
        return count

    def _plan_windows(self) -> Condition:
        tests = [*self._before, *self._after, *self._sides]
        if not tests or self._number or not all(isinstance(test, Faces) for test in tests):
            raise self._node.refuse(
                "Say which room has it: “bathroom with window”, or “windowless bathroom”."
            )
        return all_of(tests)

    def _quality(self, node: Node) -> list[Condition]:
        """The tests that a word or a size before the room's name makes."""
        if node.rule == "size_before":
            self._is_total |= self._word.tied  # "10 m² of balcony"
            test, is_own = self._size(
                node.nodes()[0],
                is_tied=self._word.tied or self._node.words()[0].article or self._follows("WITH"),
            )
            if not is_own:
                self._phrase.beside.append(test)
            return [test] if is_own else []
        if node.nodes("sides"):
            return self._direction(node, faces=bool(node.own("FACING")))
        return self._trait(node.words()[0])

    def _trait(self, word: Word) -> list[Condition]:
        kind, trait = family(self._kind), word.value
        if word.kind == "TOTAL":
            self._is_total = self._kind not in _ONE_SPACE or trait == "totalling"
        elif trait in ("big", "small") and self._kind != "window":
            return [Quarter(trait == "big")]
        elif trait in ("windowless", "windowed"):
            return [] if kind == "stair" else [Measure("windows", NONE if trait == "windowless" else SOME)]
        elif trait in BEDSPACES and self._kind in ("bedroom", "room", "guest"):
            self._kind = "bedroom" if self._kind == "room" else self._kind
            return [BEDSPACES[trait]]
        elif trait in ("master", "largest") and self._kind != "window":
            self._kind, self._largest = (
                "bedroom" if self._kind == "room" and trait == "master" else self._kind,
                True,
            )
        elif (
            trait == "smallest"
            and (sizes := self._node.words("CMP", "AFTER"))
            and all(each.value in ("at_least", "over") for each in sizes)
        ):
            self._is_each = True
        elif trait == "open" and self._kind == "living_dining":
            return []  # that says nothing of the kitchen
        elif trait in _KITCHENS and (kind == "kitchen" or (trait == "open" and kind == "living")):
            self._facts.append(_KITCHENS[trait])
        elif trait == "separate" and kind == "dining":
            return [Not(Linked("open", Room("living")))]
        elif trait == "private" and self._kind in ("full_bathroom", "toilet", "shower"):
            return [Linked("door", Room("bedroom"))]
        elif trait == "common" and self._kind in ("full_bathroom", "toilet", "shower"):
            self._kind = "bathroom" if self._kind == "toilet" else self._kind
            return [Not(Linked("door", Room("bedroom")))]
        elif trait == "separate" and self._kind == "toilet":
            self._kind = "wc"
        elif trait == "neighbouring":
            self._is_neighbours = True
        elif not (trait in ("separate", "private") and kind not in ("living", "window")):  # any room is both
            raise UnreadError(f"“{word.text}” cannot be said of “{self._word.text}”.", word)
        return []

    def _direction(self, node: Node, *, faces: bool) -> list[Condition]:
        groups = sides_of(node)
        faces |= family(self._kind) == "living"  # the quadrants are seen from it, so it lies in none
        if not faces and any(len(side) > 1 for group in groups for side in group):
            is_within = any(word.text.lower() in ("in", "at") for word in node.own("TO"))
            faces = self._choices.either(not is_within or family(self._kind) in ("window", "balcony"))
            if not faces:
                self._choices.notes.append(
                    "a room lies in one of four quadrants, so a corner is either of two"
                )
                groups = [tuple(dict.fromkeys("".join(group))) for group in groups]
        tests: list[Condition] = [
            Faces(group) if faces or self._kind == "window" else Lies(group) for group in groups
        ]
        if len(tests) == 1:
            return tests
        self._sides += tests
        return []

    def _size(self, node: Node, *, is_tied: bool = False) -> tuple[Condition, bool]:
        """A size as a test, and whether it is the room's. If not, it is the plan's."""
        sizes = figures.sizes(node, self._choices)
        if sizes[0].name in ("area", "gia"):
            if sizes[0].name == "gia" or not self._has_area(
                sizes[0].spans, is_tied=is_tied or any(word.tied for word in node.words()[:2])
            ):
                return plan_size(node, sizes[0]), False
            self._is_total |= bool(node.words("TOTAL"))
        names = _LENGTHS | ({"deep": "width"} if family(self._kind) == "balcony" else {})
        if family(self._kind) == "balcony" and sizes[0].name == "wide" and self._choices.either(False):
            names["wide"] = "depth"  # along the facade
        return all_of(
            any_of(Measure(names.get(size.name, "area"), span) for span in size.spans) for size in sizes
        ), True

    def _has_area(self, spans: list[Span], *, is_tied: bool) -> bool:
        is_least = spans[-1].high == math.inf
        figure = spans[-1].low - 0.001 if is_least else spans[-1].high
        largest = (_LARGEST_ROOM.get(self._kind) or _LARGEST_ROOM.get(family(self._kind), _LARGEST_OTHER))[
            is_least
        ]
        is_sole = self._phrase.words[0] is self._node.words()[0] and not self._number
        if self._kind == "living" and self._word.text.lower().endswith(("area", "space")):
            largest, is_tied = _LARGEST_LIVING_AREA, False
        elif is_least and is_sole:
            largest *= 2
        if figure < _SMALLEST_IN_DOUBT or (self._is_each or (self._is_total and is_tied)):
            return True
        return self._choices.either(is_tied or figure <= largest)

    def _read_tests(self, nodes: list[Node]) -> None:
        """Give each test to this room, to the room that it is linked to, or to the plan."""
        after_and = {
            id(node)
            for before, node in zip(self._node.parts, self._node.parts[1:], strict=False)
            if isinstance(before, Word) and before.kind == "AND"
        }
        own: list[tuple[Node, list[Node]]] = []
        for node in nodes:
            links, handed = (own[-1][0].nodes("link"), own[-1][1]) if own else ([], [])
            is_joined = id(node) in after_and
            if links and (
                handed
                if is_joined and not node.nodes("link")
                else not is_joined and self._is_of_other(node, links[0])
            ):
                handed.append(node)
            else:
                own.append((node, []))
        for at, (node, handed) in enumerate(own):
            test, is_own = self._test(node, handed, is_loose=at == 0 and id(node) in after_and)
            (self._after if is_own else self._phrase.beside).extend(parts_of(test))

    def _is_of_other(self, test: Node, link: Node) -> bool:
        """Whether a test after "balcony off the bedroom" is the bedroom's. A balcony comes first."""
        if link.words("BEGIN") or test.own("TOTAL"):
            return False
        other = link.words("ROOM")[-1].value
        if links := test.nodes("link"):
            if links[0].own("OWN"):
                return holds(other, links[0].words("ROOM")[0].value) and other != "window"
            return other not in ("window", *SHARED) and self._choices.either(not link.own("OWN"))
        if other == "window":
            return bool(test.words("SIDE"))
        if other in SHARED or other in ("bath", "shower"):
            return False
        return self._choices.either(
            family(other) == "balcony" or not (link.own("OWN") or family(self._kind) == "balcony")
        )

    def _test(
        self, node: Node, handed: Sequence[Node] = (), *, is_loose: bool = False
    ) -> tuple[Condition, bool]:
        """A test, and whether it is the room's. A loose one follows "and", and may be the plan's."""
        if inner := node.nodes("test"):
            tests, owners = zip(*(self._test(each, is_loose=is_loose) for each in inner), strict=True)
            if len(set(owners)) > 1:
                raise node.refuse(
                    "It is unclear what is said of the room. Put a comma before what is said of the plan."
                )
            joined = any_of(tests) if node.own("OR") else all_of(tests)
            return (negated(joined) if node.own("NO") else joined), owners[0]
        part = next(iter(node.nodes()), None)
        if part is None:
            word = node.words()[-1]
            is_own = not (word.value == "open" and family(self._kind) not in ("kitchen", "living"))
            facts = len(self._facts)
            test = all_of(self._trait(word)) if is_own else _KITCHENS["open"]
            if node.own("NO") and len(self._facts) > facts:
                self._facts[-1] = Not(self._facts[-1])
                return test, True
        elif part.rule == "link":
            test, is_own = self._link(part, handed), True
        elif part.rule == "people":
            test = any_of(Measure("bedspaces", span) for span in figures.counts(part))
            is_own = self._kind == "bedroom" and (not self._number or self._is_each or part.words()[0].tied)
        elif part.rule == "size_after":
            size = part.nodes()[0]
            is_area = size.nodes()[0].rule == "area"
            test, is_own = (
                (plan_size(size, figures.sizes(size, self._choices)[0]), False)
                if is_loose and is_area
                else self._size(size)
            )
        elif part.rule == "facing" and (is_loose or not self._may_face(part)):
            test, is_own = plan_facing(part), False
        else:
            test, is_own = all_of(self._direction(part, faces=part.rule == "facing")), True
        if node.own("NO") and test == AllOf(()):
            raise node.refuse("Say what the room should be.")
        return (negated(test) if node.own("NO") else test), is_own

    def _may_face(self, facing: Node) -> bool:
        """In "2 bed 2 bath south facing" it is the plan that faces south."""
        is_trailing = facing.words()[0].kind == "SIDE"
        is_tied = any(each.words()[0].tied for each in self._node.nodes("test")) or (
            self._after and not is_trailing
        )
        if is_tied or self._is_each or self._is_other or self._kind == "window":
            return True
        kind = family(self._kind)
        if self._number:
            return self._choices.either(kind in ("bedroom", "balcony", "room"))
        is_service = has_no_outlook(self._kind)
        if self._phrase.words[0] is self._node.words()[0]:
            return True
        is_apart = is_service or (is_trailing and (self._follows("NO") or bool(self._facts)))
        return not (is_trailing or is_service or self._follows("NO")) or self._choices.either(not is_apart)

    def _link(self, node: Node, handed: Sequence[Node]) -> Condition:
        (other,) = node.nodes("other")
        if other.own("ALL"):
            raise node.refuse("Begin with the rooms that all have it: “every bedroom with a balcony”.")
        head = other
        while inner := head.nodes("rooms"):
            head = inner[0]
        (kinds,) = head.nodes("kinds")
        links = [
            self._linked(node, _Description(other, word, self._phrase, handed)) for word in kinds.own("ROOM")
        ]
        return all_of(links) if kinds.own("BOTH") else any_of(links)

    def _linked(self, node: Node, other: "_Description") -> Condition:
        (word,) = node.own("LINK", "OWN")
        spans = figures.counts(other._number) if other._number else [SOME]
        tests = [*other._before, *other._after]
        if other._sides or (
            other._kind == "window"
            and (word.kind == "LINK" or not all(isinstance(test, Faces) for test in tests))
        ):
            raise node.refuse("Ask for “with a window”, or “facing south”.")
        if other._kind == "window":
            return all_of(tests) if tests else any_of(Measure("windows", span) for span in spans)
        by = word.value
        if word.kind == "OWN":
            if family(self._kind) == "bathroom":
                return self._fitted(node, other._kind)
            by = "open" if other._kind in ("dining", "kitchen") else "door"
            if other._kind in ("full_bathroom", "toilet", "shower"):
                other._kind, other._before = (
                    "en_suite",
                    [test for test in other._before if not isinstance(test, Linked)],
                )
        if by == "through":
            if (
                self._kind != "bedroom"
                or other._kind not in ("living", "room")
                or tests
                or self._before
                or self._largest
                or self._number
            ):
                raise node.refuse("Ask for “bedroom reached only through another room”, or say “off”.")
            self._facts.append(Feature("bedroom_through_room"))
            if self._node.words("NO"):
                self._facts[-1] = Not(self._facts[-1])
            return AllOf(())
        if other._kind in SHARED or other._is_neighbours:
            if by not in ("wall", "party_wall"):
                raise node.refuse("Ask what lies “next to” it.")
            by = "party_wall"
        self._phrase.beside += other._facts
        if other._kind == "any_stair" and by == "wall" and not tests:  # its own, or the building's
            return AnyOf((Linked("party_wall", Room("common_stair")), Linked("wall", Room("stair"))))
        return any_of(
            Not(Linked(by, other._room())) if span == NONE else Linked(by, other._room(), span)
            for span in spans
        )

    def _fitted(self, node: Node, fitting: str) -> Condition:
        """A "bathroom with a tub" is a kind of bathroom."""
        if self._kind not in ("full_bathroom", "bathroom", "toilet") or node.words("EITHER"):
            raise node.refuse("Ask for “bathtub” or “shower room”.")
        self._kind = fitting
        return AllOf(())


def _is_fault(test: Condition) -> bool:
    """Whether people ask for this to find any one such room: "bedrooms next to a lift"."""
    return test == Measure("windows", NONE) or (
        isinstance(test, Linked) and test.by in ("wall", "party_wall")
    )


def _bathrooms(span: Span) -> Condition:
    """ "2.5 baths" is two bath or shower rooms, and a WC."""
    full = Room("full_bathroom")
    if span.low == span.high:
        return AllOf((Count(full, Span(span.low // 1, span.low // 1)), Count(Room("wc"))))
    whole = Count(full, Span(span.low // 1, span.high if span.high == math.inf else span.high // 1))
    return AllOf((whole, Count(Room("bathroom"), Span(math.ceil(span.low))))) if span.low % 1 else whole
