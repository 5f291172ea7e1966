"""Workers on other machines, through dask.distributed. They need hbrl, and none of our files."""

import asyncio
import hashlib
import logging
import socket
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from hbrl.core.errors import HbrlError, InputError, MissingError
from hbrl.core.process import cleaned_up
from hbrl.runs.workers import RESUME, Workers, local_workers

T = TypeVar("T")

CONNECT_SECONDS = 3
IDLE_SECONDS = 2.0
"""How long a worker keeps a task's environment open for its next job."""
PACKAGES = ("hbrl", "numba", "numpy")
"""What must be the same on every machine, for results to be."""


def open_workers(count: int | None, scheduler: str | None) -> AbstractContextManager[Workers]:
    """Give a scheduler's workers if there is an address, or else this machine's."""
    if scheduler is None:
        return local_workers(count)
    if count is not None:
        raise InputError(
            "--workers: counts this machine's processes; leave it out with --scheduler"
        )
    return cluster_workers(scheduler)


@contextmanager
def cluster_workers(address: str) -> Iterator[Workers]:
    """Connect to a scheduler. It repeats the jobs of a worker that dies."""
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError:
        raise MissingError("--scheduler: needs dask; run pip install 'hbrl[cluster]'") from None
    # These log a traceback for each of the errors that are worded below.
    for name in ("distributed", "distributed.client", "tornado.application"):
        logging.getLogger(name).handlers = [logging.NullHandler()]
    try:
        asyncio.run(asyncio.wait_for(_greet(address), CONNECT_SECONDS + 1))
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        cause = str(error.__cause__ or error).rpartition(">: ")[2] or "no answer"
        raise InputError(f"--scheduler {address}: cannot reach a scheduler: {cause}") from None
    try:
        _prepare(client, address)
        yield Workers(_Cluster(client.get_executor(pure=False)), lambda: _threads(client))
    except (KilledWorker, CancelledError, CommClosedError) as error:
        cause = "its workers keep dying" if isinstance(error, KilledWorker) else "it was lost"
        raise HbrlError(f"--scheduler {address}: {cause}; {RESUME}") from None
    finally:
        client.close()


class _Cluster(Executor):
    """dask's executor. Its workers outlive the command, so they clean up whenever they are idle."""

    def __init__(self, executor: Executor) -> None:
        self._executor = executor

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._executor.submit(partial(_work, fn), *args, **kwargs)

    def map(self, fn: Callable[..., T], *iterables: Any, **options: Any) -> Iterator[T]:
        return self._executor.map(partial(_work, fn), *iterables, **options)


def _work(function: Callable[..., T], *arguments: Any) -> T:
    with cleaned_up(linger=IDLE_SECONDS):
        return function(*arguments)


async def _greet(address: str) -> None:
    """Ask who is at an address. A `Client` would wait for ever on a port that says nothing."""
    from distributed import Security, rpc

    place = urlsplit(f"//{address.rpartition('//')[2]}")
    if place.port is None:
        raise ValueError("the address should be tcp://HOST:PORT")
    security = Security().get_connection_args("client")
    try:
        async with rpc(address, timeout=CONNECT_SECONDS, connection_args=security) as peer:
            role = (await peer.identity())["type"]
    except OSError:
        # dask keeps only its last try's error, and its deadline may have cut that try short.
        socket.create_connection((place.hostname, place.port), timeout=1).close()
        raise
    if role != "Scheduler":
        raise ValueError(f"a {role} answers there")


def _prepare(client: Any, address: str) -> None:
    """Get the workers ready for our jobs. Any code that they lack must be sent from here."""
    if not client.nthreads():
        print(f"Waiting for a worker to join {address}", file=sys.stderr, flush=True)
        client.wait_for_workers(1)

    def versions() -> str:  # nested, so that it is sent whole to a worker that has no hbrl
        try:
            found = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
        except PackageNotFoundError as error:
            return f"no {error.name}"
        sources = sorted(Path(str(files("hbrl"))).rglob("*.py"))  # checkouts share a version
        digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()
        return f"{found} (hbrl's source {digest:.8})"

    ours = versions()
    machines = {"the scheduler": client.run_on_scheduler(versions)} | client.run(versions)
    for machine, theirs in machines.items():
        if theirs != ours:
            raise MissingError(f"--scheduler {address}: {machine} has {theirs}, and needs {ours}")


def _threads(client: Any) -> int:
    if client.status != "running":
        raise CancelledError
    return max(1, sum(client.nthreads().values()))
