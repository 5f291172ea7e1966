"""A champion that began as the user's design, and departs from it only on evidence."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hbrl.core.arrays import Floats, Integers
from hbrl.core.experience import NOBODY
from hbrl.core.verdict import Difference
from hbrl.subsumption.ranks import at_its_rank

CONFIDENCE = 0.99
"""Of the one-sided t-test that a challenger must pass."""
MAX_PARTS = 32
"""The most groups in which a winner's changed rows are tried out."""


class Team(NamedTuple):
    """A whole controller, as one row of `Lives.choices` and one of `Results.structures`."""

    choices: Integers
    structure: Integers


Rewards = Callable[[Team], Floats]
"""Gives a team's rewards, always from the same fresh starts."""


def layers_of(structure: Integers) -> tuple[int, ...]:
    """Return a team's layers, without the NOBODY that follows them."""
    return tuple(structure[structure != NOBODY].tolist())


def padded(layers: Sequence[int] | Integers, behaviors: int) -> Integers:
    """Undo `layers_of`, for a task with this many behaviors."""
    structure = np.full(behaviors, NOBODY)
    structure[: len(layers)] = layers
    return structure


def defended(champion: Team, challenger: Team, start: Team, rewards: Rewards) -> Team:
    """Return the champion, unless the challenger surely earns more.

    A winner then gives up each of its differences from the start that earns it nothing. So a layer
    that never acts goes back to its rank, and a state that is never met goes back to its rule.

    Args:
        champion: The best team so far.
        challenger: The team that has just done better, perhaps by luck.
        start: The user's design.
        rewards: Its starts must be new to both teams.
    """
    earned = rewards(challenger)
    gain = Difference.of(earned - rewards(champion))
    if not gain.mean > gain.margin(CONFIDENCE):
        return champion
    for undo in _ways_back(challenger, start):
        plainer = undo(challenger)
        if not is_same(plainer, challenger) and (now := rewards(plainer)).mean() >= earned.mean():
            challenger, earned = plainer, now
    return challenger


def is_same(one: Team, other: Team) -> bool:
    """Whether two teams have the same tables and structure."""
    return all(map(np.array_equal, one, other))


def _ways_back(team: Team, start: Team) -> Iterator[Callable[[Team], Team]]:
    """Yield the steps that each undo some of a team's differences from the start."""

    def rows_back(rows: Integers) -> Callable[[Team], Team]:
        undone = np.isin(np.arange(len(start.choices)), rows)
        return lambda team: team._replace(choices=np.where(undone, start.choices, team.choices))

    def layer_back(behavior: int) -> Callable[[Team], Team]:
        def undo(team: Team) -> Team:
            layers = at_its_rank(behavior, layers_of(team.structure), layers_of(start.structure))
            return team._replace(structure=padded(layers, len(team.structure)))

        return undo

    yield lambda team: team._replace(structure=start.structure)
    if len(changed := np.flatnonzero(team.choices != start.choices)):
        yield rows_back(changed)
        yield from map(rows_back, np.array_split(changed, min(len(changed), MAX_PARTS)))
    behaviors = dict.fromkeys(layers_of(start.structure) + layers_of(team.structure))
    yield from map(layer_back, behaviors)
