"""What `hbrl check` can tell of a robot's `sense` with no robot, no ROS and no Gazebo."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from hbrl.bags.messages import blank_message
from hbrl.core.arrays import named
from hbrl.core.errors import InputError
from hbrl.core.robot import Readings, Robot
from hbrl.core.task import Task
from hbrl.subsumption.episode import world_stream
from hbrl.tasks.blame import explain, place_of
from hbrl.tasks.checking import Finding

STARTS = 5
_WANT_OF_DATA = ValueError, IndexError, ArithmeticError
"""What a sound `sense` may raise at an empty scan, or at a quaternion of zeros."""


def sense_findings(task: Task) -> Iterator[Finding]:
    """Call a user's `sense` on the twin's readings if it has any, and else on blank messages."""
    robot = task.wired(task.hardware.simulated("gazebo"))
    if robot and not getattr(robot.sense, "__module__", "").startswith("hbrl."):
        yield _in_the_twin(task, robot) if robot.simulate else _on_blanks(task, robot)


def _in_the_twin(task: Task, robot: Robot) -> Finding:
    fields, c = task.observation._fields, task.record
    simulate: Any = robot.simulate
    for start in range(STARTS):
        state = task.reset(world_stream(0, start), c)
        for index in range(task.constants.robots):
            simulate(state, readings := _blank_readings(robot, index), c)
            observed = named(task.blank_observation, task.observe(state, index, c))
            sensed = robot.observation(readings, c, fields)
            for name, real, twin in zip(fields, sensed, observed, strict=True):
                if not np.isclose(real, twin, rtol=1e-3, atol=1e-3):
                    cause = f"gives {name} = {real:.4g} where the twin observes {twin:.4g}"
                    return Finding(False, place_of(robot.sense) + cause)
    return Finding(True, f"sense gives the twin's observation, at {STARTS} starts")


def _on_blanks(task: Task, robot: Robot) -> Finding:
    try:
        with np.errstate(all="ignore"):
            robot.observation(_blank_readings(robot, 0), task.record, task.observation._fields)
    except Exception as error:  # noqa: BLE001 - real messages may serve where blank ones fail
        if isinstance(error, _WANT_OF_DATA) and not isinstance(error, InputError):
            return Finding(True, "sense needs real readings, so try it in Gazebo")
        return Finding(False, f"on blank messages, {explain(error) or error}")
    return Finding(True, "sense gives an observation from blank messages")


def _blank_readings(robot: Robot, index: int) -> Readings:
    readings = robot.blank_readings(index)
    readings.update({name: blank_message(kind) for name, kind in robot.readings.items()})
    return readings
