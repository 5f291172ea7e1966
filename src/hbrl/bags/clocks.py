"""Put a bag's readings and commands on one clock, though its recorder and its robot have two."""

import numpy as np
from scipy.ndimage import median_filter

from hbrl.bags.storage import Note
from hbrl.core.arrays import Floats

STEP_BACK = 0.5
"""The seconds by which a recorder's clock must go back to count as having been set."""
FAR = 1.0
"""The seconds past which a stamp says nothing of when its message was sent."""
SAME_RATE = 0.02
"""The share by which the rates of two clocks may differ, and both still count real seconds."""
WALL = 1e9
"""A clock that is past these seconds tells the date. A simulator's starts at zero."""
_SPAN = 101


class RecorderClock:
    """Counts a bag's seconds from its first message, and goes on where the clock was set back."""

    def __init__(self, note: Note) -> None:
        self._note, self._shift = note, 0
        self._last: dict[str, int] = {}
        self.first: int | None = None
        """The nanoseconds of the first message."""

    def seconds(self, topic: str, nanoseconds: int) -> float:
        """Take the time at which the next message was recorded."""
        if self.first is None:
            self.first = nanoseconds
        if (back := self._last.get(topic, nanoseconds) - nanoseconds) > 1e9 * STEP_BACK:
            self._note(
                f"The recorder's clock goes back by {back / 1e9:.3g} s; that counts as a gap."
            )
            self._shift, self._last = self._shift + back + 10**10, {}
        self._last[topic] = nanoseconds
        return (nanoseconds + self._shift - self.first) / 1e9


def on_one_clock(
    received: Floats, stamps: Floats, commanded: list[Floats], zero: float, note: Note
) -> tuple[Floats, list[Floats]]:
    """Return the times of readings and of commands.

    Only the recorder's clock has seen both, so it sets the time. The stamps only take out the
    jitter of the network. The exception is a simulator that is not in real time, whose clock is
    the one by which its robot moves.

    Args:
        received: When each reading was recorded, in seconds from `zero`.
        stamps: The readings' own stamps, or zeros.
        commanded: When each robot's commands were recorded.
        zero: The recorder's time of the bag's start.
        note: Takes a sentence on what was found.
    """
    span = min(_SPAN, len(stamps) // 2)
    if not span or np.mean(np.diff(stamps) > 0) < 0.9:
        return received, commanded
    rates = (stamps[span:] - stamps[:-span]) / np.maximum(received[span:] - received[:-span], 1e-9)
    if abs((rate := float(np.median(rates))) - 1) > SAME_RATE and span == _SPAN:
        words = f"The bag has two clocks: the stamps run at {rate:.3g} times the recorder's rate."
        if zero < WALL <= stamps[0]:
            note(f"{words} The recorder's, a simulator's, was used.")
            return received, commanded
        note(f"{words} The stamps were used.")
        steps, waits = np.diff(stamps), np.diff(received) * rate
        own = np.cumsum([0, *np.where((steps < 0) | (steps > waits + FAR), waits, steps)])
        return own, [np.interp(each, received, own, -FAR, own[-1] + FAR) for each in commanded]
    stamps = stamps - zero
    offsets = median_filter(received - stamps, _SPAN, mode="mirror")
    if (offset := np.abs(offsets).max()) > FAR:
        note(
            f"The bag has two clocks: the stamps are up to {offset:,.1f} s from the recorder's"
            " time. The recorder's was used."
        )
    steady = stamps + offsets
    return np.where(np.abs(steady - received) < FAR, steady, received), commanded
