"""`hbrl.Policy`: a stored policy, to read, to score and to act with."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hbrl.core.errors import InputError, check_finite
from hbrl.core.experience import NOBODY, blank_experience
from hbrl.core.home import at_home
from hbrl.core.task import Task
from hbrl.runs.families import read_policy
from hbrl.runs.policy_file import PolicyFile, Scores
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.subsumption.tick import stages
from hbrl.tasks.blame import blaming


class Decision(NamedTuple):
    """What a policy would have one robot do."""

    command: Any
    """An instance of the task's `command`."""
    controller: str | None
    """The behavior that gave it, or None if the task's `idle` did."""


class Policy:
    """A frozen policy. `load_policy` and `train` give one, and `str` puts it into words."""

    def __init__(self, stored: PolicyFile, path: Path) -> None:
        self._stored = stored
        self.path = path
        """The file, or the run's folder, that it came from."""

    def __str__(self) -> str:
        return self._stored.describe()

    @cached_property
    def task(self) -> Task:
        """Its task, with the constants that it was learned with."""
        return self._layered().configured_task()

    @property
    def structure(self) -> list[str]:
        """Its behaviors, top layer first."""
        return list(self._layered().structure)

    def evaluate(self, episodes: int | None = None, seed: int = 0) -> Scores:
        """Score it in the twin, on starts that no training sees, as `hbrl evaluate --json` does."""
        if (episodes is not None and episodes < 1) or not 0 <= seed < 2**62:
            raise InputError(f"episodes should be positive and seed not negative: {episodes, seed}")
        with blaming():
            scores = self._stored.evaluate(episodes, seed)
        check_finite(scores, f"{self.path}: ")
        return scores

    def act(self, observation: Sequence[float]) -> Decision:
        """Decide for one robot, from the numbers of the task's `observation`, in its order."""
        fields, values = self.task.observation._fields, np.asarray(observation, dtype=float)
        if values.shape != (len(fields),) or np.isnan(values).any():
            raise InputError(
                f"observation: should be the numbers {', '.join(fields)}, not {observation!r:.80}"
            )
        return self._decide(values)

    @cached_property
    def _decide(self) -> Callable[[Any], Decision]:
        task, policy = self.task, self._layered().policy(self.task)
        experience, c = blank_experience(task), task.record
        decide = task.runnable(stages(task, with_proposals=False).decide)

        def decision(observation: Any) -> Decision:
            experience.observations[0] = observation
            decide(experience, 0, policy, 0, c)
            controller = experience.controllers[0, 0]
            name = None if controller == NOBODY else task.behaviors[controller].name
            return Decision(task.command(*experience.commands[0, 0].tolist()), name)

        return decision

    def _layered(self) -> SubsumptionFile:
        if not isinstance(self._stored, SubsumptionFile):
            raise InputError(f"{self.path}: a {self._stored.task} policy has no behaviors to ask")
        return self._stored


def load_policy(path: str | Path) -> Policy:
    """Open a policy file, or a run's folder. If its task is a file, that file is run."""
    return Policy(read_policy(at_home(path)), at_home(path))
