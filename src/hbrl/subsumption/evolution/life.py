"""Lives: a team of tables runs for some episodes, and learns its structure as it goes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hbrl.core.arrays import Floats, Integers
from hbrl.core.experience import NOBODY, Experience, episode_reward
from hbrl.core.task import Task
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.structure.assignment import assign
from hbrl.subsumption.structure.zero_order_rules import Layers, update_per_tick, write_structure
from hbrl.subsumption.tick import stages

RATE, DECAY = 0.1, 0.99
"""A life learns its structure at α = RATE·DECAY^episode."""


class Lives(NamedTuple):
    """What some lives are born with. They are the first axis of each array."""

    choices: Integers
    """(lives, rows): the choice in each row of the policy's tables."""
    fixed: Integers
    """(lives, behaviors): the layers above those that it learns, and then NOBODY."""
    values: Floats
    """(lives, layers, free): its first zero-order values."""
    seeds: Integers
    """(lives,): lives with one seed meet the same start states."""


class Terms(NamedTuple):
    """What some lives have in common."""

    free: Integers
    """The behaviors that a life may order or leave out. With none, its structure is fixed."""
    tenure: Floats
    """(free,): what each one is worth just for having a layer, beside its value there."""
    episodes: int
    scored: int
    """How many of the last episodes count."""


class Results(NamedTuple):
    """How some lives did, as means over their scored episodes."""

    reward: Floats
    performance: Floats
    earned: Floats
    """(lives, behaviors): the part of the reward that came while each one controlled."""
    largest: Floats
    """The largest size of any one tick's reward."""
    structures: Integers
    """(lives, behaviors): the structure of the last episode, and then NOBODY."""


Live = Callable[[Lives, Terms, Policy, Experience, Any], Results]
"""`live(lives, terms, policy, experience, c)`. The policy says which behaviors follow a table."""


def living(task: Task) -> Live:
    """Make the function that runs lives in a task's twin, ready to compile."""
    episode = twin_episode(task, episode_loop(stages(task, with_proposals=False)))

    def live(lives: Lives, terms: Terms, policy: Policy, experience: Experience, c: Any) -> Results:
        results = _blank_results(lives)
        for life in range(len(lives.seeds)):
            tables = _certain(lives.choices[life], policy.tables.shape[1])
            values, structure = lives.values[life].copy(), results.structures[life]
            fixed = np.count_nonzero(structure != NOBODY)
            for number in range(terms.episodes):
                layers = Layers(values, terms.free, assign(values + terms.tenure))
                structure[fixed:] = NOBODY
                depth = fixed + write_structure(layers, structure[fixed:])
                team = Policy(structure[:depth], policy.tabled, tables)
                performance = episode(experience, team, None, lives.seeds[life], number, number, c)
                rate = RATE * DECAY ** (number + 1)
                update_per_tick(layers, experience.controllers, experience.rewards, rate)
                if number >= terms.episodes - terms.scored:
                    tally(results, life, experience, performance, 1.0 / terms.scored)
                if not np.isfinite(values.sum()):
                    results.reward[life] = values.sum()  # `assign` needs finite values
                    break
        return results

    return live


def tally(
    results: Results, life: int, experience: Experience, performance: float, weight: float
) -> None:
    """Add an episode to a life's means."""
    results.reward[life] += weight * episode_reward(experience.rewards)
    results.performance[life] += weight * performance
    ticks, robots = experience.rewards.shape
    for tick in range(ticks):
        for robot in range(robots):
            controller, reward = (
                experience.controllers[tick, robot],
                experience.rewards[tick, robot],
            )
            results.largest[life] = max(results.largest[life], abs(reward))
            if controller != NOBODY:
                results.earned[life, controller] += weight / robots * reward


def _blank_results(lives: Lives) -> Results:
    count, earned = len(lives.seeds), np.zeros(lives.fixed.shape)
    return Results(np.zeros(count), np.zeros(count), earned, np.zeros(count), lives.fixed.copy())


def _certain(choices: Integers, width: int) -> Floats:
    tables = np.zeros((len(choices), width))
    for row in range(len(choices)):
        tables[row, choices[row]] = 1.0
    return tables
