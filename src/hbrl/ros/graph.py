"""The nodes and topics of a run: the one description that both front doors start."""

import zlib
from collections.abc import Callable
from functools import partial

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TwistStamped
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, Float64MultiArray, String, UInt64
from visualization_msgs.msg import MarkerArray

from hbrl.core.errors import InputError, unknown
from hbrl.ros.bus import Bus
from hbrl.ros.mode import LOADED
from hbrl.ros.node import Node
from hbrl.ros.nodes.arbiter import Arbiter
from hbrl.ros.nodes.critic import Critic
from hbrl.ros.nodes.learner import Learner
from hbrl.ros.nodes.recorder import Recorder
from hbrl.ros.nodes.supervisor import Supervisor
from hbrl.ros.nodes.world import World
from hbrl.ros.paces.lock_step import LockStep
from hbrl.ros.paces.pace import Pace
from hbrl.ros.paces.wall_clock import WallClock
from hbrl.ros.rigs import rig_for
from hbrl.ros.topic import Rows, Topic
from hbrl.runs.families import start_training
from hbrl.runs.folder import RunFolder
from hbrl.runs.settings import Launch, Settings


class Graph:
    """A run over ROS.

    Attributes:
        nodes: How to make each node, by its name.
        started: The nodes that this launch starts. The others may run elsewhere.
        followers: The nodes that no command waits for, and the topics that tell how far they are.
    """

    folder: RunFolder
    """Given once the run is sure to start."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.launch = settings, settings.launch or Launch()
        self.namespace = "/" + self.launch.namespace.strip("/")
        self.online = online = start_training(settings).online()
        self.pace: Pace = WallClock() if settings.on_hardware else LockStep()
        self.hardware = settings.wiring()
        self.digest = zlib.crc32(repr(settings.constants).encode())
        self.rig = rig_for(settings.task)(settings, online)
        self.robots = robots = [f"robot_{index}" for index in range(online.robots)]
        learners = {f"{name.removesuffix('s')}_learner": name for name in online.learners}
        self.learners = list(learners)

        self.nodes: dict[str, Callable[[str, Graph, Bus], Node]] = {
            **({"world": World} if self.pace.simulated else {}),
            **{name: partial(self.rig.robot, index) for index, name in enumerate(robots)},
            "arbiter": Arbiter,
            "critic": Critic,
            **{name: partial(Learner, learns) for name, learns in learners.items()},
            "supervisor": Supervisor,
            "recorder": Recorder,
        }
        for name in self.launch.nodes or ():
            if name not in self.nodes:
                raise InputError(f"nodes: {unknown('node', name, self.nodes)}")
        self.started = [name for name in self.nodes if name in (self.launch.nodes or self.nodes)]

        command = TwistStamped if self.rig.axes else Float64MultiArray
        self.clock = Topic("clock", Clock)
        self.sensors = [Topic(f"{robot}/sensors", Float64MultiArray) for robot in robots]
        self.cmd_vel = [Topic(f"{robot}/cmd_vel", command) for robot in robots]
        self.observations = Topic("observations", Float64MultiArray, lossless=True)
        self.decisions = Topic("decisions", Float64MultiArray, lossless=True)
        self.reward = Topic("reward", Float64MultiArray, lossless=True)
        self.run_settings = Topic("settings", String, latched=True)
        self.performance = Topic("performance", String, latched=True)
        self.policy = {name: Topic(f"policy/{name}", String, True) for name in online.learners}
        self.learned = {name: Topic(f"learned/{name}", String, True) for name in online.learners}
        self.loaded = Topic(f"policy/{LOADED}", String, latched=True)
        self.episodes = Topic("episodes", String, latched=True)
        self.followers = {
            name: Topic(f"{name}/progress", UInt64, latched=True)
            for name in (*learners, "recorder")
        }

        self.status = {name: Topic(f"{name}/status", String, depth=10) for name in self.nodes}
        self.mode = Topic("mode", String, latched=True)
        self.orders = Topic("orders", String, latched=True)
        self.jog = [Topic(f"{robot}/jog", command) for robot in robots]
        self.latency = [Topic(f"{robot}/latency", Float64MultiArray) for robot in robots]
        self.emergency_stop = Topic(self.hardware.emergency_stop, Bool)
        self.diagnostics = Topic("/diagnostics", DiagnosticArray)
        self.markers = Topic("markers", MarkerArray)

        # The team's rows are led by the episode and the tick, and decisions also by the versions.
        # A real robot's sensors are led by the time of their reading.
        self.sensor_rows = Rows(1, online.observation_fields, 0 if self.pace.simulated else 1)
        self.observation_rows = Rows(online.robots, online.observation_fields, 2)
        self.decision_rows = Rows(online.robots, online.decision_fields, 2 + len(learners))
        self.reward_rows = Rows(online.robots, ["reward"], 2)

    def recorded(self) -> list[Topic]:
        """Return the topics that go into the bag."""
        safety = [self.emergency_stop, self.orders, self.diagnostics, *self.jog, *self.latency]
        return [
            *([self.clock] if self.pace.simulated else safety),
            *self.rig.recorded(),
            *self.rig.controllers(),
            *self.sensors,
            self.observations,
            self.decisions,
            *self.cmd_vel,
            self.reward,
            self.run_settings,
            self.performance,
            self.episodes,
            self.loaded,
            *self.policy.values(),
            *self.learned.values(),
        ]

    def nanoseconds(self, episode: int, tick: int) -> int:
        """Return the simulated time, which runs on across episodes."""
        return self.online.step(episode, tick) * round(self.online.dt * 1e9)
