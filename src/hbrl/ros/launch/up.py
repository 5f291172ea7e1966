"""The front door that needs no `launch`."""

import os
import sys
from collections.abc import Callable, Sequence

from hbrl.ros.launch.preparing import prepare


def up(
    name: str, arguments: Sequence[str], stop: Callable[[], bool], ros_arguments: Sequence[str] = ()
) -> None:
    """Run a graph until its run ends, or `stop` says so.

    Args:
        name: A built-in task, or a task's file.
        arguments: Each as `name:=value`.
        stop: Says whether the user has asked to stop.
        ros_arguments: `--ros-args` and what follows.
    """
    graph, plan = prepare(name, arguments)
    try:
        from hbrl.ros.launch.supervising import supervise
        from hbrl.ros.spinning import spin_process

        environment = plan.environment(os.environ)
        print(plan.greeting(environment), file=sys.stderr)
        os.environ.clear()
        os.environ.update(environment)
        if plan.composed:
            spin_process(graph, plan.nodes, stop, ros_arguments)
        else:
            supervise(graph, plan, stop, ros_arguments)
    finally:
        plan.discard_if_unused()
