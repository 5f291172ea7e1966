"""Evolution of reinforcers as a training: a step is a generation, spread over workers by batch."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import Field, model_validator

from hbrl.core.errors import InputError, unknown
from hbrl.core.schema import Share, Whole
from hbrl.macro.search import SEARCHES
from hbrl.macro.search.search import Evolution, Numbers, SearchPlan
from hbrl.robots.camera.compiled_lives import live
from hbrl.robots.camera.constants import TrailsConstants
from hbrl.robots.camera.policy_file import LifeFile, TrailsFile
from hbrl.robots.camera.reinforcers import TEMPLATE_GENES, unfold
from hbrl.robots.camera.retina import input_count
from hbrl.robots.camera.robot import CameraSettings
from hbrl.runs.conclusion import Conclusion
from hbrl.runs.training import Map, Metrics, Training


class EvolutionSettings(CameraSettings):
    """The settings of a run that evolves reinforcers. Each learner has its usual values."""

    learner: str = "cma"
    population: Annotated[Whole, Field(ge=4, le=1024)]
    generations: Annotated[Whole, Field(ge=1, le=1000)]
    template: bool
    """Whether to evolve one template for all reinforcers, or each reinforcer's own weights."""
    haste: Share
    """How far selection goes by all of adulthood, and so by quick learning, instead of fitness."""

    @model_validator(mode="before")
    @classmethod
    def _with_usual(cls, values: dict[str, Any]) -> dict[str, Any]:
        learner = values.get("learner", cls.model_fields["learner"].default)
        if not isinstance(learner, str) or learner not in SEARCHES:
            raise ValueError(f"learner: {unknown('learner', learner, SEARCHES)}")
        return (
            SEARCHES[learner].usual | ({"template": False} if values.get("policy") else {}) | values
        )


class EvolutionTraining(Training):
    """Evolves one reinforcer for each trail, from scratch or around a policy's."""

    Settings = EvolutionSettings
    unit = "generation"

    def __init__(self, settings: EvolutionSettings) -> None:
        self._settings, self.steps = settings, settings.generations
        self._constants = TrailsConstants.read(settings.constants, "constants.")
        self._trails = trails = self._constants.load_floor().trails
        genes = TEMPLATE_GENES if settings.template else trails * input_count(trails)
        plan = SearchPlan(genes, settings.population, settings.generations, _start(settings))
        self._evolution = Evolution(SEARCHES[settings.learner], plan, settings.seed)

    def advance(self, step: int, spread: Map) -> Metrics:
        """Go through one generation, and return its mean and best fitness."""
        row: Metrics = {}
        seed, haste = self._settings.seed, self._settings.haste

        def merit(numbers: Sequence[int], genomes: Numbers) -> Numbers:
            lived = live(self._constants, seed, numbers, self._reinforcers(genomes), spread)
            row.update(mean=float(lived.fitness.mean()), best=float(lived.fitness.max()))
            blend: Numbers = (1 - haste) * lived.fitness + haste * lived.overall.mean(axis=1)
            return blend

        self._evolution.advance(merit)
        return row

    def policy(self) -> TrailsFile:
        """Return the champion."""
        return TrailsFile.of(self._constants, self._reinforcers(self._evolution.champion))

    def conclude(self) -> Conclusion:
        """Return the champion, which must beat the policy that the run was given."""
        if (given := self._settings.policy) is None:
            return Conclusion(self.policy())
        return Conclusion(self.policy(), TrailsFile.of(self._constants, given["reinforcers"]))

    def state(self) -> dict[str, Any]:
        """Return how every life so far was judged."""
        return {"history": self._evolution.history}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""
        self._evolution.replay(state["history"])

    def _reinforcers(self, genomes: Numbers) -> Numbers:
        if self._settings.template:
            return unfold(genomes, self._trails)
        return genomes.reshape(*genomes.shape[:-1], self._trails, -1)


def _start(settings: EvolutionSettings) -> Numbers | None:
    """Return the genes of the policy to start from, if there is one."""
    if settings.policy is None:
        return None
    if settings.template:
        raise InputError("template: should be false when going on from a policy")
    policy = LifeFile.read(settings.policy | {"constants": settings.constants})
    policy.check("policy.")
    return np.ravel(policy.reinforcers)
