"""How a behavior's values in one state become the probabilities that the arbiter samples.

Each rule fills the first `count` entries of one row. Its `exploration` falls as episodes go by.
"""

import math
from collections.abc import Callable

from hbrl.core.arrays import Floats

Selection = Callable[[Floats, Floats, int, float], None]
"""`select(probabilities, values, count, exploration)`."""


def epsilon_greedy(probabilities: Floats, values: Floats, count: int, epsilon: float) -> None:
    """P(a) = ε/n + (1 - ε)·[Q(a) is the largest], where equal values share the second term."""
    epsilon, top, ties = min(epsilon, 1.0), _largest(values, count), 0
    for choice in range(count):
        ties += values[choice] == top
    for choice in range(count):
        probabilities[choice] = epsilon / count + (1.0 - epsilon) * (values[choice] == top) / ties


def boltzmann(probabilities: Floats, values: Floats, count: int, temperature: float) -> None:
    """P(a) = exp(Q(a)/T) / Σ exp(Q(b)/T). T is in units of reward, and 0 is greedy."""
    top, total = _largest(values, count), 0.0
    for choice in range(count):
        probabilities[choice] = math.exp((values[choice] - top) / max(temperature, 1e-300))
        total += probabilities[choice]
    for choice in range(count):
        probabilities[choice] /= total


SELECTIONS: dict[str, Selection] = {"epsilon_greedy": epsilon_greedy, "boltzmann": boltzmann}


def _largest(values: Floats, count: int) -> float:
    top: float = values[0]
    for choice in range(1, count):
        top = max(top, values[choice])
    return top
