"""The front door that needs no `launch`: a whole graph in this process, or a process a node."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from hbrl.core.errors import HbrlError
from hbrl.core.process import clean_up
from hbrl.ros.launch.plan import LaunchPlan
from hbrl.ros.launch.preparing import prepare
from hbrl.runs.interruption import held_back
from hbrl.tasks.environment_sizes import for_children

GRACE = 30.0
"""Seconds that a node has to stop before it is killed."""


def up(name: str, arguments: Sequence[str], stop: Callable[[], bool], *, separate: bool) -> None:
    """Run a graph until its run ends, or `stop` says so."""
    graph, plan = prepare(name, arguments)
    try:
        environment = plan.environment(os.environ)
        print(plan.greeting(environment), file=sys.stderr)
        if separate or not plan.simulated:
            clean_up()  # A task's simulator belongs to the node that runs it.
            _supervise(plan, environment | for_children(), stop)
        else:
            from hbrl.ros.spinning import spin

            os.environ.clear()
            os.environ.update(environment)
            spin(graph, plan.nodes, stop)
    finally:
        plan.discard_if_unused()


def _supervise(plan: LaunchPlan, environment: Mapping[str, str], stop: Callable[[], bool]) -> None:
    """Start a process for each node, and stop them all when one that the run needs ends."""
    processes: dict[str, subprocess.Popen[bytes]] = {}
    ended: list[str] = []
    try:
        with held_back():
            for node in plan.nodes:
                command = [sys.executable, *plan.arguments(node)]
                processes[node] = subprocess.Popen(command, env=environment)
        while all(plan.outlives(node, ended) for node in ended):
            if stop():
                return
            time.sleep(0.05)
            for node, process in processes.items():
                if node not in ended and (status := process.poll()) is not None:
                    ended.append(node)
                    if plan.outlives(node, ended) and not stop():
                        print(f"hbrl: {plan.loss(node, status)}", file=sys.stderr)
    finally:
        with ThreadPoolExecutor(len(plan.nodes)) as pool:
            news = pool.map(partial(_end, plan, environment), processes, processes.values())
            for words in filter(None, news):
                print(f"hbrl: {words}", file=sys.stderr)
    if not stop():
        _judge(plan, {node: processes[node].returncode for node in ended})


def _judge(plan: LaunchPlan, ended: Mapping[str, int]) -> None:
    """Raise unless the nodes that ended by themselves did so because the run was over."""
    for node, status in ended.items():
        failure = plan.failure(node, status)
        if failure and not plan.outlives(node, ended):
            raise HbrlError(failure)
    if lost := [node for node in ended if node != plan.last]:
        raise HbrlError(f"the run has finished, but without {', '.join(lost)}")


def _end(
    plan: LaunchPlan, environment: Mapping[str, str], node: str, process: "subprocess.Popen[bytes]"
) -> str | None:
    """Stop a node, and return what `LaunchPlan.halt` has to tell.

    Args:
        plan: The run.
        environment: What the node was started in.
        node: Its name.
        process: Its process, which may have ended or be suspended.
    """
    process.send_signal(signal.SIGTERM)
    process.send_signal(signal.SIGCONT)
    try:
        process.wait(GRACE)
    except subprocess.TimeoutExpired:
        process.kill()
    return plan.halt(node, process.wait(), [sys.executable, *plan.arguments(node)], environment)
