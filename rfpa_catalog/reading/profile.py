"""An office's own names, layers, units and north, written once in a TOML file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

# What a name may say besides a room type. `gross` is an outline round a whole flat or floor.
NOT_ROOMS = ("shaft", "lift", "void", "roof", "outside", "shared", "gross", "ignore")


@dataclass(frozen=True)
class Profile:
    """How to read an office's files. The default leaves everything to the files.

    Attributes:
        names: A room name, or a pattern with `*`, to its type.
        layers: For `rooms`, `names`, `doors`, `windows`, `walls`, `stairs`, `dwellings` and `ignore`, the
            patterns of the DXF layers that hold them.
        unit: The metres in one drawing unit.
        north: Degrees clockwise from +y.
        palettes: A generative model's name to its colours: `RRGGBB` to what that colour draws.
    """

    names: Mapping[str, str] = field(default_factory=dict)
    layers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    unit: float | None = None
    north: float | None = None
    palettes: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
