"""The nodes and topics of a run: the one description that both front doors start."""

import zlib
from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TwistStamped
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, Float64MultiArray, String, UInt64
from visualization_msgs.msg import MarkerArray

from hbrl.core.errors import InputError, unknown
from hbrl.ros.bus import Bus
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
from hbrl.runs import topics
from hbrl.runs.families import start_training
from hbrl.runs.folder import RunFolder
from hbrl.runs.settings import Launch, Settings

GRAPHS = {"mux": "hbrl.ros.mux_graph:MuxGraph"}
"""The tasks whose nodes differ from the usual ones."""


class Graph:
    """A run over ROS.

    Attributes:
        nodes: How to make each node, by its name.
        started: The nodes that this launch starts. The others may run elsewhere.
        followers: The nodes that no command waits for, and the topics that tell how far they are.
    """

    folder: RunFolder
    """Given once the run is sure to start."""
    guest = False
    """Whether it joins a graph that is someone else's, where any plain name may be taken."""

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
            **self.control_nodes(),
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
        own = topics.OWN
        public = own if self.guest else ""
        self.observations = Topic(public + topics.OBSERVATIONS, Float64MultiArray, lossless=True)
        self.decisions = Topic(public + topics.DECISIONS, Float64MultiArray, lossless=True)
        self.reward = Topic(public + topics.REWARD, Float64MultiArray, lossless=True)
        self.run_settings = Topic(public + topics.SETTINGS, String, latched=True)
        self.performance = Topic(public + topics.PERFORMANCE, String, latched=True)
        self.policy = {x: Topic(public + topics.POLICY + x, String, True) for x in online.learners}
        self.learned = {
            x: Topic(public + topics.LEARNED + x, String, True) for x in online.learners
        }
        self.loaded = Topic(public + topics.POLICY + topics.LOADED, String, latched=True)
        self.episodes = Topic(public + "episodes", String, latched=True)
        self.followers = {
            name: Topic(f"{own}{name}/progress", UInt64, latched=True)
            for name in (*learners, "recorder")
        }

        self.status = {name: Topic(f"{own}{name}/status", String, depth=10) for name in self.nodes}
        self.mode = Topic(own + "mode", String, latched=True)
        self.orders = Topic(own + "orders", String, latched=True)
        self.jog = [Topic(f"{robot}/jog", command) for robot in robots]
        self.latency = [Topic(robot + topics.LATENCY, Float64MultiArray) for robot in robots]
        stop = self.hardware.emergency_stop
        self.emergency_stop = Topic(stop, Bool) if stop else None
        self.diagnostics = Topic(topics.DIAGNOSTICS, DiagnosticArray)
        self.markers = Topic(public + "markers", MarkerArray)

        # The team's rows are led by the episode and the tick, and decisions also by the versions.
        # A real robot's sensors are led by the time of their reading.
        self.sensor_rows = Rows(1, online.observation_fields, 0 if self.pace.simulated else 1)
        self.observation_rows = Rows(online.robots, online.observation_fields, 2)
        self.decision_rows = Rows(online.robots, online.decision_fields, 2 + len(learners))
        self.reward_rows = Rows(online.robots, ["reward"], 2)

    def control_nodes(self) -> dict[str, Callable[[str, "Graph", Bus], Node]]:
        """Return the nodes that act, and that judge the acts."""
        return {
            **({"world": World} if self.pace.simulated else {}),
            **{name: partial(self.rig.robot, index) for index, name in enumerate(self.robots)},
            "arbiter": Arbiter,
            "critic": Critic,
        }

    def node_name(self, node: str) -> str:
        """Return the name that ROS knows one of `nodes` by, such as `hbrl_recorder` in a guest."""
        return f"hbrl_{node}" if self.guest and node != self.pace.last else node

    def service_names(self, service: str) -> list[str]:
        """Return the names under which the supervisor offers a service, such as `pause`.

        `hbrl call` uses the first, so it never reaches another program's `reset` or `pause`.
        """
        return [topics.OWN + service, *([] if self.guest else [service])]

    def recorded(self) -> list[Topic]:
        """Return the topics that go into the bag."""
        stop = [self.emergency_stop] if self.emergency_stop else []
        safety = [*stop, self.orders, self.diagnostics, *self.jog, *self.latency]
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

    def accounts(self) -> list[Topic]:
        """Return the topics that only tell of the run, so a bag may play them by their names."""
        results = [self.reward, self.episodes, self.performance, *self.latency, self.diagnostics]
        return [self.run_settings, self.observations, self.decisions, *results]

    def nanoseconds(self, episode: int, tick: int) -> int:
        """Return the simulated time, which runs on across episodes."""
        return self.online.step(episode, tick) * round(self.online.dt * 1e9)


def graph_for(settings: Settings) -> Graph:
    """Make a run's graph."""
    kind: type[Graph] = resolve_name(GRAPHS[settings.task]) if settings.task in GRAPHS else Graph
    return kind(settings)
