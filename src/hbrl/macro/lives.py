"""Childhoods and adulthoods in any task's twin, by the one episode loop."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.errors import check_finite
from hbrl.core.experience import NOBODY, Experience, blank_experience, running_total
from hbrl.core.task import Task
from hbrl.macro.features import centre_and_spread, extractor, input_count, usual_size
from hbrl.macro.growth import PACE, Growth, after_each_tick, new_growth, signal_count
from hbrl.macro.skills import Controller, command_ranges
from hbrl.subsumption.episode import twin_episode
from hbrl.subsumption.loops import twin_loop
from hbrl.subsumption.policy import make_policy

SURVEY_TICKS, FEWEST_SURVEYED = 20_000, 8
"""A survey's length: in ticks, and at least in episodes."""
SURVEY_SPREAD = 1.5
"""The standard deviation of the random biases with which a survey's skills act."""


class Survey(NamedTuple):
    """What a task's features do while it is given random commands."""

    centres: Floats
    """This and the next three have shape (features,)."""
    spreads: Floats
    changes: Floats
    """The usual size of a change in one tick."""
    lively: Floats
    """The share of ticks in which each changes."""
    reward: float
    """The usual size of a tick's reward."""
    commands: Floats
    """(fields, 2): the low and the high of the commands."""

    def scales(self) -> Floats:
        """Return `Controller.scales`."""
        rows = (np.ones(len(self.spreads)), self.spreads), (self.spreads, self.changes)
        ratios = [np.divide(a, b, out=np.zeros(len(a)), where=b > 0) for a, b in rows]
        return np.array([self.centres, *ratios])


class Individual(NamedTuple):
    """Reinforcers, the skills that have grown from them, and the adult that picks among those."""

    reinforcers: Floats
    """(skills, signals)."""
    actors: Floats
    """(skills, fields, inputs)."""
    preferences: Floats
    """(skills, inputs)."""
    shares: Floats
    """(skills,): of the ticks in which the adult was last scored."""

    @classmethod
    def blank(cls, skills: int, features: int, fields: int) -> "Individual":
        """Return one whose genes and weights are all 0."""
        inputs, signals = input_count(features), signal_count(features, fields)
        shapes = (skills, signals), (skills, fields, inputs), (skills, inputs), (skills,)
        return cls(*map(np.zeros, shapes))

    def copy(self) -> "Individual":
        """Return one that can learn without changing this."""
        return Individual(*(each.copy() for each in self))


def controller_of(
    task: Task, survey: Survey, individual: Individual, young: Sequence[int] = ()
) -> Controller:
    """Put an individual under the pinned layers of a task with skills. They share their weights."""
    layers = make_policy(task, range(len(task.pinned)))
    weights = individual.actors, individual.preferences
    return Controller(
        *layers,
        survey.scales(),
        command_ranges(task, survey.commands),
        *weights,
        np.array(young, np.int64),
    )


def skill_shares(task: Task, experience: Experience) -> Floats:
    """Return the share of an episode's decisions that each skill made."""
    decided = experience.controllers[experience.controllers != NOBODY]
    counts = np.bincount(decided, minlength=len(task.behaviors))
    shares: Floats = counts[len(task.pinned) :] / max(len(decided), 1)
    return shares


def childhood_pace(episode: int, episodes: int) -> float:
    """Return the share of its full rate at which a child learns, which falls evenly toward 0."""
    return max(1.0 - (episode + 0.5) / episodes, 0.0)


class Lives:
    """Runs the episodes of a task that `with_skills` has made. All its work is one compilation.

    Attributes:
        experience: That of the last episode, without the behaviors' choices and proposals.
    """

    def __init__(self, task: Task) -> None:
        self.task, self.experience = task, blank_experience(task)
        loop = twin_loop(task, after_each_tick(task), with_proposals=False)
        self._episode = task.runnable(twin_episode(task, loop))
        self._blank = Individual.blank(
            len(task.behaviors) - len(task.pinned), len(task.feature_names), len(task.zero_command)
        )

    def episodes_in(self, ticks: int) -> int:
        """Return how many episodes give the robots so many ticks together."""
        return math.ceil(ticks / (self.task.constants.ticks * self.task.constants.robots))

    def survey(self, ticks: int, seed: int) -> Survey:
        """Measure the features and the reward under noisy commands, drawn anew each episode."""
        task, individual, random = self.task, self._blank.copy(), np.random.default_rng(seed)
        count, extract = len(task.feature_names), task.runnable(extractor(task))
        zeros, commands = np.zeros(count), np.transpose(task.command_limits[:2])
        blind = Survey(zeros, zeros, zeros, zeros, 0.0, commands)
        controller = controller_of(task, blind, individual, range(len(individual.actors)))
        episodes, rewards = [], []
        for _ in self.frozen(controller, max(self.episodes_in(ticks), FEWEST_SURVEYED), seed):
            rows = self.experience.observations.reshape(-1, len(task.blank_observation))
            values = [extract(row, task.record) for row in rows] if task.features else rows.copy()
            episodes.append(np.reshape(values, (-1, task.constants.robots, count)))
            episodes[-1][1:][self.experience.controllers == NOBODY] = np.nan  # after an early end
            rewards.append(self.experience.rewards.copy())
            biases = individual.actors[..., 2 * count]
            biases[:] = random.normal(0.0, SURVEY_SPREAD, biases.shape)
        columns = np.moveaxis(np.array(episodes), -1, 0)
        centres, spreads = np.transpose([centre_and_spread(each) for each in columns])
        with np.errstate(invalid="ignore"):
            steps = np.diff(columns, axis=2)
        changes = np.array([usual_size(each) for each in steps])
        lively = (np.abs(steps) > 0.0).mean(axis=(1, 2, 3))
        return Survey(centres, spreads, changes, lively, usual_size(np.array(rewards)), commands)

    def childhood(
        self, survey: Survey, individual: Individual, young: Sequence[int], ticks: int, seed: int
    ) -> None:
        """Let some of an individual's skills learn from their reinforcers."""
        controller = controller_of(self.task, survey, individual, young)
        growth = new_growth(self.task, individual.reinforcers, survey.reward)
        episodes = self.episodes_in(ticks)
        for number in range(episodes):
            growth.numbers[PACE] = childhood_pace(number, episodes)
            self._run(controller, growth, seed, number)

    def adulthood(self, survey: Survey, individual: Individual, ticks: int, seed: int) -> float:
        """Let its adult learn, and return the mean reward of the later two thirds of episodes."""
        controller = controller_of(self.task, survey, individual)
        growth = new_growth(self.task, individual.reinforcers, survey.reward)
        episodes, rewards, shares = self.episodes_in(ticks), [], []
        for number in range(episodes):
            self._run(controller, growth, seed, number)
            if number >= episodes // 3:
                rewards.append(running_total(self.experience.rewards))
                shares.append(skill_shares(self.task, self.experience))
        individual.shares[:] = np.mean(shares, axis=0)
        check_finite({"reward": (reward := float(np.mean(rewards)))}, "a life's ")
        return reward

    def frozen(self, controller: Controller, episodes: int, seed: int) -> Iterator[float]:
        """Run episodes in which nothing is learned, and give each one's performance."""
        growth = new_growth(self.task, self._blank.reinforcers, 0.0)
        growth.numbers[PACE] = 0.0
        return (self._run(controller, growth, seed, number) for number in range(episodes))

    def _run(self, controller: Controller, growth: Growth, seed: int, number: int) -> float:
        run, c = self._episode, self.task.record
        return run(self.experience, controller, growth, seed, number, number, c)  # type: ignore[arg-type]
