"""Keep the tests that `make test` runs at idle priority from delaying those on the wall clock.

Where Linux groups processes by session, it shares the processor evenly between sessions, and a
process's own priority counts only within its session. So each session must be lowered too.
"""

import os
from contextlib import suppress
from pathlib import Path


def runs_when_idle():
    return os.sched_getscheduler(0) == os.SCHED_IDLE


def lower_session(pid):
    """Give the lowest priority to a new session of ours, if this process has it."""
    if runs_when_idle():
        with suppress(OSError):  # There are no such groups, or the process has ended.
            Path(f"/proc/{pid}/autogroup").write_text("19")
