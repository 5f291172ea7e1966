"""A run's nodes, as `ros2 launch` starts them: `python -m hbrl.ros RUN_FOLDER [NODE]`."""

import argparse
import gc
import os
import sys
from pathlib import Path

from hbrl.core.errors import InputError, unknown
from hbrl.core.process import keep_blas_to_one_thread, write_utf8
from hbrl.runs.interruption import Interruption


def main() -> None:
    """Run until the run ends, a signal comes, or the process that started this one is gone."""
    parser = argparse.ArgumentParser(prog="python -m hbrl.ros", description=__doc__)
    parser.add_argument("folder", type=Path, help="the run's folder, which holds its settings")
    parser.add_argument("node", nargs="?", help="the node's name; by default all of the launch's")
    parser.add_argument("--separate", action="store_true", help="fork a process for each node")
    parser.add_argument("--parent", type=int, help="stop when this is no longer the parent process")
    parser.add_argument(
        "--halt", action="store_true", help="only send zero to the controller of a killed node"
    )
    words = sys.argv[1:]
    split = words.index("--ros-args") if "--ros-args" in words else len(words)
    given, ros_arguments = parser.parse_args(words[:split]), words[split:]
    write_utf8()
    keep_blas_to_one_thread()
    gc.set_threshold(50_000)  # or imports spend a tenth of their time looking for garbage

    # The slow imports come after this, so that an early Ctrl-C is as quiet as a late one.
    with Interruption() as interruption:
        from hbrl.ros.graph import graph_for
        from hbrl.ros.spinning import reporting_errors, spin_process
        from hbrl.runs.folder import RunFolder
        from hbrl.runs.progress import compile_notice
        from hbrl.runs.resolving import read_settings

        def stop() -> bool:
            orphaned = os.getpid() == own and given.parent not in (None, os.getppid())
            return bool(interruption) or orphaned

        own = os.getpid()
        with reporting_errors(given.node or "the simulation"), compile_notice():
            folder = RunFolder(given.folder)
            graph = graph_for(read_settings(folder.settings))
            graph.folder = folder
            if given.node not in (None, *graph.nodes):
                raise InputError(unknown("node", given.node, graph.nodes))
            if given.halt:
                from hbrl.ros.safety.watchdog import halt
                from hbrl.ros.transport.context import own_context, udp_only

                with udp_only(), own_context(ros_arguments) as context:
                    sys.exit(0 if halt(graph, given.node, context) else 1)
            if given.separate:
                from hbrl.ros.launch.preparing import plan_of
                from hbrl.ros.launch.supervising import supervise

                supervise(graph, plan_of(graph, composed=False), stop, ros_arguments)
            else:
                nodes = [given.node] if given.node else graph.started
                spin_process(graph, nodes, stop, ros_arguments)


main()
