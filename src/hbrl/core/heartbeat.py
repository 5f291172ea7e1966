"""Tell a publisher that repeats its state, and has stopped, from one that sends only changes."""

import math
from collections import deque

SLOWEST = 2.5
"""The most seconds between two messages of a heartbeat."""
BURST = 0.5
"""Repeats within so many seconds may be just one change, sent several times to be sure."""
MISSED = 4
"""How many periods make a silence, where that is longer than the timeout."""


class Heartbeat:
    """A publisher beats once it has sent one value three times or more, over more than `BURST`."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._repeats: deque[float] = deque(maxlen=1000)
        """When the latest messages came, as far back as they had one value and no long gap."""
        self._value: bool | None = None
        self._period = math.inf

    @property
    def is_beating(self) -> bool:
        """Whether it has ever been found to beat."""
        return self._period < math.inf

    def hear(self, value: bool, now: float) -> None:
        """Note a message."""
        repeats = self._repeats
        if value != self._value or now - repeats[-1] > SLOWEST:
            repeats.clear()
        self._value = value
        repeats.append(now)
        if len(repeats) >= 3 and (now - repeats[0] > BURST or len(repeats) == repeats.maxlen):
            self._period = (now - repeats[0]) / (len(repeats) - 1)

    def is_silent(self, now: float) -> bool:
        """Say whether it was beating, and has stopped."""
        patience = max(self._timeout, MISSED * self._period)
        return self.is_beating and now - self._repeats[-1] > patience
