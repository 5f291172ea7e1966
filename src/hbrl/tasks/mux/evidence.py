"""Change the user's order only as far as windows have shown a reason to.

A search drops a layer that never decided. In a mux that would bury an input, such as docking, just
because it was not needed while the search ran.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from hbrl.core.arrays import Integers
from hbrl.subsumption.structure.search import Structure


class Evidence:
    """For each structure that has run: how often, and whom each input was preferred to."""

    def __init__(self) -> None:
        self._runs: Counter[Structure] = Counter()
        self._beaten: defaultdict[Structure, dict[int, set[int]]] = defaultdict(dict)

    def record(self, structure: Structure, controllers: Integers, rivals: Integers) -> None:
        """Take a window: (ticks,) who controlled, and (ticks, inputs) who might have."""
        self._runs[structure] += 1
        for controller, row in zip(controllers.tolist(), rivals, strict=True):
            if row.any():
                beaten = self._beaten[structure].setdefault(controller, set())
                beaten.update(set(np.flatnonzero(row).tolist()) - {controller})

    def order(self, best: Structure, given: Sequence[int]) -> list[int] | None:
        """Return `given`, with each input raised above those that it beat under `best`.

        None says that `best` has not run, whole or with layers that never decided.
        """
        for structure, _ in self._runs.most_common():
            beaten = self._beaten[structure]
            if best in (structure, tuple(layer for layer in structure if layer in beaten)):
                return raised(given, beaten)
        return None


def raised(given: Sequence[int], beaten: dict[int, set[int]]) -> list[int]:
    """Return an order with each input moved up just far enough to outrank those that it beat."""
    order: list[int] = []

    def place(loser: int) -> None:
        if loser not in order:
            for winner in given:
                if loser in beaten.get(winner, ()):
                    place(winner)
            order.append(loser)

    for each in given:
        place(each)
    return order
