"""Plans with known answers to the named queries: matches, near misses, and plans that cannot be checked."""

from dataclasses import replace

from shapely import Polygon, affinity, box

from tests.support.plans import build, door, moved, room, shaped


def row(*names, joins="", entrance=0, windows="", **options):
    """Rooms of 3 m by 4 m in a row, running east.

    `joins` has a letter for each pair: d for a door, o for a 2 m opening, n for a narrow one, - for a wall.
    `windows` has one for each room: s or n for that side, or - for none.
    """
    parts = [room(name, 3 * i, 0, 3 * i + 3, 4) for i, name in enumerate(names)]
    for i, join in enumerate(joins or "d" * (len(names) - 1), 1):
        if join != "-":
            parts.append(
                door(3 * i, 1, 3 * i, 3 if join == "o" else 1.9, kind="door" if join == "d" else "opening")
            )
    for i, side in enumerate(windows):
        if side != "-":
            parts.append(window(3 * i + 1.5, 4 * (side == "n"), 3 * i + 2.7, 4 * (side == "n")))
    if entrance is not None:
        parts.append(door(3 * entrance + 0.2, 0, 3 * entrance + 1.1, 0, kind="entrance"))
    return build(*parts, **options)


def window(*ends):
    return door(*ends, kind="window")


def _studio(*parts, outline=None):
    return build(shaped("living", outline or box(0, 0, 6, 5)), door(1, 5, 2, 5, kind="entrance"), *parts)


def _maisonette(below, above, *, entered=0):
    parts = [
        part
        for storey, name in enumerate((below, above))
        for part in (
            room(name, 0, 0, 4, 4, storey),
            room("stair", 4, 0, 6, 4, storey),
            door(4, 1, 4, 2, storey),
        )
    ]
    return build(*parts, *([] if entered is None else [door(4.5, 0, 5.5, 0, entered, kind="entrance")]))


_BAY = Polygon([(0, 0), (1, 0), (1.9, -0.9), (4.1, -0.9), (5, 0), (6, 0), (6, 5), (0, 5)])
_LOGGIA = (
    *(room("living", 0, 0, 4, 6), room("balcony", 4, 0, 7, 2), room("bedroom", 4, 2, 7, 6), room("kitchen", 7, 0, 10, 6)),
    *(window(1, 0, 3, 0), door(4, 0.5, 4, 1.5), window(5, 2, 6.5, 2), door(4, 3, 4, 4), door(7, 4, 7, 5)),
)  # fmt: skip
_CORNER = (room("living", 0, 0, 6, 5), window(1, 0, 3, 0), window(6, 1, 6, 3))
_ONTO_BALCONY = (room("living", 0, 0, 4, 4), room("balcony", 0, -2, 4, 0), door(1, 0, 2, 0))
_TWO_WAYS = (
    *(room("hall", 0, 0, 6, 2), room("bedroom", 0, 2, 3, 6), room("bathroom", 3, 2, 6, 6)),
    *(door(1, 2, 2, 2), door(4, 2, 5, 2), door(3, 3, 3, 4), door(1, 0, 2, 0, kind="entrance")),
)
_DOORLESS = row("living", "bedroom", "bathroom", "kitchen", joins="---", entrance=None)
_DOUBTED = replace(row("hall", "bedroom", "bedroom", "bathroom"), doubts=("a room may be missing",))

# For each query: the plans that match, those that do not, and those left out, with the prerequisite they lack.
CASES = {
    "dual_aspect": (
        {
            "through": row("living", "bedroom", windows="sn"),
            "corner": build(*_CORNER),
            "oblique with no north": build(*moved(_CORNER, lambda s: affinity.rotate(s, 45, (0, 0))), north_source="unknown"),
            "balcony door": build(*_ONTO_BALCONY, window(1, 4, 3, 4)),
        },
        {
            "one side": row("living", "bedroom", windows="ss"),
            "only the bathroom": row("living", "bathroom", windows="sn"),
            "bay": _studio(window(1.1, -0.1, 1.8, -0.8), window(2, -0.9, 4, -0.9), window(4.2, -0.8, 4.9, -0.1), outline=_BAY),
            "slit": _studio(window(1, 0, 3, 0), window(6, 1, 6, 1.4)),
            "loggia": build(*_LOGGIA),
        },
        {"windows": row("living", "bedroom")},
    ),
    "single_aspect": (
        {"one side": row("living", "bedroom", windows="ss"), "loggia": build(*_LOGGIA)},
        {"corner": build(*_CORNER), "dark": row("living", "bathroom", windows="-s")},
        {"windows": row("living", "bedroom")},
    ),
    "only_north_facing": (
        {
            "plain": row("living", "bedroom", "bathroom", windows="nns"),
            "turned": row("living", "bedroom", windows="ss", north=200),
            "loggia": build(*_LOGGIA, north=180),
        },
        {"through": row("living", "bedroom", windows="ns"), "west": row("living", "bedroom", windows="nn", north=50)},
        {"north": row("living", "bedroom", windows="nn", north_source="unknown"), "windows": row("living", "bedroom")},
    ),
    "en_suite": (
        {
            "plain": row("living", "bedroom", "bathroom"),
            "dressing room": row("living", "bedroom", "Dressing room", "bathroom"),
            "own lobby": row("living", "bedroom", "hall", "bathroom"),
            "closet beyond": row("living", "bedroom", "bathroom", "storage"),
            "no entrance": row("living", "bedroom", "bathroom", entrance=None),
        },
        {
            "off the hall": row("bedroom", "hall", "bathroom", entrance=1),
            "off a hall with no entrance": row("bedroom", "hall", "bathroom", entrance=None),
            "two bedrooms": row("living", "bedroom", "bathroom", "bedroom"),
            "also off the hall": build(*_TWO_WAYS),
            "only a wall": row("living", "bedroom", "bathroom", joins="d-"),
        },
        {"doors": _DOORLESS, "bedrooms": _DOUBTED},
    ),
    "second_wc": (
        {"wc": row("Bathroom", "Living", "WC"), "doorless": row("bathroom", "living", "bathroom", joins="--")},
        {"one": row("living", "bathroom", "storage")},
        {},
    ),
    "open_kitchen": (
        {
            "opening": row("living", "kitchen", joins="o"),
            "by name": row("Flur", "Wohnen/Kochen"),
            "past the hall": row("living", "hall", "kitchen", joins="oo"),
        },
        {
            "door": row("living", "kitchen"),
            "doorway": row("living", "kitchen", joins="n"),
            "open to the hall": row("living", "hall", "kitchen", joins="do"),
        },
        {"doors": _DOORLESS, "kitchen": row("living", "bedroom")},
    ),
    "closed_kitchen": (
        {"door": row("living", "kitchen"), "doorway": row("living", "kitchen", joins="n")},
        {"opening": row("living", "kitchen", joins="o"), "by name": row("Flur", "Wohnküche")},
        {"doors": _DOORLESS, "kitchen": row("hall", "living", "kitchen", joins="d-")},
    ),
    "bedroom_through_room": (
        {
            "bedroom": row("hall", "bedroom", "bedroom"),
            "kitchen": row("living", "kitchen", "bedroom"),
            "living room past the hall": row("hall", "living", "bedroom"),
            "no entrance": row("living", "bedroom", "bedroom", entrance=None),
        },
        {
            "off the hall": row("bedroom", "hall", "bedroom", entrance=1),
            "off the living room that is entered": row("living", "bedroom"),
            "dressing room": row("hall", "storage", "bedroom"),
            "no door at all": row("hall", "living", "bedroom", joins="d-"),
            "only its en-suite": row("hall", "living", "bedroom", "bathroom", joins="d-d"),
            "upstairs": _maisonette("living", "bedroom"),
            "entered": row("bedroom", "bathroom"),
        },
        {"doors": _DOORLESS, "bedrooms": _DOUBTED},
    ),
    "wc_onto_living": (
        {"living": row("Living", "WC"), "kitchen": row("living", "kitchen", "bathroom")},
        {"lobby": row("living", "hall", "bathroom"), "wall": row("hall", "bathroom", "living", joins="d-")},
        {"doors": _DOORLESS},
    ),
    "kitchen_bathroom_wall": (
        {"doorless": _DOORLESS, "door": row("living", "kitchen", "bathroom")},
        {"apart": row("kitchen", "living", "bathroom"), "stacked": _maisonette("kitchen", "bathroom")},
        {},
    ),
    "windowless_rooms": (
        {"bedroom": row("living", "bedroom", windows="s-"), "doorway": row("living", "study", joins="n", windows="s-")},
        {
            "bathroom and kitchen": row("living", "bathroom", "kitchen", windows="s--"),
            "alcove": row("living", "dining", joins="o", windows="s-"),
            "balcony door": build(*_ONTO_BALCONY, windows_known=True),
        },
        {"windows": row("living", "bedroom")},
    ),
    "entrance_level_wc": (
        {"below": _maisonette("bathroom", "living"), "entered above": _maisonette("living", "bathroom", entered=1)},
        {"above": _maisonette("living", "bathroom"), "flat": row("living", "bathroom")},
        {"entrance": _maisonette("bathroom", "living", entered=None)},
    ),
    "entrance_level_bedroom": (
        {"below": _maisonette("bedroom", "living"), "entered above": _maisonette("living", "bedroom", entered=1)},
        {"above": _maisonette("living", "bedroom"), "flat": row("living", "bedroom"), "doubted flat": _DOUBTED},
        {"entrance": _maisonette("bedroom", "living", entered=None), "bedrooms": replace(_maisonette("bedroom", "living"), doubts=("unsure",))},
    ),
}  # fmt: skip
