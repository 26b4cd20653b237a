"""What a room's name says it is for, and what else it hints at."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from fnmatch import translate
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from rfpa_catalog.layout import Space
from rfpa_catalog.plan import ROOM_TYPES, Room
from rfpa_catalog.reading.profile import NOT_ROOMS, Profile
from rfpa_catalog.reading.vocabulary import Term, local_terms, spaced
from rfpa_catalog.reading.words import read_terms, split_words, without_sizes

HABITABLE_AREA = 7.0  # m²: a smaller room is not taken for a bedroom unless its name says so
LONGEST_NAME = 200  # characters; longer text is a note, not a name

# Of several uses the first wins. "Zimmer/Büro" may be a bedroom, so a plain "room" comes before a study.
_PRECEDENCE = (*ROOM_TYPES[:6], "room", *ROOM_TYPES[6:], *NOT_ROOMS)
# Rooms that others are named after: "Bedroom Closet" is a closet, and "Balkon Wohnen" a balcony.
_SERVED = frozenset(["living", "bedroom", "kitchen", "dining", "study", "other"])
# Uses that also say where a room lies, so that word order decides: "Garden Bedroom", "Kitchen Garden".
_PLACES = frozenset(["roof", "outside", "lift"])
_BUILDING_ELEMENTS = ("entrance", "door", "window", "opening", "wall", "furniture")
# Languages by where they put the head of a name, which is the noun that the others describe.
_HEAD_LAST = frozenset(["en", "zh", "ja", "tr", "hu"])
_HEAD_ALWAYS_FIRST = frozenset(["fr", "es", "it", "pt", "pl", "ru", "ro", "id", "ar", "vi"])
# Initials before a measure or a postcode: "CH 2400" is a ceiling height, and no chambre.
_MEASURE = re.compile(
    r"[a-z]\.?[a-z]\.?\s*([=:+]\s*\d|-?\s*\d{4}|\d+').*|c\.?h\.?\s*2[.,][3-9]([05]|\d?\s*m)", re.IGNORECASE
)
_SCALE = re.compile(r"\b1 ?: ?\d{2,4}\b")  # "Scala 1:100" is no stair
# A flat named for its size: "2 Bed Flat", "3.5-Zimmer-Wohnung".
_SIZE_FIRST = re.compile(
    r"(?:(?:proposed|typical|new)\W+)?(\d(?:[.,]5)?|one|two|three|four|five)\W*[^\W\d_]\D*", re.IGNORECASE
)
_ROOM_COUNT = re.compile(  # "3+kk", "2 BHK", "3 bed 2 bath", "Casa 2 quartos"
    r"^\W*[1-6] ?(\+ ?kk|b ?h ?k|bed\D+\d ?bath\w*)\b|^(two|three|four|five)\W+bed"
    r"|(?<![\d.])0?[2-6] ?(bedrooms|quartos|dormit[oó]rios|rec[aá]maras|habitaciones)\b",
    re.IGNORECASE,
)
_TWO_NUMBERS = re.compile(
    r"(?<![\d.,])\d(?:\s*[&+]\s*|\s+(?:and|und|et|en|y|e|и)\s+)\d(?![\d.,])", re.IGNORECASE
)


class Hints(NamedTuple):
    """What a name may also mean.

    Attributes:
        bedroom: A bedroom is among its uses, or in brackets after one: "Study (Bed 3)", "Box Room".
        other_room: Its word for a bedroom may mean any room, and a use follows: "Chambre de jeux".
        part: Words follow its word for a bedroom that may name a part of one: "Bedroom 1 Shelving".
        not_lived_in: It has a word for a place that is not lived in: "Raum Keller", "Attic Room".
        several: It numbers two rooms: "Kind 1+2".
        staff: It is for a household's staff, whose rooms not everyone counts as bedrooms: "Maid's Room".
    """

    bedroom: bool
    other_room: bool
    part: bool
    not_lived_in: bool
    several: bool
    staff: bool


def read_name(name: str, profile: Profile) -> str | None:
    """The use that a name gives: one of `ROOM_TYPES` or `NOT_ROOMS`, `room` for a plain "room", or None.

    The profile's names come before the vocabulary. Of several uses in one name, the earliest in `ROOM_TYPES`
    wins, and a room that is named after another has its own use.

    >>> [read_name(name, Profile()) for name in ("Wohnen/Kochen", "Bedroom Closet", "Zimmer 2", "Xyzzy")]
    ['living', 'storage', 'room', None]
    >>> read_name("Xyzzy 2", Profile(names={"xyzzy": "study"}))
    'study'
    """
    if profile.names and (use := _profile_look_up(tuple(profile.names.items()))(name)):
        return use
    return _read_by_vocabulary(name)


def space_use(space: Space, profile: Profile) -> str | None:
    """What a space is for, by its type, else its name, else its other names; see `read_name`.

    Other names never make it a plain "room": a layer called ROOMS says nothing of what lies on it.
    An abbreviation gives way to another name that spells it out: "BA" over "Balkon" is a balcony.
    """
    if space.type:
        return space.type
    use = read_name(space.name, profile)
    names = space.other_names
    if names and use not in (None, "room"):
        by_vocabulary = use == _read_by_vocabulary(space.name)
        names = tuple(name for name in names if by_vocabulary and _spells_out(name, space.name))
    others = (read_name(name, profile) for name in names)
    return next((other for other in others if other not in (None, "room")), use)


def space_uses(spaces: Sequence[Space], profile: Profile) -> list[str | None]:
    """The `space_use` of each space, with a name that languages read differently read as most names are.

    >>> names = ("KT 1", "Dapur", "Ruang Tamu")
    >>> space_uses([Space(name, None) for name in names], Profile())
    ['bedroom', 'kitchen', 'living']
    """
    uses = [space_use(space, profile) for space in spaces]
    local = {
        index: meanings
        for index, space in enumerate(spaces)
        if not space.type
        and (meanings := _local_meanings(space.name))
        and uses[index] == _read_by_vocabulary(space.name)
    }
    if local:
        others = {space.name[:LONGEST_NAME] for index, space in enumerate(spaces) if index not in local}
        nouns = {term for name in others for term in read_terms(name) if term.table == "nouns"}
        counts = Counter(language for noun in nouns for language in noun.languages).most_common(2)
        if counts and (len(counts) == 1 or counts[0][1] > counts[1][1]):
            for index, meanings in local.items():
                uses[index] = meanings.get(counts[0][0], uses[index])
    return uses


@lru_cache(maxsize=65_536)
def read_element(name: str) -> str | None:
    """The part of a building that a name may mean: an `OpeningKind`, `wall` or `furniture`.

    A name can mean both a part and a room, as "Entrance" and "Balcony door" do.
    """
    terms = _clauses(read_terms(name[:LONGEST_NAME]))[0]
    meanings = {term.meaning for term in terms}
    nouns = [term for term in terms if term.table == "nouns"]
    if nouns and all(noun.also == "entrance" for noun in nouns) and not meanings & {"window", "wall"}:
        return "entrance"
    return next((part for part in _BUILDING_ELEMENTS if part in meanings), None)


@lru_cache(maxsize=65_536)
def own_terms(name: str) -> tuple[Term, ...]:
    """The terms that say what a room is, without those of a room that it serves: "Store (off utility)".

    What a bathroom is said to have is its own, as in "WC with shower".
    """
    terms = read_terms(name[:LONGEST_NAME])
    own = [term for clause in _clauses(terms) for term in clause]
    return (*own, *(term for term in terms if term.meaning == "bathroom" and term not in own))


@lru_cache(maxsize=65_536)
def garage_or_porch(name: str) -> str | None:
    """`garage` or `porch` for the name of one. A room that is named after one is neither: "Garage Store"."""
    use = _read_by_vocabulary(name)
    found = (term.also for term in _clauses(read_terms(name[:LONGEST_NAME]))[0] if term.meaning == use)
    return next((also for also in found if also in ("garage", "porch")), None)


@lru_cache(maxsize=4096)
def has_kitchen(name: str) -> bool:
    """Whether a kitchen is among a name's uses, as in "Wohnen/Kochen" and "LDK"."""
    cooks = any("kitchen" in (term.meaning, term.also) for term in read_terms(name[:LONGEST_NAME]))
    return cooks and _read_by_vocabulary(name) in ("living", "bedroom", "kitchen")


@lru_cache(maxsize=4096)
def is_back_kitchen(name: str) -> bool:
    """Whether a name is that of a household's second place to cook: "Dirty Kitchen", "Scullery", "Pantry"."""
    return any(term.also == "back_kitchen" for term in read_terms(name[:LONGEST_NAME]))


@lru_cache(maxsize=65_536)
def hints(name: str) -> Hints:
    """What a name may mean beside the use that it is read as. A hint only ever raises a doubt."""
    terms = read_terms(name[:LONGEST_NAME])
    first = next((index for index, term in enumerate(terms) if term.meaning == "bedroom"), len(terms))
    after = list(takewhile(lambda term: term.meaning not in ("and", "with"), terms[first + 1 :]))
    uses = [term for term in after if term.meaning in ROOM_TYPES and term.meaning != "bedroom"]
    head_first = bool(after) and not terms[first].languages.isdisjoint(_HEAD_ALWAYS_FIRST)
    return Hints(
        bedroom=_names_bedroom(terms),
        other_room=head_first and any(term.table != "implied" and term.meaning != "study" for term in uses),
        part=bool(uses) or any(term.meaning == "unclear" for term in after),
        not_lived_in=any(term.meaning in ("storage", "other") for term in terms),
        several=_TWO_NUMBERS.search(name) is not None,
        staff=any(term.also == "staff" for term in terms),
    )


def is_habitable(room: Room) -> bool:
    """Whether a room is large enough to be taken for a bedroom."""
    return round(room.area, 6) >= HABITABLE_AREA


@lru_cache(maxsize=65_536)
def _local_meanings(name: str) -> dict[str, str] | None:
    return local_terms().get("".join(split_words(without_sizes(name[:LONGEST_NAME]))))


@lru_cache(maxsize=65_536)
def _spells_out(name: str, code: str) -> bool:
    """Whether `code` is an abbreviation, and `name` a longer word that begins with it."""
    letters, word = ("".join(split_words(text[:LONGEST_NAME])) for text in (code, name))
    abbreviated = all(term.table == "short" for term in read_terms(code[:LONGEST_NAME]))
    return abbreviated and word != letters and word.startswith(letters)


def _names_bedroom(terms: list[Term]) -> bool:
    """Whether a bedroom is named as a use, and not as the room that another serves, as in "Master Lounge"."""
    after_break = False
    for index, term in enumerate(terms):
        following = next((each for each in terms[index + 1 :] if each.meaning != "qualifier"), None)
        alone = after_break if following is None else following.meaning == "and"
        if term.also == "bedroom" or (term.meaning == "bedroom" and alone):
            return True
        after_break |= term.meaning == "and" or (term.meaning == "of" and not term.languages)  # a bracket
    return False


@lru_cache(maxsize=8)
def _profile_look_up(names: tuple[tuple[str, str], ...]) -> Callable[[str], str | None]:
    """A look-up in a profile's names: the very name, else without its number, else the longest pattern."""
    exact = {spaced(name): use for name, use in names}
    patterns = [
        (re.compile(translate(re.sub(r"([?\[])", r"[\1]", spaced(name)))), use)
        for name, use in sorted(names, key=lambda entry: -len(entry[0].replace("*", "")))
        if "*" in name
    ]

    @lru_cache(maxsize=65_536)
    def look_up(name: str) -> str | None:
        text = spaced(name)
        use = exact.get(text) or exact.get(unnumbered(name) or text)
        return use or next((use for pattern, use in patterns if pattern.match(text)), None)

    return look_up


def unnumbered(name: str) -> str:
    """A name, folded, without the numbers and marks round it."""
    return re.sub(r"^[\W\d_]+|[\W\d_]+$", "", spaced(name))


@lru_cache(maxsize=65_536)
def _read_by_vocabulary(name: str) -> str | None:
    """The use that a name gives with no profile."""
    if len(name) > LONGEST_NAME or _MEASURE.fullmatch(without_sizes(name)) or _SCALE.search(name):
        return None
    if _ROOM_COUNT.search(name):
        return "gross"
    terms = read_terms(name)
    if len(terms) == 1 and terms[0].table == "grammar":
        return terms[0].also  # ET is a Finnish hall, where it cannot be the French "and"
    known = [term for term in terms if term.table != "grammar"]
    if known and known[-1].meaning == "gross" and _SIZE_FIRST.fullmatch(without_sizes(name)):
        return "gross"
    uses = {_use(clause) for clause in _clauses(terms)}
    first, _, place = name.partition(" - ")
    if place and uses <= {"hall", "stair"} and _read_by_vocabulary(first) == "bathroom":
        return "bathroom"  # "Bath - Foyer" says where it lies
    if uses == {"room", "kitchen"}:  # "Pokoj + kk" is lived in
        return "living"
    return next((use for use in _PRECEDENCE if use in uses), None)


def _clauses(terms: list[Term]) -> list[list[Term]]:
    """The terms of each use that a name lists. What follows "with", or "of" after a noun, is left out."""
    clauses: list[list[Term]] = [[]]
    for term in terms:
        named = [each for each in clauses[-1] if each.table not in ("grammar", "parts")]
        if term.meaning == "with" and named:
            break
        if term.meaning == "of" and any(each.table != "implied" for each in named):
            break
        if term.meaning == "and":
            clauses.append([])
        else:
            clauses[-1].append(term)
    return clauses


def _use(terms: list[Term]) -> str | None:
    """The use that words with no conjunction between them name."""
    has_element = any(term.table == "parts" for term in terms)
    all_known = not has_element and all(term.meaning != "unclear" for term in terms)
    nouns = _nouns(terms, with_short=all_known)
    if len(nouns) > 1 and nouns[-1].meaning in _PLACES and terms[-1].meaning == "qualifier":
        nouns.pop()  # "Bedroom, garden level"
    if nouns:
        use: str | None = _head(nouns)
    else:
        use = _implied([term.meaning for term in terms if term.table == "implied"]) if all_known else None
    meanings = {term.meaning for term in terms}
    # Whether "Zimmer Garten" and "Bedroom Window" are bedrooms is anyone's guess.
    if use == "bedroom" and has_element:
        return None
    if use in ("roof", "outside") and not meanings.isdisjoint(["living", "bedroom", "room"]):
        return None
    if use == "balcony" and terms[-1].meaning == "room":
        return None
    return "shared" if "communal" in meanings and use in ("hall", "stair", "storage", "other") else use


def _nouns(terms: list[Term], *, with_short: bool) -> list[Term]:
    """The terms that name a use. Beside a noun, an abbreviation from another language is ignored."""
    languages = {language for term in terms if term.table == "nouns" for language in term.languages}
    return [
        term
        for term in terms
        if term.table == "nouns"
        or (with_short and term.table == "short" and (not languages or languages & term.languages))
    ]


def _head(nouns: list[Term]) -> str:
    """The use of the noun that the others describe."""
    languages = frozenset.intersection(*(noun.languages for noun in nouns))
    uses = [noun.meaning for noun in (nouns[::-1] if languages & _HEAD_LAST else nouns)]
    if uses[0] in _PLACES:
        return uses[0]
    uses = [use for use in uses if use not in _PLACES]
    if languages and languages <= _HEAD_ALWAYS_FIRST and uses[0] in _SERVED:  # "Chambre dressing"
        uses = [use for use in uses if use in _SERVED]
    if opening_in_floor := next((use for use in uses if use in ("shaft", "void")), None):
        return opening_in_floor
    return next((use for use in uses if use not in _SERVED), min(uses, key=_PRECEDENCE.index))


def _implied(uses: list[str]) -> str | None:
    """The use of a name with no noun. "Guest Room" is a bedroom; "Attic Room" and "Flat 2 Room" are rooms."""
    for use in ("living", "bedroom", "room"):
        if use in uses:
            return use
    return min(uses, key=_PRECEDENCE.index, default=None)
