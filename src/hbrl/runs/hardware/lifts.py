"""The `hardware` section for lifts behind ros2_control."""

import math
from itertools import product
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from hbrl.core.errors import InputError
from hbrl.core.schema import Limit, Positive, Real, Schema
from hbrl.runs.hardware.section import Hardware, TopicName
from hbrl.tasks.lifting.twin import LIFT, LiftingConstants, tilt_of


class LiftWiring(Schema):
    """One lift: height = offset + sign · joint position, and joint velocity = sign · speed."""

    joint: Annotated[str, Field(min_length=1)]
    commands: TopicName
    joint_states: TopicName = "joint_states"
    offset: Real = 0.0
    sign: Literal[1, -1] = 1


class LiftHardware(Hardware):
    """Lengths are in metres, and tilts in degrees."""

    lifts: list[LiftWiring] = []
    """Empty takes the names that the simulation has."""
    imu: TopicName = "load/imu"
    max_tilt: Annotated[Positive, Field(lt=90)] = 15.0
    max_lag: Limit = 0.1
    """How far a lift's measured motion may differ from its commands, over about two seconds."""
    jog_speed: Positive = 0.05
    return_to_start: bool = True
    start_tolerance: Positive = 0.005

    @property
    def returns(self) -> bool:
        """Whether the lifts go to a numbered start before each episode."""
        return self.return_to_start

    def without_effect(self) -> dict[str, str]:
        """Name `start_tolerance` if the lifts never go to a start."""
        return {} if self.return_to_start else {"start_tolerance": "return_to_start"}

    def wiring(self, robots: int) -> list[LiftWiring]:
        """Return each lift's wiring."""
        joints = (f"lift_{index}" for index in range(robots))
        return self.lifts or [
            LiftWiring(joint=joint, commands=f"{joint}_controller/commands") for joint in joints
        ]

    def check(self, constants: Any) -> None:
        """Refuse limits that no real lift has, wiring that is not one to one, and steep starts."""
        for key in ("max_speed", "max_acceleration"):
            if math.isinf(getattr(constants, key)):
                raise InputError(
                    f"constants.{key}: real lifts need a limit; see config/hardware/lifts.yaml"
                )
        # A run's settings.yaml has every default written out, so only the value can tell.
        if tuple(constants.travel) == LiftingConstants().travel:
            raise InputError(
                "constants.travel: real lifts need their own, inside their limit switches;"
                f" {list(constants.travel)} is the simulation's. See config/hardware/lifts.yaml"
            )
        if constants.coast:
            raise InputError(
                "constants.coast: a real lift stops when no behavior is active, so set it to false,"
                " and train with that"
            )
        lifts, robots = self.wiring(constants.robots), constants.robots
        joints = {(lift.joint_states, lift.joint) for lift in lifts}
        if {len(lifts), len(joints), len({lift.commands for lift in lifts})} != {robots}:
            raise InputError(
                f"hardware.lifts: should list {robots} lifts, each with a joint and a topic of"
                " commands of its own"
            )
        if self.return_to_start and (tilt := _steepest_start(constants)) >= self.max_tilt:
            raise InputError(
                f"hardware.max_tilt: is {self.max_tilt}, but an episode may start at {tilt:.1f}°;"
                " narrow start and last_start"
            )


def _steepest_start(c: Any) -> float:
    """Return the greatest tilt of any start, which has each lift at an end of its range."""
    lifts, tilts = np.zeros(c.robots, dtype=LIFT), []
    for low, last in product(range(c.robots), c.last_start):
        lifts["height"] = [c.start[robot >= low] for robot in range(c.robots - 1)] + [last]
        tilts.append(tilt_of(lifts, c))
    return max(tilts)
