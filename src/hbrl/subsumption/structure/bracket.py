"""Successive halving: all run from the same starts, and the worse half leaves after each round."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Self

from hbrl.subsumption.structure.search import Problem, Structure, Trial


@dataclass
class Bracket:
    """Some structures and a budget of episodes, which is spread evenly over the rounds."""

    entrants: list[Structure]
    """Those still in, by their rank in the last round."""
    totals: list[float]
    """Each one's reward, summed over all its episodes."""
    budget: int
    """The episodes that were left when this round began."""
    start: int
    """The first of this round's start states."""
    done: int = 0
    """The episodes of this round so far."""

    @classmethod
    def of(cls, structures: Iterable[Structure], budget: int, start: int) -> Self:
        """Enter each distinct structure once."""
        entrants = list(dict.fromkeys(structures))
        return cls(entrants, [0.0] * len(entrants), budget, start)

    @classmethod
    def read(cls, saved: dict[str, Any], problem: Problem) -> Self:
        """Go on from a `state`."""
        entrants = [problem.read(each) for each in saved["entrants"]]
        totals = [float(each) for each in saved["totals"]]
        bracket = cls(entrants, totals, *(int(saved[key]) for key in ("budget", "start", "done")))
        if not entrants or len(totals) != len(entrants) or bracket._turn not in range(len(totals)):
            raise ValueError("the bracket's parts do not fit together")
        return bracket

    def state(self) -> dict[str, Any]:
        """Return it as plain data."""
        return asdict(self) | {"entrants": [list(each) for each in self.entrants]}

    @property
    def finished(self) -> bool:
        """Whether its budget is spent."""
        return self.done >= self.budget

    def trial(self, repeatable: bool) -> Trial:
        """Return the next episode."""
        start = self.start + self.done % self._runs
        return Trial(self.entrants[self._turn], start if repeatable else None)

    def record(self, reward: float) -> None:
        """Take the reward of the last trial."""
        self.totals[self._turn] += reward
        self.done += 1
        if self._turn == len(self.entrants):
            ranked = sorted(range(self._turn), key=lambda each: -self.totals[each])
            kept = ranked[: math.ceil(len(ranked) / 2)]
            self.start, self.budget, self.done = self.start + self._runs, self.budget - self.done, 0
            self.entrants = [self.entrants[each] for each in kept]
            self.totals = [self.totals[each] for each in kept]

    def leader(self) -> Structure:
        """Return the best of those that have run this round, or else the best of the last."""
        return self.entrants[max(range(self._turn), key=self.totals.__getitem__, default=0)]

    @property
    def _runs(self) -> int:
        """How many episodes each entrant has in this round."""
        rounds = max(1, math.ceil(math.log2(len(self.entrants))))
        return max(1, self.budget // (rounds * len(self.entrants)))

    @property
    def _turn(self) -> int:
        return self.done // self._runs
