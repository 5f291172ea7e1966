"""Robots on one computer and the rest on another. test_safety.py runs this in a new network."""

import os
import signal
import socket
import subprocess
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from hbrl.ros.console import console
from lab import CREEPING, Lab, stand_in
from launches import HBRL, Launched, wait_for

HARDWARE = (*HBRL, "up", "lifting", "backend:=hardware", *CREEPING)


def run(*words):
    subprocess.run([*map(str, words)], check=True)


def second_computer(stack):
    """Make another network, join it to this one, and return the words that run a command there."""
    assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == []
    pid = stack.enter_context(Launched("unshare", "--net", "sleep", "1000")).process.pid
    wait_for(lambda: Path(f"/proc/{pid}/ns/net").readlink() != Path("/proc/self/ns/net").readlink())
    there = ("nsenter", "--target", pid, "--net")
    run("ip", "link", "add", "near", "type", "veth", "peer", "name", "far", "netns", pid)
    for place, end, address in (((), "near", "192.0.2.1/24"), (there, "far", "192.0.2.2/24")):
        run(*place, "ip", "address", "add", address, "dev", end)
        run(*place, "ip", "link", "set", end, "up")
        run(*place, "ip", "link", "set", "lo", "up")
    wait_for(lambda: b"state UP" in subprocess.check_output(["ip", "link", "show", "near"]))
    return there


@pytest.fixture(scope="module")
def computers(tmp_path_factory):
    os.environ.update(ROS_DOMAIN_ID="7", ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET")
    folder, disk = tmp_path_factory.mktemp("robots"), tmp_path_factory.mktemp("disk")
    with ExitStack() as stack:
        there = second_computer(stack)
        run("mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk)
        robots, rest = "nodes:=robot_0,robot_1,robot_2", "nodes:=arbiter,supervisor,recorder"
        stack.enter_context(stand_in(*CREEPING, "domain:=7", "discovery:=subnet"))
        near = stack.enter_context(Launched(*HARDWARE, robots, f"out:={folder / 'run'}"))
        far = stack.enter_context(Launched(*there, *HARDWARE, rest, f"out:={disk / 'run'}"))
        lab = Lab(stack.enter_context(console("", None)))
        yield SimpleNamespace(lab=lab, near=near, far=far, there=there, disk=disk)
        assert "Traceback" not in near.output + far.output


@pytest.fixture
def lab(computers):
    computers.lab.enable(absent=["critic"])
    computers.lab.wait_untripped(computers.lab.is_moving)
    return computers.lab


def test_control_outlives_a_full_disk(lab, computers):
    assert "ROS_DOMAIN_ID=7 (subnet)" in computers.far.output
    with suppress(OSError), (computers.disk / "filler").open("wb") as filler:
        filler.write(bytes(2**24))
    lab.wait_untripped(lambda: "No space left on device" in computers.far.output)
    assert "No space left on device" in lab.refusal("save")
    lab.commands.clear()
    lab.wait_untripped(lab.is_moving)


def test_a_cut_link_stops_the_lifts(lab, computers):
    link = partial(run, *computers.there, "ip", "link", "set", "far")
    link("down")
    lab.assert_stops("silent")
    link("up")
    lab.reset()


def test_the_other_computer_stops_the_lifts_when_all_of_this_one_is_killed(lab, computers):
    computers.near.signal_all(signal.SIGKILL)
    lab.wait_for(lambda: "was sent zero" in computers.far.output and lab.is_still())
