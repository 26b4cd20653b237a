"""Each kind of edit, as a value that JSON holds.

An edit names rooms, doors and walls by where they are, never by a number, so it can be laid over a revision
or over a copy on another floor. Points are (x, y): in a new edit in the building's present metres, and in a
stored one in the metres that were read. The fields called *evidence* are filled in when an edit is first
applied; a client leaves them out.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from rfpa_catalog import limits
from rfpa_catalog.errors import UsageError
from rfpa_catalog.geometry.motion import Motion
from rfpa_catalog.reading.names import LONGEST_NAME
from rfpa_catalog.reading.profile import USES
from rfpa_catalog.text import legible

Metres = Annotated[float, Field(ge=-limits.COORDINATE, le=limits.COORDINATE)]
Storey = Annotated[int, Field(ge=-limits.STOREYS, le=limits.STOREYS)]
Name = Annotated[str, Field(max_length=LONGEST_NAME)]
Use = Annotated[str, Field(pattern=f"^({'|'.join(USES)})$")]
XY = tuple[Metres, Metres]
Points = Annotated[tuple[XY, ...], Field(max_length=limits.EDIT_POINTS)]
SharedKind = Literal["stair", "lift", "corridor", "shaft", "other"]


class Value(BaseModel):
    """What edits and their parts share: they never change, and hold only finite numbers and known fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Mark(Value):
    """A room, by a point inside it.

    Attributes:
        name: Tells apart rooms that overlap at the point. Without it, the smallest is meant.
        outline: Evidence.
    """

    x: Metres
    y: Metres
    storey: Storey = 0
    name: Name | None = None
    outline: Points = ()


class RoomName(Value):
    """A name that the source writes at a point, and the use that it gives, if any."""

    name: Name
    at: XY
    use: Use | None = None


class ViewMark(Value):
    """One of a building's spare views, by its title, the m² of its spaces and the metres of its lines."""

    title: Name = ""
    area: Annotated[float, Field(ge=0)] = 0.0
    length: Annotated[float, Field(ge=0)] = 0.0


AnyValue = TypeVar("AnyValue", bound=Value)
Marks = Annotated[tuple[Mark, ...], Field(max_length=limits.EDIT_ROOMS)]


class Edit(Value):
    """What every edit has.

    Attributes:
        misfit: It did not fit the last revision, so it only puts the dwelling at its place in doubt.
        change: The change that made it.
        undone: It is passed over, and kept so that it can be done again.
    """

    action: str
    rooms: Marks = ()
    misfit: bool = False
    change: Name = ""
    undone: bool = False


class Split(Edit):
    """Make `rooms` a dwelling of their own, whichever dwellings they are in now, if any.

    Attributes:
        beside: Evidence: the rooms that are left behind, and have a door to these.
    """

    action: Literal["split"] = "split"
    name: Name | None = None
    beside: Marks = ()


class AddRooms(Edit):
    """Give `rooms` to the dwelling that has the room `to`. With all of a dwelling's rooms, it merges the two.

    `beside` is as for a `Split`.
    """

    action: Literal["add_rooms"] = "add_rooms"
    to: Mark
    beside: Marks = ()


class Share(Edit):
    """Make `rooms` shared space. Without a `kind`, each keeps its use."""

    action: Literal["share"] = "share"
    kind: SharedKind | None = None


class Drop(Edit):
    """Say that `rooms` are no part of the building, as a title block is not."""

    action: Literal["drop"] = "drop"


class SetType(Edit):
    """Give `rooms` a room type, or one of the uses that are no room, such as `shaft`."""

    action: Literal["set_type"] = "set_type"
    type: Use


class AddDoor(Edit):
    """Put a door or a wall-less opening between two `rooms`, or in the outer wall of one.

    Attributes:
        at: A point by the wall. Without it, the middle of the longest wall is meant.
        width: In metres. Without it, a door has the usual width, and an opening takes the whole wall.
    """

    action: Literal["add_door"] = "add_door"
    kind: Literal["door", "opening"] = "door"
    at: XY | None = None
    width: Annotated[float, Field(ge=0.4, le=100)] | None = None


class RemoveDoor(Edit):
    """Wall up the ways between two `rooms`, or out of one's dwelling. With `at`, only the nearest."""

    action: Literal["remove_door"] = "remove_door"
    at: XY | None = None


class SetEntrance(Edit):
    """Make a door of the one room in `rooms` its dwelling's only entrance.

    Attributes:
        at: A point by the wall. Where there is no door, one is added.
    """

    action: Literal["set_entrance"] = "set_entrance"
    at: XY | None = None


class Divide(Edit):
    """Cut the one room in `rooms` in two. The ends of `line` are carried on to its walls.

    Attributes:
        between: What parts the two. Without it, a bedroom or bathroom is walled off if both have a way in.
        captions: Evidence: the source's names in the room.
    """

    action: Literal["divide"] = "divide"
    line: Points
    between: Literal["wall", "door", "opening"] | None = None
    captions: Annotated[tuple[RoomName, ...], Field(max_length=limits.ROOMS)] = ()


class Join(Edit):
    """Make one room of `rooms`. It has the name and type of the largest that has a type."""

    action: Literal["join"] = "join"


class AddRoom(Edit):
    """Add a room that was missed: the one whose walls are round `at`, or the one traced as `outline`.

    With a room in `rooms`, that one is drawn again.

    Attributes:
        name, type: Without them, the source's name in the room gives both.
        to: A room of its dwelling. Without it, its doors or else its walls decide.
        drawn: Evidence: the share of the outline that follows the source's lines.
        doorways: Evidence: the two ends of each break in those lines.
        captions: Evidence: the source's names in the room, and those near it that are in no room.
    """

    action: Literal["add_room"] = "add_room"
    storey: Storey = 0
    at: XY | None = None
    outline: Points = ()
    name: Name | None = None
    type: Use | None = None
    to: Mark | None = None
    drawn: Annotated[float, Field(ge=0, le=1)] | None = None
    doorways: Annotated[tuple[tuple[XY, XY], ...], Field(max_length=limits.ROOMS)] = ()
    captions: Annotated[tuple[RoomName, ...], Field(max_length=limits.ROOMS)] = ()


class SetScale(Edit):
    """Scale the whole building about (0, 0), so that `line` is `metres` long."""

    action: Literal["set_scale"] = "set_scale"
    line: tuple[XY, XY]
    metres: Annotated[float, Field(gt=0, le=10_000)]


class SetStorey(Edit):
    """Make a view another storey of a house: a spare `view`, or the view that has `rooms`.

    Attributes:
        to: A room of the house, where there are several dwellings.
        shift: How far to move the view. Without it, its stairs and walls are laid over the house's.
    """

    action: Literal["set_storey"] = "set_storey"
    storey: Storey
    view: ViewMark | None = None
    to: Mark | None = None
    shift: XY | None = None


class MereCopy(Edit):
    """Say that a view only shows a storey once more: a spare `view`, or the view that has `rooms`."""

    action: Literal["mere_copy"] = "mere_copy"
    view: ViewMark | None = None


_ANY_EDIT = Annotated[
    Split
    | AddRooms
    | Share
    | Drop
    | SetType
    | AddDoor
    | RemoveDoor
    | SetEntrance
    | Divide
    | Join
    | AddRoom
    | SetScale
    | SetStorey
    | MereCopy,
    Field(discriminator="action"),
]
_EDITS: TypeAdapter[tuple[Edit, ...]] = TypeAdapter(
    Annotated[tuple[_ANY_EDIT, ...], Field(max_length=limits.EDITS, fail_fast=True)],
    config=ConfigDict(defer_build=True),
)


def read_edits(values: Any) -> tuple[Edit, ...]:
    """The edits in a list that came from JSON.

    >>> edits = read_edits([{"action": "drop", "rooms": [{"x": 2, "y": 3.5}]}])
    >>> write_edits(edits)
    [{'action': 'drop', 'rooms': [{'x': 2.0, 'y': 3.5}]}]

    Raises:
        UsageError: It is no list of edits, or passes a limit.
    """
    try:
        return _EDITS.validate_python(values)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        number, *path = first["loc"] or [None]
        where = f"edit {number + 1}" if isinstance(number, int) else "the edits"
        field = f" ({'.'.join(map(str, path))})" if path else ""
        raise UsageError(legible(f"{where}{field} cannot be read: {first['msg']}")[:400]) from None


def write_edits(edits: Iterable[Edit]) -> list[dict[str, Any]]:
    """Edits as plain values for JSON, which `read_edits` reads back."""
    return [{"action": edit.action, **edit.model_dump(mode="json", exclude_defaults=True)} for edit in edits]


def changed(value: AnyValue, **fields: Any) -> AnyValue:
    """A copy of an edit, or of a part of one, with other fields."""
    return value.model_copy(update=fields)


def moved(value: AnyValue, motion: Motion) -> AnyValue:
    """An edit, or a part of one, as it lies in a drawing that was moved.

    >>> moved(Drop(rooms=(Mark(x=2, y=3),)), Motion(x=10.0, storeys=1)).rooms
    (Mark(x=12.0, y=3.0, storey=1, name=None, outline=()),)
    """

    def move(field: Any) -> Any:
        if isinstance(field, Value):
            return moved(field, motion)
        if not (field and isinstance(field, tuple)):
            return field
        return tuple(map(move, field)) if isinstance(field[0], tuple | Value) else motion.point(field)

    fields = {name: move(field) for name, field in value}
    if "storey" in fields:
        fields["storey"] += motion.storeys
    if isinstance(value, Mark):
        fields["x"], fields["y"] = motion.point((value.x, value.y))
    elif isinstance(value, ViewMark):
        fields.update(area=value.area * motion.scale**2, length=value.length * motion.scale)
    elif isinstance(value, SetStorey) and value.shift:
        fields["shift"] = motion._replace(x=0.0, y=0.0).point(value.shift)
    return changed(value, **fields)
