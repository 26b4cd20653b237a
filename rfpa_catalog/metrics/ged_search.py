"""The search behind RFP-GED, over the bijections that preserve type.

Both graphs are laid into the same slots, a block of slots for each type, padded with unlinked rooms. Types
that leave no choice come first. Where there are few bijections, as between most flats, each is
followed until it costs more than the best so far. Otherwise `ged_bounds` searches with a stronger bound.
"""

import numpy as np
from numba import njit

from rfpa_catalog.metrics.canonical import Indexes, Weights
from rfpa_catalog.metrics.forms import LETTERS
from rfpa_catalog.metrics.ged_bounds import branch_and_bound

_TYPES = len(LETTERS)
_TYPE_OF = np.array([LETTERS.find(chr(code)) for code in range(128)])
_FEW_BIJECTIONS = 600

# The rows of the table that a search works in.
OURS, THEIRS, PARTNER = (
    0,
    1,
    2,
)  # each graph's room in each slot, or -1; the best partner of each of our slots
_START, _END, _TRIAL, _PAID = 3, 4, 5, 6  # each slot's block; the bijection on trial, and its cost so far


@njit(cache=True, nogil=True)
def search_pairs(
    text: Weights, starts: Indexes, pairs: Indexes, limit: int, budget: int, reverse: bool, bounds: Indexes
) -> Indexes:
    """Fill each row of `bounds` with the lower and upper bound for that pair of forms.

    Args:
        text: Holds graph forms, which begin at `starts`.
        limit: A distance above this need not be found exactly.
        budget: The work allowed. With none, the upper bound is for the rooms in their forms' order.
        reverse: Search the types last to first.

    Returns:
        The last pair's table, whose rows `OURS`, `THEIRS` and `PARTNER` give the best bijection found.
    """
    counts = np.zeros((2, _TYPES + 1), np.int64)
    table, weights = np.zeros((_PAID + 1, 0), np.int64), np.zeros((2, 0, 0), np.int64)
    for row in range(len(pairs)):
        first, second = starts[pairs[row, 0]], starts[pairs[row, 1]]
        n = _count_rooms(text, first, second, counts)
        if n > table.shape[1]:
            table, weights = np.zeros((_PAID + 1, n), np.int64), np.zeros((2, n, n), np.int64)
        bijections = _lay_out(counts, reverse, table)
        lower = upper = _read_weights(text, first, second, counts, table, n, weights)
        if upper and bijections > 1:
            if budget == 0:
                lower = 0
            elif bijections <= _FEW_BIJECTIONS:
                lower = upper = _try_each(weights, table, n, upper)
            else:
                ends, partners = table[_END, :n], table[PARTNER, :n]
                lower, upper = branch_and_bound(weights, ends, partners, upper, limit, budget)
        bounds[row, 0], bounds[row, 1] = lower, upper
    return table


@njit(cache=True, nogil=True)
def _count_rooms(text: Weights, first: int, second: int, counts: Indexes) -> int:
    """Fill `counts` with how many rooms of each form come before each type, and count the slots."""
    for side in range(2):
        for kind in range(_TYPES + 1):
            counts[side, kind] = 0
        at = second if side else first
        while text[at] != ord(":"):
            counts[side, _TYPE_OF[text[at]] + 1] += 1
            at += 1
    slots = 0
    for kind in range(1, _TYPES + 1):
        slots += max(counts[0, kind], counts[1, kind])
        counts[0, kind] += counts[0, kind - 1]
        counts[1, kind] += counts[1, kind - 1]
    return slots


@njit(cache=True, nogil=True)
def _lay_out(counts: Indexes, reverse: bool, table: Indexes) -> float:
    """Give each room its slot and each slot its block, and count the bijections."""
    slot, bijections = 0, 1.0
    for turn in range(2 * _TYPES):  # once round for the types with one slot, and again for the others
        kind = _TYPES - 1 - turn % _TYPES if reverse else turn % _TYPES
        size = max(counts[0, kind + 1] - counts[0, kind], counts[1, kind + 1] - counts[1, kind])
        for place in range(size if (size > 1) == (turn >= _TYPES) else 0):
            for side in (OURS, THEIRS):
                room = counts[side, kind] + place
                table[side, slot] = room if room < counts[side, kind + 1] else -1
            table[_START, slot], table[_END, slot] = slot - place, slot - place + size
            table[PARTNER, slot] = slot
            slot, bijections = slot + 1, bijections * (place + 1)
    return bijections


@njit(cache=True, nogil=True)
def _read_weights(
    text: Weights, first: int, second: int, counts: Indexes, table: Indexes, n: int, weights: Indexes
) -> int:
    """Fill `weights` with each graph's weights between slots, and sum their differences."""
    distance = 0
    for a in range(n):
        for b in range(a):
            for side in (OURS, THEIRS):
                high, low = max(table[side, a], table[side, b]), min(table[side, a], table[side, b])
                digit = (
                    (second if side else first) + counts[side, _TYPES] + 1 + (high * (high - 1) >> 1) + low
                )
                weights[side, a, b] = weights[side, b, a] = text[digit] - ord("0") if low >= 0 else 0
            distance += abs(weights[OURS, a, b] - weights[THEIRS, a, b])
    return distance


@njit(cache=True, nogil=True)
def _try_each(weights: Indexes, table: Indexes, n: int, best: int) -> int:
    """Follow each bijection slot by slot, and leave it as soon as it costs as much as the best."""
    slot = taken = 0  # a bit for each partner in use
    partner = table[_START, 0]
    while True:
        if partner == table[_END, slot]:
            if slot == 0:
                return best
            slot -= 1
            partner = table[_TRIAL, slot]
            taken ^= 1 << partner
        elif not taken >> partner & 1:
            cost = table[_PAID, slot]
            for earlier in range(slot):
                cost += abs(weights[OURS, slot, earlier] - weights[THEIRS, partner, table[_TRIAL, earlier]])
            if cost < best:
                table[_TRIAL, slot] = partner
                if slot < n - 1:
                    slot, taken = slot + 1, taken | 1 << partner
                    table[_PAID, slot], partner = cost, table[_START, slot]
                    continue
                best = cost
                for each in range(n):
                    table[PARTNER, each] = table[_TRIAL, each]
        partner += 1
