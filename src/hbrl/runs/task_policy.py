"""What the policies of a `Task` have in common, whichever family they are of."""

import math
from abc import abstractmethod
from typing import Any

from hbrl.core.arrays import Floats
from hbrl.core.behavior import Behavior, Rule
from hbrl.core.task import Task
from hbrl.runs.policy_file import PolicyFile, Scores
from hbrl.tasks import load_task

TWIN_EPISODES, PYTHON_EPISODES = 1000, 100
"""How many episodes a score is the mean of, unless the user says."""


class TaskPolicyFile(PolicyFile):
    """A policy that the stages of a task's tick can run."""

    def configured_task(self, where: str = "") -> Task:
        """Return its task, with its constants."""
        return load_task(self.task).configured(self.constants, f"{where}constants.")

    @abstractmethod
    def policy(self, task: Task, where: str = "") -> Any:
        """Return it as the stages of `configured_task` take it."""

    @abstractmethod
    def as_behavior(self, task: Task, name: str, when: Rule | None, sees: Rule | None) -> Behavior:
        """Make it one behavior of another task, given its own. See `nest`."""

    @staticmethod
    def summed_up(task: Task, rows: Floats) -> Scores:
        """Sum up a row for each episode, of its reward, its performance and each measure."""
        columns = dict(zip(("reward", "performance", *task.measure_names), rows.T, strict=True))
        scores: Scores = {"episodes": len(rows)}
        for name, column in columns.items():
            scores |= {name: float(column.mean()), f"{name}_std": float(column.std())}
        return scores | {"per_episode": {name: each.tolist() for name, each in columns.items()}}

    def scoring_episodes(self, spent: int | None) -> int:
        """Return a fixed count for a compiled twin, and for another at most a tenth of `spent`."""
        if load_task(self.task).compiles:
            return TWIN_EPISODES
        return PYTHON_EPISODES if spent is None else min(PYTHON_EPISODES, math.ceil(spent / 10))
