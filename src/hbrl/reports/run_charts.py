"""What a bag tells of the robots themselves: their paths, their latencies and their events."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.artist import setp
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from hbrl.bags.topics import DECISIONS
from hbrl.core.errors import HbrlError
from hbrl.core.robot import OccupancyMap
from hbrl.reports.blocks import Block, Chart, Table, Text, colour, colour_of, new_figure, short
from hbrl.reports.episodes import Window, chosen
from hbrl.reports.subject import Recorded, Subject
from hbrl.reports.ticks import Ticks
from hbrl.reports.views import Backdrop

TRACED = 2000
"""The most ticks in each panel."""
MOST_ROBOTS = 6


def traces(subject: Subject) -> Iterator[Block]:
    """Draw the path of the whole bag, unless its episodes did not follow each other."""
    if subject.bag and not subject.evaluation:
        yield from _traces("traces", subject, subject.bag, subject.bag.ticks)


def close_trace(subject: Subject, window: Window) -> Iterator[Block]:
    """Draw the path that goes with the timeline, unless `traces` shows just that."""
    if subject.bag:
        ticks, _ = chosen(subject, subject.bag.ticks, window)
        if subject.evaluation or len(ticks.seconds) < len(subject.bag.ticks.seconds):
            yield from _traces("timeline-trace", subject, subject.bag, ticks)


def _traces(name: str, subject: Subject, bag: Recorded, ticks: Ticks) -> Iterator[Block]:
    """Colour the start, the middle and the end of a path by who controlled."""
    if not np.isfinite(ticks.places).any():
        return
    names, backdrop = bag.paths, _backdrop(subject, bag)
    count = min(3, -(-len(ticks.seconds) // TRACED))
    starts = np.linspace(0, max(len(ticks.seconds) - TRACED, 0), count).astype(int).tolist()
    figure, handles, rows = new_figure(3.0 if count == 3 else 4.0), {}, {}
    panels: Any = figure.subplots(1, count, squeeze=False, sharex=True, sharey=True)[0]
    for axes, start in zip(panels, starts, strict=True):
        part = ticks.part(slice(start, start + TRACED))
        places, controllers = part.places[:, :MOST_ROBOTS, :2], part.paths[:, :MOST_ROBOTS]
        if known := bag.recording.map:
            draw_map(axes, known, ticks.places[..., :2].reshape(-1, 2))
        if backdrop:
            axes.imshow(backdrop[0], extent=backdrop[1], alpha=0.25)
        for each in np.unique(controllers).tolist():
            style = {"color": colour_of(names[each], names), "markersize": 2}
            (handles[short(names[each])],) = axes.plot(*places[controllers == each].T, ".", **style)
        if (touching := (part.places[:, :MOST_ROBOTS, 2:] > 0).any(axis=2)).any():
            style = {"color": "red", "markersize": 7, "zorder": 4}
            (handles["collision"],) = axes.plot(*places[touching].T, "x", **style)
        title = f"{part.seconds[0]:,.0f} to {part.seconds[-1]:,.0f} s"
        axes.set(title=title, xlabel="x", aspect="equal")
        for (at, robot), each in np.ndenumerate(controllers):
            x, y = places[at, robot]
            row = {"seconds": part.seconds[at], "robot": robot, "x": x, "y": y}
            rows[start + at, robot] = row | {"controller": names[each]}
    panels[0].set_ylabel("y")
    keys: Any = figure.legend(handles.values(), handles, loc="outside lower center", ncols=4)
    setp(keys.legend_handles, markersize=9)
    yield Chart.of(name, "The path, in the colour of who controlled.", figure, rows.values())


def draw_map(axes: Any, known: OccupancyMap, places: NDArray[Any], margin: float = 2.0) -> None:
    """Draw the part of a map that is within `margin` metres of some (x, y) places."""
    (x, y, yaw), (rows, columns) = known.origin, known.cells.shape
    placed = Affine2D().scale(known.resolution).rotate(yaw).translate(x, y)
    shades = np.where(known.cells < 0, 0.15, known.cells * 0.0075).astype(np.float32)
    style = {"cmap": "Greys", "vmin": 0, "vmax": 1, "origin": "lower"}
    axes.imshow(shades, extent=(0, columns, 0, rows), transform=placed + axes.transData, **style)
    corners = placed.transform([(0, 0), (columns, 0), (0, rows), (columns, rows)])
    least, most = np.nanmin(places, axis=0), np.nanmax(places, axis=0)
    low = np.minimum(np.maximum(least - margin, corners.min(axis=0)), least)
    high = np.maximum(np.minimum(most + margin, corners.max(axis=0)), most)
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")


def _backdrop(subject: Subject, bag: Recorded) -> Backdrop | None:
    """Real odometry has an origin of its own, and a floor's file may be elsewhere."""
    draw, constants = bag.recording.view.backdrop, subject.settings.get("constants")
    if draw and isinstance(constants, dict) and subject.setting("launch", "backend") != "hardware":
        with suppress(HbrlError):
            return draw(constants)
    return None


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


SHOWN, MOST = 25, 5000
"""How many are shown at once, and how many more are folded away."""


def events(subject: Subject) -> Iterator[Block]:
    """List a bag's events on the timeline's clock, with nodes that say the same on one line."""
    recording = subject.recording
    if not (recording and recording.events):
        return
    nodes: dict[tuple[int, str], list[str]] = {}
    for time, node, words in sorted(recording.events):
        nodes.setdefault((time, words), []).append(node)
    decided = recording.has(DECISIONS)
    start = recording.array(DECISIONS, "times")[0] if decided else min(nodes)[0]
    lines = [
        f"{(time - start) / 1e9:8.1f} s  {', '.join(names)}: {words}"
        for (time, words), names in nodes.items()
    ]
    yield Text("\n".join(lines[-SHOWN:]), wrapped=True)
    if earlier := lines[-SHOWN - MOST : -SHOWN]:
        yield Text("\n".join(earlier), f"The {len(earlier):,} before these", wrapped=True)
