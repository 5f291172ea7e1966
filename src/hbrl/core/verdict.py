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

    def interval(self) -> list[float] | None:
        """Return the ends of the confidence interval, or None if there are too few pairs."""
        return [self.mean - self.margin(), self.mean + self.margin()] if self.pairs > 1 else None


def closing_pairs(episodes: int) -> int:
    """Return how many pairs of a run's N episodes test its result: min(N/5, 2√N), if 2 or more."""
    pairs = min(episodes // 5, round(2 * math.sqrt(episodes)))
    return pairs if pairs > 1 else 0


def judge(
    result: Floats, start: Floats, measures: Sequence[str] = (), against: str = "the start"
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
    """
    reward, *costs = map(Difference.of, (result - start).T)
    verdict: Outcome = "undecided"
    if reward.mean < -reward.margin() or any(cost.mean > cost.margin() for cost in costs):
        verdict = "worse"
    elif reward.mean > reward.margin():
        verdict = "better"
    tolerated = TOLERATED_LOSS * abs(start[:, 0].mean()) if reward.pairs else 0.0
    leads = reward.mean > max(0.0, reward.margin(ASSURANCE) - tolerated)
    comparison = {
        "against": against,
        "pairs": reward.pairs,
        "difference": reward.mean,
        "interval": reward.interval(),
        "more_pairs": _pairs_to_decide(reward) if verdict == "undecided" else None,
        "measures": {
            name: {"difference": cost.mean, "interval": cost.interval()}
            for name, cost in zip(measures, costs, strict=True)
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
    if all(each["interval"] == [0.0, 0.0] for each in (found, *found["measures"].values())):
        return f"{head} Both earned the same in each of {found['pairs']:,} pairs of fresh {unit}s."
    lines = [f"{head} Reward {_change(found)}, over {found['pairs']:,} pairs of fresh {unit}s."]
    lines += [f"Measure {name} {_change(each)}." for name, each in found["measures"].items()]
    if found["more_pairs"]:
        lines.append(f"About {2 * found['more_pairs']:,} more {unit}s would decide it.")
    return "\n".join(lines)


def _pairs_to_decide(reward: Difference) -> int | None:
    """Return the further pairs after which the interval, shrinking as 1/√n, would leave out 0."""
    if reward.pairs < 2 or not reward.mean:
        return None
    needed = reward.pairs * min(reward.margin() / abs(reward.mean), 1e6) ** 2
    return max(1, int(float(f"{needed - reward.pairs:.2g}")))


def _change(found: Mapping[str, Any]) -> str:
    mean, low, high = (
        np.format_float_positional(number, 3, fractional=False, sign=True, trim="-")
        for number in (found["difference"], *found["interval"])
    )
    return f"{mean} ({CONFIDENCE:.0%} interval {low} to {high})"
