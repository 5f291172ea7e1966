"""Run a launch's nodes: all in this process, or each in a child of it."""

import gc
import os
import signal
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from multiprocessing.process import BaseProcess

from hbrl.core.errors import HbrlError
from hbrl.core.process import clean_up
from hbrl.ros.graph import Graph
from hbrl.ros.launch.forking import fork
from hbrl.ros.launch.plan import LaunchPlan
from hbrl.ros.spinning import reporting_errors, spin_process

GRACE = 30.0
"""Seconds that a node has to stop before it is killed."""


def supervise(
    graph: Graph, plan: LaunchPlan, stop: Callable[[], bool], ros_arguments: Sequence[str]
) -> None:
    """Start a process for each node, and stop them all when one that the run needs ends.

    Args:
        graph: The run.
        plan: Its plan.
        stop: Says whether the user has asked to stop, in this process and in its forks.
        ros_arguments: `--ros-args` and what follows, such as remappings.
    """
    parent = os.getpid()

    def run(node: str) -> None:
        with reporting_errors(node):
            spin_process(graph, [node], lambda: stop() or os.getppid() != parent, ros_arguments)

    clean_up()  # A task's simulator belongs to the node that runs it.
    gc.freeze()  # or each child's collector would copy all of the memory that they share
    processes: dict[str, BaseProcess] = {}
    ended: dict[str, int] = {}
    try:
        for node in plan.nodes:
            processes[node] = fork(node, partial(run, node))
        while all(plan.outlives(node, ended) for node in ended):
            if stop():
                return
            time.sleep(0.05)
            for node, process in processes.items():
                if node not in ended and (status := process.exitcode) is not None:
                    ended[node] = status
                    if plan.outlives(node, ended) and not stop():
                        print(f"hbrl: {plan.loss(node, status)}", file=sys.stderr)
    finally:
        awaited = [plan.awaited(*each) for each in ended.items()]
        _end_all(plan, ros_arguments, processes, awaited, stop)
    if not stop():
        _judge(plan, ended)


def _judge(plan: LaunchPlan, ended: Mapping[str, int]) -> None:
    """Raise unless the nodes that ended by themselves did so because the run was over."""
    for node, status in ended.items():
        failure = plan.failure(node, status)
        if failure and not plan.outlives(node, ended):
            raise HbrlError(failure)
    if lost := [node for node in ended if node != plan.last]:
        raise HbrlError(f"the run has finished, but without {', '.join(lost)}")


def _end_all(
    plan: LaunchPlan,
    ros_arguments: Sequence[str],
    processes: dict[str, BaseProcess],
    awaited: Sequence[str | None],
    stop: Callable[[], bool],
) -> None:
    """Stop all nodes at once. The `GRACE` of the awaited begins only if the user asks to stop."""
    slow = [processes.pop(node) for node in list(processes) if node in awaited]
    for process in slow:
        _ask_to_stop(process)
    with ThreadPoolExecutor(len(plan.nodes)) as pool:
        news = pool.map(partial(_end, plan, ros_arguments), processes.values())
        for words in filter(None, news):
            print(f"hbrl: {words}", file=sys.stderr)
    for process in slow:
        while process.exitcode is None and not stop():
            process.join(0.05)
        _end(plan, ros_arguments, process)


def _end(plan: LaunchPlan, ros_arguments: Sequence[str], process: BaseProcess) -> str | None:
    """Stop a node, by force if need be. Return what `LaunchPlan.halt` tells."""
    _ask_to_stop(process)
    process.join(GRACE)
    process.kill()
    process.join()
    command = [sys.executable, *plan.arguments(process.name), *ros_arguments]
    return plan.halt(process.name, process.exitcode or 0, command, os.environ)


def _ask_to_stop(process: BaseProcess) -> None:
    """Signal a node, which may have ended or be suspended."""
    if process.exitcode is None and process.pid:
        process.terminate()
        os.kill(process.pid, signal.SIGCONT)
