"""RFP-GED between plans with many like rooms, by branch and bound.

At each step, a lower bound comes from pairing the open rooms of each block of slots as cheaply as their links
to paired rooms and their counts of other links allow. That pairing is also a bijection, so an upper bound.
"""

import numpy as np
from numba import int64, njit

from rfpa_catalog.metrics.assignment import Floats, assign
from rfpa_catalog.metrics.canonical import Indexes
from rfpa_catalog.metrics.forms import DOOR


@njit(cache=True, nogil=True, locals={"depth": int64, "sign": int64})
def branch_and_bound(
    weights: Indexes, slot_ends: Indexes, partners: Indexes, best: int, limit: int, budget: int
) -> tuple[int, int]:
    """The lower and upper bound, which meet unless `limit` or `budget` ends the search.

    Args:
        weights: Each graph's weights between slots.
        slot_ends: Where each slot's block ends. Blocks of one come first, and are taken here as block 0.
        partners: A bijection that costs `best`. It is replaced by any better one.
    """
    n = len(partners)
    slots = np.zeros((2, n), np.int64)  # the first `depth` columns are the pairs made so far
    table = np.zeros((4, n), np.int64)
    guess, owners, blocks, ends = table[0], table[1], table[2], table[3]
    block = 0
    for slot in range(n):
        block += slot_ends[slot] > max(slot + 1, ends[block])
        blocks[slot], ends[block] = block, slot_ends[slot]
        slots[0, slot] = slots[1, slot] = slot
    ends = ends[: block + 1]
    known = np.zeros((n, n), np.int64)  # the cost of each pairing in links to paired rooms
    degrees = np.zeros((2, n, 2 * len(ends)), np.int64)  # links and doors to the open rooms of each block
    for side in range(2):
        for a in range(n):
            for b in range(n):
                degrees[side, a, 2 * blocks[b]] += weights[side, a, b] > 0
                degrees[side, a, 2 * blocks[b] + 1] += weights[side, a, b] == DOOR
    costs = np.zeros((n, n))
    options = np.zeros((n, n))  # at each depth, the bound for each partner that is still to be tried
    floor = paid = depth = 0
    forward = True
    while budget > 0 and floor < min(best, limit + 1):
        if depth >= ends[0]:
            end = ends[blocks[depth]]
            if forward:
                bound = paid + _bound(
                    weights, ends, slots, blocks, depth, known, degrees, costs, owners, guess
                )
                floor = int(np.ceil(bound)) if depth == ends[0] else floor
                for place in range(depth, end):
                    options[depth, slots[1, place]] = bound + costs[0, place - depth]
                options[depth, guess[slots[0, depth]]] -= 0.25  # bounds are in halves: this only breaks a tie
                distance = _distance(weights, guess)
                if distance < best:
                    best = distance
                    for slot in range(n):
                        partners[slot] = guess[slot]
                budget -= n * n
            forward = _take_option(weights[1], slots[1], depth, end, options[depth], min(best - 1, limit))
            if not forward and depth == ends[0]:
                return max(floor, min(best, limit + 1)), best
        sign = 1 if forward else -1
        paid += sign * _pair(weights, slots, blocks, depth if forward else depth - 1, sign, known, degrees)
        depth += sign
    return floor, best


@njit(cache=True, nogil=True)
def _distance(weights: Indexes, partners: Indexes) -> int:
    total = 0
    for a in range(len(partners)):
        for b in range(a):
            total += abs(weights[0, a, b] - weights[1, partners[a], partners[b]])
    return total


@njit(cache=True, nogil=True)
def _pair(
    weights: Indexes, slots: Indexes, blocks: Indexes, depth: int, sign: int, known: Indexes, degrees: Indexes
) -> int:
    """Make the pair at `depth`, or with sign -1 undo it, and return its cost."""
    n = slots.shape[1]
    a, b, block = slots[0, depth], slots[1, depth], blocks[depth]
    for place in range(depth + 1, n):
        for side in range(2):
            slot = slots[side, place]
            weight = weights[side, slot, slots[side, depth]]
            degrees[side, slot, 2 * block] -= sign * (weight > 0)
            degrees[side, slot, 2 * block + 1] -= sign * (weight == DOOR)
        for other in range(depth + 1, n):
            if blocks[place] == blocks[other]:
                ours, theirs = slots[0, place], slots[1, other]
                known[ours, theirs] += sign * abs(weights[0, ours, a] - weights[1, theirs, b])
    return int(known[a, b])


@njit(cache=True, nogil=True)
def _bound(
    weights: Indexes,
    ends: Indexes,
    slots: Indexes,
    blocks: Indexes,
    depth: int,
    known: Indexes,
    degrees: Indexes,
    costs: Floats,
    owners: Indexes,
    guess: Indexes,
) -> float:
    """The least that the open rooms can cost.

    It also moves the room to pair next to `depth`, leaves in the first row of `costs` what each of its
    partners would add, and fills `guess` with the bijection that the bound suggests.
    """
    most, chosen = -1, depth
    for place in range(depth, ends[blocks[depth]]):  # the room that paired rooms say the most about
        links = 0
        for paired in range(depth):
            links += weights[0, slots[0, place], slots[0, paired]]
        if links > most:
            most, chosen = links, place
    slots[0, depth], slots[0, chosen] = slots[0, chosen], slots[0, depth]
    for place in range(depth):
        guess[slots[0, place]] = slots[1, place]
    total = 0.0
    for block in range(len(ends) - 1, blocks[depth] - 1, -1):
        start = max(depth, ends[block - 1])
        size = ends[block] - start
        for row in range(size):
            for column in range(size):
                a, b = slots[0, start + row], slots[1, start + column]
                unmatched = 0
                for count in range(2 * blocks[depth], degrees.shape[2]):
                    unmatched += abs(degrees[0, a, count] - degrees[1, b, count])
                costs[row, column] = known[a, b] + unmatched / 2  # such a link is counted from both ends
        total += assign(costs, size, owners)
        for column in range(size):
            guess[slots[0, start + owners[column]]] = slots[1, start + column]
    return total


@njit(cache=True, nogil=True)
def _take_option(weights: Indexes, slots: Indexes, depth: int, end: int, options: Floats, most: int) -> bool:
    """Move the most promising partner to `depth`, unless none could bring the distance down to `most`.

    Rooms that are linked exactly as it is would give the same distances, and are struck off with it.
    """
    chosen = depth
    for place in range(depth, end):
        if options[slots[place]] < options[slots[chosen]]:
            chosen = place
    partner = slots[chosen]
    if options[partner] > most or depth == len(slots) - 1:
        return False
    slots[depth], slots[chosen] = partner, slots[depth]
    for place in range(depth, end):
        twin = slots[place]
        for other in range(len(slots)):
            if weights[twin, other] != weights[partner, other] and other != twin and other != partner:
                break
        else:
            options[twin] = np.inf
    return True
