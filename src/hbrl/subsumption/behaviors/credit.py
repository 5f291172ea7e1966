"""Who learns from a tick, and what: the update rules of behavior learning."""

from collections.abc import Callable
from typing import NamedTuple

from hbrl.core.arrays import Floats, Integers, borrowed
from hbrl.core.experience import NO_STATE, Experience
from hbrl.subsumption.behaviors.selection import Selection
from hbrl.subsumption.episode import AfterTick
from hbrl.subsumption.policy import Policy

RATE, EXPLORATION = range(2)
"""The entries of `Memory.schedule`."""


class Memory(NamedTuple):
    """What the behaviors know, in the rows and columns of `Policy.tables`."""

    values: Floats
    """(rows, choices): Q."""
    visits: Floats
    """(rows, choices): how often each value has been updated."""
    counts: Integers
    """(rows,): how many choices each row has, or 0 where it is not to be learned."""
    schedule: Floats
    """This episode's α, where 0 stands for 1/visits, and its ε or temperature."""


def update(memory: Memory, row: int, choice: int, target: float) -> None:
    """Q ← Q + α·(target - Q). With α = 1/visits, Q is the mean of its targets."""
    memory.visits[row, choice] += 1.0
    rate = memory.schedule[RATE] or 1.0 / memory.visits[row, choice]
    memory.values[row, choice] += rate * (target - memory.values[row, choice])


def credit(
    memory: Memory, policy: Policy, experience: Experience, tick: int, robot: int, target: float
) -> None:
    """Update the controller's action, and the NoAction of each excited behavior above it.

    Those below the controller had no say, and learn nothing.
    """
    for layer in range(len(policy.structure)):
        behavior = policy.structure[layer]
        row = experience.states[tick, robot, behavior]
        if row != NO_STATE and memory.counts[row]:
            update(memory, row, experience.choices[tick, robot, behavior], target)
        if behavior == experience.controllers[tick, robot]:
            return


def immediate(select: Selection) -> AfterTick:
    """Make the rule that learns each tick's reward, and chooses by it from the next tick on."""
    refresh = _row_filler(select)

    def after_tick(memory: Memory, policy: Policy, experience: Experience, tick: int) -> None:
        for robot in range(experience.rewards.shape[1]):
            credit(memory, policy, experience, tick, robot, experience.rewards[tick, robot])
        for robot in range(experience.rewards.shape[1]):
            for layer in range(len(policy.structure)):
                row = experience.states[tick, robot, policy.structure[layer]]
                if row != NO_STATE:
                    refresh(memory, policy.tables, row)

    return after_tick


def monte_carlo(memory: Memory, policy: Policy, experience: Experience, discount: float) -> None:
    """Learn every tick's return G(t) = r(t) + γ·G(t + 1), from the last tick to the first."""
    memory, policy, experience = borrowed((memory, policy, experience))
    ticks, robots = experience.rewards.shape
    for robot in range(robots):
        future = 0.0
        for tick in range(ticks - 1, -1, -1):
            future = experience.rewards[tick, robot] + discount * future
            credit(memory, policy, experience, tick, robot, future)


def table_filler(select: Selection) -> Callable[[Memory, Floats], None]:
    """Make the function that fills all the learned rows of a policy's tables."""
    refresh = _row_filler(select)

    def fill(memory: Memory, tables: Floats) -> None:
        memory, tables = borrowed((memory, tables))
        for row in range(len(tables)):
            refresh(memory, tables, row)

    return fill


def _row_filler(select: Selection) -> Callable[[Memory, Floats, int], None]:
    def refresh(memory: Memory, tables: Floats, row: int) -> None:
        if memory.counts[row]:
            select(
                tables[row], memory.values[row], memory.counts[row], memory.schedule[EXPLORATION]
            )

    return refresh
