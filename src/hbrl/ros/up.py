"""The front door that needs no `launch`: a whole graph in this process, or a process a node."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence

from hbrl.core.errors import HbrlError
from hbrl.ros.plan import Plan
from hbrl.ros.preparing import prepare
from hbrl.runs.interruption import held_back

GRACE = 30.0
"""Seconds that a node has to stop before it is killed."""


def up(name: str, arguments: Sequence[str], stop: Callable[[], bool], *, separate: bool) -> None:
    """Run a graph until its run ends, or `stop` says so."""
    graph, plan = prepare(name, arguments)
    try:
        environment = plan.environment(os.environ)
        print(plan.greeting(environment), file=sys.stderr)
        if separate or not plan.simulated:
            _supervise(plan, environment, stop)
        else:
            from hbrl.ros.spinning import spin

            os.environ.clear()
            os.environ.update(environment)
            spin(graph, plan.nodes, stop)
    finally:
        plan.discard_if_unused()


def _supervise(plan: Plan, environment: Mapping[str, str], stop: Callable[[], bool]) -> None:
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
        _end(list(processes.values()))
    if not stop():
        _judge(plan, {node: processes[node].returncode for node in ended})


def _judge(plan: Plan, ended: Mapping[str, int]) -> None:
    """Raise unless the nodes that ended by themselves did so because the run was over."""
    for node, status in ended.items():
        failure = plan.failure(node, status)
        if failure and not plan.outlives(node, ended):
            raise HbrlError(failure)
    if lost := [node for node in ended if node != plan.last]:
        raise HbrlError(f"the run has finished, but without {', '.join(lost)}")


def _end(processes: Sequence["subprocess.Popen[bytes]"]) -> None:
    for process in processes:
        process.send_signal(signal.SIGTERM)
    deadline = time.monotonic() + GRACE
    for process in processes:
        try:
            process.wait(max(0.0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
