"""How long each command took, by the times at which the recorder received things."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.reports.bags.recording import Recording
from hbrl.reports.blocks import Block, Chart, Table, Text, colour, new_figure
from hbrl.reports.subject import Subject
from hbrl.runs.topics import CMD_VEL, DECISIONS, SENSORS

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
        "sensors to command": _delays(recording, ticks.controllers.shape[1]),
        "one tick to the next": 1e3 * np.diff(ticks.seconds)[following],
    }
    samples = {name: sample for name, sample in samples.items() if len(sample)}
    if not samples:
        return
    figure, rows = new_figure(2.2), []
    for place, (name, sample) in enumerate(samples.items()):
        axes: Any = figure.add_subplot(1, len(samples), place + 1, xlabel=f"{name} (ms)")
        top = 1.2 * np.percentile(sample, 99.5) or 1.0
        counts, edges = np.histogram(sample.clip(max=top), 60, (0, top))
        axes.stairs(counts, edges, fill=True, color=colour(place))
        axes.set_ylabel("count" if place == 0 else "")
        bars = zip(edges.tolist(), counts.tolist(), strict=False)
        rows += [{"measure": name, "from_ms": edge, "count": count} for edge, count in bars]
    caption = "By the times at which the recorder received them. The last bar holds all later ones."
    yield Chart.of("latency", caption, figure, rows)
    cells = [
        [name, *(f"{each:.2f}" for each in np.percentile(sample, [*PERCENTILES.values()]))]
        for name, sample in samples.items()
    ]
    yield Table("", ["ms", *PERCENTILES], cells)


def _delays(recording: Recording, robots: int) -> Floats:
    """Return the ms to each command from the last of its robot's sensor messages before it."""
    delays = [np.zeros(0)]
    for robot in range(robots):
        sensors, commands = f"robot_{robot}{SENSORS}", f"robot_{robot}{CMD_VEL}"
        if recording.has(sensors) and recording.has(commands):
            sensed, sent = recording.array(sensors, "times"), recording.array(commands, "times")
            before = np.searchsorted(sensed, sent, side="right") - 1
            delays.append((sent - sensed[before])[before >= 0] / 1e6)
    return np.concatenate(delays)
