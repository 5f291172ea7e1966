"""Check a launch's arguments, and give the run its folder. Both front doors start here.

Run as `python -m hbrl.ros.launch.preparing NAME [name:=value ...]`, it reads a `Scope` and prints
the plan, both as JSON. Its status is 1 if this Python lacks something, and 2 if no other could do
better.
"""

import errno
import json
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hbrl.core.errors import HbrlError, InputError, MissingError
from hbrl.gazebo.bindings import bindings
from hbrl.ros.arguments import NO_SCOPE, Scope
from hbrl.ros.launch.plan import LaunchPlan
from hbrl.ros.launch.settings import options_from, settings_from
from hbrl.runs.folder import RunFolder
from hbrl.runs.policy_file import check_trained_for
from hbrl.tasks.environment_sizes import for_children

if TYPE_CHECKING:  # It needs ROS, whose absence must get a message of its own.
    from hbrl.ros.graph import Graph

DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EPERM, errno.EIO)
MEMORY = "/dev/shm"
"""A folder that is on no disk."""


def prepare(
    name: str, arguments: Sequence[str], scope: Scope = NO_SCOPE
) -> tuple["Graph", LaunchPlan]:
    """Make the graph of `hbrl up NAME ARGUMENTS`, and its folder, or raise before writing.

    It takes the arguments of `settings_from`.
    """
    settings, out = settings_from(name, arguments, scope)
    options = options_from(name, arguments, scope, settings)

    from hbrl.ros.graph import graph_for

    graph = graph_for(settings)
    if settings.on_hardware:
        trained = (settings.policy or {}).get("constants", {})
        check_trained_for(trained, settings.constants, graph.binding(), "policy: ")
    if graph.launch.backend == "gazebo" and "world" in graph.started:
        bindings()
    try:
        graph.folder = RunFolder.create(settings, out)
    except InputError as error:
        graph = _without_disk(graph, error)
    plan = plan_of(graph, composed=graph.lock_step and options.use_composition is not False)
    return graph, plan._replace(rviz_frame=graph.frame() if options.rviz else "")


def plan_of(graph: "Graph", *, composed: bool) -> LaunchPlan:
    """Return the plan of a graph that has its folder."""
    return LaunchPlan(
        str(graph.folder.path),
        graph.started,
        graph.namespace,
        graph.launch.domain,
        graph.launch.discovery,
        graph.lock_step,
        graph.last,
        graph.expendable(),
        list(graph.stop_commands()),
        composed,
        for_children(),
    )


def _without_disk(graph: "Graph", error: InputError) -> "Graph":
    """Let a guest that does not learn go on with no folder and no recorder, and no other run."""
    from hbrl.ros.graph import graph_for

    nodes = [node for node in graph.started if node != "recorder"]
    number = getattr(error.__context__, "errno", 0)
    if not (number in DISK_FAULTS and graph.guest and nodes) or graph.online.episodes:
        raise error
    print(f"hbrl: out: {os.strerror(number)}, so nothing is recorded", file=sys.stderr)
    launch = graph.launch.model_copy(update={"nodes": nodes})
    graph = graph_for(graph.settings.model_copy(update={"launch": launch}))
    # The nodes read their settings from a folder.
    graph.folder = RunFolder.create(graph.settings, Path(tempfile.mkdtemp("", "hbrl-", MEMORY)))
    return graph


if __name__ == "__main__":
    try:
        print(json.dumps(prepare(sys.argv[1], sys.argv[2:], Scope(*json.load(sys.stdin)))[1]))
    except HbrlError as error:
        print(error, file=sys.stderr)
        sys.exit(1 if isinstance(error, MissingError) else InputError.status)
