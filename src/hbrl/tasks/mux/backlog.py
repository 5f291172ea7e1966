"""Notice that the mux was held up, by its own clocks alone.

A process that was stopped finds its messages waiting, in no order between topics, and the
middleware stamps them as received just now. Their publishers' stamps are no help, since another
computer's clock may be anywhere. All that is sure is that they came after it last read them all.
"""

HELD_UP = 0.1
"""Seconds for which a message may have waited before the mux counts as held up."""
CATCH_UP = 0.1
"""Seconds in which the waiting messages of every topic come in, once the mux runs again."""


class Backlog:
    """Knows whether the messages that come in may be old, and how old.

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
