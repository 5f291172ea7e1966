"""A user's model and world, made into one description that steps in lock-step.

Their files are never changed. In memory, the model is included in the world, each file that they
name gets its full path, and the world gets the systems that the model's sensors need.
"""

import math
import sys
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
USUAL_STEP = 0.001
"""Gazebo's physics step in seconds, where a world names none."""


class UserFiles:
    """A model and a world, of which either may be left out.

    Args:
        model: An SDF, URDF or xacro file, or a model's folder.
        world: An SDF or xacro file.
        dt: A tick's length in seconds. The physics step is shortened until it divides that.

    Attributes:
        description: What Gazebo's server loads.
        model_name: The model's name in the world, or nothing if there is no model.
        poses: Each model's x, y, z and yaw at the start, by its name.
        steps: The physics steps in a tick.
        step_ns: The length of each, in nanoseconds.
        renders: Whether any sensor needs the renderer.
        wheel_odometry: The topics on which drive plugins publish their dead reckoning.
    """

    def __init__(self, model: str | Path | None, world: str | Path | None, dt: float) -> None:
        root = _read(Path(world or share_folder() / "worlds/empty.sdf"), "world")
        if (found := root.find("world")) is None:
            raise InputError(f"world: {world}: has no <world>; give a robot's own file as model")
        self._world, self.description = found, Description(root, {})
        self.model_name, self.wheel_odometry = "", set[str]()
        placed = (each for each in found if each.tag in ("model", "include"))
        self.poses = {_name_of(each): _pose_of(each) for each in placed}
        if model:
            self._include(Path(model))
        parts = [root, *self.description.models.values(), *_included(root, set())]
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

    def _include(self, path: Path) -> None:
        root = _read(path / "model.sdf" if path.is_dir() else path, "model")
        model = root if root.tag == "robot" else root.find("model")
        if model is None or not (name := model.get("name")):
            raise InputError(f"model: {path}: has no <model> or <robot> with a name")
        self.model_name = name
        for parent in list(root.iter()):  # hbrl plays the controllers itself
            parent[:] = [x for x in parent if "ros2_control" not in x.get("filename", x.tag)]
        for plugin in root.iter("plugin"):
            if plugin.get("name", "").endswith(("Drive", "Steering")):
                topic = plugin.findtext("odom_topic") or f"model/{name}/odometry"
                self.wheel_odometry.add("/" + topic.strip().lstrip("/"))
        if name not in self.poses:  # The world may hold it already.
            self.poses[name], self.description.models["robot"] = _pose_of(model), root
            SubElement(SubElement(self._world, "include"), "uri").text = "model://robot"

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


def _name_of(model: Element) -> str:
    return model.get("name") or model.findtext("name") or Path(model.findtext("uri", "")).name


def _pose_of(model: Element) -> tuple[float, float, float, float]:
    x, y, z, *_, yaw = map(float, (model.findtext("pose") or "").split() or ["0"] * 6)
    degrees = model.find("pose[@degrees='true']") is not None
    return x, y, z, math.radians(yaw) if degrees else yaw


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
            if missing := _spell_out(part, path.parent) if part.tag == "visual" else []:
                # Gazebo would refuse the whole world.
                print(f"hbrl: {path}: a visual is left out: no {missing[0]}", file=sys.stderr)
                parent.remove(part)
    _spell_out(root, path.parent)
    return root


def _spell_out(root: Element, folder: Path) -> list[str]:
    """Give each file that is named its full path, and return the meshes that were not found."""
    missing = []
    for each in root.iter():
        if each.tag == "uri" and (found := locate(each.text or "", folder)):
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


def _included(root: Element, seen: set[Path]) -> list[Element]:
    """Read the models that a world includes from this computer, to find their sensors."""
    found = []
    for uri in root.iterfind(".//include/uri"):
        path = Path(uri.text or "")
        path = path / "model.sdf" if path.is_dir() else path
        if path.is_file() and path not in seen:
            seen.add(path)
            found += [model := _read(path, "world"), *_included(model, seen)]
    return found
