"""The worlds that can stand behind a task's robot, and its robots in one of them with no ROS."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from math import nan
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.commands import ArrayCommand
from hbrl.core.errors import InputError
from hbrl.core.experience import blank_experience
from hbrl.core.limits import Limits
from hbrl.core.randomness import TESTS, Random, mix
from hbrl.core.robot import Readings, Robot, World
from hbrl.core.task import Task
from hbrl.runs.policy_file import Scores
from hbrl.runs.settings import Launch
from hbrl.runs.task_policy import TaskPolicyFile
from hbrl.subsumption.episode import choice_key, episode_loop, world_stream
from hbrl.subsumption.evaluation import Played
from hbrl.subsumption.tick import Stages, stages, totals
from hbrl.tasks.files import stem

GAZEBO_EPISODES = 20


class TwinWorld(World):
    """A task's twin behind a robot's topics, which the robot's `simulate` fills in."""

    def __init__(self, task: Task, simulate: Callable[[Any, Readings, Any], None]) -> None:
        self.dt, self._task, self._simulate = task.constants.dt, task, simulate
        self._step, self._score = task.runnable(task.step), task.runnable(task.score)

    def reset(self, start: tuple[Any, Random]) -> None:
        """Go on from a state, with the stream that it was drawn from."""
        self._state, self._random = start
        self._c = self._task.world_record(self._random)

    def step(self, commands: Sequence[Sequence[float]]) -> None:
        """Take the task's own step."""
        self._step(self._state, np.array(commands), self._random, self._c)

    def read(self, readings: Readings) -> None:
        """Fill in the readings from the state."""
        self._simulate(self._state, readings, self._c)

    def score(self, tick: int) -> float:
        """Return the part of the performance that the tick just taken has earned."""
        return self._score(self._state, tick, self._task.record)


def twin_robot(task: Task) -> Robot:
    """Make the robots of a twin that has no others: observations and commands, as plain rows."""
    observe, c = task.runnable(stages(task).observe), task.constants
    observations = np.zeros((c.robots, len(task.observation._fields)))
    limits = [Limits()] * len(task.command._fields)

    def simulate(state: Any, readings: Readings, c: Any) -> None:
        observe(observations, state, c)
        readings["readings"].data.frombytes(observations.tobytes())

    def sense(readings: Readings, _c: Any) -> Any:
        return np.reshape(readings["readings"].data, observations.shape)[readings.robot]

    return Robot(
        readings={"readings": ArrayCommand.TYPE},
        sense=sense,
        command=[ArrayCommand(f"robot_{index}/commands", limits) for index in range(c.robots)],
        simulate=simulate,
    )


def with_files(robot: Robot | None, task: Task, launch: Launch) -> Robot | None:
    """Find a robot's model and world beside its task, unless the launch names others."""
    if robot is None:
        return None
    if robot.gazebo and not robot.takes_files and (launch.model or launch.world):
        raise InputError(f"{'model' if launch.model else 'world'}: {task.name} builds its own")
    model, world = (each and task.folder / each for each in (robot.model, robot.world))
    return replace(robot, model=launch.model or model, world=launch.world or world)


def open_gazebo(task: Task, robot: Robot | None, gui: bool = False) -> World:
    """Start a robot's world in Gazebo."""
    if robot is None or not robot.in_gazebo:
        raise InputError(f"backend: {stem(task.name)} has no model for Gazebo; see hbrl.Robot")
    if robot.gazebo:
        return robot.gazebo(replace(task, robot=robot), gui)
    from hbrl.gazebo.model_world import ModelWorld  # Of the nodes, only the world needs it.

    return ModelWorld(robot, task, gui)


def scorer(task: Task, robot: Robot | None) -> Callable[[Floats, int], float]:
    """Make `score(observations, tick)`, for outside the twin. NaN says that sensors cannot tell."""
    if robot is None or (state_of := robot.state_of) is None:
        return lambda _observations, _tick: nan
    score, c = task.runnable(task.score), task.record
    return lambda observations, tick: score(state_of(observations, c), tick, c)


class GazeboTeam:
    """A task's robots in Gazebo, sensing and keeping to their limits as their nodes would.

    It takes the place of the twin's state, and its methods that of the twin's functions.

    Args:
        task: The task, with its constants.
        launch: May name another model or world.
    """

    def __init__(self, task: Task, launch: Launch | None = None) -> None:
        robot = with_files(task.wired(task.hardware.simulated("gazebo")), task, launch or Launch())
        self._world = open_gazebo(task, robot)
        assert robot is not None
        self._robot, self._score = robot, scorer(task, robot)
        self._task, self._draw = task, task.runnable(task.reset)
        self.is_scored = robot.state_of is not None
        self._controls = [each.control() for each in robot.commands]
        self._joints = [robot.own_joints(index) for index in range(len(robot.commands))]
        from hbrl.bags.messages import blank_message  # Most nodes need no rosbags.

        self._readings = robot.blank_readings()
        self._readings.update({name: blank_message(kind) for name, kind in robot.readings.items()})

    def stages(self, *, with_proposals: bool = True) -> Stages:
        """Return the task's stages, with Gazebo in the twin's place."""
        own, runnable = stages(self._task, with_proposals=with_proposals), self._task.runnable
        return Stages(
            self.observe, runnable(own.decide), self.step, runnable(own.judge), self.score
        )

    def reset(self, random: Random, _c: Any) -> "GazeboTeam":
        """Go to the start that the twin would draw."""
        self._world.reset((self._draw(random, self._task.world_record(random)), random))
        self._readings.time, self._readings.memory = 0.0, {}
        self._world.read(self._readings)
        self._commands = [[0.0] * len(each.limits) for each in self._robot.commands]
        for control, joints in zip(self._controls, self._joints, strict=True):
            control.rest_at(self._readings.positions[joints])
        return self

    def observe(self, observations: Floats, _team: object, _c: Any) -> None:
        """Fill one row a robot."""
        readings, self._observations = self._readings, observations
        fields, c = self._task.observation._fields, self._task.record
        for readings.robot, readings.command in enumerate(self._commands):
            observations[readings.robot] = self._robot.observation(readings, c, fields)

    def step(self, _team: object, commands: Floats, _random: Random, _c: Any) -> None:
        """Follow the commands for one tick."""
        self._commands, positions, dt = commands.tolist(), self._readings.positions, self._world.dt
        robots = zip(self._controls, self._commands, self._joints, strict=True)
        self._world.step([each.follow(command, positions[x], dt) for each, command, x in robots])
        self._readings.time += dt
        self._world.read(self._readings)

    def score(self, _team: object, tick: int, _c: Any) -> float:
        """Score what was last observed."""
        return self._score(self._observations, tick)

    def close(self) -> None:
        """Free the world."""
        self._world.close()


def evaluate_in_gazebo(
    stored: TaskPolicyFile,
    episodes: int | None,
    seed: int,
    progress: Callable[[int, int], None],
    launch: Launch,
    keep: Callable[[Played], None] | None = None,
) -> Scores:
    """Score a policy in Gazebo, from the twin's starts. `keep` is handed each whole episode."""
    task, count, seed = stored.configured_task(), episodes or GAZEBO_EPISODES, mix(seed, TESTS)
    policy, experience, rows = stored.policy(task), blank_experience(task), []
    with closing(GazeboTeam(task, launch)) as team:
        loop = episode_loop(team.stages(with_proposals=False))
        for number in range(count):
            random, key = world_stream(seed, number), choice_key(seed, number)
            team.reset(random, task.record)
            performance = loop(experience, policy, None, team, random, key, task.record, None)
            reward, *measures = totals(task, experience)
            rows.append([reward, performance, *measures])
            if keep:
                keep(Played(number, experience, performance))
            progress(number + 1, count)
    scores = stored.summed_up(task, np.array(rows))
    if not team.is_scored:
        del scores["performance"], scores["performance_std"], scores["per_episode"]["performance"]
    return scores
