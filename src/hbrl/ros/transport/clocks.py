"""The clocks that nodes take their time from: the wall's, or a simulator's on `/clock`."""

import time
from abc import ABC, abstractmethod

from rclpy.node import Node
from rclpy.parameter import Parameter

STALL = 1.0
"""Seconds, by the wall, after which a `/clock` that has not moved counts as stalled."""


class Clock(ABC):
    """The time of one process's nodes. Every timeout and every tick is measured on it."""

    @abstractmethod
    def now(self) -> float:
        """Return the seconds since some moment. They never go back."""

    @abstractmethod
    def stamp(self) -> int:
        """Return the time for a message's header, in nanoseconds. It may jump either way."""

    def stalled(self) -> bool:
        """Say whether the source of the time has stopped, or has yet to start."""
        return False

    @property
    def wall(self) -> "Clock":
        """The clock that keeps the wall's pace, whatever a simulator does."""
        return self

    def attach(self, node: Node) -> None:  # noqa: B027 - only a simulator's clock needs a node
        """Take note of a node that is handed this clock."""


class SystemClock(Clock):
    """The wall's time."""

    def now(self) -> float:
        """Return the monotonic time."""
        return time.monotonic()

    def stamp(self) -> int:
        """Return the time since the epoch."""
        return time.time_ns()


class SimulatorClock(Clock):
    """The time on `/clock`, for `use_sim_time`.

    Time that stood still would let no timeout run out, and a robot would keep its last command. So
    once `/clock` has stalled, this clock goes on at the wall's pace until `/clock` moves again.
    When `/clock` jumps back, as with a reset or a looping bag, no time passes.

    Args:
        wall: Tells how long `/clock` has stood still.
    """

    def __init__(self, wall: Clock) -> None:
        self._wall = wall
        self._node: Node
        self._stamp = 0
        self._moved_at = wall.now()
        """The wall's time at which `/clock` last moved."""
        self._elapsed = 0.0
        """This clock's time at that moment."""

    @property
    def wall(self) -> Clock:
        """The clock that times the stalls."""
        return self._wall

    def attach(self, node: Node) -> None:
        """Have rclpy follow `/clock` for the node."""
        node.set_parameters([Parameter("use_sim_time", value=True)])
        self._node = node

    def now(self) -> float:
        """Return the simulated seconds that have passed, and the wall's while `/clock` stalled."""
        stamp, wall = self.stamp(), self._wall.now()
        overdue = max(0.0, wall - self._moved_at - STALL)
        if stamp == self._stamp:
            return self._elapsed + overdue
        step = 1e-9 * (stamp - self._stamp) if self._stamp else 0.0
        self._elapsed += max(step, overdue)
        self._stamp, self._moved_at = stamp, wall
        return self._elapsed

    def stamp(self) -> int:
        """Return the last time on `/clock`, or zero before the first."""
        return int(self._node.get_clock().now().nanoseconds)

    def stalled(self) -> bool:
        """Say whether `/clock` has stood still for `STALL`, or has yet to be heard."""
        self.now()
        return not self._stamp or self._wall.now() - self._moved_at > STALL
