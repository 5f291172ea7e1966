"""`hbrl check` calls a robot's `sense`."""

import pytest

from commands import refusal, succeeds
from task_files import UNCOMPILED, rover

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

ROBOT = """
def sense(readings, c):
    return SENSED


def simulate(state, readings, c):
    readings["scan"].ranges, readings["scan"].range_min = [state[0]], state[1]


ROBOT = hbrl.Robot(
    readings={"scan": "sensor_msgs/LaserScan"}, sense=sense, simulate=SIMULATE, command=COMMAND
)
TASK = hbrl.Task(
    robot=ROBOT,"""
COMMAND = 'hbrl.JointVelocityCommand("commands", [hbrl.Joint("wheel", 1.0)])'


def sensing(sensed, simulate):
    robot = ROBOT.replace("SENSED", sensed).replace("SIMULATE", simulate)
    edit = "TASK = hbrl.Task(", robot.replace("COMMAND", COMMAND)
    return "check", rover(UNCOMPILED, ("ticks=100", "ticks=5"), edit), "--episodes", 2


@pytest.mark.parametrize(
    ("sensed", "simulate", "level", "words"),
    [
        ("min(readings['scan'].ranges), 0.0", "simulate", "ok", "gives the twin's observation"),
        ("0.0, min(readings['scan'].ranges)", "simulate", "warning", "gives gap = 0 where the"),
        ("min(readings['scan'].ranges), 0.0", "None", "ok", "needs real readings"),
        ("readings['scan'].range_max, 0.0", "None", "ok", "from blank messages"),
        ("readings['scan'].rnages, 0.0", "None", "warning", "rover.py:51: `return readings"),
        ("readings['lidar'], 0.0", "None", "warning", "KeyError: 'lidar'"),
        ("1.0", "None", "warning", "sense: should return (gap, speed)"),
    ],
)
def test_it_says_what_sense_gives(sensed, simulate, level, words):
    last = succeeds(*sensing(sensed, simulate)).splitlines()[-1]
    assert last.startswith(level)
    assert words in last


def test_a_failure_on_the_twins_readings_is_refused():
    assert "has no attribute 'rnages'" in refusal(*sensing("readings['scan'].rnages", "simulate"))
