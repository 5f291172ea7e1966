"""The best policy so far against the hand design: its scores, and its tuned numbers."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from hbrl.core.verdict import CONFIDENCE
from hbrl.reports.blocks import Block, Chart, colour, count_ticks, new_figure, short
from hbrl.reports.learning import MOST_CURVES, spread
from hbrl.reports.subject import History, Subject

HAND, MARGIN, TUNED = ".hand_design", ".margin", "tuned."
MOST_NUMBERS, ACROSS = 24, 4
DASHED: dict[str, Any] = {"linestyle": "--", "linewidth": 1}
MARKERS = "os^Dv<>p"
"""So that lines can be told apart in grey."""


def best_curves(subjects: Sequence[Subject]) -> Iterator[Block]:
    """Draw all subjects together, with a panel for the reward and for each measure."""
    group = [subject for subject in subjects if subject.best]
    columns = dict.fromkeys(name for each in group for name in each.best[0].curves)
    scores = [name for name in columns if name + HAND in columns]
    curves = [curve for each in group for run in each.best for curve in run.curves.items()]
    moved = {name.removesuffix(HAND) for name, values in curves if values.any()}
    zero = [name for name in scores[1:] if name not in moved]
    if not (scores := [name for name in scores if name not in zero][:MOST_CURVES]):
        return
    across, several = min(len(scores), 3), len(subjects) > 1
    down, lines = -(-len(scores) // across), -(-(len(group) + 1) // 2)
    figure = new_figure(0.6 + 2.0 * down + 0.2 * lines)
    rows, handles = [], {}
    for place, score in enumerate(scores, start=1):
        axes: Any = figure.add_subplot(down, across, place, xlabel="episodes", ylabel=short(score))
        count_ticks(axes.xaxis)
        hands: list[float] = []
        for index, subject in enumerate(group):
            needed = {score, score + HAND, score + MARGIN}
            if not (runs := [each for each in subject.best if needed <= each.curves.keys()]):
                continue
            steps, (mean, low, high) = spread(runs, [each.curves[score] for each in runs])
            if len(runs) == 1:
                _, (margin, _, _) = spread(runs, [runs[0].curves[score + MARGIN]])
                least = 0.0 if place > 1 and mean.min() >= 0 else -np.inf  # of a count
                low, high = np.maximum(mean - margin, least), mean + margin
            hand = float(np.mean([each.curves[score + HAND][0] for each in runs]))
            axes.fill_between(steps, low, high, color=colour(index), alpha=0.18, linewidth=0)
            label = short(subject.name, 70) if several else "best so far"
            style = {"color": colour(index), "marker": MARKERS[index % len(MARKERS)]}
            (handles[index, label],) = axes.plot(steps, mean, **style)
            if hand not in hands:  # It differs only between tasks, constants or seeds.
                line = axes.axhline(hand, color=colour(index) if hands else "k", **DASHED)
                handles.setdefault((len(group), "hand design"), line)
                hands.append(hand)
            keys = ("run", "score", "episode", "mean", "low", "high", "hand_design")
            rows += [
                dict(zip(keys, (subject.name, score, *point, hand), strict=True))
                for point in np.transpose([steps, mean, low, high]).tolist()
            ]
    keyed = [handles[key] for key in sorted(handles)], [label for _, label in sorted(handles)]
    figure.legend(*keyed, loc="outside lower center", ncols=2)
    bands = {
        f"A single run's band is the {CONFIDENCE:.0%} interval of its difference from the hand"
        " design.": any(len(each.best) == 1 for each in group),
        "A set's line is the mean over its seeds, in a band from the 10th to the 90th"
        " percentile.": any(len(each.best) > 1 for each in group),
    }
    caption = "The best policy so far, frozen, on fresh episodes in the twin. "
    caption += " ".join(words for words, applies in bands.items() if applies)
    caption += f" Always 0, and so not drawn: {', '.join(zero)}." * bool(zero)
    yield Chart.of("best-so-far", caption, figure, rows)


def tuned_numbers(subject: Subject) -> Iterator[Block]:
    """Draw each tunable constant of the best policy so far that ever left its declared value."""
    changed = {}
    for column in subject.best[0].curves if subject.best else ():
        runs = [each for each in subject.best if column in each.curves]
        declared = subject.setting("constants", name := column.removeprefix(TUNED))
        known = column.startswith(TUNED) and isinstance(declared, int | float)
        if known and any((each.curves[column] != declared).any() for each in runs):
            changed[name] = runs, declared
    if not (names := [*changed][:MOST_NUMBERS]):
        return
    across = min(len(names), ACROSS)
    down = -(-len(names) // across)
    figure, rows = new_figure(0.5 + 1.3 * down), []
    for place, name in enumerate(names, start=1):
        axes: Any = figure.add_subplot(down, across, place)
        rows += _draw_number(axes, name, *changed[name])
        axes.tick_params(labelsize=8, labelbottom=place + across > len(names))
    figure.supxlabel("episodes", fontsize="medium")
    caption = "The tuned numbers of the best policy so far. A dashed line is the declared value."
    if len(subject.best) > 1:
        caption += " The mean over the seeds has a band from the 10th to the 90th percentile."
    if len(changed) > len(names):
        caption += f" {len(changed) - len(names)} more are in the run's best.csv."
    yield Chart.of("tuned", caption, figure, rows)


def _draw_number(
    axes: Any, name: str, runs: Sequence[History], declared: float
) -> list[dict[str, Any]]:
    steps, (mean, low, high) = spread(runs, [each.curves[TUNED + name] for each in runs])
    axes.fill_between(steps, low, high, color=colour(0), alpha=0.18, linewidth=0)
    axes.plot(steps, mean, color=colour(0), marker="o", markersize=2.5)
    axes.axhline(declared, color="k", **DASHED)
    axes.set_title(short(name, 24), fontsize="medium")
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    count_ticks(axes.xaxis, 2)
    keys = ("constant", "episode", "mean", "percentile_10", "percentile_90")
    points = np.transpose([steps, mean, low, high]).tolist()
    return [dict(zip(keys, (name, *point), strict=True)) for point in points]
