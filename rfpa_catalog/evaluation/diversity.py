"""Step 4: the mean RFP-IoU of the plans that share a location category."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rfpa_catalog.metrics.canonical import Indexes
from rfpa_catalog.metrics.iou import Shapes
from rfpa_catalog.plan import Plan

BLOCK = 2**17  # pairs in memory at a time


class Likeness(NamedTuple):
    """The mean RFP-IoU over all pairs within groups, and within each group that has a pair."""

    pairs: int
    mean: float | None
    means: dict[str, float]


def likeness(groups: Mapping[str, Sequence[Plan]]) -> Likeness:
    """Score every pair within each group, on all cores. Memory grows with the plans, not with the pairs."""
    paired = {key: plans for key, plans in groups.items() if len(plans) > 1}
    if not paired:
        return Likeness(0, None, {})
    sizes = np.array([len(plans) for plans in paired.values()], np.int64)
    group_of = np.repeat(np.arange(len(sizes)), sizes)
    shapes = Shapes([plan for plans in paired.values() for plan in plans])
    sums = np.zeros(len(sizes))
    for first, second in _pairs(sizes):
        sums += np.bincount(group_of[first], shapes.rfp_iou(first, second), len(sizes))
    counts = sizes * (sizes - 1) // 2
    means = dict(zip(paired, (sums / counts).tolist(), strict=True))
    return Likeness(int(counts.sum()), float(sums.sum() / counts.sum()), means)


def _pairs(sizes: Indexes) -> Iterator[tuple[Indexes, Indexes]]:
    """Blocks of the pairs within groups that lie end to end: each plan with the later ones of its group."""
    group_ends = np.repeat(sizes.cumsum(), sizes)
    pair_ends = (group_ends - np.arange(len(group_ends)) - 1).cumsum()
    for start in range(0, pair_ends[-1], BLOCK):
        numbers = np.arange(start, min(start + BLOCK, pair_ends[-1]))
        first = np.searchsorted(pair_ends, numbers, side="right")
        yield first, group_ends[first] - (pair_ends[first] - numbers)
