"""Reads a made-up format: the line `BOXES`, then `name; x0; y0; x1; y1` in metres for each room or door."""

from collections.abc import Iterator
from pathlib import Path

from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.layout import Gap, Layout, Space
from rfpa_catalog.reading.profile import Profile

SUFFIXES = (".boxes",)


def recognizes(path: Path, head: bytes) -> bool:
    return head.startswith(b"BOXES")


def read(path: Path, profile: Profile) -> Iterator[Layout]:
    from shapely import box

    spaces, gaps = [], []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines()[1:], 2):
        name, *corners = line.split(";")
        try:
            shape = box(*map(float, corners))
        except (TypeError, ValueError) as error:
            raise UnreadableError(f"line {number} is not `name; x0; y0; x1; y1`") from error
        if name == "door":
            gaps.append(Gap("door", shape))
        else:
            spaces.append(Space(name, shape))
    yield Layout(spaces, gaps, north_source="unknown")
