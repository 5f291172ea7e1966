"""Summarise a set's runs: each variant's mean scores, and how it differs from the first."""

import io
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, get_args

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.verdict import CONFIDENCE, Outcome
from hbrl.runs.folder import write_rows
from hbrl.runs.formats import FORMAT

Summaries = Mapping[str, Sequence[Mapping[str, Any]]]
"""The summary of each run, by its variant's name and then in the order of the seeds."""


def estimate(sample: Floats) -> dict[str, float | None]:
    """Give the median, and the mean with Student's interval: mean ± t(n - 1)·s/√n.

    One value has no spread, so its `std` and `interval` are None.
    """
    from scipy.special import stdtrit  # slow to import, and a single run does without

    count, std, interval = len(sample), None, None
    if count > 1:
        std = statistics.stdev(sample.tolist())
        interval = float(stdtrit(count - 1, (1 + CONFIDENCE) / 2)) * std / count**0.5
    mean, median = float(sample.mean()), float(np.median(sample))
    return {"mean": mean, "interval": interval, "std": std, "median": median}


def compare(summaries: Summaries) -> dict[str, Any]:
    """Make a set's summary. Differences are taken seed by seed, which cancels shared luck."""
    first, *_ = summaries.values()
    baseline = _columns(first, "learned")
    variants = []
    for name, runs in summaries.items():
        scores = {
            row: {key: estimate(column) for key, column in _columns(runs, row).items()}
            for row in runs[0]["scores"]
        }
        variant: dict[str, Any] = {"name": name, "task": runs[0]["task"], "scores": scores}
        if verdicts := Counter(run["verdict"] for run in runs if "verdict" in run):
            variant["verdicts"] = {each: verdicts[each] for each in get_args(Outcome)}
        if runs is not first:
            variant["difference"] = {
                key: estimate(column - baseline[key])
                for key, column in _columns(runs, "learned").items()
                if key in baseline
            }
        variants.append(variant)
    seeds = [run["seed"] for run in first]
    return {"format": FORMAT, "seeds": seeds, "confidence": CONFIDENCE, "variants": variants}


def scores_csv(summaries: Summaries) -> str:
    """List every score of every run, one a line."""
    rows = [
        {"variant": name, "seed": run["seed"], "policy": row, "score": key, "value": value}
        for name, runs in summaries.items()
        for run in runs
        for row, scores in run["scores"].items()
        for key, value in scores.items()
    ]
    text = io.StringIO()
    write_rows(text, rows)
    return text.getvalue()


def table(summary: Mapping[str, Any]) -> str:
    """Word a set's summary."""
    variants, seeds = summary["variants"], summary["seeds"]
    lines = [
        f"Seeds {seeds[0]} to {seeds[-1]}: means in the twin,"
        f" ± their {summary['confidence']:.0%} confidence intervals"
    ]
    for variant in variants:
        rows = {name.replace("_", " "): row for name, row in variant["scores"].items()}
        if "difference" in variant:
            rows[f"learned, less {variants[0]['name']}"] = variant["difference"]
        title = variant["name"] or variant["task"]
        width = max(len(variants[0]["name"]) + 16, *(len(each["name"]) for each in variants))
        lines += ["", f"{title:<{width}}" + "".join(f"{key:>22}" for key in rows["learned"])]
        for name, row in rows.items():
            cells = (worded(row[key]) if key in row else "" for key in rows["learned"])
            lines.append(f"  {name:<{width - 2}}" + "".join(f"{cell:>22}" for cell in cells))
        if verdicts := variant.get("verdicts"):
            lines.append(f"  verdicts: {', '.join(f'{n} {word}' for word, n in verdicts.items())}")
    return "\n".join(lines)


def _columns(runs: Sequence[Mapping[str, Any]], row: str) -> dict[str, Floats]:
    keys = runs[0]["scores"][row]
    return {key: np.array([run["scores"][row][key] for run in runs]) for key in keys}


def worded(score: Mapping[str, float | None]) -> str:
    """Write an `estimate` as its mean ± its interval."""
    interval = "" if score["interval"] is None else f" ± {score['interval']:.3f}"
    return f"{score['mean']:.3f}{interval}"
