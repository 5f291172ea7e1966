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

GRACE = 30.0
"""Seconds that a node has to stop before it is killed."""


def up(name: str, arguments: Sequence[str], stop: Callable[[], bool], *, separate: bool) -> None:
    """Run a graph until its run ends, or `stop` says so."""
    graph, plan = prepare(name, arguments)
    try:
        environment = plan.environment(os.environ)
        print(plan.greeting(environment), file=sys.stderr)
        if separate:
            _supervise(plan, environment, stop)
        else:
            from hbrl.ros.spinning import spin

            os.environ.clear()
            os.environ.update(environment)
            spin(graph, plan.nodes, stop)
    finally:
        plan.discard_if_unused()


def _supervise(plan: Plan, environment: Mapping[str, str], stop: Callable[[], bool]) -> None:
    """Start a process for each node, and stop them all when any one ends."""
    processes: dict[str, subprocess.Popen[bytes]] = {}
    try:
        for node in plan.nodes:
            command = [sys.executable, *plan.arguments(node)]
            processes[node] = subprocess.Popen(command, env=environment)
        while not (ended := [x for x in processes if processes[x].poll() is not None]):
            if stop():
                return
            time.sleep(0.05)
    finally:
        _end(list(processes.values()))
    for node in ended:
        if not stop() and (failure := plan.failure(node, processes[node].returncode)):
            raise HbrlError(failure)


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
