"""The recorded motion beside the twin's, on a part of the bags that the fit has not seen."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from matplotlib.figure import Figure

from hbrl.core.arrays import Floats, Integers
from hbrl.fitting.drives import Drives

MOST_FIELDS, MOST_WINDOWS, FEWEST_WINDOWS = 6, 15, 6


def picture(
    drives: Drives, before: Floats, after: Floats, fields: Sequence[str], dt: float
) -> bytes:
    """Draw the first robot's fields that the fit has changed most, and return a PNG.

    Args:
        drives: The bags.
        before: The errors of prediction with the constants as they were.
        after: Those with the fitted ones.
        fields: The names of their columns.
        dt: A tick's length.
    """
    held, starts = np.flatnonzero(drives.held_out), np.flatnonzero(drives.restores)
    windows = np.unique(np.searchsorted(starts, held) - 1)
    pieces = np.split(windows, np.flatnonzero(np.diff(windows) > 1) + 1)
    ends, spreads = np.append(starts, len(before)), drives.sensed[held, 0].std(axis=0) + 1e-12

    def liveliness(piece: Integers) -> float:
        sensed = drives.sensed[starts[piece[0]] : ends[piece[-1] + 1], 0]
        return float(np.sum(sensed.std(axis=0) / spreads))

    long = [each[:MOST_WINDOWS] for each in pieces if len(each) >= FEWEST_WINDOWS]
    shown = max(long, key=liveliness, default=windows[:MOST_WINDOWS])
    changed = np.abs(after - before)[held, 0].mean(axis=0) / spreads
    places = sorted(np.argsort(-changed, kind="stable")[:MOST_FIELDS].tolist())

    figure = Figure(figsize=(9, 1 + 1.6 * len(places)), layout="constrained")
    panels = figure.subplots(len(places), sharex=True, squeeze=False)[:, 0]
    for axes, place in zip(panels, places, strict=True):
        elapsed = 0
        for window in shown.tolist():
            ticks = np.arange(starts[window] + 1, min(ends[window + 1] + 1, len(before)))
            ticks = ticks[~drives.begins[ticks]]
            seconds, sensed = dt * (elapsed + np.arange(len(ticks))), drives.sensed[ticks, 0, place]
            lines = [
                *axes.plot(seconds, sensed, ".", color="black", markersize=4, zorder=3),
                *axes.plot(seconds, sensed + before[ticks, 0, place], "--", color="#d55e00"),
                *axes.plot(seconds, sensed + after[ticks, 0, place], color="#0072b2"),
            ]
            elapsed += len(ticks)
        axes.set_ylabel(fields[place], parse_math=False)
        axes.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel("seconds of held-out windows, each predicted from its start")
    labels = "recorded", "the twin before", "the twin after"
    figure.legend(lines, labels, loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(image := BytesIO(), format="png", dpi=120)
    return image.getvalue()
