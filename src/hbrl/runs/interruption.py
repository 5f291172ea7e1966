"""Turn Ctrl-C and SIGTERM into a request, so that a run stops where its files are whole."""

import atexit
import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

from hbrl.core.process import PATIENCE, STOP_SIGNALS, clean_up, ends_at_once, set_handler

ANSWER_SECONDS = 2.0
"""How long a command may take to stop before it says that it has heard Ctrl-C."""
STUCK_SECONDS = 8.0
"""How much longer it may take before it offers to end with its work unsaved."""
STOPPING = "Stopping as soon as it is safe."
OFFER = "Ctrl-C again ends it at once, and loses what is not saved."


class Interruption:
    """While entered, SIGINT, SIGTERM and SIGHUP are only noted.

    That holds however many come, unless it is not `patient`: then a second one ends the process.
    One that is entered inside another passes its signal on to that one.
    """

    def __init__(self, *, patient: bool = True) -> None:
        self._patient = patient
        self.signal: int | None = None
        self._before: dict[int, Any] = {}

    def __bool__(self) -> bool:
        return self.signal is not None

    def __enter__(self) -> Self:
        for number in STOP_SIGNALS:
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                self._before[number] = signal.signal(number, self._note)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])  # see `held_back`
        return self

    def __exit__(self, *_error: object) -> None:
        for number, handler in self._before.items():
            set_handler(number, _ignore if self else handler)
            if self:  # Python takes its own handlers down before it has quite ended.
                atexit.register(signal.signal, number, signal.SIG_IGN)

    @property
    def status(self) -> int:
        """The exit status that shells give a command that this signal ended, or 0."""
        return 0 if self.signal is None else 128 + self.signal

    def _note(self, number: int, _frame: object) -> None:
        self.signal = self.signal or number
        if isinstance(outer := getattr(self._before[number], "__self__", None), Interruption):
            outer.signal = outer.signal or number
        if not self._patient:
            for each in self._before:
                set_handler(each, signal.SIG_DFL)


def _ignore(_number: int, _frame: object) -> None:
    """Keep a second Ctrl-C out of the clean-up after the first. `answering_ctrl_c` hears it."""


@contextmanager
def answering_ctrl_c() -> Iterator[None]:
    """Answer a Ctrl-C that is slow to take effect, and at last let another end the process.

    Python runs no handler during a long call of compiled code, and a run looks at its
    `Interruption` only between steps. So another thread listens, where Python notes each signal.
    """
    ours, pythons = socket.socketpair()
    pythons.setblocking(False)
    ended = threading.Event()
    listener = threading.Thread(target=_listen, args=(ours, ended), daemon=True)
    before = signal.set_wakeup_fd(pythons.fileno(), warn_on_full_buffer=False)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    listener.start()  # with that mask, so that it takes no signal away from the main thread
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    try:
        yield
    finally:
        signal.set_wakeup_fd(before)
        ended.set()
        ours.shutdown(socket.SHUT_RDWR)
        listener.join()
        ours.close()
        pythons.close()


def _listen(signals: socket.socket, ended: threading.Event) -> None:
    def ctrl_c() -> bool:
        return any(signal.SIGINT in numbers for numbers in iter(lambda: signals.recv(4096), b""))

    def say(line: str) -> None:
        with suppress(OSError):  # `print` would take a lock, which a forked worker could inherit.
            os.write(2, f"{line}\n".encode())

    if not ctrl_c() or ended.wait(ANSWER_SECONDS):
        return
    say(f"{STOPPING} {OFFER}" if ends_at_once(signal.SIGINT) else STOPPING)
    if ended.wait(STUCK_SECONDS):
        return
    with suppress(BlockingIOError):  # Those that came before the offer are no reply to it.
        signals.recv(4096, socket.MSG_DONTWAIT)
    say(f"Still stopping. {OFFER}")
    if ctrl_c():
        signal.alarm(PATIENCE)
        clean_up()
        os._exit(128 + signal.SIGINT)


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
