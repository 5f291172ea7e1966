"""Careful learning: a trial that falls clearly behind is cut short, and the best policy goes on."""

from typing import Any, NamedTuple

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.experience import Experience
from hbrl.subsumption.learner import review_ticks
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.rounds import OptimizerLearner
from hbrl.subsumption.tick import totals
from hbrl.subsumption.trials import Outcomes
from hbrl.subsumption.tuning.trust_region import TrustRegion

SLACK, DEVIATIONS = 0.03, 2.0
"""A trial is clearly behind if it lacks this share of an episode's reward, and this many standard
deviations of what episodes from other starts had earned by then."""
REMEMBERED, FEWEST = 12, 3
"""How many of the latest whole trials it is held against, and how many tell a deviation."""
UNKNOWN_DEVIATION = 0.05
"""Takes the place of a deviation until then, as a share of an episode's reward."""


class Course(NamedTuple):
    """How a trial that was not cut short went."""

    start: int
    sums: list[list[float]]
    """At each review and last at its end: the reward so far, and then each measure."""


class CarefulLearner(OptimizerLearner):
    """Runs a `TrustRegion`'s trials, and has its incumbent finish any that falls behind.

    A trial is held against the incumbent's episode from the same start. A robot that cannot return
    to a start has none, and takes the median of its latest trials. The optimizer is told the reward
    that a cut trial would have had, had it gone on losing at that rate.

    Any trial, the incumbent too, is also cut short once a measure is higher than in all the latest
    ones. The run's start then takes over, since the incumbent may share the fault.
    """

    reviews = True
    _optimizer: TrustRegion

    def __init__(self, optimizer: TrustRegion, start: Policy) -> None:
        super().__init__(optimizer, start)
        self._task = optimizer.space.task
        self._ticks = [*review_ticks(self._task.constants.ticks), self._task.constants.ticks]
        self._courses: list[Course] = []
        self._forecasts: list[float | None] = []
        """Of each of this round's trials so far."""
        self._forecast: float | None = None
        """The reward to tell of the running trial, once it has been cut short."""

    def pending(self) -> None:
        """Let no trials run side by side, since each is held against those before it."""

    def review(self, experience: Experience, ticks: int) -> Policy | None:
        """Return the policy to take over, if the trial is clearly behind."""
        if self._forecast is not None or not self._courses:
            return None
        now, place = totals(self._task, experience, ticks), self._ticks.index(ticks)
        sums = np.array([each.sums for each in self._courses])
        expected, allowed = self._yardstick(sums[:, :, 0], place)
        behind, costly = expected[place] - now[0], (now[1:] > sums[:, -1, 1:].max(axis=0)).any()
        if not costly and (behind <= allowed or self._runs_incumbent()):
            return None
        self._forecast = float(expected[-1] - max(behind, 0.0) * self._ticks[-1] / ticks)
        return self._start if costly else self.best(self._start)

    def record(self, outcomes: Outcomes) -> None:
        """End a round."""
        self._optimizer.forecasts, self._forecasts = self._forecasts, []
        super().record(outcomes)

    def state(self) -> dict[str, Any]:
        """Add the latest courses, and this round's forecasts."""
        return super().state() | {"courses": [*self._courses], "forecasts": [*self._forecasts]}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""
        super().restore(state)
        self._courses = [Course(*each) for each in state["courses"]]
        self._forecasts, self._forecast = list(state["forecasts"]), None

    def _outcome(self, experience: Experience) -> Outcomes:
        outcome, forecast, self._forecast = super()._outcome(experience), self._forecast, None
        if not np.isfinite(outcome.reward[0]):  # It runs again.
            return outcome
        self._forecasts.append(forecast)
        if forecast is None:
            sums = [totals(self._task, experience, ticks).tolist() for ticks in self._ticks]
            self._courses.append(Course(int(self._left().starts[0]), sums))
            del self._courses[: -max(REMEMBERED, len(self._forecasts))]
        return outcome

    def _runs_incumbent(self) -> bool:
        """Tell whether the running trial is its round's first from its start."""
        start, done = self._left().starts[0], len(self._outcomes)
        return self._round is not None and start not in self._round.starts[:done]

    def _yardstick(self, rewards: Floats, place: int) -> tuple[Floats, float]:
        """Return the reward to expect by each review, and how much of it may lack at this one."""
        start, starts = self._left().starts[0], [each.start for each in self._courses]
        if self._space.repeatable and start in starts:
            expected, deviation = rewards[starts.index(start)], 0.0
        elif len(rewards) < FEWEST:
            expected = rewards.mean(axis=0)
            deviation = UNKNOWN_DEVIATION * abs(expected[-1])
        else:
            expected, deviation = np.median(rewards, axis=0), rewards[:, place].std(ddof=1)
        return expected, SLACK * abs(expected[-1]) + DEVIATIONS * deviation
