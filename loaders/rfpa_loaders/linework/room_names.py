"""Where a room's name stands, and what size of room it calls for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rfpa_catalog.geometry.arrays import Floats

PRIVATE = ("bedroom", "bathroom", "room")  # the uses that have walls all round and a door
INDOORS = (*PRIVATE, "living", "dining", "kitchen", "study")
OPEN_AIR = ("balcony", "outside", "roof")
_USUAL_AREAS = {  # m², the least and the most
    "living": (8.0, 70.0),
    "bedroom": (6.0, 35.0),
    "room": (5.0, 40.0),
    "bathroom": (1.0, 12.0),
    "kitchen": (3.0, 40.0),
    "dining": (5.0, 60.0),
    "study": (4.0, 35.0),
    "storage": (0.7, 20.0),
    "balcony": (1.0, 40.0),
}
_ANY_AREA = (1.0, 60.0)
_OFF_STAMP, _OFF_USUAL = 0.3, 0.5  # logarithms of the ratio at which a size fits only by a third


class RoomName(NamedTuple):
    """A room's name where it is written, in metres.

    Attributes:
        use: One of `profile.USES`, where the name is recognised.
        area: Its stamp or written size, in m².
    """

    x: float
    y: float
    name: str
    use: str | None = None
    area: float | None = None


def places_of(names: Sequence[RoomName]) -> Floats:
    return np.array([name[:2] for name in names], float).reshape(-1, 2)


def has_several_homes(names: Sequence[RoomName]) -> bool:
    """Whether a floor has the kitchens, or the living rooms and bathrooms, of more than one home."""
    uses = Counter(name.use for name in names)
    return uses["kitchen"] > 1 or min(uses["living"], uses["bathroom"]) > 2


def least_area(name: RoomName) -> float:
    """The m² under which a room is too small for its name."""
    return 0.7 * (name.area or _USUAL_AREAS.get(name.use or "", _ANY_AREA)[0])


def size_fit(names: Sequence[RoomName], areas: Floats) -> Floats:
    """From 0 to 1, how well each area suits its name's use and stamp. The last axis runs over the names."""
    least, most = np.array([_USUAL_AREAS.get(name.use or "", _ANY_AREA) for name in names]).T
    stamps = np.array([name.area or np.nan for name in names])
    areas = np.maximum(areas, 0.01)
    usual = np.exp(-((np.log(areas / np.clip(areas, least, most)) / _OFF_USUAL) ** 2))
    stamped = np.exp(-((np.log(areas / stamps) / _OFF_STAMP) ** 2))
    return np.asarray(np.where(np.isnan(stamps), usual, (usual + stamped) / 2))
