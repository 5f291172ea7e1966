"""Set up this process, and release what it holds outside itself, however it ends.

An action that is given to `defer`, such as closing a simulator, runs once, at the first of these:

- the last `cleaned_up` block ends;
- the process exits, also if it is a worker of `multiprocessing`, which skips `atexit`;
- a signal comes that would have ended the process at once. It then still ends by that signal.
"""

import io
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
PATIENCE = 10
"""The seconds that the actions may take after a signal."""

_actions: list[Callable[[], None]] = []
_running: list[Callable[[], None]] = []
_signals: list[int] = []
_blocks: set[object] = set()
_lock = threading.RLock()
for _parents_own in (_actions, _running, _signals):
    os.register_at_fork(after_in_child=_parents_own.clear)


def defer(action: Callable[[], None]) -> None:
    """Have an action run when the work is over."""
    from multiprocessing.util import Finalize

    if not _actions:
        Finalize(None, clean_up, exitpriority=0)
    _actions.append(action)
    for number, handler in _handlers().items():
        set_handler(number, handler)


def clean_up() -> None:
    """Run the deferred actions, the latest first. One that fails does not stop the others."""
    with _lock:
        while _actions:
            try:
                _running.append(_actions.pop())
                _running[-1]()
            except Exception as error:  # noqa: BLE001 - the work's own result matters more
                print(f"hbrl: {error}", file=sys.stderr)
            finally:
                _running.clear()
        for number in _signals:
            with suppress(ValueError):  # Only the main thread may do this.
                signal.signal(number, signal.SIG_DFL)
                signal.raise_signal(number)
            os._exit(128 + number)
        for number, handler in _handlers().items():
            set_handler(number, handler)


@contextmanager
def cleaned_up(linger: float = 0.0) -> Iterator[None]:
    """Clean up after a block, unless another one is under way, around it or in another thread.

    Args:
        linger: Seconds to wait first, for a process that may soon be given more of the same work.
    """

    def leave() -> None:
        with _lock:
            _blocks.remove(leave)
            if not _blocks:
                clean_up()

    with _lock:
        _blocks.add(leave)
    try:
        yield
    finally:
        if linger and _actions:
            timer = threading.Timer(linger, leave)
            timer.daemon = True
            timer.start()
        else:
            leave()


def set_handler(number: int, handler: Any) -> None:
    """Do as `signal.signal`, except that `SIG_DFL` first runs any deferred actions.

    With none to run, it is the real default, which also ends a process that is in compiled code.
    """
    if handler in (signal.SIG_DFL, _end):
        handler = _end if _actions else signal.SIG_DFL
    signal.signal(number, handler)


def ends_at_once(number: int) -> bool:
    """Tell whether a signal would now end the process, and not only ask it to stop."""
    return signal.getsignal(number) in (signal.SIG_DFL, _end)


@contextmanager
def handlers_kept() -> Iterator[None]:
    """Take the stop signals back after code that may catch them for itself, as rclpy and SDL do."""
    before = _handlers()
    try:
        yield
    finally:
        for number, handler in before.items():
            set_handler(number, handler)


def _handlers() -> dict[int, Any]:
    """Return the handlers of the stop signals, if this thread may set them."""
    if threading.current_thread() is not threading.main_thread():
        return {}
    found = {number: signal.getsignal(number) for number in STOP_SIGNALS}
    return {number: handler for number, handler in found.items() if handler is not None}


def _end(number: int, _frame: object) -> None:
    for each in STOP_SIGNALS:  # A second signal must not cut the actions short.
        signal.signal(each, signal.SIG_IGN)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(PATIENCE)
    _signals.append(number)
    if not _running:  # or this has broken into `clean_up`, which ends the process when it is done
        clean_up()


def keep_blas_to_one_thread() -> None:
    """Call before NumPy is imported: OpenBLAS starts a thread a core, and each spins for 0.1 s."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def write_utf8() -> None:
    """Print rules, with their ≥ and τ, in any locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
