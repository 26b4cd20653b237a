"""What else a room's name hints at, beside the use that it is read as. These only ever raise a doubt."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from rfpa_catalog.plan import ROOM_TYPES
from rfpa_catalog.reading.names import HEAD_ALWAYS_FIRST, LONGEST_NAME
from rfpa_catalog.reading.vocabulary import Term
from rfpa_catalog.reading.words import read_terms

_TWO_NUMBERS = re.compile(
    r"(?<![\d.,])\d(?:\s*[&+]\s*|\s+(?:and|und|et|en|y|e|и)\s+)\d(?![\d.,])", re.IGNORECASE
)
_NOT_LIVED_IN = ("storage", "other")


class Hints(NamedTuple):
    """What a name may also mean.

    Attributes:
        bedroom: A bedroom is among its uses, or in brackets after one: "Study (Bed 3)", "Box Room".
        other_room: Its word for a bedroom may mean any room, and a use follows: "Chambre de jeux".
        part: Words follow its word for a bedroom that may name a part of one: "Bedroom 1 Shelving".
        not_lived_in: It has a word for a place that is not lived in: "Raum Keller", "Attic Room".
        several: It numbers two rooms: "Kind 1+2".
    """

    bedroom: bool
    other_room: bool
    part: bool
    not_lived_in: bool
    several: bool


@lru_cache(maxsize=65_536)
def hints(name: str) -> Hints:
    """The hints in a name."""
    terms = read_terms(name[:LONGEST_NAME])
    first = next((index for index, term in enumerate(terms) if term.meaning == "bedroom"), len(terms))
    after = list(takewhile(lambda term: term.meaning not in ("and", "with"), terms[first + 1 :]))
    uses = [term for term in after if term.meaning in ROOM_TYPES and term.meaning != "bedroom"]
    head_first = bool(after) and not terms[first].languages.isdisjoint(HEAD_ALWAYS_FIRST)
    return Hints(
        bedroom=_offers_bedroom(terms),
        other_room=head_first and any(term.table != "implied" and term.meaning != "study" for term in uses),
        part=bool(uses) or any(term.meaning == "unclear" for term in after),
        not_lived_in=any(term.meaning in _NOT_LIVED_IN for term in terms),
        several=_TWO_NUMBERS.search(name) is not None,
    )


def _offers_bedroom(terms: list[Term]) -> bool:
    """Whether a bedroom is named as a use, and not as the room that another serves, as in "Master Lounge"."""
    apart = False
    for index, term in enumerate(terms):
        following = next((each for each in terms[index + 1 :] if each.meaning != "qualifier"), None)
        alone = apart if following is None else following.meaning == "and"
        if term.also == "bedroom" or (term.meaning == "bedroom" and alone):
            return True
        apart |= term.meaning == "and" or (term.meaning == "of" and not term.languages)  # a bracket
    return False
