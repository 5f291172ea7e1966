"""Run some of a graph's nodes in this process, until the run ends or is stopped."""

import gc
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack

import rclpy
from rclpy.signals import SignalHandlerOptions

from hbrl.ros.bus import Bus
from hbrl.ros.graph import Graph
from hbrl.ros.node import Node

LINGER = 0.5
"""Seconds that a process stays after its last messages, for those of other processes."""


def spin(
    graph: Graph, names: Sequence[str], stop: Callable[[], bool], ros_arguments: Sequence[str] = ()
) -> None:
    """Make the named nodes and run them. However that ends, each is stopped and closed."""
    # rclpy's own handlers would shut DDS down before the last commands are out.
    rclpy.init(args=list(ros_arguments), signal_handler_options=SignalHandlerOptions.NO)
    with ExitStack() as stack:
        stack.callback(rclpy.shutdown)
        bus = Bus(graph.pace.qos)
        nodes: list[Node] = []
        for name in names:
            if stop():
                return
            nodes.append(graph.nodes[name](name, graph, bus))
            stack.callback(nodes[-1].destroy_node)  # or Fast DDS leaves its files in /dev/shm
            stack.callback(nodes[-1].close)
        bus.connect(nodes, whole=len(nodes) == len(graph.nodes))
        stack.callback(bus.close)
        try:
            for node in nodes:
                node.start()
            gc.freeze()  # or a full collection would walk all of numba between two ticks
            gc.set_threshold(50_000)  # messages wait a turn in their thousands, and hold no cycles
            while not stop() and not any(node.finished for node in nodes):
                _turn(bus, nodes)
        finally:
            for node in nodes:
                node.stop()
            end = time.monotonic() + (LINGER if len(nodes) < len(graph.nodes) else 0.0)
            bus.turn()
            while time.monotonic() < end:
                _turn(bus, nodes)


def _turn(bus: Bus, nodes: Sequence[Node]) -> None:
    bus.turn()
    for node in nodes:
        node.tend()
        node.beat()
