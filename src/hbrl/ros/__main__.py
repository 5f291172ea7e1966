"""One node in a process of its own: `python -m hbrl.ros RUN_FOLDER NODE [--ros-args ...]`."""

import argparse
import os
import signal
import sys
from contextlib import ExitStack
from pathlib import Path

from hbrl.core.errors import HbrlError, InputError, unknown
from hbrl.core.process import cleaned_up, keep_blas_to_one_thread, write_utf8
from hbrl.runs.interruption import Interruption
from hbrl.tasks.blame import blaming


def main() -> None:
    """Run the node until the run ends, a signal comes, or the process that started it is gone."""
    parser = argparse.ArgumentParser(prog="python -m hbrl.ros", description=__doc__)
    parser.add_argument("folder", type=Path, help="the run's folder, which holds its settings")
    parser.add_argument("node", help="the node's name")
    parser.add_argument("--parent", type=int, help="stop when this is no longer the parent process")
    parser.add_argument(
        "--halt", action="store_true", help="only send zero to the controller of a killed node"
    )
    given, ros_arguments = parser.parse_known_args()
    write_utf8()
    keep_blas_to_one_thread()

    # The slow imports come after this, so that an early Ctrl-C is as quiet as a late one.
    with Interruption() as interruption, ExitStack() as stack:
        from hbrl.ros.graph import graph_for
        from hbrl.ros.safety.watchdog import halt
        from hbrl.ros.spinning import spin
        from hbrl.ros.transport.context import own_context, udp_only
        from hbrl.runs.folder import RunFolder
        from hbrl.runs.progress import compile_notice
        from hbrl.runs.resolving import read_settings

        def stop() -> bool:
            return bool(interruption) or given.parent not in (None, os.getppid())

        try:
            folder = RunFolder(given.folder)
            graph = graph_for(read_settings(folder.settings))
            graph.folder = folder
            if given.node not in graph.nodes:
                raise InputError(unknown("node", given.node, graph.nodes))
            if not graph.lock_step:
                # Ctrl-Z or Ctrl-\ would leave each controller with its last speed.
                for number in (signal.SIGTSTP, signal.SIGQUIT):
                    signal.signal(number, lambda *_: signal.raise_signal(signal.SIGTERM))
                stack.enter_context(udp_only())
            if given.halt:
                with own_context(ros_arguments) as context:
                    sys.exit(0 if halt(graph, given.node, context) else 1)
            with cleaned_up(), blaming(), compile_notice():
                spin(graph, [given.node], stop, ros_arguments)
        except HbrlError as error:
            print(f"hbrl: {error}", file=sys.stderr)
            sys.exit(error.status)
        except OSError as error:
            sys.exit(f"hbrl: {given.node}: {error}")


main()
