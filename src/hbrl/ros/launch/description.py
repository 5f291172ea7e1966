"""The front door for `ros2 launch`: one process for a simulation, or one for each node.

`ros2` may run in a Python that lacks hbrl's dependencies, so this imports none of them, and asks
the nodes' own Python for the plan.
"""

import atexit
import json
import os
import signal
import traceback
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import yaml  # `launch` needs it too
from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
)
from launch.event_handlers import OnProcessStart, OnShutdown
from launch.events.process import ShutdownProcess
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.logging import get_logger
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node

from hbrl.core.errors import HbrlError
from hbrl.ros.arguments import Scope, arguments_of
from hbrl.ros.launch.interpreter import prepare_anywhere
from hbrl.ros.launch.plan import LaunchPlan
from hbrl.ros.launch.rviz import rviz_command, rviz_environment
from hbrl.runs.interruption import held_back

PROCESS_OPTIONS = ("launch-prefix", "launch-prefix-filter", "emulate_tty", "sigkill_timeout")
"""Arguments that `launch` itself applies to every process."""


def launch_description(name: str) -> LaunchDescription:
    """Describe the launch of the graph that `hbrl up NAME` runs."""
    declared = [
        DeclareLaunchArgument(argument, default_value="", description=description)
        for argument, description in arguments_of(name).items()
    ]
    # The declarations are for `--show-args`. Their group keeps the empty defaults from other files.
    description = LaunchDescription([GroupAction(declared)])
    description.add_action(OpaqueFunction(function=_start, args=[name, description]))
    return description


def _start(context: LaunchContext, name: str, description: LaunchDescription) -> list[Any]:
    passed = _passed(context, description)
    arguments = [f"{key}:={value}" for key, value in passed.items() if value]
    scope = _scope(context, passed)
    # A KeyboardInterrupt would lose the plan, and leave its folder. `launch` hears Ctrl-C anyway.
    interrupts: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
    try:
        with held_back():
            shell = dict(context.environment)
            (python, variables), plan = prepare_anywhere(name, arguments, shell, scope)
        atexit.register(plan.discard_if_unused)
        environment = plan.environment(variables) | plan.findings
        window = [_rviz(plan, shell, environment)] if plan.rviz_frame else []
    except HbrlError as error:
        raise HbrlError(f"hbrl: {error}") from None
    finally:
        signal.signal(signal.SIGINT, handler)
    if interrupts:
        return []
    run = _Run(plan, python, environment, window)
    starting = _held_back(context, list(run.nodes.values()))
    return [LogInfo(msg=plan.greeting(environment)), *run.handlers(), *starting, *window]


def _rviz(plan: LaunchPlan, shell: Mapping[str, str], nodes: Mapping[str, str]) -> Node:
    program, *arguments = rviz_command(plan, shell)
    variables = rviz_environment(shell, nodes)
    return Node(executable=program, arguments=arguments, namespace=plan.namespace, env=variables)


def _passed(context: LaunchContext, description: LaunchDescription) -> dict[str, str]:
    """Return the arguments of the action that is including a description, or of the command line.

    `launch` pours them into the including file's own configurations, where a misspelt one would go
    unnoticed, and does not tell a file who includes it. It visits actions recursively, though, so
    that action is on the call stack.
    """
    for frame, _ in traceback.walk_stack(None):
        for action in frame.f_locals.values():
            if (
                isinstance(action, IncludeLaunchDescription)
                and action.launch_description_source.get_launch_description(context) is description
            ):
                names = (
                    perform_substitutions(context, normalize_to_list_of_substitutions(name))
                    for name, _ in action.launch_arguments
                )
                return {
                    x: context.launch_configurations[x] for x in names if x not in PROCESS_OPTIONS
                }
    return {}


def _scope(context: LaunchContext, passed: Mapping[str, str]) -> Scope:
    """Gather what is set around the include. `SetParameter` overrides a launch configuration."""
    values = dict(context.launch_configurations)
    namespace, parameters = values.pop("ros_namespace", ""), values.pop("global_params", [])
    for each in parameters:
        if isinstance(each, tuple):
            values.update([each])
        else:  # SetParametersFromFile
            for_all = (yaml.safe_load(Path(each).read_bytes()) or {}).get("/**", {})
            values.update(for_all.get("ros__parameters", {}))
    texts = {
        key: value if isinstance(value, str) else json.dumps(value, default=str)
        for key, value in values.items()
        if not passed.get(key)
    }
    return Scope(texts, namespace, [str(x) for x in parameters if not isinstance(x, tuple)])


def _held_back(context: LaunchContext, nodes: list[Node]) -> list[Any]:
    """Return the actions that start these nodes, and no other process, within `held_back`.

    An action only queues the start of its process on the event loop, which keeps their order.
    """
    hold, queue = ExitStack(), context.asyncio_loop.call_soon

    def release(_context: LaunchContext) -> None:
        queue(hold.close)

    # A KeyboardInterrupt would end the task that forks a process, and `launch` would wait for that
    # process for ever. It hears Ctrl-C anyway.
    if (handler := signal.signal(signal.SIGINT, _pass_over)) is not _pass_over:
        hold.callback(signal.signal, signal.SIGINT, handler)
    queue(hold.enter_context, held_back())
    return [*nodes, OpaqueFunction(function=release)]


def _pass_over(_number: int, _frame: object) -> None:
    """Do nothing. Unlike `SIG_IGN`, this still wakes the event loop, and no child inherits it."""


class _Run:
    """A run's nodes and its RViz, which end together. What else the launch has started goes on."""

    def __init__(
        self, plan: LaunchPlan, python: str, environment: Mapping[str, str], windows: list[Node]
    ) -> None:
        self._plan, self._windows, self._over = plan, windows, False
        self._ended: list[str] = []
        self._running: dict[str, int] = {}
        """The id of each process that has started, and not ended."""
        self.nodes = {
            node: Node(
                executable=python,
                arguments=plan.arguments(node),
                exec_name=node,
                namespace=plan.namespace,
                env=environment,
                output="screen",
                output_format="{line}",
                sigterm_timeout="30",
                on_exit=partial(self._on_exit, node),
            )
            for node in plan.processes
        }

    def handlers(self) -> list[RegisterEventHandler]:
        """Return the actions by which every process hears of a shutdown.

        `launch` leaves that to the terminal, whose Ctrl-C misses a process that is not yet forked.
        """
        starts = [
            OnProcessStart(target_action=action, on_start=partial(self._on_start, node))
            for node, action in self.nodes.items()
        ]
        shutdown = OnShutdown(on_shutdown=lambda _event, _context: self._interrupt())
        return [RegisterEventHandler(each) for each in (*starts, shutdown)]

    def _on_start(self, node: str, event: Any, context: LaunchContext) -> None:
        self._running[node] = event.pid
        if context.is_shutdown:
            self._interrupt()

    def _interrupt(self) -> None:
        for pid in self._running.values():
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGINT)

    def _halt(self, node: str, event: Any) -> None:
        if news := self._plan.halt(node, event.returncode, event.cmd, event.env):
            get_logger("hbrl").warning(news)

    def _on_exit(self, node: str, event: Any, context: LaunchContext) -> list[Any]:
        self._running.pop(node, None)
        # This takes seconds, so it has a thread, which the launch waits for.
        context.add_completion_future(
            context.asyncio_loop.run_in_executor(None, self._halt, node, event)
        )
        if self._over or context.is_shutdown:
            return []
        self._ended.append(node)
        if self._plan.outlives(node, self._ended):
            return [LogInfo(msg=f"hbrl: {self._plan.loss(node, event.returncode)}")]
        self._over = True
        if failure := self._plan.failure(node, event.returncode):
            # This fails the launch when it ends. Raising would also end it at once.
            context.asyncio_loop.call_exception_handler({"message": f"hbrl: {failure}"})
        # `ShutdownProcess` would go on to kill it.
        if (slow := self._plan.awaited(node, event.returncode)) and slow in self._running:
            with suppress(ProcessLookupError):
                os.kill(self._running[slow], signal.SIGINT)
            self._ended.append(slow)
        running = [action for name, action in self.nodes.items() if name not in self._ended]
        running += self._windows
        return [EmitEvent(event=ShutdownProcess(process_matcher=running.__contains__))]
