"""What a publication says, and the rule by which our runs confirm it or not."""

import math
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from hbrl.core.arrays import Floats
from hbrl.reproduce.evidence import Evidence
from hbrl.runs.comparison import estimate

ABOUT = 0.2
"""How far from a published figure ours may be, as a share of it."""


class Verdict(StrEnum):
    """What the runs say of a claim."""

    HOLDS = "holds"
    FAILS = "does not hold"
    UNDECIDED = "undecided"


class Rule(NamedTuple):
    """The open range in which a measure lies if its claim is true."""

    above: float = -math.inf
    below: float = math.inf

    @classmethod
    def about(cls, published: float) -> "Rule":
        """Return the range around a positive figure."""
        return cls(published * (1 - ABOUT), published * (1 + ABOUT))

    def judge(self, mean: float, interval: float | None) -> Verdict:
        """Say whether all of mean ± interval is in the range, or none of it, or only a part.

        One run has no interval, and decides nothing.
        """
        if interval is None:
            return Verdict.UNDECIDED
        low, high = mean - interval, mean + interval
        if self.above < low and high < self.below:
            return Verdict.HOLDS
        return Verdict.FAILS if high <= self.above or self.below <= low else Verdict.UNDECIDED

    def __str__(self) -> str:
        if self.below == math.inf:
            return f"above {self.above:g}"
        if self.above == -math.inf:
            return f"below {self.below:g}"
        return f"{self.above:g} to {self.below:g}"


class Measure(NamedTuple):
    """One number for each run."""

    words: str
    sample: Callable[[Evidence], Floats]


class Finding(NamedTuple):
    """A claim in words, beside what the runs gave."""

    claim: str
    source: str
    published: str
    measure: str
    rule: str
    sample: list[float]
    ours: dict[str, float | None]
    """The sample's `estimate`."""
    verdict: Verdict


class Claim(NamedTuple):
    """A publication's statement in our words. The measure and the rule are our reading of it."""

    statement: str
    source: str
    """Where in the publication it is made."""
    measure: Measure
    rule: Rule
    published: str = ""
    """The publication's figure, if it has one that survives."""

    def test(self, evidence: Evidence) -> Finding:
        """Measure each run, and judge the mean by its interval."""
        sample = self.measure.sample(evidence)
        ours = estimate(sample)
        verdict = self.rule.judge(float(sample.mean()), ours["interval"])
        words = self.statement, self.source, self.published, self.measure.words, str(self.rule)
        return Finding(*words, sample.tolist(), ours, verdict)
