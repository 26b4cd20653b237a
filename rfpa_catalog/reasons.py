"""Why a plan's bedroom count needs review: each reason as a code with values, and its sentence.

Catalogs and exports hold reasons as sentences, and `Reason.read` turns one back into its code and values. To
reword a sentence, move its present template to `EARLIER_WORDINGS`, so that accepted plans stay accepted.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Hashable
from functools import cache
from string import Formatter
from typing import Any, NamedTuple

_REDRAW = "; redraw it as one closed outline"

WORDINGS = {
    # What the rooms' names show
    "unknown_name": "a room of {area:.1f} m² is named {name!r}, which is not recognised, "
    "and may be a bedroom",
    "unknown_name_unscaled": "a room is named {name!r}, which is not recognised, and may be a bedroom",
    "no_name": "a room of {area:.1f} m² has no name, and may be a bedroom",
    "no_name_unscaled": "a room has no name, and may be a bedroom",
    "may_be_bedroom": "{name!r} is read as {type}, but may be a bedroom",
    "bedroom_too_small": "{name!r} reads as a bedroom, but has only {area:.1f} m²",
    "bedroom_too_large": "{name!r} reads as a bedroom, but with {area:.1f} m² it may be a living room",
    "bedroom_too_narrow": "{name!r} reads as a bedroom, but is as narrow as a passage",
    "bedroom_in_basement": "{name!r} reads as a bedroom, but lies in the basement",
    "bedroom_may_be_two": "{name!r} reads as a bedroom, but may be two",
    "bedroom_other_use": "{name!r} reads as a bedroom, but its name has another use too",
    "bedroom_of_staff": "{name!r} reads as a bedroom, but a room for staff is often not counted as one",
    "bedroom_part": "{name!r} reads as a bedroom, but may be only a part of one",
    "bedroom_part_of": "{name!r} reads as a bedroom, but may be a part of {other!r}",
    "only_generic_names": '{count:d} rooms are called only "room", and none is a kitchen or a bathroom',
    "repeated_name": "{count:d} of {total:d} rooms are named {name!r}",
    "no_main_room": "no room is named as a living room or a bedroom",
    "no_known_name": "none of its rooms' names is recognised",
    # Outlines
    "outline_missing": "{room} has no outline" + _REDRAW,
    "outline_not_a_number": "{room} has a coordinate that is not a number" + _REDRAW,
    "outline_too_large": "{room} is far too large, so its units or a corner must be wrong" + _REDRAW,
    "outline_without_area": "{room} has an outline that encloses no area" + _REDRAW,
    "outline_crossed": "{room} has an outline that crosses itself" + _REDRAW,
    "outline_crossed_at": "{room} has an outline that crosses itself at ({x:.2f}, {y:.2f})" + _REDRAW,
    "outline_in_parts": "{room} is in {count:d} separate parts; "
    "{area:.1f} m² beside the largest is left out" + _REDRAW,
    "same_outline": "{room} and {other_room} have the same outline; delete one, or give each its storey",
    "rooms_overlap": "{name!r} and {other!r} overlap, so one room may be drawn twice",
    # Splitting a building into dwellings
    "no_door_to_rooms": "no door or stair leads to {rooms}",
    "owner_unclear_by_doors": "no door shows which dwelling has {rooms}",
    "owner_unclear_by_numbers": "no flat number shows which dwelling has {rooms}",
    "rooms_beside": "the rooms {rooms} may be part of it",
    "bedroom_apart": "{rooms} may be part of it",
    "rooms_may_be_dwelling": "the rooms {rooms} may be a dwelling of their own",
    "shared_hall": "it may be two dwellings that share a hall",
    "door_to_other_dwelling": "a door joins it to another dwelling, so a room may be in the wrong one",
    "no_kitchen_or_living": "it has no kitchen and no living room, so it may be part of a larger dwelling",
    "no_bathroom": "it has no bathroom, so it may be part of another dwelling",
    "no_kitchen": "it has no kitchen, so it may be part of another dwelling",
    "no_living_room": "it has no living room, so it may be part of a larger dwelling",
    "several_kitchens": "it has {count:d} kitchens, so it may be more than one dwelling",
    "two_living_rooms": "it has two living rooms and an unknown room that may be a kitchen, "
    "so it may be two dwellings",
    "stair_and_no_bedroom": "it has a stair and no bedroom, so a storey may be missing",
    # The checks before a dwelling is trusted
    "in_pieces": "it is in {count:d} pieces, and {rooms} may be part of another dwelling",
    "size_unlike_home": "{name!r} measures {area:.1f} m², so the unit or its outline may be wrong",
    "doors_unlike_home": "its doors are about {width:.1f} m wide, so the unit may be wrong",
    "no_bedroom": "it has no bedroom, yet is more than a studio, so it may be part of a dwelling, or none",
    "balcony_walked_through": "{name!r} is the only way to some rooms, so it may be indoors",
    "mostly_nameless": "{area:.1f} m² of it have no name, and may lie outside it",
    "neighbours_in_doubt": "several dwellings on its storey need review, so its walls may be misread too",
    "door_into_hole": "a door leads from {name!r} into {area:.1f} m² where there is no room, "
    "which may be a bedroom",
    # Drawings
    "several_names": "one outline holds the names {rooms}; give each room its own",
    "also_named_bedroom": "a room of {area:.1f} m² reads as {name!r}, but also as {other!r}",
    "name_outside_rooms": "{name!r} is written where there is no room; draw a closed outline round it",
    "storey_not_drawn": "a stair leads to a storey that is not drawn, which may have bedrooms",
    "storeys_uneven": "some storeys are drawn more often than others, so which go together is not clear",
    "views_unclear": "it is not clear which views are the storeys of one house; title each",
    "bedrooms_drawn_apart": "some bedrooms are drawn apart from the other rooms; title each storey's view",
    "unread_content": "{name!r} lies over it and cannot be read, so rooms may be missing",
    "room_not_closed": "the walls round {name!r} do not close, so its outline is a guess; "
    "draw a closed outline round it",
    "floor_in_no_room": "some of the floor between its rooms is in none of them, so a room may be missing",
    "size_disagrees": "{name!r} measures {area:.1f} m², which is not the size that is written in it",
    "view_unread": "no walls were found round {rooms}, so a storey or a dwelling may be missing",
    "copies_differ": "it is drawn more than once, and the copies do not have the same bedrooms",
    "copy_may_be_twin": "it is also drawn mirrored or stretched, which may be a dwelling of its own",
    "unit_unclear": "nothing in it shows whether its unit is {name!r} or {other!r}; "
    "give the unit in a profile",
    # Models and tables
    "space_missing": "a space that the model lists is missing from the file, and may be a bedroom",
    "space_without_shape": "the space {name!r} has no shape that can be built, and is left out; "
    "it may be a bedroom",
    "row_without_plan": "{row} has no plan, and may belong to this one",
    # Revisions
    "dropped_from_file": "its file no longer holds this dwelling",
    "unsure_match": "it may be a revision of {other!r}, which is retired; nothing was carried over",
    "renamed_after_correction": "{name!r} was corrected to {type}, and is now named {other!r}",
    "edit_does_not_fit": "the edit {edit!r} no longer fits its file, and is left out",
    # Any other sentence, such as one from a firm's own loader
    "other": "{text}",
}
"""The template of each code's sentence."""

EARLIER_WORDINGS: list[tuple[str, str]] = []
"""A (code, template) for each sentence that an earlier release worded differently."""

_AREA = re.compile(r"[\d.,]+ m²")
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_ROOM = rf"the room {_QUOTED}|a room with no name"
_PHRASES = {"room": _ROOM, "other_room": _ROOM, "rooms": r"['\"].+", "row": r"row .+", "type": r"\w+"}


class Place(NamedTuple):
    """A point on a storey, in the metres of its layout."""

    x: float
    y: float
    storey: int = 0


class Reason(str):
    """A reason for review. It is its own sentence, so it is stored and shown as plain text.

    >>> reason = Reason("bedroom_too_small", name="Bed 2", area=2.4)
    >>> print(reason)
    'Bed 2' reads as a bedroom, but has only 2.4 m²
    >>> stored = Reason.read("'Bed 2' reads as a bedroom, but has only 2.7 m²")
    >>> stored.code, stored.values
    ('bedroom_too_small', {'name': 'Bed 2', 'area': 2.7})
    >>> stored.identity == reason.identity
    True

    Attributes:
        code: A key of `WORDINGS`.
        values: What fills the code's template.
        place: Where to look, if known. It is no part of the sentence, nor of what a person accepts.
    """

    code: str
    values: dict[str, Any]
    place: Place | None = None

    def __new__(cls, code: str, /, **values: Any) -> Reason:
        """Make the sentence of a code from its values."""
        reason = super().__new__(cls, WORDINGS[code].format_map(values))
        reason.code, reason.values = code, values
        return reason

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        return (self.code,), self.values

    def at(self, x: float, y: float, storey: int = 0) -> Reason:
        """The same reason with a place. Among a layout's doubts, it then holds only for the dwelling there.

        >>> Reason("no_kitchen").at(3, 4.5).place
        Place(x=3.0, y=4.5, storey=0)
        """
        placed = Reason(self.code, **self.values)
        placed.place = Place(float(x), float(y), int(storey))
        return placed

    @classmethod
    def read(cls, sentence: str) -> Reason:
        """The reason that a sentence of any release gives. One that fits no template has the code `other`."""
        if isinstance(sentence, Reason):
            return sentence
        for code, template in (*WORDINGS.items(), *EARLIER_WORDINGS):
            if code != "other" and (values := _values_in(sentence, template)) is not None:
                return cls(code, **values)
        return cls("other", text=sentence)

    @property
    def identity(self) -> Hashable:
        """What a person accepts: the code and its values, but for areas, which most revisions change."""
        values = {key: value for key, value in self.values.items() if key != "area"}
        return self.code, frozenset(
            (key, f"{value:.2f}" if isinstance(value, float) else _AREA.sub("", str(value)))
            for key, value in values.items()
        )


def _values_in(sentence: str, template: str) -> dict[str, Any] | None:
    """The values with which a template gives exactly this sentence; None if there are none."""
    pattern, readers = _parser(template)
    if not (match := pattern.fullmatch(sentence)):
        return None
    try:
        values = {key: read(match[key]) for key, read in readers.items()}
    except (SyntaxError, ValueError):
        return None
    return values if template.format_map(values) == sentence else None


@cache
def _parser(template: str) -> tuple[re.Pattern[str], dict[str, Any]]:
    """A pattern for a template's sentences, and for each value the function that reads its text."""
    pattern, readers = "", dict[str, Any]()
    for words, key, number_format, conversion in Formatter().parse(template):
        pattern += re.escape(words)
        if key is None:
            continue
        if conversion:
            field, readers[key] = f"{_QUOTED}|None", ast.literal_eval
        elif number_format:
            field, readers[key] = r"-?[\d.]+", int if number_format == "d" else float
        else:
            field, readers[key] = _PHRASES[key], str
        pattern += f"(?P<{key}>{field})"
    return re.compile(pattern, re.DOTALL), readers
