"""Robots on one computer and the rest on another. test_safety.py runs this in a new network."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from hbrl.ros.console import console
from lab import CREEPING, TIMEOUT, Lab, stand_in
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


def main(folder):
    os.environ.update(ROS_DOMAIN_ID="7", ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET")
    (disk := folder / "disk").mkdir()
    run("mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk)
    with ExitStack() as stack:
        there = second_computer(stack)
        robots, rest = "nodes:=robot_0,robot_1,robot_2", "nodes:=arbiter,supervisor,recorder"
        stack.enter_context(stand_in(*CREEPING, "domain:=7", "discovery:=subnet"))
        near = stack.enter_context(Launched(*HARDWARE, robots, f"out:={folder / 'robots'}"))
        base = stack.enter_context(Launched(*there, *HARDWARE, rest, f"out:={disk / 'run'}"))
        # Shared memory would carry messages past the link.
        os.environ["FASTDDS_BUILTIN_TRANSPORTS"] = "UDPv4"
        lab = Lab(stack.enter_context(console("", None)))
        lab.set_moving()
        assert "ROS_DOMAIN_ID=7 (subnet)" in base.output

        with suppress(OSError), (disk / "filler").open("wb") as filler:
            filler.write(bytes(2**24))
        lab.keep_enabled(lambda: lab.says("recorder") == "silent")
        lab.keep_enabled(lambda: "control goes on without it" in base.output)
        assert "No space left on device" in base.output
        assert "has not answered" not in (refusal := lab.refusal("save"))
        assert "No space left on device" in refusal

        link = partial(run, *there, "ip", "link", "set", "far")
        lab.assert_stops("arbiter: silent", TIMEOUT, partial(link, "down"), partial(link, "up"))
        mended = time.time()
        lab.wait_for(lambda: not any(status["problems"] for status in lab.statuses.values()))
        assert lab.time_of_stop(range(3)) < mended

        lab.set_moving()
        killed = time.time()
        os.kill(near.node("robot_1"), signal.SIGKILL)
        lab.wait_for(lambda: near.process.poll() is not None)
        lab.wait_for(lambda: not lab.is_moving([0]) and not lab.is_moving([2]))
        last = max(when for robot in (0, 2) for when, speed in lab.commands[robot] if speed)
        print(f"a killed robot: the last motion was commanded after {1e3 * (last - killed):.0f} ms")
        assert near.wait() == 1
        assert "the node robot_1 was killed by signal 9" in near.output
        assert "Traceback" not in near.output + base.output


main(Path(sys.argv[1]))
