"""What a loader hands over: the shapes of a file in metres, before anything is made of them.

A loader only translates. Typing names, finding walls, pairing doors and splitting dwellings follow, once
for all formats, in `rfpa_catalog.building.assembly`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from rfpa_catalog.plan import NorthSource, OpeningKind, TypedBy

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry


class Space(NamedTuple):
    """An outline that may be a room, or a shaft, a shared stair or a roof.

    Attributes:
        name: As the source writes it; empty where it has none.
        polygon: It may be invalid or in several parts; that is mended or reported later.
        type: One of `ROOM_TYPES`, where the format itself fixes it. Otherwise the names decide.
        other_names: Tried in turn where `name` is not recognised, such as a layer or IFC's `Name`.
        groups: The zones or flat numbers that the source puts it in. They may or may not mean dwellings.
        typed_by: How `type` came about, where an export recorded that.
        height: Its clear height in metres, where the source gives one.
        fittings: The kinds that stand in it, such as `wc` and `shower`, where the source has them.
    """

    name: str
    polygon: BaseGeometry
    type: str | None = None
    storey: int = 0
    other_names: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    source_id: str | None = None
    declared_area: float | None = None
    typed_by: TypedBy | None = None
    height: float | None = None
    fittings: tuple[str, ...] = ()


class Gap(NamedTuple):
    """A door, wall-less opening, entrance or window, as a polygon in the wall or a line along it."""

    kind: OpeningKind
    shape: BaseGeometry
    storey: int = 0


class Stair(NamedTuple):
    """A stair's footprint, and the storeys that it leads from and to."""

    shape: BaseGeometry
    lower: int
    upper: int


class Wall(NamedTuple):
    """A wall's footprint."""

    shape: BaseGeometry
    storey: int = 0


class Caption(NamedTuple):
    """A line of the source's text: its middle, its height, and its angle in degrees anticlockwise."""

    text: str
    x: float
    y: float
    height: float
    angle: float = 0.0


class Underlay(NamedTuple):
    """A simplified copy of the source's own lines and text on one storey, over which a reading is shown."""

    lines: BaseGeometry
    captions: tuple[Caption, ...] = ()
    storey: int = 0


class SpareView(NamedTuple):
    """A part of a drawing that may be a plan and gives no room: a copy, a section, or unread lines.

    It lies over its layout as well as can be told, in the same metres, with everything on storey 0.

    Attributes:
        title: As the drawing gives it; else its page or one of its rooms' names. It may be empty.
        spaces: Where its rooms were traced.
        stairs: The footprints of its stairs.
        copy_of: The storey that it was taken to show once more.
    """

    title: str
    underlay: Underlay
    spaces: tuple[Space, ...] = ()
    gaps: tuple[Gap, ...] = ()
    walls: tuple[Wall, ...] = ()
    stairs: tuple[BaseGeometry, ...] = ()
    copy_of: int | None = None


@dataclass
class Layout:
    """One dwelling, or a building to be split into dwellings.

    >>> from shapely import LineString, box
    >>> spaces = [Space("Lounge", box(0, 0, 4, 5)), Space("Bed 1", box(4, 0, 7, 5))]
    >>> layout = Layout(spaces, [Gap("door", LineString([(4, 1), (4, 1.9)]))], north_source="unknown")

    Attributes:
        building: True where it may hold several dwellings and shared spaces.
        name: The source's name for the dwelling or building, where a file can hold several.
        within: The source's name for the building that it is a part of, where a format hands over each
            dwelling apart, and the shared spaces as a `building`. The parts of one follow one another.
        walls: Where the source has them, so that facing rooms with no wall between are open to each other.
        open_within: Rooms whose edges face each other across less than this, with no wall of `walls`
            between, are open to each other. None where touching rooms share a wall.
        doors_known: None leaves it to whether any door or opening joins two rooms.
        windows_known: None leaves it to whether there is any window.
        scaled: False where the metres are nominal.
        traced: True where doors were traced from linework, so that one may be missed or invented.
        research: True for a plan of a research data set, which is spared the checks of `building.checks`.
        doubts: Why bedroom counts from this layout need review, each a `reasons.Reason` or any sentence.
        reviewed: The reasons for review that a user accepted, where an export recorded them.
        memo: The links and outlooks that an export recorded; see `reading.recorded_links`.
        warnings: What the user should hear, such as outlines that were left out.
        origins: Where `units` and `north` came from, in words, for the dry run.
        underlays: Where the source is a drawing, what it shows round these spaces.
        spare_views: What else the drawing shows, for a person to make a storey of.
        ground_known: The source tells which storey is the ground floor. Otherwise 0 is only assumed.
        incomplete: True where part of the file could not be read, so that what seems gone may still be there.
        error: Why this layout cannot be read, where the file's other layouts can.
    """

    spaces: Sequence[Space]
    gaps: Sequence[Gap] = ()
    stairs: Sequence[Stair] = ()
    walls: Sequence[Wall] = ()
    building: bool = False
    name: str | None = None
    north: float = 0.0
    north_source: NorthSource = "convention"
    open_within: float | None = None
    doors_known: bool | None = None
    windows_known: bool | None = None
    scaled: bool = True
    doubts: list[str] = field(default_factory=list)
    reviewed: list[str] = field(default_factory=list)
    memo: str | None = None
    warnings: list[str] = field(default_factory=list)
    origins: dict[str, str] = field(default_factory=dict)
    error: str | None = None
    traced: bool = False
    research: bool = False
    incomplete: bool = False
    underlays: Sequence[Underlay] = ()
    spare_views: Sequence[SpareView] = ()
    ground_known: bool = False
    within: str | None = None
