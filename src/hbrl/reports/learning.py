"""Learning curves with their spread, and how the structure changed."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from hbrl.core.arrays import Floats
from hbrl.reports.blocks import WIDTH, Block, Chart, Table, colour, colour_of, new_figure, short
from hbrl.reports.subject import LAYER_SEPARATOR, History, Subject

POINTS = 250
"""The most points of a curve. A longer one is drawn by blocks of steps."""
MOST_CURVES, LISTED = 6, 8


def learning_curves(subjects: Sequence[Subject]) -> Iterator[Block]:
    """Draw all subjects together: one chart for each unit, with a panel for each metric."""
    having = [subject for subject in subjects if subject.histories]
    for unit in dict.fromkeys(subject.histories[0].unit for subject in having):
        group = [subject for subject in having if subject.histories[0].unit == unit]
        curves = [curve for each in group for run in each.histories for curve in run.curves.items()]
        # A robot whose sensors cannot tell its performance has only NaN for it.
        metrics = list(dict.fromkeys(name for name, values in curves if not np.isnan(values).all()))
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
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        for index, subject in enumerate(group):
            runs = [each for each in subject.histories if metric in each.curves]
            if not runs:
                continue
            steps, (mean, low, high) = _spread(runs, [each.curves[metric] for each in runs])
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
    caption += _pooled(group, unit, band)
    return Chart.of(f"learning-by-{unit}", caption, figure, rows, png)


def _pooled(group: Sequence[Subject], unit: str, sentence: str) -> str:
    """Say what a point stands for, if that is more than one value."""
    pooled = {
        "the seeds": any(len(each.histories) > 1 for each in group),
        f"blocks of {unit}s": any(len(each.histories[0].steps) > POINTS for each in group),
    }
    over = " and ".join(words for words, applies in pooled.items() if applies)
    return over and sentence.format(over)


def _spread(runs: Sequence[History], curves: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Return the steps of `_blocks`, and each block's mean, low and high."""
    steps, blocks = _blocks(runs, curves)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # blocks of only NaN
        points = [(np.nanmean(block), *np.nanpercentile(block, (10, 90))) for block in blocks]
    return steps, np.transpose(points)


def _blocks(runs: Sequence[History], curves: Sequence[Floats]) -> tuple[Floats, list[Floats]]:
    """Pool the runs' values by step or block of steps. Return each one's step and values."""
    steps, values = np.concatenate([run.steps for run in runs]), np.concatenate(curves)
    order = np.argsort(steps, kind="stable")
    steps, values = steps[order], values[order]
    distinct = np.unique(steps)
    cuts = np.searchsorted(steps, distinct[:: -(-len(distinct) // POINTS)])[1:]
    return np.array([block.mean() for block in np.split(steps, cuts)]), np.split(values, cuts)


def structure_changes(subject: Subject) -> Iterator[Block]:
    """Show each behavior's layer as learning went on, and list the structures most used."""
    runs = [each for each in subject.histories if each.structures]
    used = Counter(order for run in runs for order in run.structures)
    if len(used) < 2:
        return
    yield _layers(subject, runs)
    unit = runs[0].unit
    counts = used if len(runs) == 1 else Counter(run.structures[-1] for run in runs)
    what = f"{unit}s" if len(runs) == 1 else "seeds that end on it"
    rows = [[LAYER_SEPARATOR.join(key), f"{count:,}"] for key, count in counts.most_common(LISTED)]
    caption = f"The commonest of {len(counts):,} structures" if len(counts) > LISTED else ""
    yield Table(caption, ["structure, top layer first", what], rows)


def _layers(subject: Subject, runs: Sequence[History]) -> Chart:
    orders = dict.fromkeys(order for run in runs for order in run.structures)
    known = subject.bag.recording.behaviors if subject.bag else []
    names = sorted({name for order in orders for name in order}.union(known))
    out, unit = max(map(len, orders)) + 1, runs[0].unit
    figure, rows, ends = new_figure(max(2.6, 0.8 + 0.19 * len(names))), [], []
    axes: Any = figure.add_subplot(xlabel=unit, ylabel="layer")
    for name in names:
        layer = {order: order.index(name) + 1 if name in order else out for order in orders}
        steps, blocks = _blocks(
            runs, [np.array([layer[order] for order in run.structures], float) for run in runs]
        )
        mean = [block.mean() for block in blocks]
        (line,) = axes.plot(steps, mean, color=colour_of(name, names), linewidth=2)
        ends.append((mean[-1], short(name), line))
        points = np.transpose([steps, mean]).tolist()
        rows += [{"behavior": name, unit: step, "layer": value} for step, value in points]
    levels = out - all(len(order) == len(names) for order in orders)
    axes.set_yticks(range(1, levels + 1), [*map(str, range(1, out)), "out"][:levels])
    axes.set_ylim(levels + 0.3, 0.7)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _, labels, lines = zip(*sorted(ends, key=lambda end: end[0]), strict=True)
    figure.legend(lines, labels, loc="outside right upper")
    pooled = _pooled([subject], unit, ", as a mean over {}")
    caption = f"Each behavior's layer in the structure that each {unit} ran{pooled}. 1 is the top."
    return Chart.of("structure", caption, figure, rows)
