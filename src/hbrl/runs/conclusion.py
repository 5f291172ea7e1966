"""The end of a run: which policy it keeps, its verdict, and the scores that it reports."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.errors import check_finite
from hbrl.core.randomness import TESTS, mix
from hbrl.core.verdict import judge
from hbrl.runs.policy_file import PolicyFile, Scores

Progress = Callable[[int, int], None]
"""Is told the count done and the total."""
Stop = Callable[[], bool]
BEST = "best.csv"


class StoppedError(Exception):
    """The user has stopped a run while its result was being scored."""


class Conclusion(NamedTuple):
    """What a run has learned, and what that must beat to be kept."""

    learned: PolicyFile
    start: PolicyFile | None = None
    """None if the run began from nothing, and so keeps whatever it has learned."""
    verdict: dict[str, Any] | None = None
    """What `judge` made of the run's own closing test. None leaves the verdict to the twin."""
    spent: int | None = None
    """The run's episodes, if they may be few. A slow twin is scored in proportion to them."""
    curve: Callable[[int, Progress], str] | None = None
    """`curve(seed, progress)` scores the best policies on the run's way, and gives a CSV file."""
    best: str = ""
    """That file, once they are scored."""

    @property
    def policy(self) -> PolicyFile:
        """The policy that the run keeps."""
        if self.start is None or _controller(self.start) == _controller(self.learned):
            return self.learned
        return self.learned if self.verdict and self.verdict["comparison"]["ahead"] else self.start

    def files(self) -> dict[str, str]:
        """Return the text of the kept policy, of the learned one if it differs, and of `best`."""
        candidate = {} if self.policy is self.learned else {"candidate.yaml": self.learned.text()}
        best = {BEST: self.best} if self.best else {}
        return candidate | best | {"policy.yaml": self.policy.text()}

    def scored(
        self, seed: int, progress: Progress, stop: Stop
    ) -> tuple["Conclusion", dict[str, Any]]:
        """Score the result in the twin beside its yardsticks, on episodes that chose nothing.

        Args:
            seed: The run's seed.
            progress: Is told of the scoring episodes, if they are slow enough to follow.
            stop: Is asked before each of those. If it says so, a `StoppedError` is raised.

        Returns:
            This conclusion with a verdict, and the summary's keys for the scores and the verdict.
        """
        if (hand_design := self.learned.hand_design()) is None:
            return self, {"scores": {}, **(self.verdict or {})}
        rows = {"learned": self.learned, "hand_design": hand_design}
        if self.start is not None and _controller(self.start) != _controller(hand_design):
            rows = {"learned": self.learned, "start": self.start} | rows
        count, results = self.learned.scoring_episodes(self.spent), list[Scores]()
        jobs = [(policy, seed) for policy in rows.values()]
        if self.start is not None and self.verdict is None and count > 1:
            # The episodes that choose between the two must not be those that score them.
            jobs += [(policy, mix(seed, TESTS)) for policy in (self.learned, self.start)]

        def note(done: int, total: int) -> None:
            more = total if len(results) == len(jobs) else 0  # the curve's
            progress(count * len(results) + done, count * len(jobs) + more)
            if stop():
                raise StoppedError

        for policy, its_seed in jobs:
            results.append(policy.evaluate(count, its_seed, progress=note))
            check_finite(results[-1], "the policy's ")
        measures = [
            name for name in results[0]["per_episode"] if name not in ("reward", "performance")
        ]
        verdict = self.verdict
        if verdict is None:
            result, other = results[len(rows) :] or results[:2]
            against = "the hand design" if self.start is None else "the start"
            verdict = judge(_table(result, measures), _table(other, measures), measures, against)
        scores = {name: self.learned.headline(x) for name, x in zip(rows, results, strict=False)}
        best = self.curve(seed, note) if self.curve else ""
        return self._replace(verdict=verdict, best=best), {"scores": scores, **verdict}


def _controller(policy: PolicyFile) -> dict[str, Any]:
    """Return the keys of a policy that bear on what it does."""
    return policy.model_dump(exclude={"pinned", "untested", "learners", "words"})


def _table(scores: Scores, measures: list[str]) -> Floats:
    return np.transpose([scores["per_episode"][name] for name in ("reward", *measures)])
