"""A Gazebo server in this process, which moves only when it is told to."""

import ctypes
import operator
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from uuid import uuid4

from hbrl.core.errors import HbrlError
from hbrl.gazebo.bindings import bindings
from hbrl.gazebo.description import Description

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class _Loaded(NamedTuple):
    fixture: Any  # owns the other two
    server: Any
    ecm: Any


class Server:
    """A loaded world. Read and command its entities through `ecm`, between calls of `advance`.

    Attributes:
        environment: The variables with which another process reaches this server.
        steps: How many physics steps it has taken.
    """

    def __init__(self, description: Description) -> None:
        self._sim = bindings().sim
        self.environment = {
            "GZ_IP": os.environ.get("GZ_IP") or "127.0.0.1",
            "GZ_PARTITION": f"hbrl-{uuid4().hex}",
        }
        self._loaded: _Loaded | None = None
        self.steps = 1  # loading takes one
        with TemporaryDirectory(prefix="hbrl-") as folder:
            path = description.write(Path(folder))
            # Gazebo opens its log files under HOME, so they go when this folder does.
            with variables({**self.environment, "HOME": folder}):
                # The first use of gz-transport waits 2 s for discovery. Spend them here, while
                # this process still has its own signal handlers.
                bindings().transport.Node().topic_list()
                while not self._load(path):
                    _pass_on_stop_signal()

    def _load(self, path: Path) -> bool:
        """Load the world and take one step; return False if a signal stopped Gazebo."""
        with _own_signal_handlers():
            fixture = _ahead_of_gazebo(partial(self._sim.TestFixture, str(path)))
        # Only a callback is handed the entity-component manager, which lives as long as the server.
        handed: dict[Any, Any] = {}
        fixture.on_pre_update(handed.__setitem__)
        server = fixture.finalize().server()
        if not server.run(True, 1, False):
            return False
        if not handed:
            raise HbrlError("Gazebo could not load the world; its own message is above")
        fixture.on_pre_update(operator.is_)  # a callback cannot be removed; this one does nothing
        self._loaded = _Loaded(fixture, server, *handed.values())
        return True

    @property
    def ecm(self) -> Any:
        """The entity-component manager, which most methods of Gazebo's entities take."""
        return self._open().ecm

    def _open(self) -> _Loaded:
        if self._loaded is None:
            raise HbrlError("this Gazebo world is closed")
        return self._loaded

    def model(self, name: str) -> Any:
        """Return the `gz.sim.Model` of that name."""
        world = self._sim.World(self._sim.world_entity(self.ecm))
        return self._sim.Model(world.model_by_name(self.ecm, name))

    def joint(self, model: str, name: str) -> Any:
        """Return a model's `gz.sim.Joint`."""
        return self._sim.Joint(self.model(model).joint_by_name(self.ecm, name))

    def link(self, model: str, name: str) -> Any:
        """Return a model's `gz.sim.Link`."""
        return self._sim.Link(self.model(model).link_by_name(self.ecm, name))

    def advance(self, steps: int, commands: Sequence[Callable[[], object]] = ()) -> None:
        """Take `steps` physics steps, calling `commands` before each: a step clears them.

        Give `functools.partial`s of Gazebo's methods. Then no bytecode runs until the last step is
        done, so neither does a signal handler, and KeyboardInterrupt cannot cut a tick in two.
        """
        calls = [*commands, partial(self._open().server.run, True, 1, False)] * steps
        self.steps += steps
        if not list(map(operator.methodcaller("__call__"), calls))[-1]:
            raise HbrlError("Gazebo has stopped")

    def close(self) -> None:
        """Free the world. Closing twice is harmless."""
        self._loaded = None


@contextmanager
def variables(values: Mapping[str, str]) -> Iterator[None]:
    """Set environment variables for a while; Gazebo takes these options in no other way."""
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def _own_signal_handlers() -> Iterator[None]:
    """Put back the handlers that a new server replaces, and hold this thread's signals till then.

    This goes through libc because `signal.signal` works only in the main thread, and does not
    know the handlers of C libraries such as rclpy.
    """
    sigaction = ctypes.CDLL(None).sigaction
    actions = {number: ctypes.create_string_buffer(256) for number in STOP_SIGNALS}
    for number, action in actions.items():
        sigaction(number, None, action)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    try:
        yield
    finally:
        for number, action in actions.items():
            sigaction(number, action, None)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _ahead_of_gazebo(make: Callable[[], Any]) -> Any:
    """Call `make` in another thread, and take the stop signals that come meanwhile in this one.

    Any other thread would run Gazebo's handler, and Harmonic's forgets the signal. Linux offers a
    signal to the main thread first, and `sigwait` runs no handler.
    """
    done = signal.SIGURG  # ignored by default, should it come late
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [done])
    try:
        with ThreadPoolExecutor(1) as worker:
            worker.submit(time.sleep, 0.01)  # for this thread to start waiting
            made = worker.submit(make)
            worker.submit(signal.pthread_kill, threading.get_ident(), done)
            for number in set(iter(partial(signal.sigwait, [*STOP_SIGNALS, done]), done)):
                signal.raise_signal(number)  # it stays pending until the handlers are back
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return made.result()


def _pass_on_stop_signal() -> None:
    """Raise a signal that Gazebo caught all the same while loading; it never says which."""
    ignores_interrupts = signal.getsignal(signal.SIGINT) is signal.SIG_IGN
    signal.raise_signal(signal.SIGTERM if ignores_interrupts else signal.SIGINT)
