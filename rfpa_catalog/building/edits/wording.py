"""An edit in words, for the log and for a reason for review."""

from __future__ import annotations

from collections.abc import Sequence

import shapely

from rfpa_catalog.building.edits import values
from rfpa_catalog.building.edits.marks import outline_of
from rfpa_catalog.building.edits.values import Edit, Mark
from rfpa_catalog.text import first_few


def in_words(edit: Edit) -> str:
    """What an edit does. It names rooms by their names once it has been applied.

    >>> print(in_words(values.AddDoor(rooms=(Mark(x=1, y=1, name="Hall"), Mark(x=3, y=1, name="Bed 2")))))
    add a door between 'Hall' and 'Bed 2'
    """
    rooms = _rooms(edit.rooms)
    where = (
        f"between {_rooms(edit.rooms[:1])} and {_rooms(edit.rooms[1:])}"
        if edit.rooms[1:]
        else f"out of {rooms}"
    )
    view = getattr(edit, "view", None)
    shown = (
        f"the view with {rooms}" if not view else f"the view {view.title!r}" if view.title else "a spare view"
    )
    match edit:
        case values.Split():
            return f"make a dwelling of {rooms}"
        case values.AddRooms():
            return f"add {rooms} to the dwelling with {_rooms([edit.to])}"
        case values.Share():
            return f"make {rooms} a shared {'space' if edit.kind in (None, 'other') else edit.kind}"
        case values.SetType():
            return f"set the type of {rooms} to {edit.type}"
        case values.AddDoor():
            return f"add {'a door' if edit.kind == 'door' else 'an opening'} {where}"
        case values.RemoveDoor():
            return f"remove the door {where}"
        case values.SetEntrance():
            return f"set the entrance in {rooms}"
        case values.AddRoom():
            return f"draw {rooms} again" if edit.rooms else f"add {_new_room(edit)}"
        case values.SetScale():
            return f"set the scale from a length of {edit.metres:g} m"
        case values.SetStorey():
            return f"make {shown} storey {edit.storey}"
        case values.MereCopy():
            return f"take {shown} for a copy"
    return f"{edit.action} {rooms}"  # drop, divide and join


def _rooms(marks: Sequence[Mark]) -> str:
    return first_few(marks, lambda mark: repr(mark.name.strip()) if mark.name else "a room with no name")


def _new_room(edit: values.AddRoom) -> str:
    outline = outline_of(edit.outline)
    name = next((each.name for each in edit.captions if shapely.intersects_xy(outline, *each.at)), edit.name)
    return f"the room {name!r}" if name else f"a room ({edit.type})" if edit.type else "a room"
