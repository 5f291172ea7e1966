"""What each episode or generation scored as it ran, with the spread over seeds."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.reports.blocks import WIDTH, Block, Chart, colour, count_ticks, new_figure, short
from hbrl.reports.subject import History, Subject

POINTS = 250
"""The most points of a curve. A longer one is drawn by blocks of steps."""
MOST_CURVES = 6


def learning_curves(subjects: Sequence[Subject]) -> Iterator[Block]:
    """Draw all subjects together: one chart for each unit, with a panel for each metric."""
    having = [subject for subject in subjects if subject.histories]
    for unit in dict.fromkeys(subject.histories[0].unit for subject in having):
        group = [subject for subject in having if subject.histories[0].unit == unit]
        curves = [curve for each in group for run in each.histories for curve in run.curves.items()]
        # A task with no score has only 0 for its performance, and a robot that cannot tell it NaN.
        told = (x for x, y in curves if np.nan_to_num(y).any() or x == "reward")
        metrics = list(dict.fromkeys(told))
        if metrics:
            yield curves_chart(unit, group, metrics[:MOST_CURVES], named=len(subjects) > 1)


def curves_chart(
    unit: str, group: Sequence[Subject], metrics: Sequence[str], *, named: bool, png: bool = False
) -> Chart:
    """Draw a panel for each metric, with a line for each subject and, if `named`, a legend."""
    across = min(len(metrics), 3)
    down, legend = -(-len(metrics) // across), -(-len(group) // 2) * named
    width = WIDTH * (1.5 if legend else 1)  # it spans the columns of a page
    figure, rows, handles = new_figure(0.7 + 1.9 * down + 0.2 * legend, width), [], {}
    for place, metric in enumerate(metrics, start=1):
        axes = figure.add_subplot(down, across, place, xlabel=unit, ylabel=short(metric))
        count_ticks(axes.xaxis)
        for index, subject in enumerate(group):
            runs = [each for each in subject.histories if metric in each.curves]
            if not runs:
                continue
            steps, (mean, low, high) = spread(runs, [each.curves[metric] for each in runs])
            axes.fill_between(steps, low, high, color=colour(index), alpha=0.18, linewidth=0)
            marker = "o" if len(steps) < 30 else ""
            (handles[index],) = axes.plot(steps, mean, color=colour(index), marker=marker)
            keys = ("run", "metric", unit, "mean", "percentile_10", "percentile_90")
            rows += [
                dict(zip(keys, (subject.name, metric, *point), strict=True))
                for point in np.transpose([steps, mean, low, high]).tolist()
            ]
    if legend:
        labels = [short(group[index].name, 70) for index in handles]
        figure.legend(handles.values(), labels, loc="outside lower center", ncols=2)
    caption = f"What each {unit} scored as it ran, exploration included."
    band = " A line is the mean over {}, in a band from the 10th to the 90th percentile."
    caption += _pooling(group, unit, band)
    return Chart.of(f"learning-by-{unit}", caption, figure, rows, png)


def _pooling(group: Sequence[Subject], unit: str, sentence: str) -> str:
    """Say what a point stands for, if that is more than one value."""
    pools = {
        "the seeds": any(len(each.histories) > 1 for each in group),
        f"blocks of {unit}s": any(len(each.histories[0].steps) > POINTS for each in group),
    }
    over = " and ".join(words for words, applies in pools.items() if applies)
    return over and sentence.format(over)


def spread(runs: Sequence[History], curves: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Return the steps of `pooled`, and each block's mean, low and high."""
    steps, blocks = pooled(runs, curves)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # blocks of only NaN
        points = [(np.nanmean(block), *np.nanpercentile(block, (10, 90))) for block in blocks]
    return steps, np.transpose(points)


def pooled(
    runs: Sequence[History], curves: Sequence[Floats], most: int = POINTS
) -> tuple[Floats, list[Floats]]:
    """Pool the runs' values into at most `most` blocks. Return each one's step and values."""
    steps, values = np.concatenate([run.steps for run in runs]), np.concatenate(curves)
    order = np.argsort(steps, kind="stable")
    steps, values = steps[order], values[order]
    distinct = np.unique(steps)
    cuts = np.searchsorted(steps, distinct[:: -(-len(distinct) // most)])[1:]
    return np.array([block.mean() for block in np.split(steps, cuts)]), np.split(values, cuts)
