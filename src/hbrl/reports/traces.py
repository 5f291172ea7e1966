"""Where a mobile robot went, from its odometry."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hbrl.reports.bags.recording import ODOMETRY
from hbrl.reports.blocks import Block, Chart, colour_of, new_figure, short
from hbrl.reports.subject import Subject
from hbrl.runs.topics import DECISIONS

POINTS = 3000
"""The most in each panel."""


def traces(subject: Subject) -> Iterator[Block]:
    """Colour the start and the end of the path by who controlled."""
    if not (subject.bag and subject.bag.recording.has(ODOMETRY)):
        return
    recording, names = subject.bag.recording, subject.bag.names
    places, times = recording.array(ODOMETRY), recording.array(ODOMETRY, "times")
    decided = recording.array(DECISIONS, "times")
    during = (np.searchsorted(decided, times, side="right") - 1).clip(0)
    controllers = recording.array(DECISIONS, "controllers")[during, 0]
    seconds = (times - decided[0]) / 1e9
    everything = np.arange(len(times))
    parts = [everything] if len(times) <= POINTS else [everything[:POINTS], everything[-POINTS:]]
    figure, handles = new_figure(3.9), {}
    panels: Any = figure.subplots(1, len(parts), squeeze=False, sharex=True, sharey=True)[0]
    for axes, part in zip(panels, parts, strict=True):
        for each in np.unique(controllers[part]).tolist():
            x, y = places[part[controllers[part] == each]].T
            shade = colour_of(names[each], names)
            (handles[each],) = axes.plot(x, y, ".", color=shade, markersize=2)
        title = f"{seconds[part[0]]:,.0f} to {seconds[part[-1]]:,.0f} s"
        axes.set(title=title, xlabel="x (m)", aspect="equal")
    panels[0].set_ylabel("y (m)")
    labels = [short(names[each]) for each in handles]
    figure.legend(handles.values(), labels, loc="outside lower center", ncols=4, markerscale=5)
    rows = (
        {"seconds": seconds[at], "x": places[at, 0], "y": places[at, 1]}
        | {"controller": names[controllers[at]]}
        for at in np.unique(np.concatenate(parts))
    )
    yield Chart.of("traces", "The path by odometry, in the colour of who controlled.", figure, rows)
