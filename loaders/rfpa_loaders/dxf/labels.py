"""A drawing's text, line by line: room names, area stamps, flat numbers and the titles of views."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from ezdxf.lldxf.encoding import decode_dxf_unicode

from rfpa_catalog.plan import ROOM_TYPES, Point
from rfpa_catalog.reading.names import read_name
from rfpa_catalog.reading.profile import Profile
from rfpa_loaders.dxf.sheet import Mark
from rfpa_loaders.dxf.strokes import Shapes
from rfpa_loaders.storeys import storey_number

ROOM_USES = (*ROOM_TYPES, "room")
SLEEPING = ("bedroom", "room")

_SQUARE_FOOT = 0.09290304
_NUMBER = r"(\d+(?:[.,]\d+)?)"
_AREA = re.compile(
    rf"(?:\b\w{{1,7}}\.?\s?[:=]\s?)?{_NUMBER}\s*(?:([mм]\s?\^?[2²]\^?|㎡|qm|sq\.?\s?m)|(sf|sq\.?\s?ft|ft[2²]))(?!\w)\.?",
    re.IGNORECASE,
)
_SIZE = re.compile(r"""\(?\d[\d.,'"\-/]*\s?m?m?\s?[x×]\s?\d[\d.,'"\-/]*\s?m?m?\)?""", re.IGNORECASE)
_FLAT_WORDS = (
    "flat|apartment|apt|unit|dwelling|wohnung|whg|we|top|mobj|mietobjekt|appartement|appt|logement|woning"
    "|vivienda|apartamento|appartamento|lägenhet|lgh|leilighet|lejlighed|asunto|mieszkanie|квартира|кв"
)
_FLAT = re.compile(
    rf"^({_FLAT_WORDS})(?:[ .:#№-]*(?:n[or]\.? ?)?[a-z]?-?\d+(?:[./-]\d+)*[a-z]?|[ .:#-]+[a-z])(?!\w)",
    re.IGNORECASE,
)
_FLAT_TAG = re.compile(rf"({_FLAT_WORDS})s?[\W_]?(n[or]|id|number|nummer|name)?", re.IGNORECASE)
_AREA_TAG = re.compile(r"area|fl(ä|ae|a)che|surface|superficie|oppervlak", re.IGNORECASE)
_NAME_TAG = re.compile(r"name|bez|nom|naam|nutzung|^use", re.IGNORECASE)
_FINISH_TAG = re.compile(r"finish|floor|ceil|wall|boden|belag|decke|wand|layer|material", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]\.?[^\W\d_]|[\u3040-\u9fff]")
_NAMING = ("", "names", "rooms", "walls", "stairs", "lifts", "gross")  # the roles whose text may name a room
_LETTER_WIDTH = 0.8  # of its height
_LINE_SPACING = 5 / 3


class Label(NamedTuple):
    """One line of text, in drawing units until `scaled`.

    Attributes:
        point: Just inside the text from where it is anchored. A long name may run over a wall, so it is more
            surely in its room than `centre`.
        anchor: Where its entity is inserted.
        up: The direction in which its letters stand.
        words: What is left of it to name a room; empty for a number, a code, a title or a long note.
        use: What `read_name` makes of those words.
        area: The m² that it states.
        flat: The flat that it names.
    """

    text: str
    point: Point
    centre: Point
    up: Point
    height: float
    layer: str
    anchor: Point
    words: str = ""
    use: str | None = None
    area: float | None = None
    flat: str | None = None

    def scaled(self, unit: float) -> Label:
        """The label in metres."""
        return self._resized(unit, (0.0, 0.0))

    def shrunk(self, factor: float) -> Label:
        """The label in smaller letters, anchored where it was."""
        return self._resized(factor, self.anchor)

    def _resized(self, factor: float, about: Point) -> Label:
        point, centre, anchor = (
            (about[0] + (x - about[0]) * factor, about[1] + (y - about[1]) * factor)
            for x, y in (self.point, self.centre, self.anchor)
        )
        return self._replace(point=point, centre=centre, anchor=anchor, height=self.height * factor)

    def continues(self, above: Label) -> bool:
        """Whether this is the next line of the same caption, as "Essen" is under "Wohnen /"."""
        dx, dy = self.centre[0] - above.centre[0], self.centre[1] - above.centre[1]
        down, aside = -dx * self.up[0] - dy * self.up[1], abs(dx * self.up[1] - dy * self.up[0])
        width = max(len(self.text), len(above.text)) * self.height * _LETTER_WIDTH
        alike = self.layer == above.layer and math.isclose(self.height, above.height, rel_tol=0.1)
        return alike and 0 < down < 2.4 * self.height and aside < width / 2


def read_labels(marks: Iterable[Mark], profile: Profile) -> list[Label]:
    """Every line of some text entities, with what it says."""
    return [_understood(label, mark, profile) for mark in marks for label in plain_lines(mark)]


def points(labels: Sequence[Label]) -> Shapes:
    """A shapely point for each label."""
    return np.asarray(shapely.points(np.reshape([label.point for label in labels], (-1, 2))))


def room_names(labels: Sequence[Label]) -> list[Label]:
    """The labels that name a room, less those in such small letters that they are notes."""
    named = [label for label in labels if label.use and label.use not in ("gross", "ignore")]
    usual = np.median([label.height for label in named]) if named else 0.0
    return [label for label in named if label.height > 0.45 * usual]


def plain_lines(mark: Mark) -> Iterator[Label]:
    """The lines of a text entity, without their formatting codes and not yet understood."""
    entity, dxf = mark.entity, mark.entity.dxf
    if mark.kind == "MTEXT":
        rows, height, anchor = entity.plain_text().splitlines(), dxf.char_height, dxf.insert
        along = entity.get_text_direction().normalize()
        row, column = divmod(dxf.attachment_point - 1, 3)
        left, top = column / 2, row / 2
    else:
        multiline = mark.kind == "ATTRIB" and entity.has_embedded_mtext_entity
        rows = (entity.plain_mtext() if multiline else entity.plain_text()).splitlines()
        ocs, turn, height = entity.ocs(), math.radians(dxf.rotation), dxf.height
        aligned = (dxf.halign in (1, 2, 4) or (dxf.valign and not dxf.halign)) and dxf.hasattr("align_point")
        anchor = ocs.to_wcs(dxf.align_point if aligned else dxf.insert)
        along = ocs.to_wcs((math.cos(turn), math.sin(turn), 0))
        left = {1: 0.5, 2: 1.0, 4: 0.5}.get(dxf.halign, 0.0)
        top = 0.5 if dxf.halign == 4 else {2: 0.5, 3: 0.0}.get(dxf.valign, 1.0)
    along, up = along * height, dxf.extrusion.normalize().cross(along) * height
    if matrix := mark.placing.matrix:
        anchor, along, up = matrix.transform(anchor), *map(matrix.transform_direction, (along, up))
    if not (height := math.hypot(up.x, up.y)):
        return
    depth = 1 + (len(rows) - 1) * _LINE_SPACING
    for index, text in enumerate(rows):
        if text := " ".join(decode_dxf_unicode(text).split()):
            start = anchor + up * (top * depth - 0.5 - index * _LINE_SPACING)
            point = start + along * ((0.5 - left) * min(len(text), 2) * _LETTER_WIDTH)
            centre = start + along * ((0.5 - left) * len(text) * _LETTER_WIDTH)
            upright = up.x / height, up.y / height
            place = (point.x, point.y), (centre.x, centre.y)
            yield Label(text, *place, upright, height, mark.layer, (anchor.x, anchor.y))


def _understood(label: Label, mark: Mark, profile: Profile) -> Label:
    text, area, flat = label.text, None, None
    tag = mark.entity.dxf.tag if mark.kind == "ATTRIB" else ""
    if mark.role == "dwellings" or (tag and _FLAT_TAG.fullmatch(tag)):
        return label if _AREA.search(text) or text == "-" else label._replace(flat=text)
    if mark.role not in _NAMING or _FINISH_TAG.search(tag):
        return label
    if stamp := _AREA.search(text):
        area = float(stamp[1].replace(",", ".")) * (_SQUARE_FOOT if stamp[3] else 1)
        text = _AREA.sub("", text)
    elif _AREA_TAG.search(tag) and re.fullmatch(_NUMBER, text):
        area = float(text.replace(",", "."))
    if number := _FLAT.match(text):
        flat, text = number[0], text[number.end() :]
    words = _SIZE.sub("", text).strip(" :,-–").removesuffix("()").strip()
    if re.fullmatch(r"(\w ){2,}\w", words):  # K I T C H E N
        words = words.replace(" ", "")
    unseen = tag and mark.entity.is_invisible and not _NAME_TAG.search(tag)
    unwanted = "names" in profile.layers and mark.role != "names"
    if unseen or unwanted or not words or len(words) > 60 or len(re.findall(r"\w{2,}", words)) > 5:
        return label._replace(area=area, flat=flat)
    wordy = _WORD.search(words) is not None
    use = read_name(words, profile) if wordy or profile.names else None
    if use not in ROOM_USES and (not (wordy or use) or storey_number(words) is not None):
        return label._replace(area=area, flat=flat)
    return label._replace(words=words, use=use, area=area, flat=flat)
