"""Faults on the stand-in with real processes, one a test, for every kind of robot.

test_deadlines.py has the rules and their deadlines.
"""

import os
import signal
from contextlib import ExitStack
from typing import NamedTuple

import pytest

from camera_robots import EXAMPLE as CAMERA_EXAMPLE
from hbrl.core.places import share_folder
from hbrl.ros.console import console
from lab import CREEPING, PATIENT, Lab, stand_in
from launches import HBRL, Launched, frozen, own_domain, up


class Kind(NamedTuple):
    name: str
    arguments: list
    """With which it moves for as long as it is enabled."""
    structure: str | None
    sensor: str


KINDS = {
    "lifts": Kind("lifting", CREEPING, "[push_more]", "joint_states"),
    "camera": Kind(
        "trails",
        [f"config:={CAMERA_EXAMPLE}", *PATIENT, "cycles:=100000", "max_outside:=.inf"],
        None,
        "diff_drive_controller/odom",
    ),
    "mobile": Kind(
        str(share_folder() / "config/tasks/patrol.py"),
        [*PATIENT, "ticks:=100000", "max_speed:=0.15", "obstacles:=0"],
        "[stop, go_to_goal]",
        "scan",
    ),
    "head": Kind(
        str(share_folder() / "examples/pan_tilt/pan_tilt.py"),
        [*PATIENT, "ticks:=100000"],
        "[follow]",
        "ball",
    ),
}


@pytest.fixture(scope="module", params=KINDS)
def launch(request, tmp_path_factory):
    """The tests share it. Each enables it once, and resets only the trip that it asserts."""
    kind, folder = KINDS[request.param], tmp_path_factory.mktemp(request.param)
    arguments = [*kind.arguments, "backend:=hardware"]
    if kind.structure:
        policy = f"{{format: 2, task: {kind.name}, structure: {kind.structure}}}"
        (folder / "policy.yaml").write_text(policy)
        arguments.append(f"policy:={folder / 'policy.yaml'}")
    with own_domain(), ExitStack() as stack:
        domain = f"domain:={os.environ['ROS_DOMAIN_ID']}"
        stack.enter_context(stand_in(*arguments, domain, "--split", name=kind.name, TMPDIR=folder))
        lab = Lab(stack.enter_context(console("", None)), kind.name, arguments)
        nodes = [*(f"robot_{robot}" for robot in lab.robots), "arbiter", "supervisor"]
        run = up(kind.name, folder / "run", *arguments, f"nodes:={','.join(nodes)}")
        yield kind, stack.enter_context(run), lab


@pytest.fixture
def kind(launch):
    return launch[0]


@pytest.fixture
def run(launch):
    return launch[1]


@pytest.fixture
def lab(launch):
    lab = launch[2]
    lab.enable(absent=["critic", "recorder"])
    lab.wait_untripped(lab.is_moving)
    return lab


def test_a_jog_moves_one_axis_of_one_robot(lab):
    lab.console.call("disable")
    lab.wait_untripped(lab.is_still)
    before = {robot: sent[-1] for robot, sent in lab.commands.items()}
    lab.commands.clear()
    with Launched(*HBRL, "jog", "0", "--speed", "-0.02", "--seconds", "0.5") as jog:
        lab.wait_untripped(lambda: jog.process.poll() is not None)
        assert jog.wait() == 0
    lab.wait_untripped(lambda: set(lab.states()) == {"disabled"} and lab.is_still())
    change = min(sent[0] for sent in lab.commands[0]) - before[0][0]
    assert -0.05 < change < 0 if lab.topics[0].command.holds_still else change == -0.02
    assert all(sent[1:] == before[0][1:] for sent in lab.commands[0])
    assert all(sent == before[robot] for robot in lab.robots[1:] for sent in lab.commands[robot])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("nan {}", " is nan"),
        ("stale {}", "{}: silent"),
        ("press emergency_stop", "emergency stop"),
        ("silent emergency_stop", "/emergency_stop: has gone silent"),
    ],
)
def test_a_fault_of_the_drivers(lab, kind, fault, cause):
    lab.fault(fault.format(kind.sensor))
    lab.assert_stops(cause.format(kind.sensor))
    lab.fault("")
    lab.reset()


def test_a_frozen_arbiter(lab, run):
    with frozen(run.node("arbiter")):
        lab.assert_stops("arbiter: silent")
    lab.reset()


def test_a_frozen_robot(lab, run):
    with frozen(run.node("robot_0")):
        lab.assert_stops("robot_0: silent", living=lab.robots[1:])
    lab.reset()


def test_a_killed_robot(lab, run):
    os.kill(run.node("robot_0"), signal.SIGKILL)
    lab.wait_for(lambda: run.process.poll() is not None)
    lab.wait_for(lab.is_still)
    assert run.wait() == 1
    holds_still = lab.topics[0].command.holds_still
    assert ("the controller of robot_0 was sent zero" in run.output) is not holds_still
    assert "the node robot_0 was killed by signal 9" in run.output
    assert "Traceback" not in run.output
