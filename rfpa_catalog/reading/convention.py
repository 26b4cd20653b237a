"""What our DXF and IFC exports and the loaders that read them back agree on.

Shapes, names and north are drawn, and may be edited. What cannot be drawn travels beside them as facts: in a
DXF as extended data, and in an IFC as property sets.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, FiniteFloat, ValidationError

from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.layout import Layout, Space
from rfpa_catalog.plan import NorthSource, OpeningKind, Plan, Room, TypedBy
from rfpa_catalog.reading.recorded_links import recorded_links_of
from rfpa_catalog.reasons import Reason
from rfpa_catalog.text import legible

# The layers of a DXF
FRAMES = "A-AREA-UNIT"
STOREYS = "A-AREA-LEVL"
NAMES = "A-AREA-IDEN"
STAIRS = "A-FLOR-STRS"
WALLS = "A-WALL"  # only drawn, never read: rooms share a wall wherever there is no opening
NORTH = "A-ANNO-NARW"
OPENINGS: dict[OpeningKind, str] = {
    "door": "A-DOOR",
    "entrance": "A-DOOR-ENTR",
    "opening": "A-DOOR-OPEN",
    "window": "A-GLAZ",
}
APPLICATION = "RFPA"
"""The application name under which a DXF holds our extended data."""

DWELLING_SET = "RFPA_Dwelling"
ROOM_SET = "RFPA_Room"
ENTRANCE = "Entrance"
"""The `ObjectType` of an IfcDoor that is the way in."""
STOREY_HEIGHT = 3.0  # m
LABEL_LENGTH = 255  # the most that an IfcLabel holds


def room_layer(room_type: str) -> str:
    """The layer of the rooms of one type, such as A-AREA-BEDROOM."""
    return f"A-AREA-{room_type.upper()}"


def dxf_text(name: str) -> str:
    """A name as one line of DXF text, with a space put into whatever a CAD program would take for a code."""
    return legible(re.sub(r"%(?=[%<])|\\(?=[UuMm]\+)", r"\g<0> ", name.replace("^", "ˆ")))[:250].strip()


class _Facts(BaseModel):
    @classmethod
    def read(cls, values: str | Mapping[str, Any]) -> Self:
        """The facts in JSON or in an IFC's properties. Raises `UnreadableError` if they are damaged."""
        try:
            return cls.model_validate_json(values) if isinstance(values, str) else cls.model_validate(values)
        except ValidationError as error:
            where = ".".join(map(str, error.errors()[0]["loc"])) or "text"
            raise UnreadableError(
                f"the {APPLICATION} data that its export attached is damaged in its {where}; export it again"
            ) from error


class RoomFacts(_Facts):
    """A room's name and type as they were exported, and where they came from."""

    name: str = ""
    type: str = ""
    typed_by: TypedBy | None = None
    source_id: str | None = None
    declared_area: FiniteFloat | None = None
    height: FiniteFloat | None = None
    fittings: str = ""  # with commas between them
    other_name: str | None = None

    @classmethod
    def of(cls, room: Room) -> RoomFacts:
        """The facts of a room."""
        facts = {key: getattr(room, key) for key in cls.model_fields}
        return cls.model_validate(facts | {"fittings": ",".join(room.fittings)})

    def applied_to(self, space: Space) -> Space:
        """The space with these facts. A type that was changed since the export counts as stated."""
        typed_by = self.typed_by if space.type == self.type else None
        as_exported = self.other_name and space.type == self.type
        return space._replace(
            typed_by=typed_by,
            source_id=self.source_id,
            declared_area=self.declared_area,
            height=self.height,
            fittings=tuple(filter(None, self.fittings.split(","))),
            other_names=(str(self.other_name),) if as_exported else (),
        )


class PlanFacts(_Facts):
    """What is known of a plan apart from its shapes. `doubts` and `reviewed` hold one reason a line."""

    name: str = ""
    north_source: NorthSource = "unknown"
    doors_known: bool | None = None
    windows_known: bool | None = None
    scaled: bool = True
    doubts: str = ""
    reviewed: str = ""
    memo: str | None = None

    @classmethod
    def of(cls, plan: Plan) -> PlanFacts:
        """The facts of a plan."""
        return cls(
            name=plan.plan_id,
            north_source=plan.north_source,
            doors_known=plan.doors_known,
            windows_known=plan.windows_known,
            scaled=plan.scaled,
            doubts="\n".join(plan.doubts),
            reviewed="\n".join(plan.reviewed),
            memo=recorded_links_of(plan),
        )

    def apply_to(self, layout: Layout) -> None:
        """Set these facts on a layout. Doors, windows or a north drawn since the export still count."""
        drawn = {gap.kind for gap in layout.gaps}
        layout.doors_known = self.doors_known or (None if drawn & {"door", "opening"} else self.doors_known)
        layout.windows_known = self.windows_known or None
        if "unknown" not in (layout.north_source, self.north_source):
            layout.north_source = self.north_source
        layout.scaled, layout.memo = self.scaled, self.memo
        layout.doubts += map(Reason.read, self.doubts.splitlines())
        layout.reviewed += self.reviewed.splitlines()
