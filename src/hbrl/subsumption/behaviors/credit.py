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
    """(rows, choices): how often each value has been updated; see `age`."""
    counts: Integers
    """(rows,): how many choices each row has, or 0 where it is not to be learned."""
    schedule: Floats
    """This episode's fixed α or else 0, and its ε or temperature."""


Credit = Callable[[Memory, Policy, Experience, int, int, float], None]
"""`credit(memory, policy, experience, tick, robot, target)` learns from one robot's tick."""


def update(memory: Memory, row: int, choice: int, target: float) -> None:
    """Q ← Q + α·(target - Q), where α is fixed, or 1/visits, which makes Q a mean of targets."""
    memory.visits[row, choice] += 1.0
    rate = memory.schedule[RATE] or 1.0 / memory.visits[row, choice]
    memory.values[row, choice] += rate * (target - memory.values[row, choice])


def age(memory: Memory, episode: int, recency: float) -> None:
    """End an episode: visits ← visits·(n/(n + 1))^recency, so its targets weigh n^recency in Q.

    Old targets came under other tables and other structures.
    """
    memory.visits[:] *= (episode / (episode + 1)) ** recency


def credit_all(
    memory: Memory, policy: Policy, experience: Experience, tick: int, robot: int, target: float
) -> None:
    """Update the controller's action, and the NoAction of each excited behavior above it.

    Those below the controller had no say, and learn nothing.
    """
    for layer in range(_depth(policy, experience.controllers[tick, robot])):
        behavior = policy.structure[layer]
        row = experience.states[tick, robot, behavior]
        if row != NO_STATE and memory.counts[row]:
            update(memory, row, experience.choices[tick, robot, behavior], target)


def credit_explorer(
    memory: Memory, policy: Policy, experience: Experience, tick: int, robot: int, target: float
) -> None:
    """Credit as `credit_all` does, but only a behavior beside which all the others were greedy.

    A behavior would otherwise learn to make up for the others' exploration, which is gone once
    learning ends. So an explorer learns alone, and two explorers learn nothing.
    """
    explorers = last_row = last_choice = 0
    for layer in range(_depth(policy, experience.controllers[tick, robot])):
        behavior = policy.structure[layer]
        row = experience.states[tick, robot, behavior]
        choice = experience.choices[tick, robot, behavior]
        if row != NO_STATE and _is_unlikely(policy.tables[row], choice):
            explorers, last_row, last_choice = explorers + 1, row, choice
    if explorers == 0:
        credit_all(memory, policy, experience, tick, robot, target)
    elif explorers == 1 and memory.counts[last_row]:
        update(memory, last_row, last_choice, target)


CREDITS: dict[str, Credit] = {"all": credit_all, "explorer": credit_explorer}


def immediate(credit: Credit, select: Selection) -> AfterTick:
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


def monte_carlo(credit: Credit) -> Callable[[Memory, Policy, Experience, float], None]:
    """Make the rule that learns each tick's return G(t) = r(t) + γ·G(t + 1), last tick first."""

    def learn(memory: Memory, policy: Policy, experience: Experience, discount: float) -> None:
        memory, policy, experience = borrowed((memory, policy, experience))
        ticks, robots = experience.rewards.shape
        for robot in range(robots):
            future = 0.0
            for tick in range(ticks - 1, -1, -1):
                future = experience.rewards[tick, robot] + discount * future
                credit(memory, policy, experience, tick, robot, future)

    return learn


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


def _depth(policy: Policy, controller: int) -> int:
    """Count the layers that had a say: down to the controller, or all if there was none."""
    for layer in range(len(policy.structure)):
        if policy.structure[layer] == controller:
            return layer + 1
    return len(policy.structure)


def _is_unlikely(probabilities: Floats, choice: int) -> bool:
    for other in range(len(probabilities)):  # noqa: SIM110 - numba compiles no `any`
        if probabilities[other] > probabilities[choice]:
            return True
    return False
