"""Where the race's challengers come from: sketches from nothing, and changes to an entrant."""

from bisect import bisect_right
from collections import deque
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.experience import NO_ACTION, NOBODY, Experience
from hbrl.subsumption.structure.search import Structure
from hbrl.subsumption.structure.standings import Entrant

PROMOTE, DROP = range(2)
DROPS = 0.45
"""The share of moves that drop a layer."""
AGAIN = 0.5
"""How often a move is followed by another, which gets past a ridge that no one move crosses."""
PEERS = 60
"""How many of the latest challengers a new one is compared with."""


class Challenger(NamedTuple):
    """A structure to try."""

    structure: Structure
    moves: tuple[tuple[int, int], ...] = ()
    """What made it: PROMOTE or DROP, and the behavior's place among the free ones."""


class Moves:
    """Draws challengers, and learns which behaviors are worth promoting and which dropping."""

    def __init__(self, free: tuple[int, ...]) -> None:
        self._free = free
        self._activity = np.zeros(len(free))
        # One success in two tries is Laplace's prior.
        self._successes, self._tries = np.ones((2, len(free))), np.full((2, len(free)), 2.0)
        self._peers: deque[float] = deque(maxlen=PEERS)

    def sketch(self, random: np.random.Generator) -> Challenger:
        """Put two to four behaviors above one that is often active.

        A longer order would mostly hide its lower layers, or hold one that spoils the rest.
        """
        layers = random.permutation(self._free).tolist()
        if not self._activity.any():
            return Challenger(tuple(layers))
        bottom = self._free[_pick(random, (self._activity**3).tolist())]
        layers.remove(bottom)
        return Challenger((*layers[: random.integers(2, 5)], bottom))

    def change(self, parent: Entrant, random: np.random.Generator) -> Challenger:
        """Drop a layer that decided, or promote a rival to just above a layer that it lost to.

        A behavior's chance is as the square of its mean success in that move.
        """
        layers, moves = list(parent.essence), []
        weights = ((self._successes / self._tries) ** 2).tolist()
        lost_to = _lost_to(self._free, tuple(parent.seen.items()))
        rivals = [column for column, deciders in enumerate(lost_to) if deciders]
        while layers or rivals:
            if layers and (not rivals or random.random() < DROPS):
                columns = [self._free.index(layer) for layer in layers]
                place = _pick(random, map(weights[DROP].__getitem__, columns))
                moves.append((DROP, columns[place]))
                del layers[place]
            else:
                column = rivals[_pick(random, map(weights[PROMOTE].__getitem__, rivals))]
                decider = lost_to[column][random.integers(len(lost_to[column]))]
                moves.append((PROMOTE, column))
                layers = _promoted(layers, self._free[column], decider, random)
            if random.random() >= AGAIN:
                break
        return Challenger(tuple(layers), tuple(moves))

    def observe(self, experience: Experience) -> None:
        """Note how often each behavior was active."""
        counts = np.einsum("trb->b", experience.choices != NO_ACTION, dtype=np.int64)
        self._activity += counts[list(self._free)] / experience.rewards.size

    def ever_active(self) -> set[int]:
        """Return the free behaviors that have been active in some episode."""
        return {self._free[column] for column in np.flatnonzero(self._activity)}

    def judge(self, challenger: Challenger, reward: float) -> None:
        """Give a challenger's moves the success q⁴, where q is the share of its peers that it beat.

        That is its chance of beating four of them. Places are won too seldom to learn from.
        """
        success = (sum(peer < reward for peer in self._peers) / max(1, len(self._peers))) ** 4
        self._peers.append(reward)
        for move in challenger.moves:
            self._tries[move] += 1
            self._successes[move] += success

    def state(self) -> dict[str, Any]:
        """Return the counts, and the peers' rewards."""
        counts = {name: table.tolist() for name, table in self._tables().items()}
        return counts | {"peers": list(self._peers)}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from saved counts."""
        for name, table in self._tables().items():
            table[:] = np.asarray_chkfinite(state[name], float).reshape(table.shape)
        if (self._successes < 1).any() or (self._tries < 1).any() or (self._activity < 0).any():
            raise ValueError("a count is too small")
        self._peers = deque(map(float, state["peers"]), PEERS)

    def renew(self) -> None:
        """Forget the peers, whose rewards are another run's."""
        self._peers.clear()

    def _tables(self) -> dict[str, Floats]:
        return {"activity": self._activity, "successes": self._successes, "tries": self._tries}


@lru_cache(maxsize=128)
def _lost_to(free: tuple[int, ...], seen: tuple[tuple[int, int], ...]) -> list[list[int]]:
    """List the deciders that each free behavior was a rival of, from a footprint's items."""
    return [[decider for decider, rivals in seen if rivals >> behavior & 1] for behavior in free]


def _promoted(layers: list[int], rival: int, over: int, random: np.random.Generator) -> list[int]:
    rest = [layer for layer in layers if layer != rival]
    order = [*rest, NOBODY]
    # An earlier move may have dropped the layer that it lost to.
    rest.insert(order.index(over) if over in order else random.integers(len(order)), rival)
    return rest


def _pick(random: np.random.Generator, weights: Iterable[float]) -> int:
    *bounds, total = accumulate(weights)
    return bisect_right(bounds, random.random() * total)


def with_untested(
    learned: Sequence[int], start: Sequence[int], untested: Container[int]
) -> tuple[int, ...]:
    """Put the untested layers back, each as high as it was, and above all that it outranked.

    Args:
        learned: The layers that learning chose, top first.
        start: The structure that it began with.
        untested: The behaviors that were never active.
    """
    layers, highest = [layer for layer in learned if layer not in untested], 0
    for place, layer in enumerate(start):
        if layer in untested:
            outranked = (layers.index(each) for each in start[place + 1 :] if each in layers)
            layers.insert(max(highest, min([place, *outranked])), layer)
            highest = layers.index(layer) + 1
    return tuple(layers)
