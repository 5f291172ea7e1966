"""Zero-order structure learning: one value for each behavior in each layer."""

from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from hbrl.core.experience import Experience
from hbrl.core.schema import Schema, Share
from hbrl.subsumption.structure.search import Problem, Search, Structure, Trial


class ZeroOrder(Search):
    """Keeps V[layer, behavior], the mean of r·[this behavior controls from this layer]."""

    class Options(Schema):
        """The learning rate."""

        rate: Share = 0.1
        decay: Share = 0.99

    def __init__(self, problem: Problem, options: Options) -> None:
        self._free, self._options = problem.free, options
        self._values = np.ones((len(problem.free), len(problem.free)))
        self._episodes = 0

    def trial(self) -> Trial:
        """Try the structure of the largest sum."""
        return Trial(self.best())

    def learn(self, experience: Experience) -> None:
        """Move each entry of the running structure toward its sample, once a tick."""
        self._episodes += 1
        rate = self._options.rate * self._options.decay**self._episodes
        for layer, column in self._assignment():
            controls = experience.controllers == self._free[column]
            for sample in (experience.rewards * controls).mean(axis=1):
                self._values[layer, column] += rate * (sample - self._values[layer, column])

    def best(self) -> Structure:
        """Return the structure of the largest sum."""
        return tuple(self._free[column] for _, column in self._assignment())

    def state(self) -> dict[str, Any]:
        """Return the values."""
        return {"episodes": self._episodes, "values": self._values.tolist()}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from saved values."""
        self._episodes = int(state["episodes"])
        self._values[:] = state["values"]

    def _assignment(self) -> list[tuple[int, int]]:
        pairs = zip(*linear_sum_assignment(self._values.clip(0), maximize=True), strict=True)
        return [pair for pair in pairs if self._values[pair] >= 0]
