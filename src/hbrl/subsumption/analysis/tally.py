"""Count who controlled, whom it overruled, and where two behaviors handed control to and fro.

It takes only what a bag holds too, so the twin's episodes and a robot's are judged alike.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbrl.core.control_paths import SEPARATOR

PERIOD, PERIOD_TICKS = 1.0, 6
"""Control *returns* if a behavior gets it back from one other within this many seconds of last
getting it, or within this many ticks if that is longer."""
RETURNS = 6
"""This many returns in a row are a *bout* of dithering."""


class Bout(NamedTuple):
    """A stretch in which two behaviors hand control to and fro. All of it counts from 0."""

    episode: int
    robot: int
    first: int
    last: int
    handovers: int


@dataclass
class Dithering:
    """All the bouts of one pair of behaviors."""

    worst: Bout
    """The one with the most handovers."""
    bouts: int = 0
    ticks: int = 0


def bouts_in(controllers: NDArray[Any], period: float) -> list[tuple[int, int, int]]:
    """Return the first tick, the last tick and the handovers of each bout of one robot.

    Args:
        controllers: (ticks,): who controlled.
        period: In ticks. See `PERIOD`.
    """
    begins = np.flatnonzero(np.diff(controllers)) + 1
    if len(begins) <= RETURNS:
        return []
    holders = controllers[begins]
    returns = (holders[2:] == holders[:-2]) & (begins[2:] - begins[:-2] <= period)
    firsts, ends = np.flatnonzero(np.diff(returns, prepend=False, append=False)).reshape(-1, 2).T
    return [
        (int(begins[first]), int(begins[end + 1]) - 1, int(end - first) + 2)
        for first, end in zip(firsts, ends, strict=True)
        if end - first >= RETURNS
    ]


def paths_within(behavior: str, paths: Sequence[str]) -> list[int]:
    """Return a behavior's paths of control: one, unless it is a nested policy."""
    return [
        place for place, x in enumerate(paths) if (x + SEPARATOR).startswith(behavior + SEPARATOR)
    ]


class ControlTally:
    """Sums over the ticks of all the robots. The last index of each array stands for nobody.

    Attributes:
        ticks: How many there were.
        controlled: For each behavior, in how many it had control.
        taken: The same for each path of control.
        overruled: [a, b] counts those in which the behavior b was active, and a had control.
        dithering: By the pair of paths, the lower index first. Nobody is -1.

    Args:
        names: Of the behaviors.
        paths: The names of the paths of control, which are the same unless a policy is nested.
        dt: The seconds of a tick.
    """

    def __init__(self, names: Sequence[str], paths: Sequence[str], dt: float) -> None:
        self.names, self.paths = [*names, "nobody"], [*paths, "nobody"]
        self._period = max(PERIOD / dt, PERIOD_TICKS)
        self.ticks = 0
        self.controlled = np.zeros(len(self.names), np.int64)
        self.taken = np.zeros(len(self.paths), np.int64)
        self.overruled = np.zeros((len(self.names), len(self.names)), np.int64)
        self.dithering: dict[tuple[int, int], Dithering] = {}

    def inner_paths(self, behavior: int) -> list[int]:
        """Return the paths into a nested policy, and none for any other behavior."""
        name = self.names[behavior]
        return [each for each in paths_within(name, self.paths) if self.paths[each] != name]

    @property
    def active(self) -> NDArray[np.int64]:
        """For each behavior, in how many ticks it proposed a command."""
        active: NDArray[np.int64] = self.controlled + self.overruled.sum(axis=0)
        return active

    def add(
        self,
        episode: int,
        controllers: NDArray[Any],
        paths: NDArray[Any],
        active: NDArray[np.bool_],
    ) -> None:
        """Take an episode.

        Args:
            episode: Its number.
            controllers: (ticks, robots).
            paths: (ticks, robots).
            active: (ticks, robots, behaviors). It makes no difference whether the controller is.
        """
        size = len(self.controlled)
        rows = controllers.ravel().astype(np.int64) % size
        ticks, losers = np.nonzero(active.reshape(len(rows), -1))
        self.ticks += len(rows)
        self.controlled += np.bincount(rows, minlength=size)
        self.taken += np.bincount(paths.ravel() % len(self.taken), minlength=len(self.taken))
        self.overruled += np.bincount(rows[ticks] * size + losers, None, size**2).reshape(size, -1)
        np.fill_diagonal(self.overruled, 0)
        for robot, own in enumerate(paths.T):
            for first, last, handovers in bouts_in(own, self._period):
                bout = Bout(episode, robot, first, last, handovers)
                one, other = np.unique(own[first : last + 1]).tolist()
                found = self.dithering.setdefault((one, other), Dithering(bout))
                found.bouts, found.ticks = found.bouts + 1, found.ticks + last + 1 - first
                if handovers > found.worst.handovers:
                    found.worst = bout
