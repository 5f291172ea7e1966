"""The arbiter's and a learner's parts of a run of a `Task`, between rows and `Experience`."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.control_paths import SEPARATOR, path_layout, path_names, path_taken
from hbrl.core.experience import Experience, blank_experience
from hbrl.core.task import Task
from hbrl.runs.online import Decider, OnlineLearner, Parts, Transition
from hbrl.subsumption.episode import choice_key
from hbrl.subsumption.learner import EpisodePlan, Learner, review_ticks
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.tick import stages


class TaskDecider(Decider):
    """Decides by the stage of the twin's loop that does."""

    def __init__(self, task: Task, policy: Policy, seed: int) -> None:
        self._policy, self._seed, self._c = policy, seed, task.record
        self._experience = blank_experience(task)
        self._episode, self._key = -1, 0
        self._decide = task.runnable(stages(task).decide)
        nested = [SEPARATOR in name for name in path_names(task.behaviors)]
        self._nested_paths, self._layout = np.flatnonzero(nested), path_layout(task)

    def adopt(self, learner: str, part: Mapping[str, Any]) -> None:
        """Take a learner's part of the policy."""
        self._policy = with_parts(self._policy, part)

    def decide(self, episode: int, tick: int, observations: Floats) -> Floats:
        """Return one row of the decision's fields for each robot."""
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


class TaskLearner(OnlineLearner):
    """Hands a `Learner` the experience that the twin's trainer would."""

    def __init__(self, task: Task, start: Policy, learner: Learner) -> None:
        self._start, self._learner, self._ticks = start, learner, task.constants.ticks
        self._task, self._experience = task, blank_experience(task)
        self._compiled = cache(task.runnable)
        self._policy = start
        self._others: Parts = {}
        self._reviews = review_ticks(self._ticks) if learner.reviews else range(0)
        self.block = 1 if learner.after_tick else next(iter(self._reviews), self._ticks)

    def update(self, tick: int) -> tuple[Mapping[str, Any], int | None]:
        """Return its part of the policy, which it plans at an episode's start."""
        start = None
        if tick == 0:
            self._policy, start = self._learner.plan(EpisodePlan(self._start))
            self._others = {}
        return {field: getattr(self._policy, field).tolist() for field in self._learner.owns}, start

    def take(self, transition: Transition, rewards: Floats, others: Parts) -> None:
        """Note a tick, and learn at the end of a block."""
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
            self._policy, self._others = with_parts(self._policy, *others.values()), others
        if after_tick := self._learner.after_tick:
            self._compiled(after_tick)(self._learner.memory, self._policy, experience, tick)
        if tick + 1 == self._ticks:
            self._learner.learn(experience, self._policy)

    def state(self) -> dict[str, Any]:
        """Return the learner's state."""
        if not (self._task.tunables and "tuned" in self._learner.owns):
            return self._learner.state()
        # By name, so that a bag tells the result with no task at hand.
        task, best = self._task, self._learner.best(self._start)
        values = zip(task.tunables, best.tuned.tolist(), strict=True)
        tuned = {each.name: value for each, value in values if value != each.value}
        named = {"structure": task.names(best.structure), "tuned": tuned}
        return self._learner.state() | {"best": named}

    def pass_over(self) -> None:
        """Tell the learner of an episode that taught it nothing."""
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


def with_parts(policy: Policy, *parts: Mapping[str, Any]) -> Policy:
    """Return a policy with the fields that some learners have sent."""
    arrays = {}
    for field, values in (item for part in parts for item in part.items()):
        like = getattr(policy, field)
        arrays[field] = np.array(values, dtype=like.dtype).reshape(-1, *like.shape[1:])
    return policy._replace(**arrays)
