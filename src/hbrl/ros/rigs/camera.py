"""The camera robot: a camera's driver, and ros2_control's `diff_drive_controller`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from builtin_interfaces.msg import Time
from geometry_msgs import msg as geometry
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from hbrl.gazebo.trails import TrailsWorld
from hbrl.gazebo.trails_description import camera_corners
from hbrl.ros.bus import Bus
from hbrl.ros.images import pack_image
from hbrl.ros.markers import label, marker, point
from hbrl.ros.node import Node
from hbrl.ros.nodes.camera_robot import CameraRobot
from hbrl.ros.odometry import pack_odometry
from hbrl.ros.rigs.rig import Drivers, Rig
from hbrl.ros.topic import Topic
from hbrl.runs.hardware.camera import CameraHardware
from hbrl.runs.settings import Launch, Settings
from hbrl.runs.trails.judge import Targets
from hbrl.runs.trails.online import TrailsOnline
from hbrl.runs.trails.schedule import ADULT, Period
from hbrl.tasks.trails.camera import RETINA, Camera
from hbrl.tasks.trails.driving import CM, STILL, Place, Reading, TwinWorld, Twist, World
from hbrl.tasks.trails.target import par_rate

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph


class CameraRig(Rig):
    """One differential drive with a camera."""

    axes = ("linear.x", "angular.z")
    backends = ("gazebo", "twin", "hardware")
    binding = ()
    """A policy's actions are in cm and degrees a cycle, whatever a cycle takes."""

    def __init__(self, settings: Settings, online: TrailsOnline) -> None:
        self.life, self.launch = online.life, settings.launch or Launch()
        self.hardware = cast(CameraHardware, settings.wiring())
        self.image = Topic(self.hardware.image, Image)
        self.odometry = Topic(self.hardware.odometry, Odometry)

    def readings(self) -> list[Topic]:
        """Return the camera's images and the odometry."""
        return [self.image, self.odometry]

    def controllers(self) -> list[Topic]:
        """Return the topic of the `diff_drive_controller`."""
        return [Topic(self.hardware.commands, getattr(geometry, self.hardware.command_type))]

    def recorded(self) -> list[Topic]:
        """Leave a real camera's images out, unless they are asked for: they would fill the disk."""
        wanted = self.launch.backend != "hardware" or self.hardware.record_images
        return self.readings() if wanted else [self.odometry]

    def camera(self) -> Camera:
        """Return what reads the retina from this robot's images."""
        simulated = TwinWorld.corners if self.launch.backend == "twin" else camera_corners()
        return Camera(self.hardware.corners or simulated, self.hardware.palette(self.life.floor))

    def robot(self, index: int, name: str, graph: "Graph", bus: Bus) -> CameraRobot:
        """Make the robot's node."""
        return CameraRobot(self, name, graph, bus)

    def drivers(self, world: Node) -> Drivers:
        """Start Gazebo or the twin."""
        return _CameraDrivers(self, world)

    def markers(
        self, observations: Sequence[Sequence[float]], controllers: Sequence[str]
    ) -> list[Marker]:
        """Picture the robot in its macro action's colour, and what its retina sees."""
        ((x, y, heading, *seen),), (name,) = observations, controllers
        body = marker("robot", 0, Marker.CYLINDER, (x, y, 0.1), (0.4, 0.4, 0.2), name)
        retina = marker("retina", 0, Marker.SPHERE_LIST, (0, 0, 0), (0.08, 0.08, 0.08), name)
        for (ahead, left), colour in zip(RETINA * CM, seen, strict=True):
            there = Place(x, y, heading).then(Place(ahead, left, 0.0))
            red, green, blue = (self.life.floor.palette[int(colour)] / 255).tolist()
            retina.points.append(point((there.x, there.y, 0.0)))
            retina.colors.append(ColorRGBA(r=red, g=green, b=blue, a=1.0))
        return [body, retina, label(0, name, (x, y, 0.35))]


class _CameraDrivers(Drivers):
    """It follows the target as the critic does, to show it and to score the episode."""

    def __init__(self, rig: CameraRig, node: Node) -> None:
        self._life = life = rig.life
        self._send_image, self._send_odometry = node.sender(rig.image), node.sender(rig.odometry)
        self._targets, self._twist, self._reached = Targets(life), STILL, 0.0
        self._world: World = (
            TwinWorld(life.constants)
            if rig.launch.backend == "twin"
            else TrailsWorld(life.floor, gui=rig.launch.gui)
        )
        self._period: Period
        self._cycle: int
        self._reading: Reading

    def reset(self, start: int) -> None:
        self._period = period = self._life.schedule[start]
        self._cycle = period.cycle
        if period.cycle == 0:
            self._reading = self._world.reset(Place.of(self._life.twin(period).pose))
            self._twist = STILL

    def step(self, commands: Sequence[Any]) -> None:
        self._reached = 0.0
        if self._period.stage == ADULT:
            self._targets.aim(self._period.trail, self._cycle)
            self._reached = self._targets.reward(self._reading.place, self._cycle)
            self._world.show_target(*self._targets.position)
        self._twist = Twist(commands[0].twist.linear.x, commands[0].twist.angular.z)
        self._reading = self._world.step(self._twist)
        self._cycle += 1

    def publish(self, now: Time) -> None:
        image, place = self._reading
        self._send_image(pack_image(image, Header(stamp=now, frame_id="camera")))
        self._send_odometry(pack_odometry(place, self._twist, now))

    def score(self, tick: int) -> float:
        par = par_rate(self._life.floor.lengths[self._period.trail])
        return self._reached / (par * self._life.schedule.ticks)

    def close(self) -> None:
        self._world.close()
