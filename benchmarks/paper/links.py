"""Table 2: how many links each type of room has, which is what the paper's search order rests on."""

from collections import Counter

from benchmarks.paper.tables import Table
from rfpa_catalog.metrics.program import PAPER_TYPES
from rfpa_catalog.plan import Plan

PAPER = ("5.25", "2.81", "2.63", "2.11", "1.70")


def table_2(plans: list[Plan]) -> Table:
    rooms = Counter(room.type for plan in plans for room in plan.rooms)
    ends = Counter(plan.rooms[end].type for plan in plans for link in plan.links for end in (link.a, link.b))
    ours = [f"{ends[each] / rooms[each]:.2f}" if rooms[each] else "-" for each in PAPER_TYPES]
    return [["", *PAPER_TYPES], ["Ours", *ours], ["Paper", *PAPER]]
