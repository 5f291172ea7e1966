"""A robot's log, which has each topic at its own rate, brought to a task's ticks."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbrl.bags.robot_log import RobotLog, Series
from hbrl.core.arrays import Floats

GAP = 0.5
"""The seconds of silence that make a gap in a topic that is otherwise steady."""
NEAR = 0.3
"""The share of a tick within which a reading counts as that tick's."""


class Stretch(NamedTuple):
    """Ticks in a row. Each array has one entry a tick."""

    times: Floats
    sensed: Floats
    """(ticks, robots, fields)."""
    measured: NDArray[np.bool_]
    """Whether a reading was near. Otherwise `sensed` is only an estimate."""
    commands: Floats
    """(ticks, steps, robots, fields): the mean over each step of the tick, or NaN if unknown."""


def stretches(log: RobotLog, dt: float, steps: int = 1, *, smooth: bool) -> Iterator[Stretch]:
    """Cut a log at the gaps in its readings, and lay ticks over each part, in step with them.

    Args:
        log: The robot's.
        dt: A tick's length.
        steps: Into how many parts a tick's commands are cut.
        smooth: True carries the nearest reading to the tick along its slope, which keeps both
            its timing and its noise. False takes it as it is.
    """
    times, values = log.sensed
    cuts = np.flatnonzero(np.diff(times) > _longest_silence(times)) + 1
    sloped = smooth & np.any(values != np.round(values), axis=(0, 1))
    commands = [_Commands(each) for each in log.commands]
    for first, end in pairwise([0, *cuts.tolist(), len(times)]):
        if end - first < 2:
            continue
        own, rows = times[first:end], values[first:end]
        phases = np.exp(2j * np.pi * (own - own[0]) / dt).mean()
        start = own[0] + dt * np.angle(phases) / (2 * np.pi) * (abs(phases) > 0.1)
        ticks = start + dt * np.arange(int((own[-1] - start) / dt + NEAR) + 1)
        nearest = np.searchsorted((own[1:] + own[:-1]) / 2, ticks)
        off = ticks - own[nearest]
        before, after = np.maximum(nearest - 1, 0), np.minimum(nearest + 1, len(own) - 1)
        shares = (off / (own[after] - own[before]))[:, None, None]
        sensed = rows[nearest] + sloped * shares * (rows[after] - rows[before])
        fine = start + dt / steps * np.arange(steps * len(ticks))
        means = np.stack([each.means(fine, dt / steps) for each in commands], axis=1)
        means = means.reshape(len(ticks), steps, *means.shape[1:])
        yield Stretch(ticks, sensed, np.abs(off) <= NEAR * dt, means)


def _longest_silence(times: Floats) -> float:
    return max(GAP, 3.5 * float(np.median(np.diff(times))))


class _Commands:
    """Each command holds until the next.

    Where a stream of commands breaks off while the robot is told to move, the bag may have lost
    the rest, or the controller may have timed out, so nothing is known. A keyboard sends no
    stream, and its commands hold.
    """

    def __init__(self, series: Series) -> None:
        self._times, self._values = times, values = series
        waits, moving = np.diff(times), np.any(values != 0, axis=1)
        steady = bool(moving[:-1].any()) and np.mean(waits[moving[:-1]] < GAP) > 0.9
        self._until = times + np.where(moving & steady, GAP / 2, np.inf)
        self._until[:-1][waits < GAP] = np.inf
        steps = np.cumsum(values[:-1] * waits[:, None], axis=0)
        self._integral = np.concatenate([np.zeros_like(values[:1]), steps])

    def means(self, ticks: Floats, dt: float) -> Floats:
        if not len(self._times):
            return np.full((len(ticks), self._values.shape[1]), np.nan)
        edges = np.append(ticks, ticks[-1] + dt)
        last = np.searchsorted(self._times, edges + 1e-6, side="right") - 1
        integral = self._integral[last] + self._values[last] * (edges - self._times[last])[:, None]
        integral[(last < 0) | (edges > self._until[last])] = np.nan
        means: Floats = np.round(np.diff(integral, axis=0) / dt, 9)
        return means
