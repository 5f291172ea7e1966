"""The limits on one axis of a robot, which the twin and the robot's node share."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np


class Limits(NamedTuple):
    """What an axis may do, in metres (or radians) and seconds."""

    speed: float = math.inf
    acceleration: float = math.inf
    low: float = -math.inf
    high: float = math.inf


def limited(wanted: float, speed: float, position: float, limits: Limits, dt: float) -> float:
    """Return the speed nearest to `wanted` that an axis may hold for the next `dt` seconds.

    Args:
        wanted: The commanded speed. NaN means stop.
        speed: The speed that this function gave a tick ago.
        position: Where the axis is. Outside its travel, it may only come back. NaN means stop.
        limits: The axis's limits. Travel outranks acceleration where they conflict.
        dt: The tick's length.
    """
    wanted = 0.0 if math.isnan(wanted) else min(max(wanted, -limits.speed), limits.speed)
    down, up = _within(position - limits.low, dt), _within(limits.high - position, dt)
    if not math.isinf(limits.acceleration):
        change = limits.acceleration * dt
        wanted = min(max(wanted, speed - change), speed + change)
        down, up = _approach(down, change), _approach(up, change)
    return min(max(wanted, -down), up)


def speed_toward(goal: float, position: float, limits: Limits, dt: float) -> float:
    """Return the highest speed from which an axis can still stop at a goal within its travel."""
    gap = min(max(goal, limits.low), limits.high) - position
    return math.copysign(_approach(abs(gap) / dt, limits.acceleration * dt), gap)


def _within(room: float, dt: float) -> float:
    """Return the speed that covers `room` in one tick."""
    # A loop works out the reciprocal once, where it would divide every time.
    return room * (1.0 / dt) if room > 0.0 else 0.0


def _approach(at_once: float, change: float) -> float:
    """Return the highest speed from which braking by `change` a tick stops within dt·`at_once`.

    From v, an axis that brakes for n more ticks covers dt·((n + 1)·v - change·n·(n + 1)/2).
    """
    if at_once <= change or math.isinf(8.0 * at_once / change):
        return at_once
    n = float(np.floor((math.sqrt(1.0 + 8.0 * at_once / change) - 1.0) / 2.0))
    return at_once / (n + 1.0) + change * n / 2.0


MEMORY = 2.0
"""Seconds over which a difference between commanded and measured motion is forgotten."""


class Axis:
    """Limits each command by where the axis will be once all earlier commands have taken effect.

    Args:
        limits: What it may do.
        dt: The usual time between commands.
        jog_speed: The most that a jog may ask for.
        delay: The time from a command to the reading that shows it.
        max_lag: How far the measured motion may differ from the commanded.
    """

    def __init__(
        self,
        limits: Limits,
        dt: float,
        jog_speed: float,
        delay: float = 0.0,
        max_lag: float = math.inf,
    ) -> None:
        self._limits, self._dt, self._jog_speed = limits, dt, jog_speed
        self._delay, self._max_lag = delay, max_lag
        self._sent = deque([(-math.inf, 0.0, 0.0)])
        """Recent commands: the time, the speed, and the distance commanded before it."""
        self._origin = self._usual_origin = 0.0
        """The measured position less the commanded distance: constant if the axis follows."""
        self._located = -math.inf

    @property
    def lagging(self) -> bool:
        """Whether it is stalled, runs the wrong way, or has a stuck encoder."""
        return abs(self._origin - self._usual_origin) > self._max_lag

    def locate(self, position: float, now: float) -> None:
        """Take a measured position."""
        self._forget(now)
        self._origin = position - _distance(self._sent[0], now - self._delay)
        weight = -math.expm1((self._located - now) / MEMORY)
        self._usual_origin += weight * (self._origin - self._usual_origin)
        self._located = now

    def forgive(self) -> None:
        """Count no motion so far as lag."""
        self._usual_origin = self._origin

    def drive(self, wanted: float, now: float) -> float:
        """Return, and note as sent, the allowed speed that is nearest to `wanted`."""
        return self._send(self._allowed(wanted, now), now)

    def jog(self, wanted: float, now: float, sign: int | None) -> float:
        """Drive no faster than a jog may, and only in the direction of `sign` if there is one."""
        speed = self._allowed(min(max(wanted, -self._jog_speed), self._jog_speed), now)
        return self._send(speed if sign is None or speed * sign > 0.0 else 0.0, now)

    def halt(self, now: float) -> float:
        """Return zero, and note it as sent."""
        return self._send(0.0, now)

    def _allowed(self, wanted: float, now: float) -> float:
        then, speed, _ = last = self._sent[-1]
        elapsed = now - then if then > -math.inf else self._dt
        if not math.isnan(wanted) and self._limits.acceleration < math.inf:
            # Commands that come in a burst must not each get a whole tick's change.
            change = self._limits.acceleration * elapsed
            wanted = min(max(wanted, speed - change), speed + change)
        position = self._origin + _distance(last, now)
        return limited(wanted, speed, position, self._limits, max(elapsed, self._dt))

    def _send(self, speed: float, now: float) -> float:
        self._sent.append((now, speed, _distance(self._sent[-1], now)))
        self._forget(now)
        return speed

    def _forget(self, now: float) -> None:
        while len(self._sent) > 1 and self._sent[1][0] <= now - self._delay:
            self._sent.popleft()


def _distance(sent: tuple[float, float, float], time: float) -> float:
    then, speed, before = sent
    return before + speed * (time - then) if speed else before
