"""ResPlan: a pickled list of plans, each a dict of shapes by what they are."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rfpa_catalog.errors import OtherFormatError, UnreadableError
from rfpa_catalog.layout import Gap, Layout, Space
from rfpa_catalog.plan import OpeningKind
from rfpa_loaders.resplan.unpickling import Number, Shape, load

if TYPE_CHECKING:
    from rfpa_catalog.reading.profile import Profile

ORDER = 10
SLIVER = 0.15  # m: living rooms trail strips narrower than this round their neighbours
SMALLEST_ROOM = 0.3  # m²
OPEN_WITHIN = 0.1  # m: half a wall
NOMINAL_AREA = 100.0  # m², for a plan that states none

_ROOMS = {
    "living": "living",
    "bedroom": "bedroom",
    "bathroom": "bathroom",
    "kitchen": "kitchen",
    "balcony": "balcony",
    "balacony": "balcony",
    "veranda": "balcony",
    "stair": "stair",
    "storage": "storage",
}
_OPENINGS: dict[str, OpeningKind] = {"door": "door", "front_door": "entrance", "window": "window"}


def recognizes(path: Path, head: bytes) -> bool:
    """Whether it is a pickle with the data set's keys."""
    return head[:2] in (b"\x80\3", b"\x80\4", b"\x80\5") and any(
        key.encode() in head for key in (*_ROOMS, "inner")
    )


def read(path: Path, profile: Profile) -> Iterator[Layout]:
    """A layout for each plan, named by its `id`."""
    content = load(path)
    plans = content if isinstance(content, list) else [content]
    if not any(
        isinstance(plan, dict) and any(isinstance(plan.get(k), Shape) for k in _ROOMS) for plan in plans
    ):
        raise OtherFormatError("it is a pickle, but not of ResPlan's plans")
    seen: Counter[str] = Counter()
    for index, plan in enumerate(plans):
        fields = plan if isinstance(plan, dict) else {}
        key = _plain(fields.get("id"))
        name = str(index if key is None else key).removesuffix(".0")
        seen[name] += 1
        name += f"-{seen[name]}" if seen[name] > 1 else ""
        try:
            yield _layout(name, fields)
        except UnreadableError as error:
            yield Layout((), name=name, error=str(error))


def _layout(name: str, plan: dict[str, Any]) -> Layout:
    import shapely

    drawn = {key: _parts(plan, key) for key in (*_ROOMS, *_OPENINGS, "inner")}
    inner = sum(part.area for part in drawn["inner"])
    extent = inner or sum(part.area for key in _ROOMS for part in drawn[key])
    if not 0 < extent < math.inf:
        raise UnreadableError("it has no rooms")
    area = _plain(plan.get("area"))
    stated = area if inner and isinstance(area, int | float) and 5 <= area <= 5000 else None
    scale = math.sqrt((stated or NOMINAL_AREA) / extent)
    metres = {key: shapely.transform(parts, lambda points: points * scale) for key, parts in drawn.items()}

    spaces = []
    for key, room_type in _ROOMS.items():
        core = shapely.buffer(metres[key], -SLIVER / 2, join_style="mitre")
        rooms = shapely.get_parts(shapely.buffer(core, SLIVER / 2, join_style="mitre"))
        title = "Balcony" if key == "balacony" else key.capitalize()
        spaces += [Space(title, room, room_type) for room in rooms if room.area >= SMALLEST_ROOM]
    gaps = [Gap(kind, part) for key, kind in _OPENINGS.items() for part in metres[key]]
    origins = {"units": "the plan's stated area" if stated else "unknown", "north": "+y, by convention"}
    return Layout(spaces, gaps, name=name, open_within=OPEN_WITHIN, scaled=bool(stated), origins=origins)


def _parts(plan: dict[str, Any], key: str) -> Any:
    """An array of the single shapes under a key."""
    import shapely

    value = plan.get(key)
    shapes = [each for each in (value if isinstance(value, list | tuple) else [value]) if each is not None]
    try:
        parts = shapely.get_parts(shapely.from_wkb([each.wkb for each in shapes] or [None]))
    except (AttributeError, NotImplementedError, TypeError, ValueError, shapely.errors.ShapelyError) as error:
        raise UnreadableError(f"its {key!r} is not a shape that can be read") from error
    return parts[~shapely.is_empty(parts)]


def _plain(value: object) -> str | int | float | None:
    value = getattr(value, "value", None) if isinstance(value, Number) else value
    return value if isinstance(value, str | int | float) else None
