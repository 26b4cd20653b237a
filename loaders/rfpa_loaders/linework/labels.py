"""A drawing's text, line by line, with what each line says: a room's name, an area, a size, a flat number."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
import shapely

from rfpa_catalog.plan import ROOM_TYPES, Point
from rfpa_catalog.reading.lettering import text_kind
from rfpa_catalog.reading.names import read_name
from rfpa_catalog.reading.profile import Profile
from rfpa_loaders.linework.drawing import Geometries, Text
from rfpa_loaders.linework.measures import Length, take_area, take_size
from rfpa_loaders.linework.sheet import Sheet
from rfpa_loaders.linework.titles import is_title

ROOM_USES = (*ROOM_TYPES, "room")
SLEEPING = ("bedroom", "room")

_FLAT_WORDS = (
    "flat|apartment|apt|unit|dwelling|wohnung|whg|we|top|mobj|mietobjekt|appartement|appt|logement|woning"
    "|vivienda|apartamento|apto|appartamento|lägenhet|lgh|leilighet|lejlighed|asunto|mieszkanie|квартира|кв"
    "|daire|byt|stanovanje|apartament"
)
_FLAT = re.compile(
    rf"^({_FLAT_WORDS})(?:[ .:#№-]*(?:n[or][.: -]*)?[a-z]?-?\d+(?:[./-]\d+)*[a-z]?|[ .:#-]+[a-z])(?!\w)",
    re.IGNORECASE,
)
_FLAT_TAG = re.compile(rf"({_FLAT_WORDS})s?[\W_]?(n[or]|id|number|nummer|name)?", re.IGNORECASE)
_AREA_TAG = re.compile(r"area|fl(ä|ae|a)che|surface|superficie|oppervlak", re.IGNORECASE)
_NAME_TAG = re.compile(r"name|bez|nom|naam|nutzung|^use", re.IGNORECASE)
_FINISH_TAG = re.compile(r"finish|floor|ceil|wall|boden|belag|decke|wand|layer|material", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_](?:[.&/]|\. | [&/] )?[^\W\d_]|[\u3040-\u9fff]")
_UP_OR_DOWN = ("up", "dn", "down", "sobe", "desce", "sube", "baja", "naik", "turun", "上", "下")
_WHOLE_AREA = re.compile(r"\b([aá]rea|total)\b", re.IGNORECASE)
_LARGEST_ROOM = 55.0  # m², of one whose stamp has such a word
_LONGEST_NAME = 60  # characters
_MOST_WORDS = 5  # of a name
_WORD_SPACE = 1.1  # of a letter's height: the widest
_LETTER_WIDTH = 0.8  # of its height


class Label(NamedTuple):
    """One line of text, in drawing units until `scaled`.

    Attributes:
        point: Just inside the text from where it is anchored, or where its leader points. A long name may
            run over a wall, so this is more surely in its room than `centre`.
        anchor: Where its entity is inserted.
        up: The direction in which its letters stand.
        role: What its layer or block is named for; see `layers`.
        paragraph: Shared by the lines of one text, and otherwise negative.
        words: What is left of it to name a room; empty for a number, a code, a title or a sentence.
        use: What `read_name` makes of those words.
        area: The m² that it states.
        size: The side of a square as large as the size that it states, such as 3 x 4.
        flat: The flat that it names.
    """

    text: str
    point: Point
    centre: Point
    anchor: Point
    up: Point
    height: float
    width: float
    layer: str
    role: str = ""
    paragraph: int = -1
    words: str = ""
    use: str | None = None
    area: float | None = None
    size: Length | None = None
    flat: str | None = None

    @property
    def is_sentence(self) -> bool:
        """Whether it is too long for a name."""
        return _is_sentence(self.text)

    @property
    def is_up_or_down(self) -> bool:
        """Whether it is the word at the foot or the head of a stair."""
        return self.text.casefold().strip(" .") in _UP_OR_DOWN

    def scaled(self, factor: float, about: Point = (0.0, 0.0)) -> Label:
        """The label, that many times as large."""
        point, centre, anchor = (
            (about[0] + (x - about[0]) * factor, about[1] + (y - about[1]) * factor)
            for x, y in (self.point, self.centre, self.anchor)
        )
        height, width = self.height * factor, self.width * factor
        return self._replace(point=point, centre=centre, anchor=anchor, height=height, width=width)

    def offset(self, other: Label) -> Point:
        """How far another label's middle lies to the right of this one's, and how far below, as they read."""
        dx, dy = other.centre[0] - self.centre[0], other.centre[1] - self.centre[1]
        return dx * self.up[1] - dy * self.up[0], -dx * self.up[0] - dy * self.up[1]


class _Placed(Protocol):
    @property
    def point(self) -> Point: ...


def points(labels: Sequence[_Placed]) -> Geometries:
    """A shapely point for each label or caption."""
    return np.asarray(shapely.points(np.reshape([label.point for label in labels], (-1, 2))))


def name_spacing(spots: Geometries) -> float:
    """How far a name usually is from the nearest other; 0 for fewer than three."""
    _, apart = shapely.STRtree(spots).query_nearest(spots, exclusive=True, return_distance=True)
    return float(np.percentile(apart, 60)) if len(apart) > 2 else 0.0


def read_labels(sheet: Sheet) -> list[Label]:
    """The lines of text that a sheet shows, each once. Where they name no room, hidden room stamps count."""
    drawing = sheet.drawing
    labels = _read(sheet, _whole_lines(_without_overprints(drawing.texts), sheet.profile))
    shown = any(label.use in ROOM_USES for label in labels)
    hidden = [
        text
        for text in drawing.hidden_texts
        if _FLAT_TAG.fullmatch(text.tag)
        or _AREA_TAG.search(text.tag)
        or (not shown and _NAME_TAG.search(text.tag))
        or (not shown and not text.tag and sheet.role(text.style, text.instance) in ("rooms", "names"))
    ]
    return [*labels, *_read(sheet, hidden)]


def plain_label(text: Text, layer: str) -> Label:
    """A text as a label that is not yet understood."""
    along = math.cos(text.angle), math.sin(text.angle)
    centre = text.x, text.y
    anchor = text.anchor or centre
    start = (anchor[0] - text.x) * along[0] + (anchor[1] - text.y) * along[1]
    reach = max(text.width / 2 - _LETTER_WIDTH * text.height, 0)
    start = min(max(start, -reach), reach)
    point = text.target or (text.x + start * along[0], text.y + start * along[1])
    words, up = " ".join(text.text.split()), (-along[1], along[0])
    return Label(words, point, centre, anchor, up, text.height, text.width, layer, "", text.paragraph)


def _read(sheet: Sheet, texts: Iterable[Text]) -> list[Label]:
    labels = []
    for text in texts:
        role = sheet.role(text.style, text.instance)
        if role != "ignore" and text.height > 0 and text.text.strip():
            label = plain_label(text, sheet.layers[text.style])._replace(role=role)
            labels.append(_understood(label, text.tag, sheet.profile))
    return labels


def _without_overprints(texts: Sequence[Text]) -> list[Text]:
    """Without the texts that repeat another in the same place, as bold type and copied blocks do."""
    spots = np.asarray(shapely.points(np.reshape([(text.x, text.y) for text in texts], (-1, 2))))
    near = shapely.STRtree(spots).query(spots, "dwithin", [text.height / 2 for text in texts])
    repeats = {b for a, b in near[:, near[0] < near[1]].T.tolist() if texts[a].text == texts[b].text}
    return [text for index, text in enumerate(texts) if index not in repeats]


def _whole_lines(texts: Sequence[Text], profile: Profile) -> list[Text]:
    """The texts, with those joined that are pieces of one line: "BED" and "ROOM", or "12,5" and "m²"."""
    middles = np.reshape([(text.x, text.y) for text in texts], (-1, 2))
    halves = (
        np.reshape([(math.cos(t.angle) * t.width, math.sin(t.angle) * t.width) for t in texts], (-1, 2)) / 2
    )
    starts, ends = shapely.points(middles - halves), np.asarray(shapely.points(middles + halves))
    pairs = shapely.STRtree(starts).query(ends, "dwithin", [_WORD_SPACE * text.height for text in texts])
    following = {a: b for a, b in pairs.T.tolist() if _runs_on(texts[a], texts[b], profile)}
    continuing, lines = set(following.values()), []
    for index in (index for index in range(len(texts)) if index not in continuing):
        run = [index]
        while run[-1] in following and following[run[-1]] not in run:
            run.append(following[run[-1]])
        start, end = middles[index] - halves[index], middles[run[-1]] + halves[run[-1]]
        (x, y), words = ((start + end) / 2).tolist(), " ".join(texts[each].text for each in run)
        lines.append(texts[index]._replace(text=words, x=x, y=y, width=math.dist(start, end)))
    return lines


def _runs_on(first: Text, second: Text, profile: Profile) -> bool:
    """Whether a text that starts where another ends continues it. Two names, or two figures, stay apart."""
    cos, sin, dx, dy = math.cos(first.angle), math.sin(first.angle), second.x - first.x, second.y - first.y
    level = abs(dy * cos - dx * sin) < first.height / 2 and math.cos(second.angle - first.angle) > 0.99
    alike = (
        first.style == second.style and first.tag == second.tag and 0.5 < second.height / first.height < 1.2
    )
    if not (level and alike and dx * cos + dy * sin > first.width / 2):
        return False
    kinds = {text_kind(text.text, profile) for text in (first, second)}
    if kinds == {"measure"}:
        return re.search(r"^[xXm²]|[xX]$", second.text[0] + first.text[-1]) is not None
    return read_name(second.text, profile) == "room" or not kinds <= {"room", "short"}


def _is_sentence(text: str) -> bool:
    return len(text) > _LONGEST_NAME or len(re.findall(r"[^\W\d_]{2,}", text)) > _MOST_WORDS


def _understood(label: Label, tag: str, profile: Profile) -> Label:
    if _FINISH_TAG.search(tag) or label.is_up_or_down:
        return label
    area, text = take_area(label.text)
    if label.role == "dwellings" or _FLAT_TAG.fullmatch(tag):
        return label if area or text in ("-", "") else label._replace(flat=text)
    if _AREA_TAG.search(tag) and re.fullmatch(r"\d+([.,]\d+)?", text):
        area = float(text.replace(",", "."))
    size, text = take_size(text)
    if number := _FLAT.match(text):
        text = text[number.end() :]
    label = label._replace(area=area, size=size, flat=number and number[0])
    words = text.strip(" :,-–").removesuffix("()").strip()
    if re.fullmatch(r"(\w ){2,}\w", words):  # K I T C H E N
        words = words.replace(" ", "")
    if not words or _is_sentence(words) or ("names" in profile.layers and label.role != "names"):
        return label
    if (area or 0) > _LARGEST_ROOM and _WHOLE_AREA.search(words):  # "Living area: 1,250 sq ft"
        return label._replace(area=None)
    wordy = _WORD.search(words) is not None
    use = read_name(words, profile) if wordy or profile.names else None
    if not (wordy or use) or is_title(words, names_a_room=use in ROOM_USES):
        return label
    if text_kind(words, profile) in ("fitting", "element", "caption", "note"):
        return label
    return label._replace(words=words, use=use)
