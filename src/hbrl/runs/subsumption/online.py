"""A subsumption run as the nodes play it: the stages of the twin's loop, a tick at a time."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, Protocol

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.control_paths import SEPARATOR, path_layout, path_names, path_taken
from hbrl.core.errors import InputError
from hbrl.core.experience import Experience, blank_experience, running_total
from hbrl.core.robot import World
from hbrl.core.task import Task
from hbrl.core.uncertainty import fittables_of
from hbrl.runs.conclusion import Conclusion
from hbrl.runs.online import Decider, Episode, OnlineLearner, Parts, RobotOnline, Transition
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.settings import Launch
from hbrl.runs.subsumption.best_so_far import BestSoFar
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.runs.subsumption.worlds import TwinWorld, open_gazebo, scorer, twin_robot, with_files
from hbrl.subsumption.episode import choice_key, world_stream
from hbrl.subsumption.learner import EpisodePlan, Learner, review_ticks
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.tick import stages


class Episodes(Protocol):
    """What `SubsumptionOnline` takes from the training that it is made of. See `Learning`."""

    settings: Any
    task: Task
    steps: int
    start: Policy
    pinned: list[str]
    nodes: list[Learner]
    repeatable: bool
    best_so_far: BestSoFar

    def best(self) -> Policy: ...  # noqa: D102
    def metrics(self, policy: Policy, reward: float, performance: float) -> dict[str, Any]: ...  # noqa: D102
    def policy(self) -> PolicyFile: ...  # noqa: D102
    def conclude(self) -> Conclusion: ...  # noqa: D102
    def restore(self, state: dict[str, Any]) -> None: ...  # noqa: D102


class SubsumptionOnline(RobotOnline):
    """The parts of a `Learning`."""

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
        self.command_fields, self.tunables = task.command._fields, task.tunables
        self.controllers = names = [behavior.name for behavior in task.behaviors]
        self.decision_fields = [
            "controller",
            *self.command_fields,
            *(f"{name}.{what}" for what in ("state", "choice") for name in names),
            *(f"{name}.command.{field}" for name in names for field in self.command_fields),
            *(path for path in path_names(task.behaviors) if SEPARATOR in path),
        ]
        self.learners = [learner.name for learner in learning.nodes]
        self._news = ""
        self._noted: Counter[str] = Counter()
        self._marked: defaultdict[int, dict[str, Any]] = defaultdict(dict)
        """The states that have come of each count of episodes at which the best policy is kept."""

    def decider(self) -> Decider:
        """Make the arbiter's part. With no active behavior, a real robot stands still.

        That is recorded as zeros, or for positions as the idle rule's command.
        """
        settings = self._learning.settings
        zeros = settings.on_hardware and not self.robot.commands[0].holds_still
        task = replace(self.task, idle=None) if zeros else self.task
        return _Decider(task, self._learning.start, settings.seed)

    def whole(self, policy: PolicyFile | None) -> Mapping[str, Any]:
        """Return all of a policy. The run's pinned layers stay on top."""
        arrays, pinned = self._learning.start, self._learning.pinned
        if policy is not None:
            if not isinstance(policy, SubsumptionFile):
                raise InputError("the run has a structure of behaviors, and so must the policy")
            below = [name for name in policy.structure if name not in pinned]
            arrays = policy.changed({"structure": pinned + below}).policy(self.task)
        return {field: array.tolist() for field, array in arrays._asdict().items()}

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
        return _OnlineLearner(self.task, self._learning.start, learner)

    def metrics(self, episode: Episode) -> dict[str, Any]:
        """Make the row that the twin would."""
        policy = _with(self._learning.start, *episode.parts.values())
        return self._learning.metrics(policy, running_total(episode.rewards), episode.performance)

    def policy(self, states: Mapping[str, dict[str, Any]]) -> PolicyFile:
        """Return the policy that the twin's training would, from these states."""
        self._learning.restore(dict(states))
        return self._learning.policy()

    def note_state(self, learner: str, state: dict[str, Any]) -> None:
        """Keep the best policy where the twin's training would, and tell a learner's news once."""
        if (news := state.get("news", self._news)) != self._news:
            self._news = news
            with suppress(OSError):  # Whoever read it may have gone.
                print(news, file=sys.stderr, flush=True)
        self._noted[learner] += 1
        learning, count = self._learning, self._noted[learner]
        if count in learning.best_so_far.marks:
            self._marked[count][learner] = state
            if len(self._marked[count]) == len(self.learners):
                learning.restore(self._marked.pop(count))
                learning.best_so_far.note(count, count, learning.best)

    def conclude(self, states: Mapping[str, dict[str, Any]]) -> Conclusion:
        """Return the conclusion that the twin's training would, from these states."""
        self._learning.restore(dict(states))
        return self._learning.conclude()


class _Decider(Decider):
    def __init__(self, task: Task, policy: Policy, seed: int) -> None:
        self._policy, self._seed, self._c = policy, seed, task.record
        self._experience = blank_experience(task)
        self._episode, self._key = -1, 0
        self._decide = task.runnable(stages(task).decide)
        nested = [SEPARATOR in name for name in path_names(task.behaviors)]
        self._nested_paths, self._layout = np.flatnonzero(nested), path_layout(task)

    def adopt(self, learner: str, part: Mapping[str, Any]) -> None:
        self._policy = _with(self._policy, part)

    def decide(self, episode: int, tick: int, observations: Floats) -> Floats:
        if episode != self._episode:
            self._episode, self._key = episode, choice_key(self._seed, episode)
        self._experience.observations[tick] = observations
        self._decide(self._experience, tick, self._policy, self._key, self._c)
        columns = _columns(self._experience, tick)
        if len(self._nested_paths):
            robots = zip(columns[0][:, 0], self._experience.memories[tick + 1], strict=True)
            taken = [
                [path_taken(controller, memory, self._layout)] for controller, memory in robots
            ]
            columns += (self._nested_paths == taken,)
        return np.concatenate(columns, axis=1)


class _OnlineLearner(OnlineLearner):
    def __init__(self, task: Task, start: Policy, learner: Learner) -> None:
        self._start, self._learner, self._ticks = start, learner, task.constants.ticks
        self._task, self._experience = task, blank_experience(task)
        self._compiled = cache(task.runnable)
        self._policy = start
        self._others: Parts = {}
        self._reviews = review_ticks(self._ticks) if learner.reviews else range(0)
        self.block = 1 if learner.after_tick else next(iter(self._reviews), self._ticks)

    def update(self, tick: int) -> tuple[Mapping[str, Any], int | None]:
        start = None
        if tick == 0:
            self._policy, start = self._learner.plan(EpisodePlan(self._start))
            self._others = {}
        return {field: getattr(self._policy, field).tolist() for field in self._learner.owns}, start

    def take(self, transition: Transition, rewards: Floats, others: Parts) -> None:
        experience, tick = self._experience, transition.tick
        experience.observations[tick] = transition.before
        experience.observations[tick + 1] = transition.after
        experience.rewards[tick] = rewards
        first = 0
        for columns in _columns(experience, tick):
            columns[:] = transition.decision[:, first : first + columns.shape[1]]
            first += columns.shape[1]
        if (tick + 1) % self.block and tick + 1 < self._ticks:
            return
        if tick + 1 in self._reviews:
            self._policy = self._learner.review(experience, tick + 1) or self._policy
        if others != self._others:
            self._policy, self._others = _with(self._policy, *others.values()), others
        if after_tick := self._learner.after_tick:
            self._compiled(after_tick)(self._learner.memory, self._policy, experience, tick)
        if tick + 1 == self._ticks:
            self._learner.learn(experience, self._policy)

    def state(self) -> dict[str, Any]:
        if not (self._task.tunables and "tuned" in self._learner.owns):
            return self._learner.state()
        # By name, so that a bag tells the result with no task at hand.
        task, best = self._task, self._learner.best(self._start)
        values = zip(task.tunables, best.tuned.tolist(), strict=True)
        tuned = {each.name: value for each, value in values if value != each.value}
        named = {"structure": task.names(best.structure), "tuned": tuned}
        return self._learner.state() | {"best": named}

    def pass_over(self) -> None:
        self._learner.pass_over()


def _columns(experience: Experience, tick: int) -> tuple[Any, ...]:
    """Return views of what was decided in a tick, in the order of `decision_fields`."""
    proposals = experience.proposals[tick]
    return (
        experience.controllers[tick, :, None],
        experience.commands[tick],
        experience.states[tick],
        experience.choices[tick],
        proposals.reshape(len(proposals), -1),
    )


def _with(policy: Policy, *parts: Mapping[str, Any]) -> Policy:
    arrays = {}
    for field, values in (item for part in parts for item in part.items()):
        like = getattr(policy, field)
        arrays[field] = np.array(values, dtype=like.dtype).reshape(-1, *like.shape[1:])
    return policy._replace(**arrays)
