"""A plan in each of its eight orientations: the four quarter turns and their mirror images."""

from dataclasses import replace
from typing import NamedTuple

import shapely

from rfpa_catalog.plan import Plan


class Orientation(NamedTuple):
    """East and west are swapped if `mirrored`, and then the plan is turned anticlockwise."""

    mirrored: bool = False
    quarter_turns: int = 0

    @property
    def words(self) -> str:
        """`mirrored and turned 90° clockwise`; empty for a plan that is left as it is."""
        turn = ("", "turned 90° anticlockwise", "turned 180°", "turned 90° clockwise")[self.quarter_turns]
        return " and ".join(filter(None, ["mirrored" * self.mirrored, turn]))


def orientations(plan: Plan) -> dict[Orientation, Plan]:
    """The plan in each orientation, unchanged first.

    This is ours: the paper compares plans only as they lie. Turning the plan is done by turning its north.

    >>> from rfpa_catalog.metrics.sample import sample_plan
    >>> orientations(sample_plan())[Orientation(mirrored=True, quarter_turns=1)].north
    90.0
    """
    polygons = shapely.transform([room.polygon for room in plan.rooms], lambda points: points * (-1, 1))
    rooms = tuple(
        room._replace(polygon=polygon, outlook=tuple((-way % 360, length) for way, length in room.outlook))
        for room, polygon in zip(plan.rooms, polygons, strict=True)
    )
    openings = tuple(  # their ends swap, so that each has its room on the same hand
        each._replace(start=(-each.end[0], each.end[1]), end=(-each.start[0], each.start[1]))
        for each in plan.openings
    )
    images = {False: plan, True: replace(plan, rooms=rooms, openings=openings, north=-plan.north)}
    return {
        Orientation(mirrored, turns): replace(image, north=image.north + 90 * turns)
        for mirrored, image in images.items()
        for turns in range(4)
    }
