"""Run some of a graph's nodes in this process, until the run ends or is stopped."""

import gc
import os
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pkgutil import resolve_name

from rclpy.context import Context

from hbrl.core.errors import HbrlError
from hbrl.core.process import cleaned_up
from hbrl.ros.graph import Graph
from hbrl.ros.node import Node
from hbrl.ros.safety.watchdog import Watchdog
from hbrl.ros.transport.bus import Bus
from hbrl.ros.transport.clocks import Clock, SimulatorClock, SystemClock
from hbrl.ros.transport.context import own_context, udp_only
from hbrl.tasks.blame import blaming

LINGER = 0.5
"""Seconds that a process stays after its last messages, for those of other processes."""


@contextmanager
def reporting_errors(name: str) -> Iterator[None]:
    """Be the whole work of a node's process, which an error ends with a message and a status."""
    try:
        with cleaned_up(), blaming():
            yield
    except HbrlError as error:
        print(f"hbrl: {error}", file=sys.stderr)
        sys.exit(error.status)
    except OSError as error:
        sys.exit(f"hbrl: {name}: {error}")


def spin_process(
    graph: Graph, names: Sequence[str], stop: Callable[[], bool], ros_arguments: Sequence[str]
) -> None:
    """Do as `spin`, in a process that does nothing else, and so may be set up for real robots."""
    with ExitStack() as stack:
        if not graph.lock_step:
            # Ctrl-Z or Ctrl-\ would leave each controller with its last speed.
            for number in (signal.SIGTSTP, signal.SIGQUIT):
                signal.signal(number, lambda *_: signal.raise_signal(signal.SIGTERM))
        if not graph.lock_step or len(names) < len(graph.nodes):
            stack.enter_context(udp_only(lock_step=graph.lock_step))
            if graph.lock_step or set(names) <= set(graph.expendable()):
                _wait_for_others()
        spin(graph, names, stop, ros_arguments)


def _wait_for_others() -> None:
    """Have the threads that this process starts, and itself, take the core from nobody on waking.

    Their share of the processor stays the same. A node that sends several messages is then not
    interrupted by the receiver of the first, and no command is held up by its being recorded.
    """
    with suppress(OSError):
        if os.sched_getscheduler(0) == os.SCHED_OTHER:
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def spin(
    graph: Graph, names: Sequence[str], stop: Callable[[], bool], ros_arguments: Sequence[str] = ()
) -> None:
    """Make the named nodes and run them. However that ends, each is stopped and closed.

    Args:
        graph: The run.
        names: Which of its nodes this process runs.
        stop: Says whether the user has asked to stop.
        ros_arguments: `--ros-args` and what follows, such as remappings.
    """
    with own_context(ros_arguments) as context, NodeGroup(graph, context, SystemClock()) as group:
        for name in names:
            if stop():
                return
            group.add(name)
        # A block would go round a remapping of one node's topic, such as `critic:reward:=x`.
        group.connect(blocks=not any(re.match(r"\w+:[^=/]|\w+:/[^/]", x) for x in ros_arguments))
        try:
            group.start()
            gc.freeze()  # or a full collection would walk all of numba between two ticks
            gc.set_threshold(50_000)  # messages wait a turn in their thousands, and hold no cycles
            while not stop() and not any(node.finished for node in group.nodes.values()):
                group.bus.turn()
                group.tend()
        finally:
            group.stop()
            end = time.monotonic() + (0.0 if group.is_whole() else LINGER)
            group.bus.turn()
            while time.monotonic() < end or group.watchdog.is_needed():
                group.bus.turn()
                group.tend()


class NodeGroup(ExitStack):
    """The nodes that share a process, with their bus. Leaving its `with` block closes them.

    Args:
        graph: The run.
        context: The rclpy context that the nodes are made in.
        clock: Their time. With `use_sim_time` they follow `/clock`, and this one times its stalls.
    """

    def __init__(self, graph: Graph, context: Context, clock: Clock) -> None:
        super().__init__()
        if graph.settings.on_hardware and graph.hardware.use_sim_time:
            clock = SimulatorClock(clock)
        self._graph = graph
        self.bus = Bus(context, clock, lock_step=graph.lock_step)
        self.nodes: dict[str, Node] = {}

    def add(self, name: str) -> None:
        """Make one of the graph's nodes."""
        self.nodes[name] = node = resolve_name(self._graph.nodes[name])(name, self._graph, self.bus)
        self.callback(node.destroy_node)  # or Fast DDS leaves its files in /dev/shm
        self.callback(node.close)

    def is_whole(self) -> bool:
        """Say whether every node of the graph is here."""
        return len(self.nodes) == len(self._graph.nodes)

    def connect(self, *, blocks: bool = True) -> None:
        """Subscribe to the nodes' topics, once all of the nodes have been made."""
        self.watchdog = Watchdog(self.nodes.items())
        self.callback(self.watchdog.close)
        blocks &= len(self.nodes) < len(self._graph.started)
        carried = self._graph.blocks() if blocks else {}
        self.bus.connect(self.nodes.values(), carried, whole=self.is_whole())
        self.callback(self.bus.close)

    def start(self) -> None:
        """Have each node send its first messages."""
        for node in self.nodes.values():
            node.start()

    def tend(self) -> None:
        """Have each node do what is due by its clock."""
        self.watchdog.tend()
        for node in self.nodes.values():
            node.tend()
            node.beat()

    def stop(self) -> None:
        """Have each node send its last messages."""
        for node in self.nodes.values():
            node.stop()
        self.watchdog.stop()
