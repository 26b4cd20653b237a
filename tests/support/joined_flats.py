"""Two flats that a stray door joins, so that they are read as one, and what the tests of edits ask of it."""

from rfpa_catalog.doctor import check_catalog
from tests.support.files import write_plans
from tests.support.plans import door, room

FILE = "p/a.geojson"
FIRST, SECOND = f"{FILE}#1", f"{FILE}#2"
ROOMS_OF_A = ["Hall A", "Living A", "Bedroom A", "Bathroom A", "Kitchen A"]
ROOMS_OF_B = ["Hall B", "Living B", "Bedroom B1", "Bedroom B2", "Bathroom B", "Kitchen B"]
JOINED = (
    room("Hall A", 0, 0, 8, 1.5),
    room("Living A", 0, 1.5, 4.5, 6),
    room("Bedroom A", 4.5, 3.5, 8, 7),
    room("Bathroom A", 5.7, 1.5, 8, 3.5),
    room("Kitchen A", 0, 6, 4.5, 8.5),
    door(0, 0.3, 0, 1.2, kind="entrance"),
    *(door(x, y, x + 0.9, y) for x, y in ((1, 1.5), (6, 1.5), (1, 6))),
    door(4.5, 4, 4.5, 4.9),
    room("Hall B", 8, 0, 21, 1.5),
    room("Living B", 8, 1.5, 13, 6),
    room("Bedroom B1", 13, 1.5, 16, 6),
    room("Bedroom B2", 16, 1.5, 19, 5),
    room("Bathroom B", 19, 1.5, 21, 4),
    room("Kitchen B", 8, 6, 13, 8),
    *(door(x, y, x + 0.9, y) for x, y in ((9, 1.5), (14, 1.5), (17, 1.5), (19.5, 1.5), (9, 6))),
    door(8, 4, 8, 4.9),
    door(21, 0.3, 21, 1.2),
)


def ingest(catalog, folder, parts=JOINED, **options):
    report = catalog.ingest(write_plans(folder / FILE, {None: parts}), **options)
    assert not report.failed
    return report


def bedrooms(catalog):
    """Each live plan's trusted count, by its id."""
    return {row["plan_id"]: row["bedrooms"] for row in catalog.find()}


def room_ids(catalog):
    return {
        room["name"]: room["room_id"] for each in catalog.find().ids for room in catalog.show(each)["rooms"]
    }


def faults(catalog):
    return [finding for finding in check_catalog(catalog.store.connection) if finding.status == "fault"]
