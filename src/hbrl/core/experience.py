"""What happened in an episode: all that a learner ever sees."""

from typing import NamedTuple

import numpy as np

from hbrl.core.arrays import Floats, Integers
from hbrl.core.errors import InputError
from hbrl.core.task import BehaviorSet

NOBODY = -1
"""The controller of a tick in which no behavior was active."""
NO_ACTION = 0
"""The choice of a behavior that is not active."""
NO_STATE = -1
"""The state of a behavior that is not excited, or that follows its rule and not a table."""

MAX_BEHAVIORS = 60
"""The most behaviors that a task may have. A set of them then fits in one integer's bits."""
MAX_PROPOSALS = 20_000_000
"""The most that ticks, robots and behaviors may come to when multiplied."""


class Experience(NamedTuple):
    """One episode, indexed by tick (from 0), then robot, then behavior."""

    observations: Floats
    """(ticks + 1, robots, fields): before each tick, and after the last."""
    states: Integers
    """(ticks, robots, behaviors): the row of the policy's tables that each one was in."""
    choices: Integers
    """(ticks, robots, behaviors): what each one chose, in the structure or not. A rule that is
    active chooses 1."""
    proposals: Floats
    """(ticks, robots, behaviors, fields): the command of each one that was active, else zero."""
    controllers: Integers
    """(ticks, robots): the behavior whose command was used."""
    commands: Floats
    """(ticks, robots, fields)."""
    rewards: Floats
    """(ticks, robots)."""
    memories: Floats
    """(ticks + 1, robots, numbers): what the behaviors remembered before each tick."""


def check_size(task: BehaviorSet) -> None:
    """Refuse a task with too many behaviors, or whose episodes would not fit in memory."""
    ticks, robots, behaviors = task.constants.ticks, task.constants.robots, len(task.behaviors)
    if behaviors > MAX_BEHAVIORS:
        raise InputError(
            f"task: {task.name} has {behaviors} behaviors, more than the limit of {MAX_BEHAVIORS}"
        )
    if ticks * robots * behaviors > MAX_PROPOSALS:
        raise InputError(
            f"ticks: {ticks} ticks of {robots} robots with {behaviors} behaviors are more than"
            f" the {MAX_PROPOSALS:,} proposals that an episode may hold"
        )


def blank_experience(task: BehaviorSet) -> Experience:
    """Make room for one episode of a task."""
    check_size(task)
    ticks, robots, behaviors = task.constants.ticks, task.constants.robots, len(task.behaviors)
    return Experience(
        observations=np.zeros((ticks + 1, robots, len(task.blank_observation))),
        states=np.full((ticks, robots, behaviors), NO_STATE),
        choices=np.full((ticks, robots, behaviors), NO_ACTION),
        proposals=np.zeros((ticks, robots, behaviors, len(task.zero_command))),
        controllers=np.full((ticks, robots), NOBODY),
        commands=np.zeros((ticks, robots, len(task.zero_command))),
        rewards=np.zeros((ticks, robots)),
        memories=np.zeros((ticks + 1, robots, task.memory_size)),
    )


def episode_reward(rewards: Floats) -> float:
    """Sum the robots' mean reward over the ticks."""
    return float(rewards.sum() / rewards.shape[1])


def running_total(rewards: Floats) -> float:
    """Give `episode_reward` to the last bit as the twin's lanes do, which add tick after tick."""
    return float(rewards.cumsum()[-1] / rewards.shape[1])
