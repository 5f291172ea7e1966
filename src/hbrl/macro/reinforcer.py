"""A reinforcer: the evolved reward from which a child learns one macro action."""

from hbrl.core.lanes import Lanes, Rows
from hbrl.macro.actor_critic import unit


def reinforce(genes: Rows, x: Rows, last_speed: Lanes) -> Lanes:
    """Return R = σ(genes·x_t)·speed_{t−1}, so that a pleasant view pays only while moving."""
    return unit(genes, x) * last_speed
