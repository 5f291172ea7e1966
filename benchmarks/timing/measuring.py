"""Run a command, and measure it with all the processes that it starts."""

import os
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil

SAMPLE_EVERY = 0.2
PATIENCE = 600
"""Seconds after which a command is taken to hang."""
PROGRAMS = {"hbrl": [sys.executable, "-m", "hbrl"], "python": [sys.executable]}


class FailedError(Exception):
    """A command ended with another status than 0."""


class Measure(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    """The peak of the processes' summed proportional sets, or the largest one's resident set."""
    lines: list[tuple[float, str]]
    """What it printed, and after how many seconds."""

    def first(self, pattern):
        """Return the time of the first line that matches, or None."""
        return next((at for at, line in self.lines if re.search(pattern, line)), None)


def measure(command, *, until=None, wrapper=(), **options):
    """Run a command to its end, or until it prints a match of `until`. `options` go to Popen."""
    began, lines, samples, ended = time.perf_counter(), [], [0], threading.Event()
    process = _start([*wrapper, *words(command)], stdout=subprocess.PIPE, **options)
    sampler = threading.Thread(target=_watch, args=(process.pid, samples, ended), daemon=True)
    sampler.start()
    stopped = False
    try:
        for line in process.stdout:
            lines.append((time.perf_counter() - began, line.rstrip()))
            if until and not stopped and re.search(until, line):
                stopped = True
                os.kill(process.pid, signal.SIGTERM)
    except KeyboardInterrupt:
        os.killpg(process.pid, signal.SIGTERM)
        raise
    _, process.returncode, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - began
    ended.set()
    sampler.join()
    if process.returncode and not stopped:
        raise FailedError("\n".join([command, *(line for _, line in lines[-15:])]))
    peak = max(*samples, usage.ru_maxrss * 1024)
    return Measure(wall, usage.ru_utime + usage.ru_stime, peak / 1e6, lines)


@contextmanager
def running(command, **options):
    """Keep a command going, unmeasured."""
    process = _start(words(command), stdout=subprocess.DEVNULL, **options)
    try:
        yield
    finally:
        process.terminate()
        process.wait()


def words(command):
    program, *arguments = shlex.split(command)
    return [*PROGRAMS.get(program, [program]), *arguments]


def _start(arguments, **options):
    streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(arguments, process_group=0, **streams, **options)


def _watch(pid, samples, ended):
    """Sample the tree's memory, counting a shared page once, and end a command that hangs."""
    root, deadline = psutil.Process(pid), time.monotonic() + PATIENCE
    while not ended.wait(SAMPLE_EVERY):
        with suppress(psutil.Error, ProcessLookupError):
            if time.monotonic() > deadline:
                os.killpg(pid, signal.SIGKILL)
            if children := root.children(recursive=True):
                samples.append(sum(each.memory_full_info().pss for each in (root, *children)))
