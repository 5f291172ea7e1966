"""Turn Ctrl-C and SIGTERM into a request, so that a run stops where its files are whole."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self


class Interruption:
    """While entered, SIGINT, SIGTERM and SIGHUP are only noted.

    That holds however many come, unless it is not `patient`: then a second one ends the process.
    """

    def __init__(self, *, patient: bool = True) -> None:
        self._patient = patient
        self.signal: int | None = None
        self._before: dict[int, Any] = {}

    def __bool__(self) -> bool:
        return self.signal is not None

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                self._before[number] = signal.signal(number, self._note)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])  # see `held_back`
        return self

    def __exit__(self, *_error: object) -> None:
        for number, handler in self._before.items():
            # A second Ctrl-C must not break into the clean-up that follows the first.
            signal.signal(number, signal.SIG_IGN if self else handler)

    @property
    def status(self) -> int:
        """The exit status that shells give a command that this signal ended, or 0."""
        return 0 if self.signal is None else 128 + self.signal

    def _note(self, number: int, _frame: object) -> None:
        self.signal = self.signal or number
        if not self._patient:
            for each in self._before:
                signal.signal(each, signal.SIG_DFL)


@contextmanager
def held_back() -> Iterator[None]:
    """Start processes to which Ctrl-C comes only once they have entered an `Interruption`.

    A Python that it reaches while starting prints a traceback.
    """
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
