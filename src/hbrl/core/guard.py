"""One robot's safety rules, as a state machine with no ROS and no clock of its own.

The robot's node tells it what was heard and when, and sends only what `command` returns. Times
are in seconds on one monotonic clock, and are those of receipt.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum

from hbrl.core.limits import Axis


class State(StrEnum):
    """What a robot may do. Only an order from the user leads to a state that moves."""

    DISABLED = "disabled"
    ENABLED = "enabled"
    JOGGING = "jogging"
    TRIPPED = "tripped"


MOVING = (State.ENABLED, State.JOGGING)


class Guard:
    """Lets a robot move only while nothing is wrong, and latches when anything is.

    Args:
        axes: One for each field of the command.
        timeouts: How long each input may be silent, by its name.
        peers: The inputs that are the team's other robots.
        jog_timeout: How long one jog command holds.
    """

    def __init__(
        self,
        axes: Sequence[Axis],
        timeouts: Mapping[str, float],
        peers: Iterable[str],
        jog_timeout: float,
    ) -> None:
        self.state, self.cause = State.DISABLED, ""
        self._axes, self._timeouts, self._jog_timeout = axes, timeouts, jog_timeout
        self._deadlines = dict.fromkeys(timeouts, -math.inf)
        self._peers = dict.fromkeys(peers, State.DISABLED)
        self._faults: dict[str, str] = {}
        self._hazard, self._emergency = "", False
        self._way_out: Sequence[int] = [0] * len(axes)
        self._still: Sequence[float] = [0.0] * len(axes)
        self._wanted: Sequence[float] = self._still
        self._jog: Sequence[float] = self._still
        self._jog_deadline = -math.inf

    def hear(self, name: str, now: float) -> None:
        """Note a sound message. One that ends too long a silence comes too late."""
        if now > self._deadlines[name]:
            self._check(now)
        self._deadlines[name] = now + self._timeouts[name]

    def hear_peer(self, name: str, state: State, now: float) -> None:
        """Note a teammate's state. When one stops, all stop."""
        self.hear(name, now)
        before, self._peers[name] = self._peers[name], state
        if self.state in MOVING and before in MOVING and state not in MOVING:
            if state is State.TRIPPED:
                self.trip(f"{name} has tripped")
            else:
                self.disable()

    def flag(self, name: str, fault: str) -> None:
        """Note what is wrong with something, or with an empty text that it is sound again."""
        if fault:
            self._faults[name] = fault = f"{name}: {fault}"
            if self.state in MOVING:
                self.trip(fault)
        else:
            self._faults.pop(name, None)

    def set_hazard(self, hazard: str, way_out: Sequence[int]) -> None:
        """Note a posture that only a jog may leave, with the sign that each axis may then have."""
        self._hazard, self._way_out = hazard, way_out
        if hazard and self.state is State.ENABLED:
            self.trip(hazard)

    def set_emergency(self, pressed: bool) -> None:
        """Note the emergency stop, which trips even a robot at rest."""
        self._emergency = pressed
        if pressed:
            self.trip("emergency stop")

    def locate(self, positions: Sequence[float], now: float, *, astray: bool = False) -> None:
        """Note where the axes are, and whether that is too far from their setpoints."""
        for axis, position in zip(self._axes, positions, strict=True):
            axis.locate(position, now)
            if self.state not in MOVING:
                axis.forgive()
            elif astray or axis.lagging:
                self.trip("it does not follow its commands")

    def want(self, command: Sequence[float]) -> None:
        """Note the arbiter's command."""
        sound = len(command) == len(self._axes) and all(map(math.isfinite, command))
        self._wanted = command if sound else self._still
        self.flag("command", "" if sound else f"{list(command)} is not a finite command")

    def jog(self, command: Sequence[float], now: float) -> None:
        """Note the user's speeds. An axis that it leaves out stands still."""
        self._jog = [*command, *self._still][: len(self._axes)]
        self._jog_deadline = now + self._jog_timeout

    def command(self, now: float) -> list[float]:
        """Return what the robot may be told now. A stop is zero at once, with no ramp."""
        self._check(now)
        state, axes = self.state, self._axes
        if state not in MOVING or any(peer is not state for peer in self._peers.values()):
            return [axis.halt(now) for axis in axes]
        if state is State.ENABLED:
            return [axis.drive(x, now) for axis, x in zip(axes, self._wanted, strict=True)]
        jog = self._jog if now <= self._jog_deadline else self._still
        return [
            axis.jog(x, now, sign if self._hazard else None)
            for axis, x, sign in zip(axes, jog, self._way_out, strict=True)
        ]

    def problems(self, now: float) -> list[str]:
        """List all that is wrong now."""
        pressed = ["the emergency stop is pressed"] * self._emergency
        return [*pressed, *self._blocks(now), *filter(None, [self._hazard])]

    def start(self, state: State, now: float) -> str:
        """Go from rest to ENABLED or JOGGING, or return why not."""
        if self.state is State.TRIPPED:
            return f"tripped ({self.cause}); reset it first"
        if self.state not in (State.DISABLED, state):
            return f"is {self.state}; disable it first"
        if problems := self._blocks(now) if state is State.JOGGING else self.problems(now):
            return "; ".join(problems)
        self.state, self._jog_deadline = state, -math.inf
        return ""

    def disable(self) -> None:
        """Stop. A trip stays latched."""
        if self.state in MOVING:
            self.state = State.DISABLED

    def trip(self, cause: str) -> None:
        """Stop until reset. The first cause is the one that is kept."""
        if self.state is not State.TRIPPED:
            self.state, self.cause = State.TRIPPED, cause

    def reset(self) -> str:
        """Clear a trip, which leaves the robot disabled, or return why not."""
        if self._emergency:
            return "the emergency stop is still pressed"
        if self.state is State.TRIPPED:
            self.state, self.cause = State.DISABLED, ""
        return ""

    def _check(self, now: float) -> None:
        if self.state in MOVING and now > min(self._deadlines.values()):
            self.trip("; ".join(self._blocks(now)))

    def _blocks(self, now: float) -> list[str]:
        silent = (f"{name}: silent" for name, end in self._deadlines.items() if now > end)
        return [*self._faults.values(), *silent]
