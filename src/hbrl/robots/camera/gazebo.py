"""The camera robot on its floor, in Gazebo."""

import math
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import count
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
from PIL import Image

from hbrl.core.errors import HbrlError, InputError, MissingError
from hbrl.gazebo.bindings import bindings
from hbrl.gazebo.description import Description, put
from hbrl.gazebo.server import Server, variables
from hbrl.gazebo.window import Window, prepare_for_window
from hbrl.robots.camera.floor import Floor
from hbrl.robots.camera.motion import CYCLE_SECONDS
from hbrl.robots.camera.vision import PATCH, Corners
from hbrl.robots.camera.world import CM, STILL, FloorWorld, Place, Reading, Start, Twist

PHYSICS_STEP = 30_000_000
"""The longest physics step, in ns. A tick is cut into equal steps."""
PATIENCE = 120.0
"""How long the renderer may take to start, or to give a frame, in seconds."""
BRAKING = 0.9
"""Seconds after which the robot's speed has died away, to far below what its pose can show."""
DIGITS = 6
"""Gazebo leaves a pose as it is until it has changed by a micrometre."""


class TrailsWorld(FloorWorld):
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

    def reset(self, start: Start) -> None:
        """Begin an episode."""
        super().reset(start)
        self._target_at = start.target

    def step(self, commands: Sequence[Sequence[float]]) -> None:
        """Show the target, and hold the robot's twist for one cycle."""
        if self._target_at:
            self.show_target(*self._target_at(self.reading.place))
        super().step(commands)

    def put(self, place: Place) -> Reading:
        """Put the robot somewhere, at rest."""
        ecm, pose = self.server.ecm, bindings().math.Pose3d
        for _ in range(2):  # setting a pose keeps the speed, so the robot skids from the first
            self._robot.set_world_pose_cmd(ecm, pose(place.x, place.y, 0, 0, 0, place.heading))
            for wheel in self._wheels:
                wheel.reset_position(ecm, [0.0])
            for _ in range(self._braking):
                reading = self.drive(STILL)
        return reading

    def drive(self, twist: Twist) -> Reading:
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


APRON = 50
"""How far the background goes on beyond the walls, in cm: further than the retina reaches."""
WALL = 0.1
"""A wall's height and thickness, in m."""
WINDOW_ONLY = "2"
"""The visibility flags of a visual that the camera does not see."""


class Chassis(NamedTuple):
    """What turns a twist into the speeds of the wheels, in m."""

    wheel_radius: float
    wheel_separation: float


def describe(floor: Floor, texture: Path) -> Description:
    """Fit the world to a floor, whose picture is written to `texture`."""
    description = Description.shipped("trails")
    arena = description.models["trail_floor"]
    picture = floor.palette[np.pad(floor.colours[::-1], APRON)]
    Image.fromarray(picture).save(texture, compress_level=1)
    (emissive_map,) = arena.iter("emissive_map")
    emissive_map.text = str(texture)

    height, width = np.multiply(floor.colours.shape, CM)
    x, y, apron = width / 2, height / 2, APRON * CM
    _fit(arena, "visual[@name='floor']", (x, y, 0), (width + 2 * apron, height + 2 * apron))
    _fit(arena, "collision[@name='floor_collision']", (x, y, -WALL / 2), (width, height, WALL))
    along_x, along_y = (width + 2 * WALL, WALL, WALL), (WALL, height + 2 * WALL, WALL)
    for wall, centre, size in (
        ("west", (-WALL / 2, y), along_y),
        ("east", (width + WALL / 2, y), along_y),
        ("south", (x, -WALL / 2), along_x),
        ("north", (x, height + WALL / 2), along_x),
    ):
        for part in (f"visual[@name='{wall}']", f"collision[@name='{wall}_collision']"):
            _fit(arena, part, (*centre, WALL / 2), size)
    span = max(width, height)
    put(description.world, ".//camera_pose", x, y - 1.2 * span, 1.15 * span, 0, 0.83, math.pi / 2)
    return description


def keep_only_what_the_camera_sees(description: Description) -> None:
    """Leave out the light and the window's visuals, which cost time at each step and frame."""
    for root in (description.world, *description.models.values()):
        for parent in list(root.iter()):
            parent[:] = [
                part
                for part in parent
                if part.tag != "light" and part.findtext("visibility_flags") != WINDOW_ONLY
            ]


def chassis(robot: Element) -> Chassis:
    """Measure the robot's model."""
    _, aside, radius, *_ = _numbers(robot, ".//link[@name='left_wheel']/pose")
    return Chassis(radius, 2 * aside)


def camera_corners() -> Corners:
    """Return where the robot's camera, a pinhole, shows the corners of the retina's patch."""
    robot = Description.shipped("trails").models["camera_robot"]
    return [_in_image(robot, ahead * CM, left * CM) for ahead, left in PATCH]


def _in_image(robot: Element, ahead: float, left: float) -> tuple[float, float]:
    x, _, z, _, pitch, _ = _numbers(robot, ".//sensor/pose")
    (fov,), (width,), (height,) = (
        _numbers(robot, f".//camera//{name}") for name in ("horizontal_fov", "width", "height")
    )
    cos, sin = math.cos(math.radians(pitch)), math.sin(math.radians(pitch))
    depth, below = (ahead - x) * cos + z * sin, z * cos - (ahead - x) * sin
    view = 2 * depth * math.tan(fov / 2)
    return 0.5 - left / view, 0.5 + below / view * width / height


def _fit(arena: Element, part: str, centre: tuple[float, ...], size: tuple[float, ...]) -> None:
    put(arena, f".//{part}/pose", *centre, 0, 0, 0)
    put(arena, f".//{part}//size", *size)


def _numbers(root: Element, path: str) -> list[float]:
    return [float(word) for word in root.findtext(path, "").split()]
