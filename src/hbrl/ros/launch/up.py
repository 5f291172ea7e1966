"""The front door that needs no `launch`."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from hbrl.ros.launch.preparing import prepare
from hbrl.ros.launch.ros_arguments import sorted_out
from hbrl.ros.launch.rviz import rviz_command, rviz_environment


def up(
    name: str, arguments: Sequence[str], stop: Callable[[], bool], ros_words: Sequence[str] = ()
) -> None:
    """Run a graph until its run ends, or `stop` says so.

    Args:
        name: A built-in task, or a task's file.
        arguments: Each as `name:=value`.
        stop: Says whether the user has asked to stop.
        ros_words: What follows `--ros-args`.
    """
    arguments, ros_arguments = sorted_out(arguments, ros_words)
    graph, plan = prepare(name, arguments)
    with ExitStack() as stack:
        stack.callback(plan.discard_if_unused)
        from hbrl.ros.launch.supervising import supervise
        from hbrl.ros.spinning import spin_process

        environment = plan.environment(os.environ)
        if plan.rviz_frame:
            command = [*rviz_command(plan, os.environ), *ros_arguments]
            command += "-r", f"__ns:={plan.namespace}"
            window = subprocess.Popen(command, env=rviz_environment(os.environ, environment))
            stack.callback(_close, window)
        print(plan.greeting(environment), file=sys.stderr)
        os.environ.clear()
        os.environ.update(environment)
        if plan.composed:
            spin_process(graph, plan.nodes, stop, ros_arguments)
        else:
            supervise(graph, plan, stop, ros_arguments)


def _close(window: "subprocess.Popen[bytes]") -> None:
    window.terminate()
    try:
        window.wait(5.0)
    except subprocess.TimeoutExpired:
        window.kill()
