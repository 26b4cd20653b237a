"""Small buildings to edit, and short ways to name their rooms."""

import json

import shapely

from rfpa_catalog.building.assembly import assemble
from rfpa_catalog.building.edits.edited import EditedBuilding
from rfpa_catalog.building.edits.marks import mark_of
from rfpa_catalog.building.edits.values import read_edits, write_edits
from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.layout import Caption, Layout, Space, Underlay
from tests.support.plans import door, layout, room


def flat(letter, x, storey=0):
    """A two-bedroom flat, 10 m wide from `x`, whose front door is in the wall at y = 0."""

    def box(name, x0, y0, x1, y1):
        return room(f"{name} {letter}", x + x0, y0, x + x1, y1, storey)

    doors = [
        (2.5, 2, 3.4, 2),
        (5, 2, 6, 2),
        (7.15, 2, 7.85, 2),
        (2, 0.5, 2, 1.4),
        (8, 0.5, 8, 1.4),
        (4, 0, 5, 0),
    ]
    return [
        box("Hall", 2, 0, 8, 2),
        box("Kitchen", 0, 0, 2, 2),
        box("Bath", 8, 0, 10, 2),
        box("Living", 0, 2, 4, 7),
        box("Bedroom 1", 4, 2, 7, 7),
        box("Bedroom 2", 7, 2, 10, 7),
        *(door(x + x0, y0, x + x1, y1, storey) for x0, y0, x1, y1 in doors),
    ]


def floor(count=2, storey=0):
    """Flats A, B, … in a row, along a corridor."""
    flats = [part for i in range(count) for part in flat(chr(65 + i), 10 * i, storey)]
    return [room("Common corridor", 0, -2, 10 * count, 0, storey), *flats]


def merged(storey=0):
    """Two flats that are read as one, since the second is reached only through the first."""
    both = [*flat("A", 0, storey), *flat("B", 10, storey)[:-1]]
    return [*both, door(10, 4, 10, 4.9, storey)]


def without(parts, *names):
    """The parts, less the spaces of these names."""
    return [part for part in parts if not (isinstance(part, Space) and part.name in names)]


def read(parts, **options):
    """The building of some parts, ready for edits."""
    return EditedBuilding(assemble(layout(*parts, building=True, **options), may_be_empty=True))


def drawn(parts, storey=0):
    """The lines and names of a drawing of some parts: walls 0.2 m thick, with a break for each door."""
    spaces = [part for part in parts if isinstance(part, Space)]
    walls = shapely.union_all([space.polygon.exterior.buffer(0.1, join_style="mitre") for space in spaces])
    for gap in (part for part in parts if not isinstance(part, Space)):
        walls -= gap.shape.buffer(0.2, cap_style="flat")
    names = (Caption(space.name, *space.polygon.centroid.coords[0], 0.2) for space in spaces)
    return Underlay(walls.boundary, tuple(names), storey)


def unread(parts, **options):
    """A drawing of some parts, in which nothing was found."""
    empty = Layout([], building=True, traced=True, underlays=[drawn(parts)], **options)
    return EditedBuilding(assemble(empty, may_be_empty=True))


def marks(edited, *names, storey=None):
    """The marks of the spaces with these names; for a letter, of all the rooms of that flat."""
    spaces = [each for each in edited.building.spaces if storey in (None, each.storey)]
    found = [s for name in names for s in spaces if s.name == name or s.name.endswith(f" {name}")]
    assert len(found) >= len(names), names
    return tuple(map(mark_of, found))


def outcome(edited):
    """Each plan's bedroom count, followed by the codes of its reasons for review."""
    plans = edited.building.plans
    return [(plan.count("bedroom"), *(reason.code for reason in review_reasons(plan))) for plan in plans]


def stored(edited):
    """The edits as they come back from JSON."""
    return read_edits(json.loads(json.dumps(write_edits(edited.edits))))
