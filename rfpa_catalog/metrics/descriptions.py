"""A category in plain words. Each description depends on its form alone, and is ours, not the paper's."""

from collections import Counter
from collections.abc import Iterable
from string import ascii_uppercase

from rfpa_catalog.metrics.forms import DOOR, WALL, Form, read_form
from rfpa_catalog.metrics.program import room_counts
from rfpa_catalog.plan import COMPASS, ROOM_TYPES

NOUNS = {name: name for name in ROOM_TYPES} | {
    "living": "living room",
    "dining": "dining room",
    "storage": "store",
    "other": "other room",
}
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COMPASS = {quadrant: f"to the {word}" for quadrant, word in COMPASS.items()}
_PAGE_SIDES = {"N": "towards the top", "E": "to the right", "S": "towards the bottom", "W": "to the left"}
ACCESS_ORDER = (  # of two rooms with a door between them, the later opens off the earlier
    *("hall", "living", "dining", "stair", "kitchen", "bedroom"),
    *("study", "other", "bathroom", "storage", "balcony"),
)
_MOST_ROOMS_TO_NAME = len(ascii_uppercase)  # the links of a larger plan are counted by type, not listed

_Clause = tuple[int, list[int]]  # a room, and rooms that are linked to it


def describe_program(program: str) -> str:
    """A program's rooms, in the order of `ROOM_TYPES`.

    >>> describe_program("1-2-1-1-1")
    'Living room, two bedrooms, bathroom, kitchen and balcony.'
    """
    counts = room_counts(program)
    rooms = [
        rooms_in_words(room_type, count) if count > 1 else NOUNS[room_type]
        for room_type, count in counts.items()
    ]
    return _sentence(
        [joined_with_and(["one other room" if room == "other room" else room for room in rooms])]
    )


def describe_graph(graph_form: str) -> str:
    """Which rooms open off which, then which share a wall. Rooms of one type get letters where needed.

    >>> describe_graph("lbw:221")
    'The bedroom and the bathroom open off the living room. The bedroom shares a wall with the bathroom.'
    """
    form = read_form(graph_form)
    if len(form.types) == 1:
        return "A single room."
    if len(form.types) > _MOST_ROOMS_TO_NAME:
        doors, walls = _counted_links(form, DOOR, "door"), _counted_links(form, WALL, "wall")
    else:
        doors, walls = _listed_links(form)
    return " ".join([_sentence(doors or ["no doors are drawn between the rooms"]), _sentence(walls)]).strip()


def describe_location(location_form: str, *, compass: bool = True) -> str:
    """The quadrant that each room lies in, which need not be the way that it faces.

    Without `compass` it says top, right, bottom and left, for plans whose north is unknown.

    >>> describe_location("lby:220:CWS")
    'Seen from the living room, the balcony lies to the south; the bedroom to the west.'
    """
    form = read_form(location_form)
    if len(form.types) == 1:
        return "A single room."
    sides = _COMPASS if compass else _PAGE_SIDES
    living = form.types.count("living")
    clauses: list[str] = []
    for quadrant in (*sides, "C"):
        rooms = [room for room, side in enumerate(form.quadrants) if side == quadrant]
        rooms = rooms[1:] if quadrant == "C" and living == 1 else rooms
        if rooms:
            verb = "" if clauses else " lie" if len(rooms) > 1 else " lies"
            where = sides.get(quadrant, "at the centre")
            clauses.append(f"{_placed_rooms(form, rooms, sides)}{verb} {where}")
    origins = "the middle of the plan", "the living room", "the middle of the living rooms"
    return f"Seen from {origins[min(living, 2)]}, {'; '.join(clauses)}."


def rooms_in_words(room_type: str, count: int) -> str:
    """A count with its noun: `two bedrooms`."""
    return f"{number_in_words(count)} {plural(room_type, count)}"


def plural(room_type: str, count: int) -> str:
    """The noun of a type, or of a subtype such as `porch`, for so many rooms."""
    noun = NOUNS.get(room_type, room_type)
    if count == 1:
        return noun
    return noun[:-1] + "ies" if noun.endswith("y") else noun + ("es" if noun.endswith("ch") else "s")


def number_in_words(count: int) -> str:
    """A count, in words up to ten."""
    return _NUMBERS[count] if count < len(_NUMBERS) else str(count)


def joined_with_and(items: list[str]) -> str:
    """Items joined as in `a, b and c`."""
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]


def _listed_links(form: Form) -> tuple[list[str], list[str]]:
    all_rooms = range(len(form.types))
    doors = _clauses(form, DOOR, sorted(all_rooms, key=lambda room: ACCESS_ORDER.index(form.types[room])))
    walls = _clauses(form, WALL, all_rooms)
    doorless = [room for room in all_rooms if DOOR not in form.links[room].values()] if doors else []
    mentions = [doorless, *(rooms for hub, others in doors + walls for rooms in ([hub], others))]
    # A type that is mentioned in part only once needs no letters: "one bedroom" is plain enough.
    in_part = Counter(
        room_type
        for rooms in mentions
        for room_type, like in _by_type(form, rooms).items()
        if len(like) < form.types.count(room_type)
    )

    def named(rooms: list[int]) -> str:
        names = []
        for room_type, like in _by_type(form, rooms).items():
            if in_part[room_type] > 1 and len(like) < form.types.count(room_type):
                letters = [ascii_uppercase[room - form.types.index(room_type)] for room in like]
                names.append(f"{plural(room_type, len(like))} {joined_with_and(letters)}")
            else:
                names.append(_share_of_type(form, room_type, len(like)))
        return joined_with_and(names)

    opening = [f"{named(rooms)} open{'s' * (len(rooms) == 1)} off {named([hub])}" for hub, rooms in doors]
    if doorless:
        opening.append(f"{named(doorless)} {'has' if len(doorless) == 1 else 'have'} no door to another room")
    sharing = [
        f"{named([hub])} {'with' if index else 'shares a wall with'} {named(rooms)}"
        for index, (hub, rooms) in enumerate(walls)
    ]
    return opening, sharing


def _clauses(form: Form, weight: int, hubs: Iterable[int]) -> list[_Clause]:
    """Each link of one weight once, under whichever of its rooms comes first in `hubs`."""
    done: set[int] = set()
    clauses = []
    for hub in hubs:
        done.add(hub)
        if rooms := [room for room, link in form.links[hub].items() if link == weight and room not in done]:
            clauses.append((hub, rooms))
    return clauses


def _counted_links(form: Form, weight: int, noun: str) -> list[str]:
    pairs = Counter(
        (form.types[hub], form.types[room])
        for hub, rooms in _clauses(form, weight, range(len(form.types)))
        for room in rooms
    )
    clauses: list[str] = []
    for (a, b), count in pairs.most_common():
        opening = f"there are {number_in_words(count)} {noun}s" if count > 1 else f"there is one {noun}"
        between = plural(a, 2) if a == b else f"{_with_article(form, a)} and {_with_article(form, b)}"
        clauses.append(f"{number_in_words(count) if clauses else opening} between {between}")
    return clauses


def _placed_rooms(form: Form, rooms: list[int], sides: dict[str, str]) -> str:
    """Words for one quadrant's rooms. A link tells each from rooms of its type elsewhere, if one can."""
    names = []
    for room_type, like in _by_type(form, rooms).items():
        rest = [room for room, other in enumerate(form.types) if other == room_type and room not in like]
        if not rest or len(form.types) > _MOST_ROOMS_TO_NAME:
            names.append(_share_of_type(form, room_type, len(like)))
            continue
        for link, count in Counter([_distinguishing_link(form, room, rest, sides) for room in like]).items():
            names.append(rooms_in_words(room_type, count) + link)
    return joined_with_and(names)


def _distinguishing_link(form: Form, room: int, rest: list[int], sides: dict[str, str]) -> str:
    """Words for a link that this room has and none of `rest` has, such as ` (beside the kitchen)`."""
    for located in (False, True):
        taken = {neighbour for other in rest for neighbour in _neighbours(form, other, located)}
        if own := [neighbour for neighbour in _neighbours(form, room, located) if neighbour not in taken]:
            weight, room_type, quadrant = max(own, key=lambda neighbour: neighbour[0])
            link = "with a door to" if weight == DOOR else "beside"
            where = f" {sides[quadrant]}" if quadrant in sides else ""
            return f" ({link} {_with_article(form, room_type)}{where})"
    return ""


def _neighbours(form: Form, room: int, located: bool) -> list[tuple[int, str, str]]:
    links = form.links[room].items()
    return [(weight, form.types[other], form.quadrants[other] if located else "") for other, weight in links]


def _by_type(form: Form, rooms: list[int]) -> dict[str, list[int]]:
    groups: dict[str, list[int]] = {}
    for room in rooms:
        groups.setdefault(form.types[room], []).append(room)
    return groups


def _share_of_type(form: Form, room_type: str, count: int) -> str:
    """`the kitchen`, `both bedrooms`, `all three bedrooms`, or `two bedrooms` if there are more."""
    if count < form.types.count(room_type):
        return rooms_in_words(room_type, count)
    every = "the" if count == 1 else "both" if count == 2 else f"all {number_in_words(count)}"
    return f"{every} {plural(room_type, count)}"


def _with_article(form: Form, room_type: str) -> str:
    article = "the" if form.types.count(room_type) == 1 else "an" if room_type == "other" else "a"
    return f"{article} {NOUNS[room_type]}"


def _sentence(clauses: list[str]) -> str:
    text = "; ".join(clauses)
    return text and f"{text[0].upper()}{text[1:]}."
