"""Any model in Gazebo, with its own plugins and sensors, stepped a tick at a time."""

import cmath
import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from hbrl.core.errors import InputError, unknown
from hbrl.core.robot import Readings, Robot, World, full_type
from hbrl.core.task import Task
from hbrl.gazebo import bridge
from hbrl.gazebo.bindings import bindings
from hbrl.gazebo.server import Server, variables
from hbrl.gazebo.user_files import UserFiles
from hbrl.gazebo.window import Window, prepare_for_window

BRAKING = 2.0
"""The most seconds that a base is given to come to rest before it is moved to a start."""
AT_REST = 1e-5
"""The metres and radians that a resting base may still move in a tick."""
STRAYED = 1e-3
"""The metres and radians by which a robot must have left its place to count as a base."""
JOINT_STATE = "sensor_msgs/msg/JointState"


class ModelWorld(World):
    """Plays ros2_control for the joints, and ros_gz_bridge for every other topic.

    Args:
        robot: Names the files, the topics and the joints.
        task: Gives the tick's length, and the constants for the robot's `place`.
        gui: Whether to open Gazebo's window on the world.
    """

    def __init__(self, robot: Robot, task: Task, gui: bool) -> None:
        self._robot, self._c, self.dt = robot, task.record, task.constants.dt
        files = UserFiles(robot.model, robot.world, self.dt, [x.name for x in robot.joints])
        self._steps, self._step_ns, self._first = files.steps, files.step_ns, files.poses
        self._joint_topics = [x for x, y in robot.readings.items() if full_type(y) == JOINT_STATE]
        self._sensors = [
            bridge.Sensor(name, kind, robot.gazebo_topics.get(name))
            for name, kind in robot.readings.items()
            if name not in self._joint_topics
        ]
        self._name = files.model_name
        if gui:
            prepare_for_window(files.description)
        with ExitStack() as stack:
            home = stack.enter_context(TemporaryDirectory(prefix="hbrl-"))
            self._server = server = stack.enter_context(closing(Server(files.description)))
            # Any step may have the renderer's thread make a sensor, which reads these variables.
            # With no display it renders through EGL, and so the same on a desktop as on a server.
            with variables({**server.environment, "HOME": home, "DISPLAY": ""}):
                self._find_entities()
                self._loaded_at, self._is_base = self._place_of_robot(), False
                self._connect(stack, files.renders)
            self._drifting = [x for x in self._sensors if x.source in files.wheel_odometry]
            self._origins: dict[str, tuple[complex, float]] = {}
            if gui:
                stack.enter_context(closing(Window(server))).wait_until_open()
            self._stack = stack.pop_all()

    def reset(self, start: tuple[Any, Any]) -> None:
        """Put the robot, and whatever its `place` names, at rest where a start state has them."""
        places: dict[str, Any] = {
            joint.name: joint.for_driver(min(max(0.0, joint.travel[0]), joint.travel[1]))
            for joint in self._robot.joints
        }
        # A base may also be driven by its wheels' joints, which shows only once it has moved.
        self._is_base |= math.dist(self._loaded_at, self._place_of_robot()) > STRAYED
        self._is_base |= any(self._actuators)
        if self._is_base and self._name:
            places[self._name] = self._first[self._name]
        if self._robot.place:
            places |= self._for_drivers(self._robot.place(start[0], self._c))
        ecm, holding = self._server.ecm, []
        self._brake()
        for name, place in places.items():
            if np.ndim(place):
                self._move(name, place)
            else:
                joint = self._joint(name, "place")
                holding += [partial(joint.reset_position, ecm, [float(place)])]
                holding += [partial(joint.reset_velocity, ecm, [0.0])]
        self._brake()
        # Every sensor must see the new place, and be in the same phase at each start.
        period = max([sensor.period // self._step_ns for sensor in self._sensors] + [self._steps])
        self._server.advance(2 * period - self._server.steps % period, holding)
        self._find_origins(places.get(self._name, (0, 0, 0)))

    def step(self, commands: Sequence[Sequence[float]]) -> None:
        """Hold the commands for one tick. A position is reached at the tick's end, if it can be."""
        ecm, calls = self._server.ecm, list[Callable[[], object]]()
        for topic, actuator, command in zip(
            self._robot.commands, self._actuators, commands, strict=True
        ):
            if not math.isfinite(sum(command)):
                raise InputError(f"the command {list(command)} should be finite")
            if actuator:
                actuator.send(command)
            for declared, value in zip(topic.joints, command, strict=False):
                joint, speed = self._joints[declared.name], declared.sign * value
                if topic.holds_still:
                    speed = (declared.for_driver(value) - joint.position(ecm)[0]) / self.dt
                calls.append(partial(joint.set_velocity, ecm, [speed]))
        self._server.advance(self._steps, calls)

    def read(self, readings: Readings) -> None:
        """Fill in the joints from the physics, and each other topic from its sensor or plugin."""
        ecm, own = self._server.ecm, [(x, self._joints[x.name]) for x in self._robot.joints]
        readings.positions = [each.from_driver(joint.position(ecm)[0]) for each, joint in own]
        readings.velocities = [each.sign * joint.velocity(ecm)[0] for each, joint in own]
        for message in (readings[topic] for topic in self._joint_topics):
            message.name = list(self._joints)
            message.position = [joint.position(ecm)[0] for joint in self._joints.values()]
            message.velocity = [joint.velocity(ecm)[0] for joint in self._joints.values()]
        for sensor in self._sensors:
            sensor.fill(readings[sensor.name], self._server.steps * self._step_ns)
        for name, (shift, turn) in self._origins.items():
            pose = readings[name].pose.pose
            place, heading = _planar(pose)
            place, heading = shift + place * cmath.rect(1, turn), heading + turn
            pose.position.x, pose.position.y = place.real, place.imag
            pose.orientation.z, pose.orientation.w = math.sin(heading / 2), math.cos(heading / 2)

    def close(self) -> None:
        """Close the window and free the world."""
        self._stack.close()

    def _find_entities(self) -> None:
        """Find the models, and the joints that have one axis. The robot's hide others' names."""
        sim, ecm = bindings().sim, self._server.ecm
        models = map(sim.Model, sim.World(sim.world_entity(ecm)).models(ecm))
        self._models = {model.name(ecm): model for model in models}
        self._bodies = {x: sim.Link(y.canonical_link(ecm)) for x, y in self._models.items()}
        names = sorted(self._models, key=lambda name: name == self._name)
        joints = [sim.Joint(x) for name in names for x in self._models[name].joints(ecm)]
        for joint in joints:
            joint.enable_position_check(ecm, True)
            joint.enable_velocity_check(ecm, True)
        self._server.advance(1)
        self._joints = {x.name(ecm): x for x in joints if len(x.position(ecm) or ()) == 1}
        for joint in self._robot.joints:
            self._joint(joint.name, "command")

    def _connect(self, stack: ExitStack, renders: bool) -> None:
        node = bindings().transport.Node()
        stack.callback(lambda: [node.unsubscribe(x.source) for x in self._sensors if x.source])
        # The server must go first. Else the renderer could be left to free a callback, for which
        # it needs the GIL, while this thread holds the GIL and waits for it to end.
        stack.callback(self._server.close)
        self._actuators: list[bridge.Actuator | None] = []
        for command in self._robot.commands:
            ending = command.topic.rpartition("/")[2]
            names = [command.topic, *(f"/model/{x}/{ending}" for x in self._models), ending]
            named = self._robot.gazebo_topics.get(command.topic)
            names = [named] if named else list(dict.fromkeys(names))
            self._actuators.append(
                None if command.joints else bridge.Actuator(node, command, names)
            )
        bridge.connect(node, self._sensors, partial(self._server.advance, self._steps), renders)

    def _joint(self, name: str, where: str) -> Any:
        if name not in self._joints:
            raise InputError(f"{where}: the model has an {unknown('joint', name, self._joints)}")
        return self._joints[name]

    def _for_drivers(self, places: Mapping[str, Any]) -> dict[str, Any]:
        if not isinstance(places, Mapping) or any(
            np.shape(each) not in ((), (3,), (4,)) for each in places.values()
        ):
            raise InputError(
                "place: should return, by name, a position, (x, y, yaw) or (x, y, z, yaw),"
                f" not {places!r:.80}"
            )
        declared = {joint.name: joint.for_driver for joint in self._robot.joints}
        places = {self._name or x if x == "robot" else x: place for x, place in places.items()}
        return {x: declared[x](place) if x in declared else place for x, place in places.items()}

    def _poses(self) -> list[float]:
        poses = filter(None, (body.world_pose(self._server.ecm) for body in self._bodies.values()))
        return [x for pose in poses for x in (pose.x(), pose.y(), pose.z(), pose.yaw())]

    def _place_of_robot(self) -> list[float]:
        """Return the x, y and yaw of its first link, or nothing if it is not known."""
        body = self._bodies.get(self._name)
        pose = body and body.world_pose(self._server.ecm)
        return [pose.x(), pose.y(), pose.yaw()] if pose else []

    def _move(self, model: str, place: Sequence[float]) -> None:
        if model not in self._models:
            raise InputError(f"place: the world has an {unknown('model', model, self._models)}")
        x, y, *height, yaw = map(float, place)
        pose = bindings().math.Pose3d(
            x, y, *height or self._first.get(model, [0.0] * 4)[2:3], 0, 0, yaw
        )
        self._models[model].set_world_pose_cmd(self._server.ecm, pose)

    def _brake(self) -> None:
        """Bring a base to rest: before it is moved, which keeps its speed, and once it has been."""
        for actuator, command in zip(self._actuators, self._robot.commands, strict=True):
            if actuator:
                actuator.send([0.0] * len(command.limits))
        joints = (self._joints[each.name] for each in self._robot.joints)
        halting = [partial(joint.set_velocity, self._server.ecm, [0.0]) for joint in joints]
        for _ in range(math.ceil(BRAKING / self.dt) * self._is_base):
            before = self._poses()
            self._server.advance(self._steps, halting)
            if math.dist(before, self._poses()) < AT_REST:
                break

    def _find_origins(self, start: Sequence[float]) -> None:
        """Have wheel odometry read the robot's start, which it has not driven to."""
        for sensor in self._drifting:
            sensor.wait(self._server.steps * self._step_ns)
            (place, heading), (x, y, *_, yaw) = _planar(sensor.latest.pose), start
            turn = yaw - heading
            self._origins[sensor.name] = complex(x, y) - place * cmath.rect(1, turn), turn


def _planar(pose: Any) -> tuple[complex, float]:
    """Return the place and the heading of a level pose, of ROS or of Gazebo."""
    turn = pose.orientation
    return complex(pose.position.x, pose.position.y), 2 * math.atan2(turn.z, turn.w)
