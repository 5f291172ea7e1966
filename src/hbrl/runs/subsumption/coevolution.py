"""Co-evolution as a training: a step is a generation, whose lives may run on other processes."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

import numpy as np

from hbrl.core.errors import check_finite
from hbrl.core.experience import blank_experience
from hbrl.core.schema import Schema
from hbrl.runs.settings import Section
from hbrl.runs.subsumption.learning import Episodes, Learning, LearningSettings
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.runs.training import Map, Metrics, Training
from hbrl.subsumption.evolution.coevolution import Coevolution, Origin
from hbrl.subsumption.evolution.life import Live, Lives, Results, Terms, living
from hbrl.subsumption.evolution.options import EvolutionOptions
from hbrl.subsumption.policy import Policy
from hbrl.tasks import load_task

CHUNKS = 8
"""The most pieces that a generation's lives are handed out in."""


class CoevolutionSettings(LearningSettings):
    """The settings of a run that evolves tables."""

    episodes: Episodes = 25
    """The length of a life that learns its structure."""
    evolution: Section

    @classmethod
    def sections(cls, values: Mapping[str, Any]) -> dict[str, type[Schema]]:
        """Return the options of evolution."""
        return {**super().sections(values), "evolution": EvolutionOptions}


class CoevolutionTraining(Training):
    """Evolves the tables of all the behaviors that are not pinned."""

    Settings = CoevolutionSettings
    unit = "generation"

    def __init__(self, settings: CoevolutionSettings) -> None:
        given, options = Learning(settings), EvolutionOptions.read(settings.evolution)
        self._settings, self._task, self._pinned = settings, given.task, given.pinned
        self.steps = options.generations
        pinned = given.task.indices(given.pinned)
        origin = Origin(given.start, pinned, settings.episodes, settings.seed)
        self._evolution = Coevolution(given.task, origin, options)

    def advance(self, step: int, spread: Map) -> Metrics:
        """Go through one generation."""
        means = self._evolution.advance(step + 1, partial(self._run, spread))
        return means | {"structure": " > ".join(self._task.names(self._evolution.best().structure))}

    def policy(self) -> SubsumptionFile:
        """Return the champion."""
        return SubsumptionFile.of(self._task, self._evolution.best(), self._pinned, {})

    def state(self) -> dict[str, Any]:
        """Return the populations, the memes and the champion."""
        return self._evolution.state()

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""
        self._evolution.restore(state)

    def _run(self, spread: Map, lives: Lives, terms: Terms) -> Results:
        pieces = (np.array_split(part, min(CHUNKS, len(part))) for part in lives)
        chunks = [Lives(*parts) for parts in zip(*pieces, strict=True)]
        settings, policy = self._settings, self._evolution.best()
        done = spread(partial(_live, settings.task, settings.constants, policy, terms), chunks)
        results = Results(*map(np.concatenate, zip(*done, strict=True)))
        check_finite({"reward": float(results.reward.sum())}, "a life's ")
        return results


def _live(
    name: str, constants: Mapping[str, Any], policy: Policy, terms: Terms, lives: Lives
) -> Results:
    """Run one chunk. A task's functions do not pickle, so it comes by name."""
    task = load_task(name).configured(constants)
    return _compiled_life(name)(lives, terms, policy, blank_experience(task), task.record)


@cache
def _compiled_life(name: str) -> Live:
    task = load_task(name)
    return task.runnable(living(task))
