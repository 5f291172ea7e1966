"""Run the real `hbrl` command, and look at what it leaves."""

import contextlib
import io
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from hbrl.cli.main import main
from launches import HBRL
from priority import lower_session


class Ended(NamedTuple):
    status: int
    out: str
    err: str


def hbrl(*arguments):
    """Call the command's entry point in this process, which spares the imports."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    argv, handler = sys.argv, signal.getsignal(signal.SIGINT)
    sys.argv = ["hbrl", *map(str, arguments)]
    try:
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            main()
    except SystemExit as end:
        status = end.code
    finally:
        sys.argv = argv
        signal.signal(signal.SIGINT, handler)
    return Ended(status, out.getvalue(), err.getvalue())


def succeeds(*arguments):
    ended = hbrl(*arguments)
    assert ended.status == 0, ended.err
    return ended.out


def refusal(*arguments):
    """Return the one line with which the command refuses."""
    ended = hbrl(*arguments)
    assert (ended.status, ended.out) == (2, ""), ended
    (line,) = (line for line in ended.err.splitlines() if not line.startswith("Compiling"))
    return line


@contextlib.contextmanager
def started(*arguments, command=HBRL, **options):
    """Start a process in a group of its own, as a shell does, and leave none behind."""
    with subprocess.Popen(
        [*command, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
        **options,
    ) as process:
        lower_session(process.pid)
        try:
            yield process
        finally:
            process.kill()


def files_in(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def afresh(*arguments):
    """Run a command in a process that has read no task's file."""
    return subprocess.run([*HBRL, *arguments], capture_output=True, text=True, check=False)
