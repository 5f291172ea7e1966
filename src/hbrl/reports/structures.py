"""How the structure changed as a run learned: a row for each behavior, with its layer in cells."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib
import numpy as np

from hbrl.core.arrays import Floats
from hbrl.reports.blocks import Block, Chart, Table, new_figure, short
from hbrl.reports.learning import pooled
from hbrl.reports.subject import LAYER_SEPARATOR, History, Subject

COLUMNS, LISTED = 16, 8


def structure_changes(subject: Subject) -> Iterator[Block]:
    """Show the structures of the best policy so far, or else those that ran, if they differ."""
    best = [each for each in subject.best if each.structures]
    runs = best or [each for each in subject.histories if each.structures]
    used = Counter(order for run in runs for order in run.structures)
    if len(used) < 2:
        return
    unit = runs[0].unit
    whose = "the best policy so far" if best else f"the structures that the {unit}s ran"
    yield _layers(runs, whose)
    if best and len(runs) == 1:
        return
    counts = used if len(runs) == 1 else Counter(run.structures[-1] for run in runs)
    what = f"{unit}s" if len(runs) == 1 else "seeds that end on it"
    rows = [[LAYER_SEPARATOR.join(key), f"{count:,}"] for key, count in counts.most_common(LISTED)]
    caption = f"The commonest of {len(counts):,} structures" if len(counts) > LISTED else ""
    yield Table(caption, ["structure, top layer first", what], rows)


def _layers(runs: Sequence[History], whose: str) -> Chart:
    orders = dict.fromkeys(order for run in runs for order in run.structures)
    names, unit = sorted({name for order in orders for name in order}), runs[0].unit
    ends = np.array([block[-1] for block in pooled(runs, [run.steps for run in runs], COLUMNS)[1]])
    cells = {name: _cells(runs, name) for name in names}
    names.sort(key=lambda name: np.nan_to_num(cells[name][::-1], nan=np.inf).tolist())
    layers, deepest = np.array([cells[name] for name in names]), max(map(len, orders))
    figure, rows = new_figure(0.6 + 0.22 * len(names)), []
    axes: Any = figure.add_subplot(xlabel=f"{unit}s")
    shades = matplotlib.colormaps["Blues_r"]
    scale = {"cmap": shades, "vmin": 1 - 0.1 * deepest, "vmax": 1.25 * deepest + 0.5}
    axes.pcolormesh(np.ma.masked_invalid(layers), edgecolors="w", linewidth=0.5, **scale)
    for (row, column), layer in np.ndenumerate(layers):
        words = "–" if np.isnan(layer) else f"{layer:.1f}".removesuffix(".0")
        ink = "w" if layer < 0.42 * deepest + 0.5 else "k"
        axes.text(column + 0.5, row + 0.55, words, ha="center", va="center", color=ink, size=8)
        rows.append({"behavior": names[row], unit: ends[column], "layer": layer})
    axes.set_xticks(np.arange(len(ends)) + 0.5, [f"{end:,.0f}" for end in ends], size=7)
    axes.set_yticks(np.arange(len(names)) + 0.5, [short(name, 28) for name in names])
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    means = ["the seeds"] * (len(runs) > 1)
    means += [f"the {unit}s up to its column's"] * (len(runs[0].steps) > len(ends))
    caption = f"Each behavior's layer in {whose}: 1 is the top, and a dash is left out."
    if means:
        caption += (
            f" A cell is the mean over {' and '.join(means)}, or a dash if most leave it out."
        )
    return Chart.of("structure", caption, figure, rows)


def _cells(runs: Sequence[History], name: str) -> Floats:
    """Return a behavior's mean layer in each column, or NaN where it mostly has none."""
    layers = [
        np.array([order.index(name) + 1 if name in order else 0 for order in run.structures], float)
        for run in runs
    ]
    blocks = pooled(runs, layers, COLUMNS)[1]
    return np.array([x[x > 0].mean() if (x > 0).mean() >= 0.5 else np.nan for x in blocks])
