"""The cases of cases.toml, and the scratch folder that they run in."""

import argparse
import os
import shutil
import tempfile
import tomllib
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatch
from itertools import count
from pathlib import Path
from typing import NamedTuple

from hbrl.ros.transport.isolation import isolated
from timing.measuring import FailedError, measure, running, words

ROOT = Path(__file__).resolve().parents[2]
COMPILED = r"\[cache\] data saved"
"""What numba prints, under NUMBA_DEBUG_CACHE, when it has compiled."""


class Case(NamedTuple):
    """cases.toml explains the fields."""

    name: str
    run: str
    before: tuple[str, ...] = ()
    beside: tuple[str, ...] = ()
    ready: tuple[str, ...] = ()
    until: str | None = None
    compiles: bool = False
    read_only: bool = False
    grows: str = ""
    size: int = 1
    times: int = 10
    start_up: str = ""
    forced: str = ""


def read_cases(table):
    tables = tomllib.loads(Path(__file__).with_name("cases.toml").read_text(encoding="utf-8"))
    return {name: Case(name, **fields) for name, fields in tables[table].items()}


def chosen(table, description):
    """Return the cases that the command line names, and whose programs are installed."""
    parser, cases = argparse.ArgumentParser(description=description), read_cases(table)
    parser.add_argument("names", nargs="*", help=f"patterns over: {', '.join(cases)}")
    patterns = parser.parse_args().names or ["*"]
    for pattern in patterns:
        if not any(fnmatch(name, pattern) for name in cases):
            parser.error(f"no case matches {pattern!r}; choose from {', '.join(cases)}")
    named = [case for name, case in cases.items() if any(fnmatch(name, x) for x in patterns)]
    return [case for case in named if shutil.which(words(case.run)[0])]


class Scratch:
    """A working folder, and a ROS domain on this machine that nothing else uses."""

    def __init__(self, folder):
        self.folder, self._numbers, self._done = folder, count(), set()
        paths = filter(None, [str(ROOT / "benchmarks"), os.environ.get("PYTHONPATH")])
        self._environment = isolated(os.environ, None, "localhost")
        self._environment |= {"PYTHONPATH": os.pathsep.join(paths), "PYTHONUNBUFFERED": "1"}
        self._environment |= {"NUMBA_DEBUG_CACHE": "1"}
        self._environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an install has its bytecode

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.folder))

    def measure(self, case, size=1, wrapper=(), **variables):
        """Run a case once, with these changes to its environment. None unsets a variable."""
        where = {"cwd": self.folder, "env": self._environment}
        out = f"out-{next(self._numbers)}"
        values = {"n": size, "out": out, "root": ROOT, "domain": where["env"]["ROS_DOMAIN_ID"]}
        for command in (each.format(**values) for each in case.before):
            if command not in self._done:
                measure(command, **where)
                self._done.add(command)
        with ExitStack() as stack:
            for command in case.beside:
                stack.enter_context(running(command.format(**values), **where))
            _until_it_works(case.ready, where)
            changed = self._environment | variables
            where["env"] = {key: str(each) for key, each in changed.items() if each is not None}
            return measure(case.run.format(**values), until=case.until, wrapper=wrapper, **where)

    def warm(self, case, size=1, **variables):
        """Run a case, and again if it had to compile."""
        result = self.measure(case, size, **variables)
        return result if result.first(COMPILED) is None else self.measure(case, size, **variables)


def _until_it_works(commands, where, tries=10):
    try:
        for command in commands:
            measure(command, **where)
    except FailedError:
        if tries == 1:
            raise
        _until_it_works(commands, where, tries - 1)


@contextmanager
def scratch_folder():
    with tempfile.TemporaryDirectory(prefix="hbrl-bench-") as folder:
        yield Scratch(Path(folder))
