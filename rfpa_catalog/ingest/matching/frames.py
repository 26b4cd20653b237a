"""Where a file's drawing lies, so that a retired plan or room is found again after the drawing has moved."""

from __future__ import annotations

import json
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from rfpa_catalog.geometry.motion import UNMOVED, Motion


class Frame(NamedTuple):
    """The coordinates of one revision. A source has its latest one, and a plan that of its last reading.

    Attributes:
        drawing: Names a run of revisions that could each be laid on the one before.
        motion: From the first of those to this one.
        aside: In a plan, the motion from each set-aside room's outline to the plan, by the room's number.
    """

    drawing: str = ""
    motion: Motion = UNMOVED
    aside: Mapping[str, Motion] = MappingProxyType({})

    @classmethod
    def read(cls, text: str | None) -> Frame:
        """The frame that `text` stores."""
        if not text:
            return FIRST
        drawing, motion, aside = json.loads(text)
        return cls(drawing, Motion(*motion), {number: Motion(*each) for number, each in aside.items()})

    def text(self) -> str | None:
        """As it is stored. Nothing is, for a drawing that never moved."""
        aside = {number: motion[:5] for number, motion in self.aside.items()}  # a frame has no scale
        return None if self == FIRST else json.dumps([self.drawing, self.motion[:5], aside])

    def motion_to(self, later: Frame) -> Motion:
        """From these coordinates to later ones of the same drawing."""
        return UNMOVED if self.motion == later.motion else self.motion.inverse().then(later.motion)


FIRST = Frame()
