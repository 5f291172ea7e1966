"""The front door for `ros2 launch`: a process for each node of the graph.

`ros2` may run in a Python that lacks hbrl's dependencies, so this imports none of them, and asks
the nodes' own Python for the plan.
"""

import atexit
import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, Shutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from hbrl.core.errors import HbrlError
from hbrl.ros.arguments import arguments_of
from hbrl.ros.plan import Plan


def launch_description(name: str) -> LaunchDescription:
    """Describe the launch of the graph that `hbrl up NAME` runs."""
    declared = [
        DeclareLaunchArgument(argument, default_value="", description=description)
        for argument, description in arguments_of(name).items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_start, args=[name])])


def _start(context: LaunchContext, name: str) -> list[Any]:
    python = _python()
    command = [python, "-Pm", "hbrl.ros.preparing", name, *_arguments(context, name)]
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    if answer.returncode:
        raise HbrlError(f"hbrl: {answer.stderr.strip()}")
    plan = Plan(*json.loads(answer.stdout.splitlines()[-1]))
    atexit.register(plan.discard_if_unused)
    environment = plan.environment(context.environment)
    ended: list[str] = []
    nodes = [
        Node(
            executable=python,
            arguments=plan.arguments(node),
            name=node,
            exec_name=node,
            namespace=plan.namespace.strip("/") or None,
            env=environment,
            output="screen",
            output_format="{line}",
            sigterm_timeout="30",
            on_exit=partial(_on_exit, plan, ended, node),
        )
        for node in plan.nodes
    ]
    return [LogInfo(msg=plan.greeting(environment)), *nodes]


def _arguments(context: LaunchContext, name: str) -> list[str]:
    """Return the declared arguments, and all that were typed after this launch file's name.

    `launch` takes any name without a word, so a misspelt one would otherwise go unnoticed. When
    another launch file includes this one, what was typed is that file's business.
    """
    values = context.launch_configurations
    declared = [f"{key}:={values[key]}" for key in arguments_of(name) if values[key]]
    on_top = any(Path(word).name == f"{name}.launch.py" for word in sys.argv)
    return [*declared, *(context.argv if on_top else ())]


def _python() -> str:
    """Return the Python that has hbrl's dependencies: the one named, the venv's, or this one."""
    venv = os.environ.get("VIRTUAL_ENV")
    return os.environ.get("HBRL_PYTHON") or (f"{venv}/bin/python" if venv else sys.executable)


def _on_exit(
    plan: Plan, ended: list[str], node: str, event: Any, context: LaunchContext
) -> list[Any]:
    if context.is_shutdown:
        return []
    ended.append(node)
    if plan.outlives(node, ended):
        return [LogInfo(msg=f"hbrl: {plan.loss(node, event.returncode)}")]
    if failure := plan.failure(node, event.returncode):
        # Only an exception makes `ros2 launch` stop the other nodes and also fail.
        raise HbrlError(f"hbrl: {failure}")
    return [Shutdown(reason="the run is over")]
