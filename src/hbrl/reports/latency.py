"""How long commands took on the wall clock, and how evenly the ticks came."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hbrl.reports.blocks import Block, Chart, Table, Text, colour, new_figure
from hbrl.reports.subject import Subject
from hbrl.runs.topics import DECISIONS

PERCENTILES = {"median": 50, "90%": 90, "99%": 99, "most": 100}
WALL_CLOCK = 10**18
"""Nanoseconds: stamps past this, in 2001, are of the wall clock and not of a simulation's."""


def latency(subject: Subject) -> Iterator[Block]:
    """Draw how the delays and the ticks' spacing are distributed."""
    if not subject.bag:
        return
    recording, ticks = subject.bag.recording, subject.bag.ticks
    if recording.array(DECISIONS, "times")[0] < WALL_CLOCK:
        yield Text("None to show: this bag is stamped with simulated time.")
        return
    following = (np.diff(ticks.episodes) == 0) & (np.diff(ticks.ticks) == 1)
    samples = {
        "sensors to command": 1e3 * np.concatenate([np.zeros(0), *recording.latencies]),
        "one tick to the next": 1e3 * np.diff(ticks.seconds)[following],
    }
    samples = {name: each[np.isfinite(each)] for name, each in samples.items()}
    samples = {name: each for name, each in samples.items() if len(each)}
    if not samples:
        return
    figure, rows = new_figure(2.2), []
    for place, (name, sample) in enumerate(samples.items()):
        axes: Any = figure.add_subplot(1, len(samples), place + 1, xlabel=f"{name} (ms)")
        top = max(1.2 * np.percentile(sample, 99.5), 0.1)
        counts, edges = np.histogram(sample.clip(0, top), 60, (0, top))
        axes.stairs(counts, edges, fill=True, color=colour(place))
        axes.set_ylabel("count" if place == 0 else "")
        bars = zip(edges.tolist(), counts.tolist(), strict=False)
        rows += [{"measure": name, "from_ms": edge, "count": count} for edge, count in bars]
    caption = (
        "Each robot times its own readings to the commands that answer them. Ticks are timed as the"
        " recorder received their decisions. The last bar holds all later ones."
    )
    yield Chart.of("latency", caption, figure, rows)
    cells = [
        [name, *(f"{each:.2f}" for each in np.percentile(sample, [*PERCENTILES.values()]))]
        for name, sample in samples.items()
    ]
    yield Table("", ["ms", *PERCENTILES], cells)
