"""Evolution of reinforcers as a training: a step is a generation, whose lives go to workers."""

import json
import math
from functools import cached_property, lru_cache, partial
from typing import Annotated, Any, NamedTuple, NoReturn

import numpy as np
from pydantic import Field, model_validator

from hbrl.core.errors import InputError
from hbrl.core.packing import pack, unpack
from hbrl.core.randomness import LEARNING, mix
from hbrl.core.schema import Whole
from hbrl.core.task import Task
from hbrl.macro.breeding import Life, founder, mutant
from hbrl.macro.lives import SURVEY_TICKS, Individual, Lives, Survey
from hbrl.macro.skills import MOST_SKILLS, with_skills
from hbrl.runs.conclusion import Conclusion
from hbrl.runs.macro.policy_file import SkillsFile
from hbrl.runs.settings import Settings
from hbrl.runs.training import Map, Metrics, Training
from hbrl.tasks import load_task

Ticks = Annotated[Whole, Field(ge=1, le=10_000_000)]
COMPILED = {"population": 24, "generations": 60, "childhood": 24_000, "adulthood": 14_400}
IN_PYTHON = {"population": 12, "generations": 12, "childhood": 8_000, "adulthood": 4_000}
"""The default sizes for a twin that is compiled, and for one that is not. A compiled twin has
its generations divided by the square root of its `effort`."""
OFFSPRING = 6
"""For each parent, which is itself one of them."""


class EvolutionSettings(Settings):
    """The settings of a run that evolves reinforcers on a task."""

    skills: Annotated[Whole, Field(ge=1, le=MOST_SKILLS)] = 4
    population: Annotated[Whole, Field(ge=2, le=1024)]
    generations: Annotated[Whole, Field(ge=1, le=10_000)]
    childhood: Ticks
    """Of all robots together, as is `adulthood`. Each is rounded up to whole episodes."""
    adulthood: Ticks
    pinned: list[str] | None = None
    """The behaviors that go before every skill. None takes the policy's, or else the task's."""

    @model_validator(mode="before")
    @classmethod
    def _with_fitting_sizes(cls, values: dict[str, Any]) -> dict[str, Any]:
        task = load_task(values["task"])
        generations = math.ceil(COMPILED["generations"] / math.sqrt(max(task.effort, 1.0)))
        sizes = COMPILED | {"generations": generations} if task.compiles else IN_PYTHON
        given = {"skills": len(policy["skills"])} if (policy := values.get("policy")) else {}
        return sizes | given | values


class _Twin(NamedTuple):
    """What lives run in. A task's functions do not pickle, so it goes to a worker by name."""

    name: str
    constants: str
    """As JSON, which can be a cache's key."""
    pinned: tuple[str, ...]
    skills: int

    def task(self) -> Task:
        task = load_task(self.name).configured(json.loads(self.constants))
        return with_skills(task, self.pinned, self.skills)


@lru_cache(maxsize=4)
def _lives(twin: _Twin) -> Lives:
    return Lives(twin.task())


def _live(twin: _Twin, survey: Survey, life: Life) -> tuple[float, Individual]:
    return life.live(_lives(twin), survey)


class EvolutionTraining(Training):
    """Grows a controller from nothing, or goes on from the one that is given.

    The last generation has no mutants. Its parents live longer, so that the best is found surely.
    """

    Settings = EvolutionSettings
    unit = "generation"

    def __init__(self, settings: EvolutionSettings) -> None:
        self._settings, self.steps = settings, settings.generations
        self._start = start = SkillsFile.read(settings.policy) if settings.policy else None
        if start and len(start.skills) != settings.skills:
            raise InputError(f"skills: the policy has {len(start.skills)}, not {settings.skills}")
        usual = (start.configured_task() if start else load_task(settings.task)).pinned
        pinned = tuple(usual if settings.pinned is None else settings.pinned)
        self._twin = _Twin(settings.task, json.dumps(settings.constants), pinned, settings.skills)
        self._task = self._twin.task()
        self._parents = [start.individual(self._task)] if start else []

    def advance(self, step: int, spread: Map) -> Metrics:
        """Go through one generation, and return its mean and best fitness."""
        lived = list(spread(partial(_live, self._twin, self._survey), self._generation(step)))
        lived.sort(key=lambda each: -each[0])
        count = math.ceil(self._settings.population / OFFSPRING)
        self._parents = [individual for _, individual in lived[:count]]
        return {"mean": float(np.mean([fitness for fitness, _ in lived])), "best": lived[0][0]}

    def policy(self) -> SkillsFile:
        """Return the fittest individual."""
        return SkillsFile.of(self._task, self._survey, self._parents[0])

    def conclude(self) -> Conclusion:
        """Return the fittest, which must beat the policy that the run was given."""
        if (start := self._start) is None:
            return Conclusion(self.policy())
        first = SkillsFile.of(self._task, self._survey, start.individual(self._task))
        return Conclusion(self.policy(), first)

    def online(self) -> NoReturn:
        """Refuse, and say how grown skills get onto a robot."""
        raise InputError(
            "growing skills needs the twin alone; use `hbrl train`, and give its run as policy"
        )

    def state(self) -> dict[str, Any]:
        """Return the parents of the next generation, the fittest first."""
        return {"parents": [[pack(array) for array in each] for each in self._parents]}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""
        task = self._task
        like = Individual.blank(self._twin.skills, len(task.feature_names), len(task.zero_command))
        self._parents = [Individual(*map(unpack, each, like)) for each in state["parents"]]

    @cached_property
    def _survey(self) -> Survey:
        if self._start:
            return self._start.survey(self._task)
        ticks = min(SURVEY_TICKS, self._settings.childhood)
        return _lives(self._twin).survey(ticks, mix(self._settings.seed, LEARNING))

    def _generation(self, step: int) -> list[Life]:
        settings, parents, survey = self._settings, self._parents, self._survey
        key = mix(mix(settings.seed, LEARNING), step)
        random, last = np.random.default_rng(key), step + 1 == self.steps
        lives = []
        for number in range(len(parents) if last and parents else settings.population):
            childhood, adulthood = settings.childhood, settings.adulthood
            if not parents:
                individual = founder(survey, settings.skills, len(self._task.zero_command), random)
                young, childhood = tuple(range(settings.skills)), 2 * childhood
            elif number < len(parents):
                individual, young = parents[number], ()
                adulthood *= OFFSPRING if last else 1
            else:
                individual, skill = mutant(parents[number % len(parents)], survey, random)
                young = (skill,)
            lives.append(Life(individual, young, childhood, adulthood, (mix(key, number), key)))
        return lives
