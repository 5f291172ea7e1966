"""twist_mux's rules, and the zeros that it does not send. Times are in seconds, on a steady clock.

An input is active unless it has expired, its priority is 0, or a lock of a higher priority holds.
A lock holds if it is true or has expired. A message is forwarded if its input is then the top
active one.
"""

import math
from collections.abc import Sequence

from hbrl.core.experience import NOBODY
from hbrl.mux.constants import TOP_PRIORITY, MuxConstants, Source, inputs_of
from hbrl.subsumption.arbitration import arbitration
from hbrl.subsumption.policy import make_policy

ENDLESS = 3
"""For how many windows an input may publish with no break before that is worth a warning."""
HANDOVER = 0.06
"""Seconds to wait for the next input's message, so that one of 20 Hz takes over with no zero."""


class Pulse:
    """When one topic was heard."""

    def __init__(self, timeout: float) -> None:
        self.timeout, self.heard, self.since = timeout, -math.inf, math.inf

    def beat(self, now: float) -> None:
        """Note a message. `since` is the time of the first one after it last expired."""
        self.since = now if self.expired(now) else min(self.since, now)
        self.heard = now

    def expired(self, now: float) -> bool:
        """Whether it has been silent for longer than its timeout, unless that is zero."""
        return now - self.heard > self.timeout > 0


class Multiplexer:
    """Says which messages to forward, and when to send zero. Inputs are numbered as `names`."""

    def __init__(self, mux: MuxConstants) -> None:
        self._mux, self._inputs = mux, inputs_of(mux)
        self._arbitrate = arbitration(self._inputs)
        self.names = [behavior.name for behavior in self._inputs.behaviors]
        self.inputs = [Pulse(mux.topics[name].timeout) for name in self.names]
        self.locks = {name: Pulse(lock.timeout) for name, lock in mux.locks.items()}
        self._locked = dict.fromkeys(mux.locks, False)
        self.standing = NOBODY
        """The input whose command the robot is following."""
        self._expiry = self._outranked_at = math.inf
        """When that command expires, and since when another input has had control."""
        self.halted = False
        """Whether to mask every input, as no lock can."""
        self.adopt(mux.order())

    def adopt(self, wish: Sequence[str]) -> None:
        """Reorder the inputs that may be. No wish can move any other, or leave one out."""
        self.mux = self._mux.reordered(wish)
        self._priorities = [self.mux.topics[name].priority for name in self.names]
        self._policy = make_policy(self._inputs, self._inputs.indices(self.mux.order()))

    def take(self, index: int, now: float) -> bool:
        """Note an input's message, and say whether to forward it."""
        self.inputs[index].beat(now)
        return self.forwards(index, now, now)

    def forwards(self, index: int, arrived: float, now: float) -> bool:
        """Say whether to forward a message that has been noted. If so, the robot follows it.

        Args:
            index: Its input.
            arrived: The earliest that it can have come. It expires a timeout later.
            now: The time.
        """
        expiry = arrived + (self.inputs[index].timeout or math.inf)
        if forward := now <= expiry and self.controller(now) == index:
            self.standing, self._expiry, self._outranked_at = index, expiry, math.inf
        return forward

    def take_lock(self, name: str, locked: bool, now: float) -> None:
        """Note a lock's message."""
        self.locks[name].beat(now)
        self._locked[name] = locked

    def must_stop(self, now: float) -> bool:
        """Say, once, that the last command has expired, or is masked, or is outranked."""
        if self.standing == NOBODY:
            return False
        controller = self.controller(now)
        if controller == self.standing and now <= self._expiry:
            self._outranked_at = math.inf
            return False
        self._outranked_at = min(self._outranked_at, self._expiry, now)
        masked = self._priorities[self.standing] < self.floor(now)
        if not masked and controller != NOBODY and now < self._outranked_at + HANDOVER:
            return False
        self.standing = NOBODY
        return True

    def holding(self, now: float) -> dict[str, Source]:
        """Return the locks that hold."""
        locks = self._mux.locks.items()
        return {x: lock for x, lock in locks if self.locks[x].expired(now) or self._locked[x]}

    def floor(self, now: float) -> int:
        """Return the lowest priority that can control."""
        if self.halted:
            return TOP_PRIORITY + 1
        return max([1, *(lock.priority for lock in self.holding(now).values())])

    def active(self, now: float) -> list[bool]:
        """Say of each input whether it is active."""
        floor, pairs = self.floor(now), zip(self.inputs, self._priorities, strict=True)
        return [not pulse.expired(now) and priority >= floor for pulse, priority in pairs]

    def controller(self, now: float) -> int:
        """Return the top active input, or NOBODY."""
        return int(self._arbitrate(self.active(now), self._policy, 0, None)[0])

    def warnings(self, order: Sequence[str], now: float) -> list[str]:
        """Name the locks that have expired, and the top input that leaves none below it a turn."""
        found = [
            f"the lock {x} is silent, so it holds" for x, y in self.locks.items() if y.expired(now)
        ]
        usable = [name for name in order if self._mux.topics[name].priority]
        for place, name in enumerate(usable[:-1], start=1):
            pulse = self.inputs[self.names.index(name)]
            endless = not pulse.expired(now) and now - pulse.since > ENDLESS * self._mux.window
            if endless or not pulse.timeout:
                cause = "never stops publishing" if pulse.timeout else "has a timeout of 0"
                return [*found, f"{name} {cause}, so {', '.join(usable[place:])} cannot act"]
        return found


HELD_UP = 0.1
"""Seconds for which a message may have waited before the mux counts as held up."""
CATCH_UP = 0.1
"""Seconds in which the waiting messages of every topic come in, once the mux runs again."""


class Backlog:
    """Notices that the mux was held up, by its own clocks alone.

    A process that was stopped finds its messages waiting, in no order between topics, and the
    middleware stamps them as received just now. Their publishers' stamps are no help, since another
    computer's clock may be anywhere. They are only sure to have come after it last read them all.

    Two times are given in seconds: `wall` is real time, and `now` is that of the timeouts.
    """

    def __init__(self, wall: float, now: float) -> None:
        self._read_wall, self._read_now, self._until = wall, now, wall
        self._since: float | None = None

    def since(self, wall: float) -> float | None:
        """Return the earliest `now` at which a message can have come, or None if it is fresh."""
        if wall - self._read_wall > HELD_UP:
            self._until = wall + CATCH_UP
            if self._since is None:
                self._since = self._read_now
        return self._since

    def read_up_to(self, wall: float, now: float) -> float | None:
        """Note that all messages up to a moment are read. If a backlog ends, return its `since`."""
        self.since(wall)
        self._read_wall, self._read_now = wall, now
        if wall < self._until:
            return None
        ended, self._since = self._since, None
        return ended
