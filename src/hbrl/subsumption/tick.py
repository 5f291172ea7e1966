"""The stages of one tick, for a whole team.

The twin's loop compiles them into one function. Over ROS, each is a different node's job.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from hbrl.core.arrays import Floats, borrowed, named, store
from hbrl.core.experience import Experience
from hbrl.core.randomness import Random, mix
from hbrl.core.task import Task
from hbrl.subsumption.arbitration import arbitration, proposals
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


def _decide(task: Task, with_proposals: bool) -> Decide:
    arbitrate, propose = arbitration(task), proposals(task)
    blank, behaviors = task.blank_observation, len(task.behaviors) if with_proposals else 0

    def decide(experience: Experience, tick: int, policy: Policy, key: int, c: Any) -> None:
        experience, policy = borrowed((experience, policy))
        for robot in range(c.robots):
            observation = named(blank, experience.observations[tick, robot])
            moment = mix(key, tick * c.robots + robot)
            controller, command = arbitrate(observation, policy, moment, c)
            experience.controllers[tick, robot] = controller
            store(experience.commands[tick, robot], command)
            for behavior in range(behaviors):
                proposal = propose(behavior, observation, policy, moment, c)
                experience.states[tick, robot, behavior] = proposal.state
                experience.choices[tick, robot, behavior] = proposal.choice
                store(experience.proposals[tick, robot, behavior], proposal.command)

    return decide
