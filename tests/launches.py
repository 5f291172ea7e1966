"""Start hbrl as a user does, and look at what it leaves behind."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest import mock

from rosbags.highlevel import AnyReader

from hbrl.bags.topics import RECORDED
from hbrl.ros.transport.isolation import isolated
from priority import lower_session

HBRL = (sys.executable, "-m", "hbrl")
PATIENCE = 150
"""Seconds after which a test gives up: long enough to compile on a loaded machine."""


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)
    return result


class Launched:
    """A command in a session of its own, so that all of its processes can be found."""

    def __init__(self, *command, **variables):
        self._log = tempfile.TemporaryFile("a+")  # noqa: SIM115 - closed by __exit__
        self.process = subprocess.Popen(
            [*map(str, command)],
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
            env=os.environ | variables,
            start_new_session=True,
        )
        lower_session(self.process.pid)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        print(self.output)
        self.signal_all(signal.SIGKILL)
        self.process.wait()
        self._log.close()

    @property
    def output(self):
        self._log.seek(0)
        return self._log.read()

    @property
    def domain(self):
        return wait_for(lambda: re.search(r"ROS_DOMAIN_ID=(\d+)", self.output))[1]

    def wait(self):
        return self.process.wait(PATIENCE)

    def wait_for(self, condition):
        """Wait for something that must happen while the command runs."""
        wait_for(lambda: condition() or self.process.poll() is not None)
        assert condition(), self.output

    def signal_all(self, number):
        """Signal the process group, as a terminal does on Ctrl-C."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def processes(self):
        """Return the words of each living process of the session, by its id."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                state, _, _, session = (folder / "stat").read_text().rpartition(")")[2].split()[:4]
                if int(session) == self.process.pid and state != "Z":
                    found[int(folder.name)] = (folder / "cmdline").read_text().split("\0")
        return found

    def node(self, name):
        """Return the id of a node's process."""
        (pid,) = (pid for pid, words in self.processes().items() if {"hbrl.ros", name} <= {*words})
        return pid


def up(name, out, *arguments, **variables):
    return Launched(*HBRL, "up", name, f"out:={out}", *arguments, **variables)


def finished(launched):
    """Wait for a command to succeed, and return what it printed."""
    with launched:
        assert launched.wait() == 0, launched.output
        return launched.output


def train(experiment, out, *assignments):
    settings = [word for each in assignments for word in ("--set", each)]
    return finished(Launched(*HBRL, "train", experiment, "--out", out, *settings))


def results(folder):
    files = [folder / name for name in ("policy.yaml", "metrics.csv", "summary.json")]
    return [file.read_text() for file in (*files, *folder.glob("best.csv"))]


def read_bag(folder):
    """Return a run's messages by the topic that they came on."""
    messages = defaultdict(list)
    with AnyReader([folder / "bag"]) as bag:
        for connection, _, data in bag.messages():
            topic = connection.topic.removeprefix(RECORDED)
            messages[topic].append(bag.deserialize(data, connection.msgtype))
    return dict(messages)


@contextmanager
def own_domain(**variables):
    with mock.patch.dict(os.environ, isolated(os.environ, None, "localhost") | variables):
        yield


@contextmanager
def frozen(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(pid, signal.SIGCONT)
