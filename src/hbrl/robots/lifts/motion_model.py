"""The lifts' delay and noise without their limits, which is what `hbrl fit` holds against a bag."""

from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.motion_model import MotionModel
from hbrl.core.randomness import Random, mix
from hbrl.robots.lifts.imperfect import LATE_LIFT, delayed, settle
from hbrl.robots.lifts.sensing import Senses
from hbrl.robots.lifts.twin import Lifts


def lifts_motion(imu: str, senses: Senses) -> MotionModel:
    """Make the model of lifts whose load has an IMU on this topic."""
    return MotionModel(
        fields=("height", "tilt"),
        decisive=("height",),
        topics=[imu],
        sense=lambda readings, c: senses.sense(readings, c)[[0, 2]],
        start=_start,
        restore=_restore,
        step=_step,
        observe=_observe,
    )


def _start(random: Random, c: Any) -> Lifts:
    lifts = np.zeros(c.robots, dtype=LATE_LIFT)
    for robot in range(c.robots):
        lifts[robot].random[0] = mix(random[0], robot)
    return lifts


def _restore(lifts: Lifts, sensed: Floats, c: Any) -> Lifts:
    for robot in range(c.robots):
        lifts[robot].actual = lifts[robot].height = sensed[robot, 0]
        lifts[robot].tilt = sensed[robot, 1]
    return lifts


def _step(lifts: Lifts, commands: Floats, _random: Random, c: Any) -> None:
    for robot in range(c.robots):
        speed = delayed(lifts, robot, commands[robot, 0], c)
        lifts[robot].height = lifts[robot].actual + c.dt * speed
    settle(lifts, c)


def _observe(rows: Floats, lifts: Lifts, c: Any) -> None:
    for robot in range(c.robots):
        rows[robot, 0], rows[robot, 1] = lifts[robot].height, lifts[robot].tilt
