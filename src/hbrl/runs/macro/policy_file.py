"""Grown skills as they are stored: what each was rewarded for, its weights, and the adult's."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from hbrl.core.arrays import Floats
from hbrl.core.behavior import Behavior, Rule
from hbrl.core.errors import InputError, unknown
from hbrl.core.randomness import TESTS, mix
from hbrl.core.schema import NotNegative, Real, Schema, Share
from hbrl.core.task import Task
from hbrl.macro.behaviors import picked_skills, skill_behavior
from hbrl.macro.lives import Individual, Lives, Survey, controller_of
from hbrl.macro.skills import MOST_SKILLS, Controller, skill_names, with_skills
from hbrl.runs.macro.wording import favoured_when, rewarded_for
from hbrl.runs.policy_file import Scores
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.runs.subsumption.task_words import TOP, LayerWords, PolicyWords
from hbrl.runs.task_policy import TaskPolicyFile
from hbrl.subsumption.nesting import nest
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.tick import totals
from hbrl.tasks import load_task
from hbrl.tasks.contract import check_function

HEAVIEST = 1e6
Weight = Annotated[Real, Field(ge=-HEAVIEST, le=HEAVIEST)]


class Feature(Schema):
    """How one feature is scaled. See `Survey`."""

    name: str
    centre: Real
    spread: NotNegative
    change: NotNegative
    lively: Share


class Reinforcer(Schema):
    """The genes of an inner reward, by name. Those that are left out are 0."""

    change: dict[str, Weight] = {}
    """For a feature's rising."""
    distance: dict[str, Weight] = {}
    """For a feature's moving away from its centre."""
    command: dict[str, Weight] = {}
    reward: Weight = 0.0

    @classmethod
    def of(cls, genes: Floats, features: Sequence[str], fields: Sequence[str]) -> Self:
        """Name a row of genes."""
        first, values = 2 * len(features), genes.tolist()

        def named(names: Sequence[str], part: Sequence[float]) -> dict[str, float]:
            return {name: gene for name, gene in zip(names, part, strict=False) if gene}

        return cls(
            change=named(features, values[0::2]),
            distance=named(features, values[1::2]),
            command=named(fields, values[first:]),
            reward=values[first + len(fields)],
        )

    def genes(self, features: Sequence[str], fields: Sequence[str]) -> list[float]:
        """Undo `of`."""
        pairs = (part.get(name, 0.0) for name in features for part in (self.change, self.distance))
        return [*pairs, *(self.command.get(name, 0.0) for name in fields), self.reward]


class Skill(Schema):
    """One skill. A list of weights has two for each feature, above and below, and then a bias."""

    reinforcer: Reinforcer
    share: Share
    """Of the ticks, in the adult's last episodes."""
    preference: list[Weight]
    """The adult's weights for it."""
    actor: dict[str, list[Weight]]
    """Its weights for each field of the command."""


class SkillsFile(TaskPolicyFile):
    """Skills that have grown from evolved reinforcers, and the adult that picks among them."""

    KIND = "grown skills; to put them in a structure, see Policy.skill"

    pinned: list[str] | None = None
    """The behaviors that go before every skill, top layer first. None takes the task's."""
    skills: Annotated[list[Skill], Field(min_length=1, max_length=MOST_SKILLS)]
    features: Annotated[list[Feature], Field(min_length=1)]
    usual_reward: NotNegative
    command_range: dict[str, tuple[Real, Real]]
    """The low and the high of each field, between which the skills' outputs are spread."""

    @classmethod
    def of(cls, task: Task, survey: Survey, individual: Individual) -> Self:
        """Store an individual of a task that `with_skills` has made."""
        names, fields = task.feature_names, task.command._fields
        used, pinned = 2 * len(names) + 1, list(task.pinned)
        bounded = [each.clip(-HEAVIEST, HEAVIEST) for each in individual]
        skills = [
            Skill(
                reinforcer=Reinforcer.of(genes, names, fields),
                share=round(float(share), 3),
                preference=preference[:used].tolist(),
                actor=dict(zip(fields, actor[:, :used].tolist(), strict=True)),
            )
            for genes, actor, preference, share in zip(*bounded, strict=True)
        ]
        rows = np.transpose(survey[:4]).tolist()
        return cls(
            task=task.name,
            constants=task.constants.model_dump(),
            pinned=None if pinned == list(load_task(task.name).pinned) else pinned,
            skills=skills,
            features=[
                Feature.read(dict(zip(Feature.model_fields, (name, *row), strict=True)))
                for name, row in zip(names, rows, strict=True)
            ],
            usual_reward=survey.reward,
            command_range=dict(zip(fields, survey.commands.tolist(), strict=True)),
        )

    def configured_task(self, where: str = "") -> Task:
        """Return its task, with its constants, and with its skills below the pinned behaviors."""
        task = super().configured_task(where)
        pinned = task.pinned if self.pinned is None else self.pinned
        task.indices(pinned, f"{where}pinned")
        return with_skills(task, pinned, len(self.skills))

    def survey(self, task: Task) -> Survey:
        """Return how its features are scaled, in the task's order."""
        rows = {x.name: (x.centre, x.spread, x.change, x.lively) for x in self.features}
        centres, spreads, changes, lively = np.transpose([rows[x] for x in task.feature_names])
        commands = np.array([self.command_range[name] for name in task.command._fields])
        return Survey(centres, spreads, changes, lively, self.usual_reward, commands)

    def individual(self, task: Task) -> Individual:
        """Return its genes and weights, in the order of the task's features."""
        names, fields, stored = task.feature_names, task.command._fields, self._names
        order = [2 * stored.index(name) + below for name in names for below in (0, 1)] + [-1]
        individual = Individual.blank(len(self.skills), len(names), len(fields))
        for k, skill in enumerate(self.skills):
            genes = skill.reinforcer.genes(names, fields)
            individual.reinforcers[k, : len(genes)], individual.shares[k] = genes, skill.share
            individual.preferences[k, : len(order)] = np.take(skill.preference, order)
            actor = [np.take(skill.actor[field], order) for field in fields]
            individual.actors[k, :, : len(order)] = actor
        return individual

    def policy(self, task: Task, where: str = "") -> Controller:
        """Return it as the arbiter runs it."""
        return controller_of(task, self.survey(task), self.individual(task))

    def check(self, where: str) -> None:
        """Refuse features and commands that are not the task's."""
        self.check_without_running(where)
        task = self.configured_task(where)
        _check_same(self._names, task.feature_names, f"{where}features: ")
        _check_same(self.command_range, task.command._fields, f"{where}command_range: ")

    def check_without_running(self, where: str) -> None:
        """Refuse lists of the wrong length, and genes for what it does not have."""
        length = 2 * len(self.features) + 1
        for field, (low, high) in self.command_range.items():
            if not 0 <= high - low < math.inf:
                raise InputError(f"{where}command_range.{field}: should be [low, high]")
        for k, skill in enumerate(self.skills):
            place, genes = f"{where}skills[{k}].", skill.reinforcer
            _check_same(skill.actor, list(self.command_range), f"{place}actor: ")
            lists = {f"actor.{field}": weights for field, weights in skill.actor.items()}
            for key, weights in (lists | {"preference": skill.preference}).items():
                if len(weights) != length:
                    raise InputError(
                        f"{place}{key}: should have {length} weights, two for each feature and a"
                        f" bias, not {len(weights)}"
                    )
            for key, named, known in (
                ("change", genes.change, self._names),
                ("distance", genes.distance, self._names),
                ("command", genes.command, skill.actor),
            ):
                for name in named.keys() - set(known):
                    raise InputError(f"{place}reinforcer.{key}: {unknown('name', name, known)}")

    def rewarded_for(self, skill: int) -> str:
        """Say what the reinforcer of a skill, counted from 0, rewards."""
        centres = {each.name: each.centre for each in self.features}
        return rewarded_for(**dict(self.skills[skill].reinforcer), centres=centres)

    def describe(self) -> str:
        """Say what each skill was rewarded for, and when the adult favours it. No file is run."""
        above = ", ".join(self.pinned or ["the pinned behaviors"])
        lines = [f"{self.task}, grown skills. Below {above}, if any, the adult picks one:"]
        preferences = np.array([each.preference for each in self.skills])
        for k, name in enumerate(skill_names(len(self.skills))):
            lines.append(f"  {name} ({self.skills[k].share:.0%} of ticks)")
            lines.append(f"    was rewarded for {self.rewarded_for(k)}")
            if when := favoured_when(preferences, k, self._names):
                lines.append(f"    is favoured when {when}")
        if blind := [each.name for each in self.features if not each.spread]:
            lines.append(f"Unseen, as random commands never changed them: {', '.join(blind)}")
        return "\n".join(lines)

    def skill(self, task: Task, number: int, name: str, when: Rule | None) -> Behavior:
        """Make one skill, counted from 1, a behavior. See `skill_behavior`."""
        if not (isinstance(number, int) and 1 <= number <= len(self.skills)):
            raise InputError(f"skill: should be from 1 to {len(self.skills)}, not {number!r:.60}")
        if when is not None:
            check_function(when, "o, c", f"{name}: when")
        words = self.rewarded_for(number - 1)
        return skill_behavior(name, task, self.policy(task), number - 1, words, when)

    def as_behavior(self, task: Task, name: str, when: Rule | None, sees: Rule | None) -> Behavior:
        """Make the pinned layers, the skills and their adult one behavior of another task."""
        pinned = task.behaviors[: len(task.pinned)]
        layered = replace(task, behaviors=[*pinned, *picked_skills(task, self.policy(task))])
        rules = [each.description[:1].lower() + each.description[1:] for each in pinned]
        rules += [
            f"when the adult picks it, act as it learned to for {self.rewarded_for(k)}"
            for k in range(len(self.skills))
        ]
        layers = [
            LayerWords(name=each.name, rule=rule)
            for each, rule in zip(layered.behaviors, rules, strict=True)
        ]
        words = {TOP: PolicyWords(layers=layers, conditional=when is not None)}
        return nest(name, layered, make_policy(layered, range(len(layers))), words, when, sees)

    def evaluate(
        self,
        episodes: int | None,
        seed: int,
        progress: Callable[[int, int], None] = lambda _done, _total: None,
    ) -> Scores:
        """Score the skills and the adult as they are, on the starts that any policy gets."""
        task, count = self.configured_task(), episodes or self.scoring_episodes(None)
        lives, rows = Lives(task), []
        for performance in lives.frozen(self.policy(task), count, mix(seed, TESTS)):
            reward, *measures = totals(task, lives.experience)
            rows.append([reward, performance, *measures])
            progress(len(rows), count)
        return self.summed_up(task, np.array(rows))

    def hand_design(self) -> SubsumptionFile:
        """Return the task's own structure. That of a task with no behaviors stands still."""
        values = {"task": self.task, "constants": self.constants, "structure": []}
        return SubsumptionFile.read(values).hand_design()

    @property
    def _names(self) -> list[str]:
        return [each.name for each in self.features]


def _check_same(given: Collection[str], wanted: Sequence[str], where: str) -> None:
    if sorted(given) != sorted(wanted):
        raise InputError(f"{where}should be {', '.join(wanted):.300}, not {', '.join(given):.300}")
