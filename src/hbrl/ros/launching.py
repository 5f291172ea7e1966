"""The front door for `ros2 launch`: a process for each node of the graph.

`ros2` may run in a Python that lacks hbrl's dependencies, so this imports none of them, and asks
the nodes' own Python for the plan.
"""

import atexit
import signal
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, EmitEvent, LogInfo, OpaqueFunction
from launch.events.process import ShutdownProcess
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from hbrl.core.errors import HbrlError
from hbrl.ros.arguments import arguments_of
from hbrl.ros.interpreter import prepare_anywhere
from hbrl.ros.plan import Plan
from hbrl.runs.interruption import held_back


def launch_description(name: str) -> LaunchDescription:
    """Describe the launch of the graph that `hbrl up NAME` runs."""
    declared = [
        DeclareLaunchArgument(argument, default_value="", description=description)
        for argument, description in arguments_of(name).items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_start, args=[name])])


def _start(context: LaunchContext, name: str) -> list[Any]:
    # A KeyboardInterrupt would lose the plan, and leave its folder. `launch` hears Ctrl-C anyway.
    interrupts: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
    try:
        with held_back():
            shell = dict(context.environment)
            (python, variables), plan = prepare_anywhere(name, _arguments(context, name), shell)
        atexit.register(plan.discard_if_unused)
        environment = plan.environment(variables)
    except HbrlError as error:
        raise HbrlError(f"hbrl: {error}") from None
    finally:
        signal.signal(signal.SIGINT, handler)
    if interrupts:
        return []
    nodes = _Run(plan, python, environment).nodes
    return [LogInfo(msg=plan.greeting(environment)), *_held_back(context, list(nodes.values()))]


def _arguments(context: LaunchContext, name: str) -> list[str]:
    """Return the declared arguments, and all that were typed after this launch file's name.

    `launch` takes any name without a word, so a misspelt one would otherwise go unnoticed. When
    another launch file includes this one, what was typed is that file's business.
    """
    values = context.launch_configurations
    declared = [f"{key}:={values[key]}" for key in arguments_of(name) if values[key]]
    on_top = any(Path(word).name == f"{name}.launch.py" for word in sys.argv)
    return [*declared, *(context.argv if on_top else ())]


def _held_back(context: LaunchContext, nodes: list[Node]) -> list[Any]:
    """Return the actions that start these nodes, and no other process, within `held_back`.

    An action only queues the start of its process on the event loop, which keeps their order.
    """
    hold, queue = ExitStack(), context.asyncio_loop.call_soon

    def release(_context: LaunchContext) -> None:
        queue(hold.close)

    queue(hold.enter_context, held_back())
    return [*nodes, OpaqueFunction(function=release)]


class _Run:
    """A run's nodes, which end together. What else the launch has started goes on."""

    def __init__(self, plan: Plan, python: str, environment: Mapping[str, str]) -> None:
        self._plan, self._over = plan, False
        self._ended: list[str] = []
        self.nodes = {
            node: Node(
                executable=python,
                arguments=plan.arguments(node),
                name=node,
                exec_name=node,
                namespace=plan.namespace.strip("/") or None,
                env=environment,
                output="screen",
                output_format="{line}",
                sigterm_timeout="30",
                on_exit=partial(self._on_exit, node),
            )
            for node in plan.nodes
        }

    def _on_exit(self, node: str, event: Any, context: LaunchContext) -> list[Any]:
        if self._over or context.is_shutdown:
            return []
        self._ended.append(node)
        if self._plan.outlives(node, self._ended):
            return [LogInfo(msg=f"hbrl: {self._plan.loss(node, event.returncode)}")]
        self._over = True
        if failure := self._plan.failure(node, event.returncode):
            # This fails the launch when it ends. Raising would also end it at once.
            context.asyncio_loop.call_exception_handler({"message": f"hbrl: {failure}"})
        running = [action for name, action in self.nodes.items() if name not in self._ended]
        return [EmitEvent(event=ShutdownProcess(process_matcher=running.__contains__))]
