"""Start a node's process as a fork of this one, which has already imported all that it needs.

Nothing may have joined a ROS domain before the fork, since DDS's threads do not survive it.
"""

import ctypes
import multiprocessing
import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.process import BaseProcess
from pathlib import Path

from hbrl.core.process import STOP_SIGNALS


def fork(node: str, work: Callable[[], None]) -> BaseProcess:
    """Start a process that does the work, under a node's name. It keeps this one's handlers."""

    def run() -> None:
        signal.set_wakeup_fd(-1)  # it leads to a thread of the parent's
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
        _rename(node)
        work()

    # Python forgets a signal that reaches a child in its first moments.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        process = multiprocessing.get_context("fork").Process(target=run, name=node)
        process.start()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
    return process


def _rename(node: str) -> None:
    """Have `ps` and `top` show the node, and not the command that all of them were forked from."""
    with suppress(OSError):
        Path("/proc/self/comm").write_text(node, encoding="utf-8")
        # Fields 48 and 49 bound the command line in memory. Python keeps a copy of its own.
        fields = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()
        start, end = map(int, fields[45:47])
        if (size := end - start) > 0:
            title = f"hbrl.ros\0{node}".encode()[: size - 1]
            ctypes.memmove(start, title.ljust(size, b"\0"), size)
