"""Structures as the learner sees them: who wins, in each pair of behaviors that ever compete.

A structure is held as *ranks*, one for each behavior from 0 at the top, and a last one for the end
of the structure. Behaviors that rank after the end are left out. To drop a layer is thus to move it
past the end, and one kind of move serves to reorder, to drop and to add.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from hbrl.core.arrays import Floats, Integers
from hbrl.core.experience import NOBODY
from hbrl.core.packing import pack, unpack
from hbrl.subsumption.optimizer import SearchSpace
from hbrl.subsumption.structure.moves import with_untested
from hbrl.subsumption.trials import Outcomes

Flags = NDArray[np.bool_]

AGAIN = 0.3
"""How often a move is followed by another, which gets past a ridge that no one move crosses."""
DROP = 2.0
"""How much likelier a behavior is to pass the end than to pass a given rival."""


def ranks_of(structures: Integers) -> Floats:
    """Turn rows of `Trials.structures` into rows of ranks."""
    count, behaviors = structures.shape
    keys = np.full((count, behaviors + 1), behaviors + 1)
    np.put_along_axis(keys, structures, np.arange(behaviors), axis=1)
    keys[:, -1] = behaviors
    return renumbered(keys)


def structures_of(ranks: Floats) -> Integers:
    """Turn rows of ranks into rows of `Trials.structures`."""
    listed = np.arange(ranks.shape[1]) < ranks[:, -1:]
    return np.where(listed, ranks.argsort(axis=1), NOBODY)[:, :-1]


class Orders:
    """What the episodes' logs say about which changes to a structure can alter a command."""

    def __init__(self, space: SearchSpace) -> None:
        self._start, self._end = space.start.structure, len(space.task.behaviors)
        padded = np.full((1, self._end), NOBODY)
        padded[0, : len(self._start)] = self._start
        self.start = ranks_of(padded)
        """The start's ranks, as one row."""
        self._pinned = space.pinned
        self._free = np.full(self._end + 1, space.reorder)
        self._free[list(space.pinned)] = False
        self._met = np.zeros((self._end + 1, self._end + 1), bool)
        """[i, j]: whether j has been active while i, or in the last row nobody, had control."""
        self._rested = np.zeros(self._end + 1, bool)
        """Whether each behavior has ever been inactive."""
        self._find_pairs()

    def observe(self, outcomes: Outcomes) -> None:
        """Take the logs of some episodes."""
        bits = 1 << np.arange(self._end)
        self._met[:, :-1] |= np.bitwise_or.reduce(outcomes.active)[:, None] & bits != 0
        # A behavior has rested if it was never active under some controller.
        missing = np.bitwise_or.reduce(~outcomes.active[outcomes.controlled > 0])
        self._rested[:-1] |= missing & bits != 0
        self._find_pairs()

    def acting(self, ranks: Floats) -> Flags:
        """Say which behaviors can have control: not those left out, hidden or never active."""
        acting: Flags = (ranks <= self._floor(ranks)) & self._met.any(axis=0)
        return acting[:, :-1]

    def features(self, ranks: Floats) -> Floats:
        """Give each pair (i, j) +½ if i would win, -½ if j would, and 0 if neither can act."""
        floor, (first, second) = self._floor(ranks), self.pairs
        seen = np.minimum(ranks, floor + 0.5)
        seen[:, -1] = floor[:, 0] + 0.25
        features: Floats = 0.5 * np.sign(seen[:, second] - seen[:, first])
        return features

    def moved(self, ranks: Floats, random: np.random.Generator) -> Floats:
        """In each row, move one behavior of a random pair to just the other side of the other."""
        ranks, (first, second) = ranks.copy(), self.pairs
        chances = np.cumsum(np.where(second == self._end, DROP, 1.0))
        rows = np.arange(len(ranks) if len(first) else 0)
        while len(rows):
            picks, sides, repeats = random.random((3, len(rows)))
            pair = chances.searchsorted(picks * chances[-1])
            one, other = first[pair], second[pair]
            swap = (sides < 0.5) & (other != self._end)
            mover, passed = np.where(swap, other, one), np.where(swap, one, other)
            ranks[rows] = _passing(ranks[rows], mover, passed)
            rows = rows[repeats < AGAIN]
        return ranks

    def undone(self, ranks: Floats) -> Floats:
        """List the moves from one row that put back a pair, or a behavior, as the start has it."""
        own, start = self.features(np.vstack([ranks, self.start]))
        first, second = (each[own != start] for each in self.pairs)
        swap = second != self._end
        movers, passed = np.append(first, second[swap]), np.append(second, first[swap])
        return _passing(np.tile(ranks, (len(movers), 1)), movers, passed)

    def shuffled(self, count: int, random: np.random.Generator) -> Floats:
        """Return some rows in which all the behaviors follow the pinned ones in a random order."""
        keys = np.where(self._free, self._end + random.random((count, self._end + 1)), self.start)
        keys[:, -1] = np.inf
        return renumbered(keys)

    def untested(self) -> list[int]:
        """Return the start's layers that have never been active."""
        return [layer for layer in self._start if not self._met[:, layer].any()]

    def tidied(self, ranks: Floats) -> tuple[int, ...]:
        """Return one row's structure, with the layers that played no part as the start has them.

        Those that the start hides under a layer that is always active stay at the bottom, and
        those that were never active keep their rank.
        """
        acts, acted = self.acting(np.vstack([ranks, self.start]))
        listed = ranks.argsort()[: int(ranks[-1])].tolist()
        layers = [each for each in listed if acts[each] or each in self._pinned]
        if self._floor(ranks[None]) < ranks[-1]:
            layers += [each for each in self._start if not acted[each] and each not in layers]
        return with_untested(layers, self._start, self.untested())

    def state(self) -> dict[str, Any]:
        """Return what the logs have shown."""
        return {"met": pack(self._met), "rested": pack(self._rested)}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""
        self._met = unpack(state["met"], self._met)
        self._rested = unpack(state["rested"], self._rested)
        self._find_pairs()

    def _floor(self, ranks: Floats) -> Floats:
        """Return the rank of the first layer that is always active, or else of the end."""
        floor: Floats = np.where(self._rested, np.inf, ranks).min(axis=1, keepdims=True)
        return floor

    def _find_pairs(self) -> None:
        """Pair the behaviors that have been active together, and each active one with the end."""
        rivals = self._met | self._met.T
        rivals[:, -1] = self._met.any(axis=0)
        self.pairs = np.nonzero(np.triu(rivals & self._free & self._free[:, None], 1))


def _passing(ranks: Floats, movers: Integers, passed: Integers) -> Floats:
    """In each row, put one behavior just on the other side of another, or of the end."""
    rows, keys = np.arange(len(ranks)), ranks.copy()
    target = ranks[rows, passed]
    keys[rows, movers] = target + 0.5 * np.sign(target - ranks[rows, movers])
    return renumbered(keys)


def renumbered(keys: NDArray[Any]) -> Floats:
    """Turn each row of sorting keys into ranks."""
    return keys.argsort(axis=1, kind="stable").argsort(axis=1).astype(float)
