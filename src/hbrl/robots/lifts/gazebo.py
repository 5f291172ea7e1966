"""Three lift robots and their load, in Gazebo."""

import cmath
import math
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from hbrl.core.errors import InputError, MissingError
from hbrl.core.robot import Readings, World
from hbrl.gazebo.description import Description, put
from hbrl.gazebo.server import Server
from hbrl.gazebo.window import Window, prepare_for_window
from hbrl.robots.lifts.sensing import fill_in

LIFTS = ("lift_0", "lift_1", "lift_2")
SIDES = (0.5, 2.5)
"""The sides, in metres, at which the load clears the masts and the rods reach it."""
TICKS = (1e-4, 1.0)
"""The shortest and the longest tick or physics step, in seconds."""
HIGHEST = 20.0
"""The most that a lift may travel to, in metres."""
RAIL_FOOT, RAIL_HEADROOM = 0.2, 0.6
"""Where a mast's rails start, and how far above the end of the travel they end, in metres."""


class Reading(NamedTuple):
    """What the physics says of the world."""

    heights: Sequence[float]
    """The position of each lift joint, in m."""
    speeds: Sequence[float]
    """The speed of each lift joint, in m/s."""
    orientation: tuple[float, float, float, float]
    """The load's orientation, as a quaternion x, y, z, w."""


class LiftingWorld(World):
    """The lifting world, stepped a tick at a time. Lift i stands at 120°·i around the load.

    Args:
        dt: The length of a tick, in s.
        physics_step: The longest physics step, in s. A tick is cut into equal steps.
        side: The distance between two supports, in m.
        travel: A lift's lowest and highest height, in m. The caller keeps the lifts within it.
        gui: Whether to open Gazebo's window on the world.
    """

    def __init__(
        self,
        *,
        dt: float,
        physics_step: float,
        side: float,
        travel: tuple[float, float],
        gui: bool = False,
    ) -> None:
        _check(dt, physics_step, side, travel)
        self.dt, self._travel = dt, travel
        self._tilted = True
        """Whether the last step moved the passive joints, which only then can have drifted."""
        self._radius = side / math.sqrt(3)
        # 0.035 / 0.005 is a hair above 7 in floating point.
        self._steps = math.ceil(dt / physics_step * (1 - 1e-9))
        description = describe(dt / self._steps, self._radius, travel[1])
        if gui:
            prepare_for_window(description)
        else:
            description.remove_visuals()
        with ExitStack() as stack:
            self.server = stack.enter_context(closing(Server(description)))
            self._lifts = [self.server.joint(lift, "lift") for lift in LIFTS]
            self._swivels = [self.server.joint(lift, "swivel") for lift in LIFTS]
            self._slides = [self.server.joint(lift, "slide") for lift in LIFTS]
            self._load = self.server.link("load", "body")
            self._switch_on()
            if gui:
                stack.enter_context(closing(Window(self.server))).wait_until_open()
            self._stack = stack.pop_all()

    def reset(self, start: tuple[Any, Any]) -> None:
        """Go to the heights of a start that the task has drawn."""
        self._reading = self.put(start[0]["height"].tolist())

    def step(self, commands: Sequence[Sequence[float]]) -> None:
        """Hold each lift's speed for one tick."""
        self._reading = self.drive([speed for (speed,) in commands])

    def read(self, readings: Readings) -> None:
        """Fill in the joints and the IMU."""
        fill_in(readings, *self._reading)

    def put(self, heights: Sequence[float]) -> Reading:
        """Put the lifts at rest at `heights`, in m. Nothing that came before leaves a trace."""
        low, high = self._travel
        if len(heights) != len(LIFTS) or not all(low <= z <= high for z in heights):
            raise InputError(f"heights: got {heights}; give 3 numbers from {low} to {high}")
        # Gazebo keeps a link's old pose until it has moved by a micrometre, so come from afar.
        self._place([z + 1e-3 for z in heights])
        self._place(heights)
        self._tilted = True
        return self._read()

    def drive(self, speeds: Sequence[float]) -> Reading:
        """Hold the lifts at `speeds`, in m/s, for one tick."""
        if len(speeds) != len(LIFTS) or not math.isfinite(sum(speeds)):
            raise InputError(f"speeds: got {speeds}; give 3 finite numbers")
        if self._tilted:
            self._close_loops(self._heights())
        self._tilted = min(speeds) != max(speeds)
        ecm = self.server.ecm
        commands = [
            partial(lift.set_velocity, ecm, [speed])
            for lift, speed in zip(self._lifts, speeds, strict=True)
        ]
        self.server.advance(self._steps, commands)
        return self._read()

    def close(self) -> None:
        """Close the window and free the world."""
        self._stack.close()

    def _switch_on(self) -> None:
        """Start each lift's encoder, and its motor: a joint is loose until its first command."""
        ecm = self.server.ecm
        for lift in self._lifts:
            lift.enable_position_check(ecm, True)
            lift.enable_velocity_check(ecm, True)
            lift.set_velocity(ecm, [0.0])
        self.server.advance(1)
        if not self._lifts[0].position(ecm):
            raise MissingError("Gazebo's physics did not start; install gz-physics with DART")
        self.put([self._travel[0]] * len(LIFTS))

    def _place(self, heights: Sequence[float]) -> None:
        """Set every joint's position and speed, which are all of the physics' state."""
        ecm = self.server.ecm
        self._close_loops(heights)
        commands = [partial(swivel.reset_velocity, ecm, [0.0] * 3) for swivel in self._swivels]
        commands += [partial(slide.reset_velocity, ecm, [0.0]) for slide in self._slides]
        for lift, z in zip(self._lifts, heights, strict=True):
            commands.append(partial(lift.reset_position, ecm, [z]))
            commands.append(partial(lift.reset_velocity, ecm, [0.0]))
        self.server.advance(1, commands)

    def _close_loops(self, heights: Sequence[float]) -> None:
        """Start the next physics step with the passive joints exactly where `heights` put them.

        DART closes a loop in speed, and mends only 1% of the drift in position a step. Left alone,
        that drift flips behaviors' thresholds, and at high speeds it tears the linkage apart.
        """
        ecm = self.server.ecm
        solved = supports(heights, self._radius)
        for swivel, slide, support in zip(self._swivels, self._slides, solved, strict=True):
            swivel.reset_position(ecm, support.swivel)
            slide.reset_position(ecm, [support.slide])

    def _heights(self) -> list[float]:
        ecm = self.server.ecm
        return [lift.position(ecm)[0] for lift in self._lifts]

    def _read(self) -> Reading:
        ecm = self.server.ecm
        turn = self._load.world_pose(ecm).rot()
        return Reading(
            self._heights(),
            [lift.velocity(ecm)[0] for lift in self._lifts],
            (turn.x(), turn.y(), turn.z(), turn.w()),
        )


def describe(step: float, radius: float, top: float) -> Description:
    """Fit the world to a physics step (s), the lifts' circle (m) and their highest height (m)."""
    description = Description.shipped("lifting")
    # Gazebo cuts the step down to whole nanoseconds; half of one more makes that a rounding.
    put(description.world, "world/physics/max_step_size", step + 0.5e-9)
    for lift, bearing in zip(LIFTS, BEARINGS, strict=True):
        x, y = radius * math.cos(bearing), radius * math.sin(bearing)
        pose = (x, y, 0, 0, 0, math.degrees(bearing))
        put(description.world, f"world/include[name='{lift}']/pose", *pose)
    _fit_mast(description.models["lift"], top + RAIL_HEADROOM)
    return description


def _fit_mast(lift: Element, height: float) -> None:
    for rail in ("left_rail", "right_rail", "screw_rail"):
        _put_z(lift, f".//visual[@name='{rail}']/pose", (RAIL_FOOT + height) / 2)
        _put_z(lift, f".//visual[@name='{rail}']//size", height - RAIL_FOOT)
    _put_z(lift, ".//visual[@name='cap']/pose", height)


def _put_z(model: Element, path: str, z: float) -> None:
    x, y, _, *angles = map(float, model.findtext(path, "").split())
    put(model, path, x, y, z, *angles)


def _check(dt: float, physics_step: float, side: float, travel: tuple[float, float]) -> None:
    for name, value, (least, most) in (
        ("dt", dt, TICKS),
        ("physics_step", physics_step, TICKS),
        ("side", side, SIDES),
    ):
        if not least <= value <= most:
            raise InputError(f"{name}: got {value}; in Gazebo it must be from {least} to {most}")
    if not 0 <= travel[0] < travel[1] <= HIGHEST:
        raise InputError(f"travel: got {travel}; in Gazebo it must rise within 0 to {HIGHEST}")


BEARINGS = (0.0, math.tau / 3, 2 * math.tau / 3)
"""The angle of each lift around the load, in radians."""


class Support(NamedTuple):
    """The positions of one lift's passive joints."""

    swivel: tuple[float, float, float]
    """The ball joint's rotation vector in the lift's frame, in radians."""
    slide: float
    """How far the rod has slid out of its clamp, in metres."""


def supports(heights: Sequence[float], radius: float) -> list[Support]:
    """Solve the linkage for lifts at `heights` on a circle of `radius`, both in metres.

    The load lies in the plane through the supports, which rises by the tilt τ towards the bearing
    φ, and it does not twist. So each swivel turns by τ about the plane's level line. The plane
    stretches the supports' triangle by s = 1/cos τ along φ, and the three rods still meet at 120°
    if the one at bearing θ slides out by `radius·(s - 1)·(1/2 + cos(2φ + θ))`.
    """
    gradient = sum(map(cmath.rect, heights, BEARINGS)) / (1.5 * radius)
    slope, uphill = cmath.polar(gradient)
    tilt, stretch = math.atan(slope), math.hypot(1, slope)
    return [
        Support(
            (tilt * math.sin(uphill - bearing), -tilt * math.cos(uphill - bearing), 0.0),
            radius * (stretch - 1) * (0.5 + math.cos(2 * uphill + bearing)),
        )
        for bearing in BEARINGS
    ]
