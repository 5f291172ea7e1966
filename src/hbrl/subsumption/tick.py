"""The stages of one tick, for a whole team.

The twin's loop compiles them into one function. Over ROS, each is a different node's job.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hbrl.core.arrays import Floats, borrowed, named, store
from hbrl.core.experience import Experience, running_total
from hbrl.core.randomness import Random, mix
from hbrl.core.task import Task
from hbrl.subsumption.arbitration import arbitration, by_index, proposals
from hbrl.subsumption.memory import recalling
from hbrl.subsumption.policy import Policy

Decide = Callable[[Experience, int, Policy, int, Any], None]


class Stages(NamedTuple):
    """The functions of a tick. Each that takes an `Experience` fills in its part of that tick."""

    observe: Callable[[Floats, Any, Any], None]
    """`observe(observations, state, c)` fills one row a robot."""
    decide: Decide
    """`decide(experience, tick, policy, key, c)`; the key names the episode."""
    step: Callable[[Any, Floats, Random, Any], None]
    judge: Callable[[Experience, int, Any], None]
    """`judge(experience, tick, c)` gives the rewards, once the next observations are in."""
    score: Callable[[Any, int, Any], float]


def stages(task: Task, *, with_proposals: bool = True) -> Stages:
    """Make a task's stages.

    Args:
        task: The task.
        with_proposals: Whether to note what every behavior proposed. Without, only controllers
            and commands are noted, and no behavior below the controller is asked.
    """
    sense, reward = task.observe, task.reward
    blank, zero = task.blank_observation, task.zero_command

    def observe(observations: Floats, state: Any, c: Any) -> None:
        for robot in range(c.robots):
            store(observations[robot], named(blank, sense(state, robot, c)))

    def judge(experience: Experience, tick: int, c: Any) -> None:
        for robot in range(c.robots):
            before = named(blank, experience.observations[tick, robot])
            command = named(zero, experience.commands[tick, robot])
            after = named(blank, experience.observations[tick + 1, robot])
            experience.rewards[tick, robot] = reward(before, command, after, tick + 1, c)

    return Stages(observe, _decide(task, with_proposals), task.step, judge, task.score)


def measuring(task: Task) -> Callable[[int, Any, Any, Any, Any], float]:
    """Make `measure(index, before, command, (after, tick), c)`, for any of a task's measures."""

    def option(measure: Callable[..., float]) -> Callable[..., float]:
        return lambda _index, before, command, end, c: 1.0 * measure(before, command, *end, c)

    # With no measures it is never called, but must still compile.
    return by_index([option(each) for each in task.measures or [task.reward]])


def totals(task: Task, experience: Experience, ticks: int | None = None) -> Floats:
    """Return the reward of an episode or of its first `ticks`, and then each measure's sum."""
    sums, ticks = np.zeros(len(task.measures)), ticks or task.constants.ticks
    if task.measures:
        _measurer(task)(sums, experience, ticks, task.record)
    return np.array([running_total(experience.rewards[:ticks]), *sums / task.constants.robots])


def _measurer(task: Task) -> Callable[[Floats, Experience, int, Any], None]:
    measure, blank, zero = measuring(task), task.blank_observation, task.zero_command

    def add(sums: Floats, experience: Experience, ticks: int, c: Any) -> None:
        for tick in range(ticks):
            for robot in range(c.robots):
                before = named(blank, experience.observations[tick, robot])
                command = named(zero, experience.commands[tick, robot])
                after = named(blank, experience.observations[tick + 1, robot])
                for index in range(len(sums)):
                    sums[index] += measure(index, before, command, (after, tick + 1), c)

    return task.runnable(add)


def _decide(task: Task, with_proposals: bool) -> Decide:
    (recalled, recall), size = recalling(task), task.memory_size
    arbitrate, propose, tune = arbitration(recalled), proposals(recalled), task.tune
    blank, behaviors = task.blank_observation, len(task.behaviors) if with_proposals else 0

    def decide(experience: Experience, tick: int, policy: Policy, key: int, c: Any) -> None:
        experience, policy = borrowed((experience, policy))
        tuned = tune(c, policy.tuned)
        for robot in range(c.robots):
            memory = experience.memories[tick + 1, robot]
            for place in range(size):
                memory[place] = experience.memories[tick, robot, place]
            observation = recall(named(blank, experience.observations[tick, robot]), memory, tuned)
            moment = mix(key, tick * c.robots + robot)
            controller, command = arbitrate(observation, policy, moment, c)
            experience.controllers[tick, robot] = controller
            store(experience.commands[tick, robot], command)
            for behavior in range(behaviors):
                proposal = propose(behavior, observation, policy, moment, tuned)
                experience.states[tick, robot, behavior] = proposal.state
                experience.choices[tick, robot, behavior] = proposal.choice
                store(experience.proposals[tick, robot, behavior], proposal.command)

    if (below_layers := task.below_layers) is None:
        return decide

    def decide_all(experience: Experience, tick: int, policy: Policy, key: int, c: Any) -> None:
        decide(experience, tick, policy, key, c)
        below_layers(experience, tick, policy, key, c)

    return decide_all
