"""A run of a `Task` as the nodes play it: the stages of the twin's loop, a tick at a time."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.control_paths import SEPARATOR, path_names
from hbrl.core.errors import InputError
from hbrl.core.experience import blank_experience, running_total
from hbrl.core.robot import World
from hbrl.core.task import Task
from hbrl.core.uncertainty import fittables_of
from hbrl.runs.conclusion import Conclusion
from hbrl.runs.online import Decider, Episode, OnlineLearner, RobotOnline, Transition
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.settings import Launch, Settings
from hbrl.runs.task_parts import TaskDecider, TaskLearner, with_parts
from hbrl.runs.worlds import TwinWorld, open_gazebo, scorer, twin_robot, with_files
from hbrl.subsumption.episode import world_stream
from hbrl.subsumption.learner import Learner
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.tick import stages


def is_repeatable(task: Task, settings: Settings) -> bool:
    """Say whether each of a run's episodes can begin at a numbered start."""
    robot = task.wired(settings.wiring()) if settings.on_hardware else None
    return robot is None or bool(robot.way_to and settings.launch and not settings.launch.shadow)


class Episodes(Protocol):
    """What `TaskOnline` takes from the training that it is made of."""

    settings: Any
    task: Task
    steps: int
    start: Policy
    nodes: list[Learner]
    repeatable: bool

    def metrics(self, policy: Policy, reward: float, performance: float) -> dict[str, Any]: ...  # noqa: D102
    def policy(self) -> PolicyFile: ...  # noqa: D102
    def conclude(self) -> Conclusion: ...  # noqa: D102
    def restore(self, state: dict[str, Any]) -> None: ...  # noqa: D102


class TaskOnline(RobotOnline):
    """The parts of a training that goes by episodes, whichever family it is of."""

    def __init__(self, learning: Episodes) -> None:
        self._learning, settings = learning, learning.settings
        self.task = task = learning.task
        self._launch = launch = settings.launch or Launch(backend="twin")
        robot = with_files(task.wired(settings.wiring()), task, launch)
        self.scored_by_world = launch.backend == "twin"
        if robot is None or (self.scored_by_world and not robot.simulate):
            robot = replace(twin_robot(task), map=robot.map if robot else None)
        self.robot, self.constants = robot, task.record
        self.robots, self.dt = task.constants.robots, task.constants.dt
        self.ticks, self.episodes = task.constants.ticks, learning.steps
        self.observation_fields = task.observation._fields
        self.command_fields = task.command._fields
        self.controllers = names = [behavior.name for behavior in task.behaviors]
        self.decision_fields = [
            "controller",
            *self.command_fields,
            *(f"{name}.{what}" for what in ("state", "choice") for name in names),
            *(f"{name}.command.{field}" for name in names for field in self.command_fields),
            *(path for path in path_names(task.behaviors) if SEPARATOR in path),
        ]
        self.learners = [learner.name for learner in learning.nodes]

    def decider(self) -> Decider:
        """Make the arbiter's part. With no active behavior, a real robot stands still.

        That is recorded as zeros, or for positions as the idle rule's command.
        """
        settings = self._learning.settings
        zeros = settings.on_hardware and not self.robot.commands[0].holds_still
        task = replace(self.task, idle=None) if zeros else self.task
        return TaskDecider(task, self._learning.start, settings.seed)

    def judge(self) -> Callable[[Transition], Floats]:
        """Make the critic's part."""
        experience, c = blank_experience(self.task), self.task.record
        judge = self.task.runnable(stages(self.task).judge)

        def rewards(transition: Transition) -> Floats:
            tick = transition.tick
            experience.observations[tick] = transition.before
            experience.commands[tick] = self.commands(transition.decision)
            experience.observations[tick + 1] = transition.after
            judge(experience, tick, c)
            row: Floats = experience.rewards[tick]
            return row

        return rewards

    def scorer(self) -> Callable[[Transition], float]:
        """Score the state that the robot can tell from its observations."""
        score = scorer(self.task, self.robot)
        return lambda transition: score(transition.after, transition.tick + 1)

    def world(self) -> World:
        """Start the twin or Gazebo."""
        if self.scored_by_world and self.robot.simulate:
            return TwinWorld(self.task, self.robot.simulate)
        return open_gazebo(self.task, self.robot, self._launch.gui)

    def start(self, number: int) -> tuple[Any, Any]:
        """Draw the state that the twin's episode of this number starts from."""
        random = world_stream(self._learning.settings.seed, number)
        return self._draw(random, self.task.world_record(random)), random

    def stand_in(self, dt: float | None) -> World:
        """Start Gazebo, or else the twin. The stand-in has a delay of its own."""
        changes = {"dt": dt or self.dt} | (
            {"delay": 0.0} if "delay" in self.constants.dtype.names else {}
        )
        exact = {each.name: 0.0 for each in fittables_of(self.task.constants)}
        task, robot = self.task.configured({**changes, "uncertainty": exact}), self.robot
        if robot.in_gazebo:
            world = open_gazebo(task, robot, self._launch.gui)
        elif robot.simulate:
            world = TwinWorld(task, robot.simulate)
        else:
            raise InputError(
                "the stand-in needs the robot's model, or its simulate; see hbrl.Robot"
            )
        random = world_stream(self._learning.settings.seed, 0)
        world.reset((task.runnable(task.reset)(random, task.record), random))
        return world

    def way_to(self, start: int) -> Callable[[Floats], Floats | None] | None:
        """Lead the robots to the state that the twin would start from, if they know a way."""
        if not (self._learning.repeatable and (way_to := self.robot.way_to)):
            return None
        state, _ = self.start(start)

        def homeward(observations: Floats) -> Floats | None:
            commands = way_to(state, observations, self.constants)
            return None if commands is None else np.reshape(commands, (self.robots, -1))

        return homeward

    @cached_property
    def _draw(self) -> Callable[[Any, Any], Any]:
        return self.task.runnable(self.task.reset)

    def learner(self, name: str) -> OnlineLearner:
        """Make one learner's part."""
        learner = self._learning.nodes[self.learners.index(name)]
        return TaskLearner(self.task, self._learning.start, learner)

    def metrics(self, episode: Episode) -> dict[str, Any]:
        """Make the row that the twin would."""
        policy = with_parts(self._learning.start, *episode.parts.values())
        return self._learning.metrics(policy, running_total(episode.rewards), episode.performance)

    def policy(self, states: Mapping[str, dict[str, Any]]) -> PolicyFile:
        """Return the policy that the twin's training would, from these states."""
        self._learning.restore(dict(states))
        return self._learning.policy()

    def conclude(self, states: Mapping[str, dict[str, Any]]) -> Conclusion:
        """Return the conclusion that the twin's training would, from these states."""
        self._learning.restore(dict(states))
        return self._learning.conclude()
