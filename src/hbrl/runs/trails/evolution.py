"""Evolution of reinforcers as a training: a step is a generation, spread over workers by batch."""

import zlib
from typing import Annotated, Any

import numpy as np
from pydantic import Field, ValidationInfo, field_validator

from hbrl.core.errors import InputError, unknown
from hbrl.core.schema import Whole
from hbrl.macro.evolution import Evolution
from hbrl.macro.search import SEARCHES
from hbrl.macro.search.search import Plan
from hbrl.runs.settings import Settings
from hbrl.runs.trails.policy_file import TrailsFile
from hbrl.runs.training import Map, Metrics, Training
from hbrl.tasks.trails.constants import TrailsConstants
from hbrl.tasks.trails.life import live
from hbrl.tasks.trails.retina import input_count


class EvolutionSettings(Settings):
    """The settings of a run that evolves reinforcers. Each learner has its usual sizes."""

    learner: str = "cma"
    population: Annotated[Whole, Field(ge=4, le=1024)] = Field(None, validate_default=True)
    generations: Annotated[Whole, Field(ge=1, le=1000)] = Field(None, validate_default=True)

    @field_validator("learner")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in SEARCHES:
            raise ValueError(unknown("learner", name, SEARCHES))
        return name

    @field_validator("population", "generations", mode="before")
    @classmethod
    def _usual(cls, size: Any, info: ValidationInfo) -> Any:
        search = SEARCHES[info.data.get("learner", "cma")]
        return getattr(search, f"usual_{info.field_name}") if size is None else size


class EvolutionTraining(Training):
    """Evolves one reinforcer for each trail, from scratch or around a policy's."""

    Settings = EvolutionSettings
    unit = "generation"

    def __init__(self, settings: EvolutionSettings) -> None:
        self._constants = TrailsConstants.read(settings.constants, "constants.")
        self._seed, self.steps = settings.seed, settings.generations
        floor, start = self._constants.load_floor(), None
        self._floor_digest = zlib.crc32(floor.colours.tobytes())
        if settings.policy is not None:
            policy = TrailsFile.read(settings.policy | {"constants": settings.constants})
            policy.check("policy.")
            start = np.ravel(policy.reinforcers)
        shape = floor.trails, input_count(floor.trails)
        plan = Plan(shape[0] * shape[1], settings.population, settings.generations, start)
        self._evolution = Evolution(SEARCHES[settings.learner], plan, floor.trails, settings.seed)

    def advance(self, step: int, spread: Map) -> Metrics:
        """Go through one generation, and return its mean and best fitness."""
        fitness = self._evolution.advance(
            lambda lives, genes: live(self._constants, self._seed, lives, genes, spread).fitness
        )
        return {"mean": float(fitness.mean()), "best": float(fitness.max())}

    def policy(self) -> TrailsFile:
        """Return the champion."""
        return TrailsFile.of(self._constants, self._evolution.champion)

    def state(self) -> dict[str, Any]:
        """Return the fitness of every life so far."""
        return {"floor": self._floor_digest, "fitness": self._evolution.history}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""
        if state["floor"] != self._floor_digest:
            raise InputError(f"{self._constants.floor}: has changed since the run began")
        self._evolution.replay(state["fitness"])
