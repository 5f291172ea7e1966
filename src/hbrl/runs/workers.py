"""Other processes that work can be sent to. This machine's are here, a cluster's in `cluster`."""

import ctypes
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from hbrl.core.errors import HbrlError
from hbrl.core.process import clean_up
from hbrl.tasks.loading import with_files

T = TypeVar("T")

RESUME = "`hbrl resume` goes on from the last checkpoint"
_PR_SET_PDEATHSIG = 1


class Workers:
    """An executor, and how much it can do at once. Calling it is `map`, on the workers.

    Args:
        executor: Runs the jobs.
        count: Gives the number of its workers.
        threads: How many cores of this machine may do work that is too short to send to them.
    """

    def __init__(self, executor: Executor, count: Callable[[], int], threads: int = 1) -> None:
        self._executor, self._count, self.threads = executor, count, threads

    def capacity(self) -> int:
        """Return how many jobs to have under way: two a worker, so that none waits for the next."""
        return 2 * self._count()

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Start one job. The function, its arguments and its result must pickle."""
        return self._executor.submit(with_files(function), *arguments)

    def __call__(self, function: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
        """Apply a function to each item, and return the results in order."""
        return list(self._executor.map(with_files(function), items))


@contextmanager
def local_workers(count: int | None = None) -> Iterator[Workers]:
    """Give `count` processes of this machine, or one for each core that this process may use."""
    executor = _Forks(count or len(os.sched_getaffinity(0)))
    try:
        yield Workers(executor, lambda: executor.count, executor.count)
    except BrokenExecutor:
        raise HbrlError(f"a worker process died, perhaps for lack of memory; {RESUME}") from None
    finally:
        executor.shutdown(cancel_futures=True)


class _Forks(Executor):
    """Does the first job in this process, and forks workers only when a second one comes.

    They then start in milliseconds, with all that the first job imported and compiled.
    """

    def __init__(self, count: int) -> None:
        self.count, self._first = count, True
        self._pool: Executor | None = None

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        if self._first or self.count == 1:
            self._first = False
            future: Future[T] = Future()
            future.set_result(fn(*args, **kwargs))
            return future
        if self._pool is None:
            clean_up()  # A worker cannot use this process's environment, or make one beside it.
            fork = multiprocessing.get_context("fork")
            self._pool = ProcessPoolExecutor(self.count, fork, _follow, (os.getpid(),))
        # A worker that is ended before `_follow` has run would take that as this process does.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        try:
            return self._pool.submit(fn, *args, **kwargs)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        if self._pool is not None:
            self._pool.shutdown(wait, cancel_futures=cancel_futures)


def _follow(parent: int) -> None:
    """Make a worker leave Ctrl-C to its parent, and have the kernel end it when that dies."""
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGTERM))
    if os.getppid() != parent:  # it died before the request
        os._exit(1)
