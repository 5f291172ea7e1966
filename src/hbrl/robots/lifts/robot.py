"""The lifts as a `Robot`: ros2_control's joint states and velocity controllers, and one IMU."""

import math
from functools import partial
from itertools import product
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from hbrl.core.arrays import Floats
from hbrl.core.commands import Joint, JointVelocityCommand
from hbrl.core.compiling import compiled
from hbrl.core.errors import InputError
from hbrl.core.hardware import Hardware, TopicName
from hbrl.core.robot import Readings, Robot, World
from hbrl.core.schema import Limit, Positive, Real, Schema
from hbrl.core.task import Task
from hbrl.robots.lifts.gazebo import LIFTS, LiftingWorld
from hbrl.robots.lifts.imperfect import LATE_LIFT, ImperfectWorld, is_imperfect
from hbrl.robots.lifts.motion_model import lifts_motion
from hbrl.robots.lifts.sensing import Senses
from hbrl.robots.lifts.twin import LIFT, LiftingConstants, Lifts, tilt_of
from hbrl.robots.lifts.views import markers

HOMING_GAIN = 4.0
"""Speed per metre left, in 1/s, near a start. It is stable with up to 0.3 s of delay."""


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

    def robot(self, c: LiftingConstants) -> Robot:
        """Return the team, in which each lift has one joint and a controller of its own."""
        senses, commands = Senses(c.robots, self.imu), []
        for each in self.wiring(c.robots):
            joint = Joint(
                each.joint,
                c.max_speed,
                max_acceleration=c.max_acceleration,
                travel=c.travel,
                topic=each.joint_states,
                offset=each.offset,
                sign=each.sign,
                jog_speed=self.jog_speed,
                delay=c.delay,
                max_lag=self.max_lag,
            )
            commands.append(JointVelocityCommand(each.commands, [joint], ["linear.z"]))
        return Robot(
            readings={self.imu: "sensor_msgs/Imu"},
            sense=senses.sense,
            command=commands,
            hazard=partial(self._tilted, senses.lifts, compiled(tilt_of)),
            way_to=self._way_to if self.return_to_start else None,
            state_of=senses.state_of,
            motion_model=lifts_motion(self.imu, senses),
            simulate=senses.simulate,
            gazebo=open_gazebo,
            markers=markers,
            binding=("dt", "robots", "max_speed", "max_acceleration", "travel", "coast"),
        )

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

    def _tilted(
        self, lifts: Lifts, tilt_of: Any, observation: Floats, readings: Readings, c: Any
    ) -> tuple[str, list[int]] | None:
        """Go by the IMU or the joints, whichever shows more tilt. The way out is to the mean."""
        if (tilt := max(observation[2], tilt_of(lifts, c))) <= self.max_tilt:
            return None
        gap = sum(readings.positions) / c.robots - readings.positions[readings.robot]
        return f"the tilt is {tilt:.1f}°, past max_tilt ({self.max_tilt}°)", [int(np.sign(gap))]

    def _way_to(self, start: Lifts, observations: Floats, c: Any) -> Floats | None:
        """Close each lift's gap at a speed in proportion to it, so that the tilt does not grow."""
        gaps = start["actual" if start.dtype == LATE_LIFT else "height"] - observations[:, 0]
        if (widest := float(np.abs(gaps).max())) < self.start_tolerance:
            return None
        braking = (c.max_acceleration * widest) ** 0.5
        speed = min(c.max_speed, braking, min(HOMING_GAIN, 0.5 / c.dt) * widest)
        commands: Floats = (gaps * (speed / widest))[:, None]
        return commands


def open_gazebo(task: Task, gui: bool) -> World:
    """Start the world that a lifting task's constants describe."""
    c: Any = task.constants
    if c.robots != len(LIFTS):
        raise InputError(f"robots: Gazebo's load takes 3, not {c.robots}; the twin takes any team")
    world = LiftingWorld(
        dt=c.dt, physics_step=c.physics_step, side=c.side, travel=c.travel, gui=gui
    )
    return ImperfectWorld(world, task.record) if is_imperfect(c) else world


def _steepest_start(c: Any) -> float:
    """Return the greatest tilt of any start, which has each lift at an end of its range."""
    lifts, tilts = np.zeros(c.robots, dtype=LIFT), []
    for low, last in product(range(c.robots), c.last_start):
        lifts["height"] = [c.start[robot >= low] for robot in range(c.robots - 1)] + [last]
        tilts.append(tilt_of(lifts, c))
    return max(tilts)
