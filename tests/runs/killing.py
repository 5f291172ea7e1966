"""`python killing.py STRIDE ARGUMENT...` runs `hbrl ARGUMENT...` whole, and then killed.

The whole run goes to whole/. The run in killed-N/ gets SIGKILL just before the N-th time that it
opens, moves or cuts a file there. Each step is a stint, so that short runs have checkpoints.
"""

import itertools
import os
import signal
import sys

from commands import succeeds
from hbrl.runs import stint

FILE_EVENTS = {"open", "os.mkdir", "os.rename", "os.truncate"}


def die_at(moment, folder):
    moments = itertools.count()

    def hook(event, arguments):
        if event in FILE_EVENTS and folder in str(arguments[0]) and next(moments) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


def main(stride, *arguments):
    succeeds(*arguments, "--workers", 1, "--out", "whole")
    stint.STINT = 0.0
    for moment in itertools.count(int(stride), int(stride)):
        folder = f"killed-{moment}"
        if os.fork() == 0:
            die_at(moment, folder)
            succeeds(*arguments, "--workers", 3, "--out", folder)
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.wait()[1])
        if status != -signal.SIGKILL:
            return status
    return None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
