"""Which of a drawing's texts name rooms, and not notes, tags or the cells of a title block.

A caption is the lines that are written together for one room: its name, its area and its size. A drawing's
captions share a style, so the names that cannot be mistaken vouch for the abbreviations written like them.
"""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np
import shapely

from rfpa_catalog.plan import Point
from rfpa_catalog.reading.fittings import read_fitting
from rfpa_catalog.reading.lettering import text_kind
from rfpa_catalog.reading.names import read_name
from rfpa_catalog.reading.profile import Profile
from rfpa_catalog.reading.units import CM, FOOT, METRE, MM, USUAL_ROOM
from rfpa_catalog.reading.words import read_terms
from rfpa_loaders.linework.labels import ROOM_USES, SLEEPING, Label, name_spacing, points

_NAMING = ("", "names", "rooms", "walls", "stairs", "lifts", "gross")  # the roles whose text may name a room
_LINE_PITCH = 2.4  # heights of a letter: the most from one line of a caption to the next
_LOOSE_PITCH = 3.6  # the same, to a line that is no caption by itself
_TAG = re.compile(r"(?!BED)(\d+-)?[A-Z]{1,3}[ .-]*\d[\d.-]*")  # as of a door, a socket or a circuit
_INITIALS = re.compile(r"(?!BED)[A-Z]{1,3}[ .\d-]*")
_MAIN_USES = ("living", "kitchen", "bathroom", *SLEEPING)
_HELD_BY = dict.fromkeys(["bed", "wardrobe"], "bedroom") | dict.fromkeys(
    ["wc", "bath", "shower", "basin"], "bathroom"
)
_BEDROOM_COUNT = re.compile(r"[1-5][ -]?bed ?rooms?", re.IGNORECASE)
_OVERHEAD = re.compile(r"\b(over|above|below)\W*$", re.IGNORECASE)
_MAIN_TO_ALL = 1.5  # the main rooms' names are at most so many times as far apart as all rooms'
_KEY_PLAN = 1.7  # times smaller than the plan that it is the key to, at least
_SMALLEST_FLAT = 28.0  # m²
_FEWEST_USES = 3  # that make any layer one of names
# Against the usual height of a drawing's names:
_SMALLEST, _LARGEST = 0.45, 3.0
_SQUEEZED = 0.3  # the least for a name that has to fit in a narrow room
_ALIKE = 0.25  # how much two heights of one style may differ


class Caption(NamedTuple):
    """What is written for one room, in drawing units until `scaled`.

    Attributes:
        use: What `read_name` makes of the name; None where it is not recognised.
        point, centre: As in `Label`.
        area: The m² that its stamp states.
        size: The m² that its written size comes to.
        plain: Its name is no abbreviation, which might as well be a tag.
        written_at: Its `point` before it was moved into the room that it names from outside.
    """

    name: str
    use: str | None
    point: Point
    centre: Point
    height: float
    layer: str
    area: float | None = None
    size: float | None = None
    plain: bool = False
    written_at: Point | None = None

    @property
    def stated(self) -> float | None:
        """The m² that it states in either way."""
        return self.area or self.size

    def scaled(self, unit: float) -> Caption:
        """The caption in metres."""
        point, centre = ((x * unit, y * unit) for x, y in (self.point, self.centre))
        return self._replace(point=point, centre=centre, height=self.height * unit)


def find_captions(labels: Sequence[Label], profile: Profile) -> list[Caption]:
    """The captions of rooms, with the unknown words that are written as they are.

    Where no name is recognised, any short words may be names, to be reported and mapped in a profile.
    """
    uses = defaultdict(set)
    for label in labels:
        if label.use in ROOM_USES and _is_plain(label.words, profile):
            uses[label.layer].add(label.use)
    naming = [label for label in labels if label.role in _NAMING or len(uses[label.layer]) >= _FEWEST_USES]
    naming += _on_wrong_layers(labels, naming, profile)
    bare_unit = _bare_unit(naming)
    found = [
        _caption(lines, bare_unit, profile) for stack in _stacks(naming) for lines in _by_room(stack, profile)
    ]
    found = _without_notes(_without_key_plan(found))
    captions = _in_the_style_of_names(
        [caption for caption in found if caption.use not in ("gross", "ignore")]
    )
    return _without_flat_areas(_without_fittings(captions))


def room_names(captions: Sequence[Caption]) -> list[Caption]:
    """The captions that surely stand for a space: by their names, or by an unknown name with a size."""
    named = [
        caption for caption in captions if caption.use or (caption.name[:1].isalpha() and caption.stated)
    ]
    return named or [caption for caption in captions if caption.stated]


def room_spacing(names: Sequence[Caption]) -> float:
    """How far apart rooms' names are. Where furniture is named too, the main rooms' show it better."""
    main = [name for name in names if name.use in _MAIN_USES and (name.stated or not read_fitting(name.name))]
    return max(name_spacing(points(names)), name_spacing(points(main)) / _MAIN_TO_ALL)


def _on_wrong_layers(labels: Sequence[Label], naming: Sequence[Label], profile: Profile) -> list[Label]:
    """The names that were typed on a layer of doors or the like: lettered as the others, and among them."""
    named, taken = [label for label in naming if label.use in ROOM_USES], set(naming)
    if len(named) < _FEWEST_USES:
        return []
    spots, heights = points(named), {round(math.log(label.height), 1) for label in named}
    spacing = name_spacing(spots)
    return [
        label
        for label in labels
        if label.use in _MAIN_USES
        and label not in taken
        and round(math.log(label.height), 1) in heights
        and _is_plain(label.words, profile)
        and spacing / 2 < shapely.distance(shapely.Point(label.point), spots).min() < 2 * spacing
    ]


def _stacks(labels: Sequence[Label]) -> Iterator[list[Label]]:
    """The runs of lines that are written one under the other, from the top. Running text is left out."""
    prose = {label.paragraph for label in labels if label.is_sentence} - {-1}
    lines = [
        label
        for label in labels
        if (label.words or label.area or label.size or label.is_sentence) and label.paragraph not in prose
    ]
    spots = np.asarray(shapely.points(np.reshape([line.centre for line in lines], (-1, 2))))
    reach = [line.width + _LOOSE_PITCH * line.height for line in lines]
    pairs = shapely.STRtree(spots).query(spots, "dwithin", reach).T.tolist()
    follow = [(gap, a, b) for a, b in pairs if (gap := _gap(lines[a], lines[b])) is not None]
    follow += [(gap, b, a) for a, b in pairs if (gap := _gap(lines[b], lines[a])) is not None]
    below: dict[int, int] = {}
    continued = set()
    for _, upper, lower in sorted(follow):
        if upper not in below and lower not in continued:
            below[upper] = lower
            continued.add(lower)
    for first in (index for index in range(len(lines)) if index not in continued):
        stack = [first]
        while stack[-1] in below:
            stack.append(below[stack[-1]])
        if sum(lines[index].is_sentence for index in stack) < 2:
            yield [lines[index] for index in stack]


def _gap(upper: Label, lower: Label) -> float | None:
    """How far a line lies from the one that it may continue, as "Essen" does "Wohnen /"; else None."""
    right, down = upper.offset(lower)
    height = max(upper.height, lower.height)
    pitch = _LOOSE_PITCH if _only_continues(lower) or (lower.use and _only_qualifies(upper)) else _LINE_PITCH
    if not height / 2 < down < pitch * height or math.dist(upper.up, lower.up) > 0.1:
        return None
    if abs(right) > max(upper.width, lower.width) / 2 or min(upper.height, lower.height) < height / 3:
        return None
    return 0.0 if upper.paragraph == lower.paragraph >= 0 else (down + abs(right) / 2) / height


def _only_continues(line: Label) -> bool:
    """Whether a line is only a size, or the bare "ROOM" that ends so many names."""
    return not (line.words or line.is_sentence) or (line.use == "room" and not line.words[-1].isdigit())


def _only_qualifies(line: Label) -> bool:
    """Whether a line has no noun and no number, as "MASTER" has none, and so may describe another."""
    terms = read_terms(line.words)
    return (
        bool(terms)
        and line.text.replace("'", "").isalpha()
        and line.use != "room"
        and terms[0].table == "implied"
    )


def _by_room(stack: list[Label], profile: Profile) -> Iterator[list[Label]]:
    """A stack of lines, cut where one room's caption ends: at its size, or at its number."""
    lines: list[Label] = []
    for line in stack:
        named = [each for each in lines if each.use]
        if line.use and named:
            last = named[-1]
            measured = any(each.area or each.size for each in lines[lines.index(named[0]) :])
            apart = last.paragraph != line.paragraph or line.paragraph < 0
            unlike = last.layer != line.layer or abs(math.log(last.height / line.height)) > _ALIKE
            # A code such as "BA" belongs to the name under it, whatever letters it is in.
            coded = not _is_plain(last.words, profile) and len(last.words) <= 3
            ended = last.words[-1].isdigit() or (apart and unlike and not _only_continues(line))
            if measured or (ended and not coded):
                yield lines
                lines = []
        lines.append(line)
    if any(line.words or line.area for line in lines):
        yield lines


def _caption(lines: list[Label], bare_unit: float, profile: Profile) -> Caption:
    worded = [line for line in lines if line.words]
    name, use, named = _name(worded, profile) if worded else ("", None, lines[:1])
    area = next((line.area for line in lines if line.area), None)
    side = next((line.size for line in lines if line.size), None)
    size = side and (side.value * (1 if side.absolute else bare_unit)) ** 2
    x, y = np.mean([line.centre for line in named], axis=0).tolist()
    first = named[0]
    plain = bool(use) and _is_plain(name, profile)
    return Caption(name, use, first.point, (x, y), first.height, first.layer, area, size, plain)


def _name(lines: list[Label], profile: Profile) -> tuple[str, str | None, list[Label]]:
    """The name and use that some lines give, and those of them that it is made of.

    They are read as one name, or failing that the first that is one by itself is taken. A room's code gives
    way to a name in full: "BA" over "Balkon" is a balcony.
    """
    if len(lines) > 1 and any(
        line.use and _is_plain(line.words, profile) and not _only_qualifies(line) for line in lines[1:]
    ):
        code = re.fullmatch(r"[A-Z]{1,3}[ .-]?\d*", lines[0].words) and not _is_plain(lines[0].words, profile)
        lines = lines[1:] if code and not lines[1].words.isupper() else lines
    for count in range(min(len(lines), 3), 1, -1):
        name = " ".join(dict.fromkeys(line.words for line in lines[:count]))
        alike = all(abs(math.log(line.height / lines[0].height)) < _ALIKE for line in lines[:count])
        whole = lines[count - 1].use or not lines[0].use or _only_qualifies(lines[0])
        if alike and whole and len(name.split()) <= 5 and (use := read_name(name, profile)):
            return name, use, lines[:count]
    if line := next((line for line in lines if line.use), None):
        return line.words, line.use, [line]
    return " ".join(line.words for line in lines[:2]), None, lines[:2]


def _is_plain(name: str, profile: Profile) -> bool:
    """Whether a name can hardly be anything but a room's."""
    return text_kind(name, profile) == "room" and not _INITIALS.fullmatch(name)


def _bare_unit(labels: Sequence[Label]) -> float:
    """The metres in the unit of sizes that are written without one: 12 x 10 is in feet, 3 x 4 in metres."""
    sides = [label.size.value for label in labels if label.size and not label.size.absolute]
    usual = median(sides) if sides else 1.0
    return min((METRE, FOOT, CM, MM), key=lambda unit: abs(math.log((usual * unit) ** 2 / USUAL_ROOM)))


def _in_the_style_of_names(captions: list[Caption]) -> list[Caption]:
    """The plain names that are of a name's size, and the other captions that are written like one of them."""
    plain = [caption for caption in captions if caption.plain and caption.use in ROOM_USES]
    plain = plain or [caption for caption in captions if caption.use]
    if not plain:
        return captions
    by_use = defaultdict(list)  # so that fifty tags reading "WC" have one vote
    for caption in plain:
        by_use[caption.use].append(caption.height)
    usual = median(median(heights) for heights in by_use.values())
    usual_size = [caption for caption in plain if _SMALLEST < caption.height / usual < _LARGEST]
    vouched = {*usual_size, *_lettered_apart(plain, usual_size)}
    heights = defaultdict(set)
    for caption in vouched:
        heights[caption.layer].add(round(math.log(caption.height), 2))
    languages = {"en", *(language for caption in plain for language in _languages(caption.name))}

    def fits(caption: Caption) -> bool:
        if caption.plain or not caption.name or (caption.area and caption.use):
            least = _SQUEEZED if caption.use in ("bathroom", "balcony") else _SMALLEST
            return least < caption.height / usual < _LARGEST or not caption.name or caption in vouched
        if caption.use and (spoken := _languages(caption.name)) and languages.isdisjoint(spoken):
            return False
        if caption.use in ("storage", "other") and _TAG.fullmatch(caption.name):
            return False
        sized = caption.use and caption.size  # which vouches for it on any layer
        alike = set().union(*heights.values()) if sized else heights[caption.layer]
        play = 2 * _ALIKE if caption.use and not _TAG.fullmatch(caption.name) else _ALIKE / 2
        return any(abs(math.log(caption.height) - height) < play for height in alike)

    return [caption for caption in captions if fits(caption)]


def _without_key_plan(captions: list[Caption]) -> list[Caption]:
    """Without the names of a small copy of the whole floor, whose lettering has shrunk with its walls."""
    plain = sorted((each for each in captions if each.use in _MAIN_USES), key=lambda each: each.height)
    for cut in range(_FEWEST_USES + 1, len(plain) - _FEWEST_USES):
        small, large = plain[:cut], plain[cut:]
        shrunk = large[0].height / small[-1].height
        uses, small_uses = ({each.use for each in own} for own in (large, small))
        if shrunk > _KEY_PLAN and uses <= small_uses and len(small_uses - uses) <= 1:
            nearer = name_spacing(points(large)) / (name_spacing(points(small)) or math.inf)
            if nearer > _KEY_PLAN and not uses.isdisjoint(SLEEPING):
                return [caption for caption in captions if caption.height > small[-1].height * 1.1]
    return captions


def _without_notes(captions: list[Caption]) -> list[Caption]:
    """Without what is said to lie overhead, nor words in small letters where the rooms are in capitals.

    Where bedrooms are named otherwise, and no name begins with a number, "2 BEDROOM" is the flat's size.
    """
    counts = {each for each in captions if _BEDROOM_COUNT.fullmatch(each.name) and not each.stated}
    others = [each for each in captions if each.use in _MAIN_USES and each not in counts]
    if any(each.use in SLEEPING for each in others) and not any(each.name[0].isdigit() for each in others):
        captions = [each for each in captions if each not in counts]
    main = [each.name for each in captions if each.use in ("living", "bedroom", "kitchen") and each.plain]
    capitals = len(main) >= _FEWEST_USES and all(map(str.isupper, main))
    return [
        caption
        for caption in captions
        if not (capitals and caption.name.islower() and caption.use not in ("bathroom", "balcony", "dining"))
        and not (caption.use in ROOM_USES and _OVERHEAD.search(caption.name))
    ]


def _lettered_apart(plain: Sequence[Caption], usual: Sequence[Caption]) -> list[Caption]:
    """The names of a view that is lettered in another size: far from the usual ones, and a whole set."""
    spots = points(usual)
    near = set(shapely.STRtree(spots).query(points(plain), "dwithin", 2 * name_spacing(spots))[0].tolist())
    apart = [caption for index, caption in enumerate(plain) if index not in near]
    return apart if len({caption.use for caption in apart}) >= _FEWEST_USES else []


def _without_fittings(captions: list[Caption]) -> list[Caption]:
    """Without a "BED" or a "SHOWER" that marks the thing itself, beside the name of its room."""
    spots = points(captions)
    reach = room_spacing([caption for caption in captions if caption.plain])
    kinds = [read_fitting(caption.name) for caption in captions]
    minor = set()
    for index, thing in enumerate(captions):
        if not (use := _HELD_BY.get(kinds[index] or "")) or thing.stated:
            continue
        apart = shapely.distance(spots[index], spots)
        near = [i for i in np.flatnonzero(apart <= 2 * reach).tolist() if captions[i].use == use]
        spelt_out = [i for i in near if captions[i].plain and not kinds[i]]
        one_of_a_set = use == "bathroom" and len({kinds[i] for i in near} & {"wc", "shower", "basin"}) > 1
        smaller = any(apart[i] <= reach and thing.height < (1 - _ALIKE) * captions[i].height for i in near)
        bed = thing.name.casefold() == "bed" and any(apart[i] <= reach for i in spelt_out)
        if smaller or bed or (one_of_a_set and spelt_out):
            minor.add(index)
    return [caption for index, caption in enumerate(captions) if index not in minor]


def _without_flat_areas(captions: list[Caption]) -> list[Caption]:
    """Where few rooms have an area stamp, a large one is the whole flat's, written in its living room."""
    rooms = [caption for caption in captions if caption.use in ROOM_USES]
    if sum(bool(room.area) for room in rooms) > len(rooms) / 3:
        return captions
    return [each._replace(area=None) if (each.area or 0) > _SMALLEST_FLAT else each for each in captions]


def _languages(name: str) -> frozenset[str]:
    """The languages that have a name's words. "SB" is a bathroom only among French names."""
    return frozenset().union(*(term.languages for term in read_terms(name) if term.table != "grammar"))
