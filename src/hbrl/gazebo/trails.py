"""The camera robot on its floor, in Gazebo."""

import math
import time
from contextlib import ExitStack, closing
from functools import partial
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from hbrl.core.errors import HbrlError, InputError, MissingError
from hbrl.gazebo.bindings import bindings
from hbrl.gazebo.description import put
from hbrl.gazebo.server import Server, variables
from hbrl.gazebo.trails_description import (
    camera_corners,
    chassis,
    describe,
    keep_only_what_the_camera_sees,
)
from hbrl.gazebo.window import Window, prepare_for_window
from hbrl.tasks.trails.constants import TrailsConstants
from hbrl.tasks.trails.driving import STILL, Place, Reading, Twist
from hbrl.tasks.trails.floor import Floor
from hbrl.tasks.trails.motion import CYCLE_SECONDS

PHYSICS_STEP = 30_000_000
"""The longest physics step, in ns. A tick is cut into equal steps."""
PATIENCE = 120.0
"""How long the renderer may take to start, or to give a frame, in seconds."""
BRAKING = 0.9
"""Seconds after which the robot's speed has died away, to far below what its pose can show."""
DIGITS = 6
"""Gazebo leaves a pose as it is until it has changed by a micrometre."""


class TrailsWorld:
    """The trails world, stepped a tick at a time. Each tick ends with a frame of its own.

    Args:
        floor: The floor, which gives the arena its size.
        dt: A tick's length in s, rounded up to the whole ms that Gazebo's cameras count in.
        gui: Whether to open Gazebo's window on the world.
    """

    def __init__(self, floor: Floor, *, dt: float = CYCLE_SECONDS, gui: bool = False) -> None:
        tick = math.ceil(round(dt * 1e3, 6)) * 10**6
        self._steps = next(n for n in count(math.ceil(tick / PHYSICS_STEP)) if tick % n == 0)
        self.dt, self._step_ns = tick / 1e9, tick // self._steps
        self._braking = math.ceil(BRAKING / dt)
        self._frames: SimpleQueue[Any] = SimpleQueue()
        with ExitStack() as stack:
            folder = stack.enter_context(TemporaryDirectory(prefix="hbrl-"))
            description = describe(floor, Path(folder, "floor.png"))
            robot = description.models["camera_robot"]
            self.corners, self._chassis = camera_corners(), chassis(robot)
            # Gazebo cuts both periods down to whole nanoseconds; half of one more makes up for it.
            put(description.world, ".//max_step_size", (self._step_ns + 0.5) / 1e9)
            put(robot, ".//update_rate", 1e9 / (tick + 0.5))
            if gui:
                prepare_for_window(description)
            else:
                keep_only_what_the_camera_sees(description)
            self.server = server = stack.enter_context(closing(Server(description)))
            self._robot, self._target = server.model("camera_robot"), server.model("target")
            self._body = server.link("camera_robot", "base_link")
            self._wheels = [
                server.joint("camera_robot", f"{side}_wheel_joint") for side in ("left", "right")
            ]
            self._start_camera(stack, folder)
            if gui:
                stack.enter_context(closing(Window(server))).wait_until_open()
            server.advance(self._steps - server.steps % self._steps)
            self._stack = stack.pop_all()

    def reset(self, place: Place) -> Reading:
        """Put the robot somewhere, at rest."""
        ecm, pose = self.server.ecm, bindings().math.Pose3d
        for _ in range(2):  # setting a pose keeps the speed, so the robot skids from the first
            self._robot.set_world_pose_cmd(ecm, pose(place.x, place.y, 0, 0, 0, place.heading))
            for wheel in self._wheels:
                wheel.reset_position(ecm, [0.0])
            for _ in range(self._braking):
                reading = self.step(STILL)
        return reading

    def step(self, twist: Twist) -> Reading:
        """Hold a twist for one tick: the wheels' rims go at speed ∓ turn·separation/2."""
        if not math.isfinite(sum(twist)):
            raise InputError(f"twist: got {tuple(twist)}; give 2 finite numbers")
        ecm, (radius, separation) = self.server.ecm, self._chassis
        rims = twist.speed - twist.turn * separation / 2, twist.speed + twist.turn * separation / 2
        commands = [
            partial(wheel.set_velocity, ecm, [rim / radius])
            for wheel, rim in zip(self._wheels, rims, strict=True)
        ]
        self.server.advance(self._steps, commands)
        pose = self._body.world_pose(ecm)
        place = Place(*(round(each, DIGITS) for each in (pose.x(), pose.y(), pose.yaw())))
        frame = self._frame()
        return Reading(np.ndarray((frame.height, frame.width, 3), np.uint8, frame.data), place)

    def show_target(self, x: float, y: float) -> None:
        """Move the target's marker, which the window shows and the camera does not."""
        self._target.set_world_pose_cmd(self.server.ecm, bindings().math.Pose3d(x, y, 0, 0, 0, 0))

    def close(self) -> None:
        """Close the window and free the world."""
        self._stack.close()

    def _start_camera(self, stack: ExitStack, home: str) -> None:
        """Step until the first frame comes. The renderer starts in a thread of its own."""
        # With no display it renders through EGL, and so the same on a desktop as on a server.
        with variables({**self.server.environment, "HOME": home, "DISPLAY": ""}):
            node = bindings().transport.Node()
            node.subscribe(bindings().message("Image"), "/camera", self._frames.put)
            stack.callback(node.unsubscribe, "/camera")
            # The server must go first. Else the renderer could be left to free the callback, for
            # which it needs the GIL, while this thread holds the GIL and waits for it to end.
            stack.callback(self.server.close)
            deadline = time.monotonic() + PATIENCE
            while self._frames.empty():
                if time.monotonic() > deadline:
                    raise MissingError("Gazebo's camera did not start; install Mesa with EGL")
                self.server.advance(1)
                time.sleep(0.05)

    def _frame(self) -> Any:
        """Wait for the frame that was rendered after the last physics step."""
        now = divmod(self.server.steps * self._step_ns, 10**9)
        try:
            while True:
                frame = self._frames.get(timeout=PATIENCE)
                if (frame.header.stamp.sec, frame.header.stamp.nsec) == now:
                    return frame
        except Empty:
            raise HbrlError("Gazebo's camera has stopped giving frames") from None


def open_world(task: str, constants: TrailsConstants) -> TrailsWorld:
    """Start the world that a policy is scored in."""
    return TrailsWorld(constants.load_floor())
