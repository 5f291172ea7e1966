"""Co-evolution as a training: a step is a generation, whose lives may run on other processes."""

import json
import math
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from hbrl.core.errors import check_finite
from hbrl.core.schema import Schema
from hbrl.runs.conclusion import Conclusion
from hbrl.runs.settings import Episodes, Section
from hbrl.runs.subsumption.learning import Learning
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.runs.subsumption.settings import LearningSettings
from hbrl.runs.training import Map, Metrics, Training
from hbrl.subsumption.analysis.control import measure
from hbrl.subsumption.batch import lane_count
from hbrl.subsumption.evolution.coevolution import Coevolution, Origin
from hbrl.subsumption.evolution.life import Live, Lives, Results, Terms, living, select
from hbrl.subsumption.evolution.options import EvolutionOptions
from hbrl.tasks import load_task

CHUNKS = 8
"""The most pieces that a generation's lives are handed out in."""
PROBES = 100
"""A layer that is active in none of this many episodes is marked as untested."""


class CoevolutionSettings(LearningSettings):
    """The settings of a run that evolves tables."""

    episodes: Episodes = 25
    """The length of a life that learns its structure."""
    evolution: Section

    @classmethod
    def sections(cls, values: Mapping[str, Any]) -> dict[str, type[Schema]]:
        """Return the options of evolution."""
        return {**super().sections(values), "evolution": EvolutionOptions}

    def without_effect(self) -> dict[str, str]:
        """Name a life's length, where it has no structure to learn."""
        fixed = self.evolution["structure"] == "fixed"
        return super().without_effect() | ({"episodes": "evolution.structure"} if fixed else {})


class CoevolutionTraining(Training):
    """Evolves the tables of all the behaviors that are not pinned."""

    Settings = CoevolutionSettings
    unit = "generation"

    def __init__(self, settings: CoevolutionSettings) -> None:
        given, options = Learning(settings), EvolutionOptions.read(settings.evolution)
        self._settings, self._task, self._pinned = settings, given.task, given.pinned
        self._start = given.conclude().start
        self.steps = options.generations
        pinned = given.task.indices(given.pinned)
        origin = Origin(
            given.start, pinned, settings.episodes, settings.seed, settings.from_scratch
        )
        self._evolution = Coevolution(given.task, origin, options)

    def advance(self, step: int, spread: Map) -> Metrics:
        """Go through one generation."""
        means = self._evolution.advance(step + 1, partial(self._run, spread))
        return means | {"structure": " > ".join(self._task.names(self._evolution.best().structure))}

    def policy(self) -> SubsumptionFile:
        """Return the champion."""
        return SubsumptionFile.of(self._task, self._evolution.best(), self._pinned, {})

    def conclude(self) -> Conclusion:
        """Return the champion with its idle layers marked. The twin tests it against the start."""
        champion, idle = self._evolution.best(), []
        if not self._settings.from_scratch:
            seen = measure(self._task, champion, PROBES, self._settings.seed)
            idle = champion.structure[seen.excited * (1.0 - seen.no_action) == 0].tolist()
        untested = set(idle) - set(self._task.indices(self._pinned))
        result = SubsumptionFile.of(self._task, champion, self._pinned, {}, untested)
        return Conclusion(result, self._start)

    def state(self) -> dict[str, Any]:
        """Return the populations, the memes and the champion."""
        return self._evolution.state()

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""
        self._evolution.restore(state)

    def _run(self, spread: Map, lives: Lives, terms: Terms) -> Results:
        lanes, count = lane_count(self._task), len(lives.seeds)
        size = lanes * math.ceil(count / (lanes * CHUNKS))
        chunks = [select(lives, slice(at, at + size)) for at in range(0, count, size)]
        tabled = tuple(self._evolution.best().tabled.tolist())
        tuned = tuple(self._evolution.best().tuned.tolist())
        twin = _Twin(self._settings.task, json.dumps(self._settings.constants), tabled, tuned)
        done = spread(partial(_live, twin, terms), chunks)
        results = Results(*map(np.concatenate, zip(*done, strict=True)))
        check_finite({"reward": float(results.reward.sum())}, "a life's ")
        return results


class _Twin(NamedTuple):
    """What lives run in. A task's functions do not pickle, so it goes to a worker by name."""

    task: str
    constants: str
    """As JSON, which can be a cache's key."""
    tabled: tuple[int, ...]
    tuned: tuple[float, ...]


def _live(twin: _Twin, terms: Terms, lives: Lives) -> Results:
    return _living(twin)(lives, terms)


@lru_cache
def _living(twin: _Twin) -> Live:
    return living(
        load_task(twin.task).configured(json.loads(twin.constants)), twin.tabled, twin.tuned
    )
