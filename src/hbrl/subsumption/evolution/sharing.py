"""How the members of a team share what its life earned."""

from collections.abc import Callable

import numpy as np

from hbrl.core.arrays import Floats, Integers
from hbrl.subsumption.evolution.life import Results

Sharing = Callable[[Results, int], Floats]
"""`share(results, behavior)` gives that behavior's share of each life."""


def uniform(results: Results, _behavior: int) -> Floats:
    """Give every member the whole team's reward."""
    return results.reward


def value_based(results: Results, behavior: int) -> Floats:
    """Give each member the reward that came while it controlled."""
    return results.earned[:, behavior]


SHARINGS: dict[str, Sharing] = {"uniform": uniform, "value_based": value_based}


def fitness(members: Integers, shares: Floats) -> Floats:
    """Return each member's mean share, given which member took part in each life."""
    means: Floats = np.bincount(members, shares) / np.bincount(members)
    return means
