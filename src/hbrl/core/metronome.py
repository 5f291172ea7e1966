"""Keep a task's tick on the wall clock, and yet decide the moment that sensors arrive."""


class Metronome:
    """Gives each tick a window, from half a tick early to a whole tick late.

    The first fresh reading in the window takes the tick, and the window's end takes it otherwise.
    The window is longer than a tick, so drivers at the task's rate settle inside it.
    """

    def __init__(self, dt: float, now: float) -> None:
        self._dt, self._due = dt, now

    @property
    def deadline(self) -> float:
        """The time at which the tick is to be taken on old readings."""
        return self._due + self._dt

    def is_open(self, now: float) -> bool:
        """Whether a fresh reading may take the tick."""
        return now >= self._due - self._dt / 2

    def beat(self, now: float) -> None:
        """Take the tick. Ticks that a hold-up has missed are not made up for in a burst."""
        self._due = self._due + self._dt if now < self._due + 2 * self._dt else now + self._dt
