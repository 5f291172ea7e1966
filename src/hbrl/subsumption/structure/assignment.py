"""The assignment problem in which layers may stay empty, written so that it compiles."""

import numpy as np

from hbrl.core.arrays import Floats, Integers

EMPTY = -1
"""The column of a layer that holds no behavior."""


def assign(values: Floats) -> Integers:
    """Give each layer a column of its own, or EMPTY, so that Σ values[layer, column] is largest.

    An empty layer is worth 0, so this is the Hungarian method on max(values, 0), after which the
    negative entries are taken out. It takes O(n³) steps.

    Args:
        values: (layers, columns), finite, with no more layers than columns.
    """
    layers, columns = values.shape
    # The spare last column holds the layer that is looking for a place.
    holders = np.full(columns + 1, EMPTY)
    came_from = np.zeros(columns + 1, np.int64)
    prices = np.zeros(columns + 1)
    for layer in range(layers):
        holders[columns] = layer
        column = _cheapest_path(values, holders, prices, came_from)
        while column != columns:
            holders[column] = holders[came_from[column]]
            column = came_from[column]
    placement = np.full(layers, EMPTY)
    for column in range(columns):
        if holders[column] != EMPTY and values[holders[column], column] >= 0.0:
            placement[holders[column]] = column
    return placement


def _cheapest_path(values: Floats, holders: Integers, prices: Floats, came_from: Integers) -> int:
    """Find the chain of moves to a vacant column that loses least (Dijkstra), and return its end.

    Prices then rise, so that each layer holds a column of its largest value less price.
    """
    columns = values.shape[1]
    losses = np.full(columns, np.inf)
    settled = np.zeros(columns, np.bool_)
    # Even with values that are not finite, every chain then leads back to the spare column.
    came_from[:] = columns
    # Of equally near columns this one goes first, or equal values would cost all O(n³) steps.
    vacant = 0
    while holders[vacant] != EMPTY:
        vacant += 1
    column, base = columns, 0.0
    while True:
        layer, nearest = holders[column], EMPTY
        for other in range(columns):
            if not settled[other]:
                loss = base + prices[other] - max(values[layer, other], 0.0)
                if loss < losses[other]:
                    losses[other], came_from[other] = loss, column
                if nearest == EMPTY or losses[other] < losses[nearest]:
                    nearest = other
        column = vacant if losses[vacant] <= losses[nearest] else nearest
        if holders[column] == EMPTY:
            break
        settled[column] = True
        base = losses[column] + max(values[holders[column], column], 0.0) - prices[column]
    for other in range(columns):
        if settled[other]:
            prices[other] += losses[column] - losses[other]
    return column
