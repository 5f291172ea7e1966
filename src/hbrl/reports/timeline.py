"""What the robots sensed and did against time, over who controlled and whom it suppressed."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from hbrl.core.arrays import Floats
from hbrl.reports.blocks import NEUTRAL, Block, Chart, Words, colour_of, new_figure, short
from hbrl.reports.episodes import Window, chosen
from hbrl.reports.subject import Recorded, Subject
from hbrl.reports.ticks import Ticks

BINS = 600
"""The most steps across a timeline. With more ticks than this, each step stands for several."""
MOST_ROBOTS = 6
SUPPRESSED = "#d5d9de"
ROBOT_COLOURS = ("#1b2a41", "#00a6a6", "#e4a010", "#8e44ad", "#7f8c8d", "#c0392b")


class _Panel(NamedTuple):
    label: str
    values: NDArray[Any]
    """(ticks, robots)."""
    mark: tuple[str, float] | None = None


class _Lane(NamedTuple):
    name: str
    path: int | None
    """Whose control it shows."""
    behavior: int | None
    """Whose suppression it shows. A nested policy has a lane for that, above those of its paths."""


def close_up(subject: Subject, window: Window) -> Iterator[Block]:
    """Draw one episode, or the seconds asked for, with lanes for each robot."""
    if subject.bag:
        ticks, title = chosen(subject, subject.bag.ticks, window)
        robots = range(min(ticks.controllers.shape[1], MOST_ROBOTS))
        teams = {f"robot {robot}": slice(robot, robot + 1) for robot in robots}
        yield _timeline("timeline", title, subject, subject.bag, ticks, teams)
        drawn = {signal.field for signal in subject.bag.recording.signals}
        if others := [each for each in subject.bag.recording.fields if each not in drawn]:
            yield Words(", ".join(others), "With --observe, it also draws")


def overview(subject: Subject) -> Iterator[Block]:
    """Draw the whole bag, if it is more than one episode, with lanes for the team."""
    if not subject.bag or subject.evaluation:  # whose episodes did not follow each other
        return
    if (ticks := subject.bag.ticks).episodes[0] != ticks.episodes[-1]:
        title = f"Episodes {ticks.episodes[0] + 1:,} to {ticks.episodes[-1] + 1:,}"
        yield _timeline("whole-bag", title, subject, subject.bag, ticks, {"team": slice(None)})


def _timeline(
    name: str, title: str, subject: Subject, bag: Recorded, ticks: Ticks, teams: dict[str, slice]
) -> Chart:
    bins, panels, lanes = _Bins(ticks.seconds), _panels(subject, bag, ticks), _lanes(bag, ticks)
    heights = [1.0] * len(panels) + [max(0.55, 0.12 + 0.15 * len(lanes))] * len(teams)
    figure = new_figure(1.1 + sum(heights))
    column = figure.subplots(len(heights), squeeze=False, sharex=True, height_ratios=heights)[:, 0]
    data: dict[str, Any] = {"seconds": ticks.seconds[bins.starts]}
    data |= {"episode": ticks.episodes[bins.starts] + 1, "tick": ticks.ticks[bins.starts]}
    for axes, panel in zip(column, panels, strict=False):
        data |= _draw_panel(axes, panel, bins)
    for axes, (team, robots) in zip(column[len(panels) :], teams.items(), strict=True):
        data |= _draw_lanes(axes, team, bag.paths, lanes, ticks, robots, bins)
    column[-1].set(xlabel="seconds into the bag", xlim=(bins.edges[0], bins.edges[-1]))
    figure.align_ylabels()
    column[0].set_title(title, loc="left")
    if (count := min(ticks.controllers.shape[1], MOST_ROBOTS)) > 1:
        keys = [Line2D([], [], color=ROBOT_COLOURS[k], label=f"robot {k}") for k in range(count)]
        figure.legend(handles=keys, loc="outside lower center", ncols=count)
    if ticks.episodes[0] == ticks.episodes[-1]:
        _mark_ticks(column[0], ticks)
    cells = zip(*(np.round(each.astype(float), 6).tolist() for each in data.values()), strict=True)
    rows = (dict(zip(data, row, strict=True)) for row in cells)
    return Chart.of(name, _caption(bins, ticks), figure, rows)


def _mark_ticks(axes: Any, ticks: Ticks) -> None:
    """Count an episode's ticks along the top, since findings and replays name them."""
    first, last = ticks.ticks[[0, -1]]
    marks = MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]).tick_values(first, last + 1)
    marks = [each for each in marks if first <= each <= last]
    top = axes.secondary_xaxis("top")
    top.set_xticks(np.interp(marks, ticks.ticks, ticks.seconds), [f"{x:,.0f}" for x in marks])
    top.set_xlabel("tick")


class _Bins:
    """Equal numbers of ticks. One that is followed by a pause ends when its last tick does."""

    def __init__(self, seconds: Floats) -> None:
        self.size = -(-len(seconds) // BINS)
        self.starts = np.arange(0, len(seconds), self.size)
        self._counts = np.diff(self.starts, append=len(seconds))
        dt = (float(np.median(np.diff(seconds))) if len(seconds) > 1 else 0.0) or 1e-3
        begins, ends = seconds[self.starts], seconds[self.starts + self._counts - 1] + dt
        following = np.append(begins[1:], ends[-1])
        self._paused = np.flatnonzero(following - ends > 10 * dt * self.size) + 1
        self.edges = np.insert(np.append(begins, ends[-1]), self._paused, ends[self._paused - 1])

    def mean(self, values: NDArray[Any]) -> Floats:
        known = np.isfinite(values)
        sums = np.add.reduceat(np.where(known, values, 0.0), self.starts, dtype=float)
        with np.errstate(invalid="ignore"):
            means: Floats = sums / np.add.reduceat(known, self.starts, dtype=float)
        return means

    def stepped(self, values: Floats, pause: float = np.nan) -> Floats:
        """Return a value for each of the `edges`, to draw as steps."""
        return np.append(np.insert(values, self._paused, pause), values[-1])


def _panels(subject: Subject, bag: Recorded, ticks: Ticks) -> list[_Panel]:
    panels = []
    for place, signal in enumerate(bag.recording.signals):
        level = subject.setting("constants", signal.mark)
        mark = (signal.mark, float(level)) if isinstance(level, int | float) else None
        values = ticks.signals[:, : 1 if signal.shared else None, place]
        panels.append(_Panel(signal.label, values, mark))
    for place, field in enumerate(bag.recording.commands[:3]):
        panels.append(_Panel(f"{field} command", ticks.commands[:, :, place]))
    panels.append(_Panel("reward", ticks.rewards))
    return [panel for panel in panels if np.isfinite(panel.values).any()]


def _draw_panel(axes: Any, panel: _Panel, bins: _Bins) -> dict[str, Floats]:
    data, team = {}, panel.values.shape[1] > 1
    for robot, values in enumerate(panel.values.T[:MOST_ROBOTS]):
        shade = ROBOT_COLOURS[robot] if team else "k"
        key = f"robot {robot} {panel.label}" if team else f"team {panel.label}"
        data[key] = bins.mean(values)
        axes.step(bins.edges, bins.stepped(data[key]), where="post", linewidth=1, color=shade)
        if bins.size > 1:
            low = data[f"{key} least"] = np.fmin.reduceat(values, bins.starts)
            high = data[f"{key} most"] = np.fmax.reduceat(values, bins.starts)
            band = bins.edges, bins.stepped(low), bins.stepped(high)
            axes.fill_between(*band, step="post", color=shade, alpha=0.15, linewidth=0)
    if panel.mark:
        name, level = panel.mark
        axes.axhline(level, color="grey", linestyle=":", linewidth=1)
        where = {"xycoords": axes.get_yaxis_transform(), "va": "center"}
        axes.annotate(f" {name}", (1, level), color="grey", **where)
    axes.set_ylabel(textwrap.fill(short(panel.label, 24), 12))
    return data


def _lanes(bag: Recorded, ticks: Ticks) -> list[_Lane]:
    """List the last structure's layers, and then the other controllers that had a part."""
    taken, lanes = np.unique(ticks.paths).tolist(), []
    suppressed = np.flatnonzero(ticks.suppressed.any(axis=(0, 1))).tolist()
    for each in bag.ranked(last := ticks.structures[-1]):
        name, paths = bag.names[each], bag.paths_of(each)
        own = each if 0 <= each < ticks.suppressed.shape[2] else None
        if [bag.paths[path] for path in paths] != [name]:
            lanes += [_Lane(name, None, own)] * (each in suppressed)
            lanes += [_Lane(bag.paths[path], path, None) for path in paths if path in taken]
        elif paths[0] in taken or each in (*suppressed, *bag.layers(last)):
            lanes.append(_Lane(name, paths[0], own))
    return lanes


def _draw_lanes(
    axes: Any,
    team: str,
    names: Sequence[str],
    lanes: Sequence[_Lane],
    ticks: Ticks,
    robots: slice,
    bins: _Bins,
) -> dict[str, Floats]:
    data: dict[str, Floats] = {}
    for row, lane in enumerate(lanes):
        shares, shades = {}, []
        if lane.path is not None:
            shares["controls"] = bins.mean((ticks.paths[:, robots] == lane.path).mean(axis=1))
            shades.append(colour_of(lane.name, names))
        if lane.behavior is not None:
            shares["suppressed"] = bins.mean(
                ticks.suppressed[:, robots, lane.behavior].mean(axis=1)
            )
            shades.append(SUPPRESSED)
        floor = row + 0.42
        axes.axhline(floor, color=NEUTRAL, linewidth=0.4)
        tops = np.cumsum([bins.stepped(share, 0.0) for share in shares.values()], axis=0)
        for top, shade in reversed([*zip(tops, shades, strict=False)]):
            keep = np.append(np.diff(top[:-1], prepend=-1) != 0, True)  # for a small file
            area = bins.edges[keep], floor, floor - 0.84 * top[keep]
            axes.fill_between(*area, step="post", color=shade, linewidth=0)
        data |= {f"{team} {lane.name} {what}": share for what, share in shares.items()}
    axes.set_yticks(range(len(lanes)), [short(lane.name, 24) for lane in lanes], fontsize=8)
    axes.set(ylim=(len(lanes) - 0.4, -0.6), ylabel=team)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    return data


def _caption(bins: _Bins, ticks: Ticks) -> str:
    words = "A lane is in colour while it controls."
    if ticks.suppressed.shape[2]:
        words += " It is grey while it is active, but suppressed by the lane in colour."
    if bins.size > 1:
        words += (
            f" Each step is {bins.size:,} ticks: a line is their mean and its band their range,"
            " and a lane is filled by its share of them."
        )
    if ticks.controllers.shape[1] > MOST_ROBOTS:
        words += f" Only the first {MOST_ROBOTS} robots are drawn."
    return words
