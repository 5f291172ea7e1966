"""A user's model and world, made into one description that steps in lock-step.

Their files are never changed. In memory, the model is included in the world, each file that they
name gets its full path, and the world gets the systems that the model's sensors need.
"""

import math
import sys
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement
from xml.parsers.expat import ExpatError

import xacro

from hbrl.core.errors import InputError
from hbrl.core.places import share_folder
from hbrl.gazebo.description import Description
from hbrl.tasks.models import locate

MAX_BYTES = 20_000_000
RENDERED = {"camera", "depth_camera", "depth", "rgbd_camera", "rgbd", "gpu_lidar", "gpu_ray"}
SYSTEMS = {"Sensors": RENDERED, "Imu": {"imu"}, "ForceTorque": {"force_torque"}}
"""Gazebo's systems, by the types of sensor that need each."""
DRIVES = ("Drive", "Steering")
"""How the names of the plugins end that drive a base."""
PICTURES = (".png", ".jpg", ".jpeg")
USUAL_STEP = 0.001
"""Gazebo's physics step in seconds, where a world names none."""


class UserFiles:
    """A model and a world, of which either may be left out.

    Args:
        model: An SDF, URDF or xacro file, or a model's folder.
        world: An SDF or xacro file.
        dt: A tick's length in seconds. The physics step is shortened until it divides that.
        joints: The commanded joints, by which a robot that the world holds may be told.

    Attributes:
        description: What Gazebo's server loads.
        model_name: The robot's name in the world, or nothing if it cannot be told.
        poses: Each model's x, y, z and yaw at the start, by its name.
        steps: The physics steps in a tick.
        step_ns: The length of each, in nanoseconds.
        renders: Whether any sensor needs the renderer.
        wheel_odometry: The topics on which drive plugins publish their dead reckoning.
    """

    def __init__(
        self, model: str | Path | None, world: str | Path | None, dt: float, joints: Collection[str]
    ) -> None:
        root = _read(Path(world or share_folder() / "worlds/empty.sdf"), "world")
        if (found := root.find("world")) is None:
            raise InputError(f"world: {world}: has no <world>; give a robot's own file as model")
        self._world, self.description = found, Description(root, {})
        self._taken: dict[Path, str] = {}
        self._take_includes(root, "world")
        placed = {self._name_of(x): x for x in found if x.tag in ("model", "include")}
        if model:
            self.model_name = self._take_model(Path(model), placed)
        else:
            robots = [name for name, each in placed.items() if self._is_robot(each, joints)]
            self.model_name = robots[0] if len(robots) == 1 else ""
        self.poses = {name: self._pose_of(each) for name, each in placed.items()}
        self.wheel_odometry = self._wheel_odometry(placed.get(self.model_name, Element("model")))
        parts = [root, *self.description.models.values()]
        sensors = {each.get("type") for part in parts for each in part.iter("sensor")}
        self.renders = not sensors.isdisjoint(RENDERED)
        present = {
            each.get("name", "").rpartition(":")[2] for x in parts for each in x.iter("plugin")
        }
        needed = [name for name, kinds in SYSTEMS.items() if not sensors.isdisjoint(kinds)]
        for system in ("Physics", *needed):
            if system not in present:
                self.description.add_system(system)
        self._pace(dt)

    def _take(self, path: Path, key: str) -> str:
        """Add a model's file, and all that it includes, to the description. Return its URI."""
        if path not in self._taken:
            name = f"included_{len(self._taken)}"
            self._taken[path], self.description.models[name] = f"model://{name}", _read(path, key)
            self._take_includes(self.description.models[name], key)
        return self._taken[path]

    def _take_includes(self, root: Element, key: str) -> None:
        for uri in root.iterfind(".//include/uri"):
            if (path := _file_of(Path(uri.text or ""))).is_file():
                uri.text = self._take(path, key)

    def _take_model(self, path: Path, placed: dict[str, Element]) -> str:
        """Put the robot in the world, unless that holds it already, and return its name."""
        include = Element("include")
        SubElement(include, "uri").text = self._take(_file_of(path), "model")
        if not (name := self._included(include).get("name")):
            raise InputError(f"model: {path}: has no <model> or <robot> with a name")
        if placed.setdefault(name, include) is include:
            self._world.append(include)
        return name

    def _included(self, include: Element) -> Element:
        """Return the model that an element includes, or an empty one."""
        root = self.description.models.get(include.findtext("uri", "").removeprefix("model://"))
        found = root if root is None or root.tag == "robot" else root.find("model")
        return Element("model") if found is None else found

    def _within(self, model: Element, tag: str) -> Iterator[Element]:
        """Yield a model's elements of one tag, with those of the models that it includes."""
        waiting = [model]
        for each in waiting:
            yield from each.iter(tag)
            waiting += [x for x in map(self._included, each.iter("include")) if x not in waiting]

    def _name_of(self, model: Element) -> str:
        name = model.get("name") or model.findtext("name") or self._included(model).get("name")
        return name or Path(model.findtext("uri", "")).name

    def _pose_of(self, model: Element) -> tuple[float, float, float, float]:
        model = self._included(model) if model.find("pose") is None else model
        x, y, z, *_, yaw = map(float, (model.findtext("pose") or "").split() or ["0"] * 6)
        degrees = model.find("pose[@degrees='true']") is not None
        return x, y, z, math.radians(yaw) if degrees else yaw

    def _plugins(self, model: Element, *endings: str) -> list[Element]:
        return [x for x in self._within(model, "plugin") if x.get("name", "").endswith(endings)]

    def _is_robot(self, model: Element, joints: Collection[str]) -> bool:
        if joints:
            return any(each.get("name") in joints for each in self._within(model, "joint"))
        return bool(self._plugins(model, *DRIVES))

    def _wheel_odometry(self, robot: Element) -> set[str]:
        """Return the drives' topics. One that would mix with the true odometry is moved aside."""

        def topic_of(plugin: Element) -> str:
            topic = plugin.findtext("odom_topic") or f"model/{self.model_name}/odometry"
            return "/" + topic.strip().lstrip("/")

        true = set(map(topic_of, self._plugins(robot, "OdometryPublisher")))
        for drive in self._plugins(robot, *DRIVES):
            if topic_of(drive) in true:
                _child(drive, "odom_topic").text = f"/model/{self.model_name}/wheel_odometry"
        return set(map(topic_of, self._plugins(robot, *DRIVES)))

    def _pace(self, dt: float) -> None:
        """Have the world run as fast as it can, in steps that divide a tick."""
        physics = _child(self._world, "physics", name="unpaced", type="ignored")
        longest = float(physics.findtext("max_step_size") or USUAL_STEP)
        tick = round(dt * 1e9)
        self.steps = next(n for n in count(math.ceil(dt / longest * (1 - 1e-9))) if tick % n == 0)
        self.step_ns = tick // self.steps
        # Gazebo cuts the step down to whole nanoseconds; half of one more makes up for that.
        _child(physics, "max_step_size").text = repr((self.step_ns + 0.5) / 1e9)
        _child(physics, "real_time_factor").text = "0"


def _file_of(model: Path) -> Path:
    return model / "model.sdf" if model.is_dir() else model


def _child(parent: Element, tag: str, **attributes: str) -> Element:
    found = parent.find(tag)
    return SubElement(parent, tag, attributes) if found is None else found


def _read(path: Path, key: str) -> Element:
    """Read a file, and give each file that it names its full path."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{key}: {path}: is larger than the limit of {MAX_BYTES:,} bytes")
        text = _expanded(path, key) if path.suffix == ".xacro" else path.read_bytes().strip()
        root = ElementTree.fromstring(text)
    except (OSError, ElementTree.ParseError) as error:
        raise InputError(f"{key}: {path}: {getattr(error, 'strerror', error)}") from None
    for parent in list(root.iter()):
        for part in list(parent):
            if "ros2_control" in part.get("filename", part.tag) and part.tag != "mesh":
                parent.remove(part)  # hbrl plays the controllers itself
            elif missing := _spell_out(part, path.parent) if part.tag == "visual" else []:
                # Gazebo would refuse the whole world.
                print(f"hbrl: {path}: a visual is left out: no {missing[0]}", file=sys.stderr)
                parent.remove(part)
    _spell_out(root, path.parent)
    return root


def _spell_out(root: Element, folder: Path) -> list[str]:
    """Give each file that is named its full path, and return the meshes that were not found."""
    missing = []
    for each in root.iter():
        text = (each.text or "").strip()
        if (each.tag == "uri" or text.endswith(PICTURES)) and (found := locate(text, folder)):
            each.text = str(found.absolute())
        elif each.tag == "mesh":
            reference = each.get("filename") or each.findtext("uri", "")
            if not (found := locate(reference, folder)):
                missing += [] if reference.strip().startswith("http") else [reference]
            elif "filename" in each.attrib:
                each.set("filename", f"file://{found.absolute()}")
    return missing


def _expanded(path: Path, key: str) -> str:
    try:
        return str(xacro.process_file(str(path)).toxml())
    except (xacro.XacroException, ExpatError) as error:
        raise InputError(f"{key}: {path}: {' '.join(str(error).split()):.300}") from None
