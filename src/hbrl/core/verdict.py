"""Whether a result is better than what it started from, judged on pairs of fresh episodes."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from hbrl.core.arrays import Floats

CONFIDENCE = 0.95
"""Of the intervals."""
TOLERATED_LOSS = 0.02
ASSURANCE = 0.9
"""An undecided result is ahead if it leads, and is this sure not to lose `TOLERATED_LOSS`."""
PRIOR_PAIRS = 4.0
"""The c² of `anytime_margin`. It makes that narrowest for effects of about half a deviation."""
REWARDS_SHARE = 0.8
"""Of a sequential test's error rate. The measures share the rest."""

Outcome = Literal["better", "undecided", "worse"]


class Difference(NamedTuple):
    """The mean of some paired differences."""

    mean: float
    error: float
    """The standard error s/√n, which is infinite for fewer than two pairs."""
    pairs: int

    @classmethod
    def of(cls, differences: Floats) -> "Difference":
        """Summarise one difference a pair."""
        pairs = len(differences)
        error = float(differences.std(ddof=1)) / math.sqrt(pairs) if pairs > 1 else math.inf
        return cls(float(differences.mean()) if pairs else 0.0, error, pairs)

    def margin(self, probability: float = (1 + CONFIDENCE) / 2) -> float:
        """Return Student's t(n - 1, probability)·s/√n."""
        from scipy.special import stdtrit  # slow to import

        return float(stdtrit(max(self.pairs - 1, 1), probability)) * self.error

    def anytime_margin(self, error_rate: float) -> float:
        """Return a margin that holds after every pair at once, however often it is looked at.

        With S and V the sums of the differences and of their squares, and m = n + c², Lai's mixture
        of t-tests is G = (c²/m)^½·(m·V/(m·V - S²))^(n/2). If the true mean is 0, G is a martingale,
        so it ever reaches 1/α with a probability of at most α. The means that it leaves are within
        s·√(m·(R - 1)·(n - 1)/(n·(m - R·c²))) of the sample's, where R = (m/(c²·α²))^(1/n).
        """
        n, m = self.pairs, self.pairs + PRIOR_PAIRS
        ratio = (m / (PRIOR_PAIRS * error_rate**2)) ** (1 / max(n, 1))
        if (room := m - ratio * PRIOR_PAIRS) <= 0:
            return math.inf
        return self.error * math.sqrt(m * (ratio - 1) * (n - 1) / room)

    def interval(self, margin: float | None = None) -> list[float] | None:
        """Return the ends of the confidence interval, or None if there are too few pairs."""
        margin = self.margin() if margin is None else margin
        return [self.mean - margin, self.mean + margin] if margin < math.inf else None


def closing_pairs(episodes: int) -> int:
    """Return how many pairs of a run's N episodes test its result: min(N/5, 2√N), if 2 or more."""
    pairs = min(episodes // 5, round(2 * math.sqrt(episodes)))
    return pairs if pairs > 1 else 0


def judge(
    result: Floats,
    start: Floats,
    measures: Sequence[str] = (),
    against: str = "the start",
    *,
    sequential: bool = False,
) -> dict[str, Any]:
    """Compare a result with the start, and return the keys that this adds to a run's summary.

    The `verdict` is "better" or "worse" if the interval of the difference in reward leaves out
    zero, and "undecided" otherwise. It is "worse" too if a measure has surely risen. The result is
    `ahead` if it earned more, is unlikely to be truly behind by `TOLERATED_LOSS` of the start's
    reward, and came to no more than the start in any measure.

    Args:
        result: (pairs, 1 + measures): the reward of each of its episodes, and then the measures.
        start: The same for the start, from the same start states or in turns with the result.
        measures: The names of the costs that must not rise.
        against: What users call the start.
        sequential: Whether the pairs may stop at any verdict. The intervals are then wider, so that
            equal policies ever get one with a probability of 1 - `CONFIDENCE`, and only a better
            result is ahead.
    """
    reward, *costs = map(Difference.of, (result - start).T)
    margin, *margins = (each.margin() for each in (reward, *costs))
    if sequential:
        margin = reward.anytime_margin((1 - CONFIDENCE) * REWARDS_SHARE)
        rest = (1 - CONFIDENCE) * (1 - REWARDS_SHARE)
        margins = [cost.anytime_margin(rest / len(costs)) for cost in costs]
    verdict: Outcome = "undecided"
    if reward.mean < -margin or any(x.mean > y for x, y in zip(costs, margins, strict=True)):
        verdict = "worse"
    elif reward.mean > margin:
        verdict = "better"
    tolerated = TOLERATED_LOSS * abs(start[:, 0].mean()) if reward.pairs else 0.0
    leads = reward.mean > (margin if sequential else max(0.0, reward.margin(ASSURANCE) - tolerated))
    comparison = {
        "against": against,
        "pairs": reward.pairs,
        "difference": reward.mean,
        "interval": reward.interval(margin),
        "more_pairs": _pairs_to_decide(reward, margin) if verdict == "undecided" else None,
        "measures": {
            name: {"difference": cost.mean, "interval": cost.interval(own)}
            for name, cost, own in zip(measures, costs, margins, strict=True)
        },
        "ahead": bool(leads and all(cost.mean <= 0.0 for cost in costs)),
    }
    return {"verdict": verdict, "comparison": comparison}


def verdict_words(summary: Mapping[str, Any], unit: str = "episode") -> str:
    """Put the keys that `judge` gave into sentences. `unit` is what users call an episode."""
    found, unit = summary["comparison"], "window" if "windows" in summary else unit
    head = f"Verdict against {found['against']}: {summary['verdict']}."
    if found["interval"] is None:
        return f"{head} There were too few fresh {unit}s to compare."
    measures = {name: each for name, each in found["measures"].items() if each["interval"]}
    if all(each["interval"] == [0.0, 0.0] for each in (found, *measures.values())):
        return f"{head} Both earned the same in each of {found['pairs']:,} pairs of fresh {unit}s."
    lines = [f"{head} Reward {_change(found)}, over {found['pairs']:,} pairs of fresh {unit}s."]
    lines += [f"Measure {name} {_change(each)}." for name, each in measures.items()]
    if found["more_pairs"]:
        lines.append(f"About {2 * found['more_pairs']:,} more {unit}s would decide it.")
    return "\n".join(lines)


def _pairs_to_decide(reward: Difference, margin: float) -> int | None:
    """Return the further pairs after which the interval, shrinking as 1/√n, would leave out 0."""
    if margin == math.inf or not reward.mean:
        return None
    needed = reward.pairs * min(margin / abs(reward.mean), 1e6) ** 2
    return max(1, int(float(f"{needed - reward.pairs:.2g}")))


def _change(found: Mapping[str, Any]) -> str:
    mean, low, high = (
        np.format_float_positional(number, 3, fractional=False, sign=True, trim="-")
        for number in (found["difference"], *found["interval"])
    )
    return f"{mean} ({CONFIDENCE:.0%} interval {low} to {high})"
