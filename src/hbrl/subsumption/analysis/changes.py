"""The small changes to a policy that tell what each of its parts is worth."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import Literal, NamedTuple

import numpy as np

from hbrl.core.task import Task
from hbrl.subsumption.analysis.tally import ControlTally
from hbrl.subsumption.policy import Policy

Kind = Literal["drop", "swap", "move", "put back"]


class Change(NamedTuple):
    """A policy that differs from another in one respect."""

    kind: Kind
    names: list[str]
    """The behaviors or the constant that it concerns. Of two behaviors, the first now wins."""
    words: str
    policy: Policy


def drops(task: Task, policy: Policy) -> Iterator[Change]:
    """Leave out each layer."""
    for place, name in enumerate(task.names(policy.structure)):
        changed = policy._replace(structure=np.delete(policy.structure, place))
        yield Change("drop", [name], f"drop {name}", changed)


def swaps(task: Task, policy: Policy) -> Iterator[Change]:
    """Exchange each layer with the next one down."""
    for place, (upper, lower) in enumerate(pairwise(task.names(policy.structure))):
        changed = _moved(policy, place, place + 1)
        yield Change("swap", [lower, upper], f"swap {upper} and {lower}", changed)


def moves(task: Task, policy: Policy, tally: ControlTally, pinned: int) -> Iterator[Change]:
    """Let each layer win over one that has overruled it from further up than the next place.

    No other move of one layer could change a decision. The top `pinned` layers stay, and one that
    is always active passes none, which would only drop that one.
    """
    layers, names = policy.structure, task.names(policy.structure)
    for high, low in combinations(range(pinned, len(layers)), 2):
        rivals = tally.overruled[layers[high], layers[low]]
        if low > high + 1 and rivals and tally.active[layers[low]] < tally.ticks:
            upper, lower = names[high], names[low]
            up, down = _moved(policy, low, high), _moved(policy, high, low)
            yield Change("move", [lower, upper], f"move {lower} above {upper}", up)
            yield Change("move", [lower, upper], f"move {upper} below {lower}", down)


def resets(task: Task, policy: Policy) -> Iterator[Change]:
    """Give each tuned constant its declared value."""
    for place, (each, value) in enumerate(zip(task.tunables, policy.tuned, strict=True)):
        if value != each.value:
            tuned = policy.tuned.copy()
            tuned[place] = each.value
            words = f"put {each.name} back from {value:g} to {each.value:g}"
            yield Change("put back", [each.name], words, policy._replace(tuned=tuned))


def touches(change: Change, names: Sequence[str]) -> bool:
    """Tell whether a change drops or moves one of these layers."""
    return change.kind != "put back" and not set(change.names).isdisjoint(names)


def _moved(policy: Policy, place: int, to: int) -> Policy:
    rest = np.delete(policy.structure, place)
    return policy._replace(structure=np.insert(rest, to, policy.structure[place]))
