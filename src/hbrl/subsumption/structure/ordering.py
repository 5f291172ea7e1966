"""The order of some behaviors whose pairs sum to the most, written so that it compiles.

`values[i, j]` counts when i lies anywhere above j, and `values[i, i]` when i is in the order.
"""

import numpy as np

from hbrl.core.arrays import Floats, Integers
from hbrl.subsumption.structure.assignment import EMPTY

MAX_EXACT = 15
"""The most behaviors whose subsets are all tried."""


def order(values: Floats) -> Integers:
    """Return each layer's behavior, top first, and EMPTY in the layers that are left over."""
    return exact_order(values) if len(values) <= MAX_EXACT else local_order(values)


def exact_order(values: Floats) -> Integers:
    """Solve best(S) = max over i in S of best(S - i) + Σ_{j in S} values[i, j], in O(n·2ⁿ)."""
    count = len(values)
    best, tops = np.zeros(1 << count), np.zeros(1 << count, np.int64)
    sums = np.zeros((1 << count, count))
    winner = 0
    for last in range(count):
        for subset in range(1 << last, 2 << last):
            best[subset] = -np.inf
            for top in range(count):
                sums[subset, top] = sums[subset - (1 << last), top] + values[top, last]
                worth = best[subset ^ (1 << top)] + sums[subset, top]
                if subset >> top & 1 and worth > best[subset]:
                    best[subset], tops[subset] = worth, top
            if best[subset] >= best[winner]:
                winner = subset
    placement = np.full(count, EMPTY)
    for layer in range(count):
        if winner:
            placement[layer] = tops[winner]
            winner ^= 1 << tops[winner]
    return placement


def local_order(values: Floats) -> Integers:
    """Move one behavior at a time to its best layer, or out, until no move gains."""
    count = len(values)
    placement = np.full(count, EMPTY)
    # Rounding could otherwise send two equal orders round in a circle.
    tolerance = 1e-14 * np.abs(values).sum()
    gain = np.inf
    while gain > tolerance:
        gain = 0.0
        for behavior in range(count):
            gain += _move(values, placement, behavior)
    return placement


def _move(values: Floats, placement: Integers, behavior: int) -> float:
    """Take a behavior out, put it back where it adds most unless that is a loss, give the gain."""
    size, was = 0, EMPTY
    worth = values[behavior, behavior]
    for layer in range(len(placement)):
        other, placement[layer] = placement[layer], EMPTY
        if other == behavior:
            was = layer
        elif other != EMPTY:
            placement[size] = other
            worth += values[behavior, other]
            size += 1
    before, after, place = 0.0, 0.0, EMPTY
    for layer in range(size + 1):
        if layer > 0:
            above = placement[layer - 1]
            worth += values[above, behavior] - values[behavior, above]
        if layer == was:
            before = worth
        if worth >= after:
            after, place = worth, layer
    if place != EMPTY:
        for layer in range(size, place, -1):
            placement[layer] = placement[layer - 1]
        placement[place] = behavior
    return after - before
