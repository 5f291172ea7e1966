"""The nodes and topics of a run: the one description that both front doors start.

A graph only describes. It names each node's class, which a process imports if it runs that node.
"""

import math
import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import OccupancyGrid
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Bool, Float64, Float64MultiArray, String, UInt8MultiArray, UInt64
from visualization_msgs.msg import MarkerArray

from hbrl.bags import topics
from hbrl.core.errors import InputError, unknown
from hbrl.registry import part_of
from hbrl.ros.robot_topics import RobotTopics, map_message, occasional_topics, reading_topics
from hbrl.ros.transport.blocks import BLOCKS_KEPT
from hbrl.ros.transport.topic import Rows, Topic
from hbrl.runs.families import start_method
from hbrl.runs.folder import RunFolder
from hbrl.runs.online import Online, RobotOnline
from hbrl.runs.settings import Launch, Settings

NODES = "hbrl.ros.nodes."


class RunTopics:
    """The topics that every run has, whatever it controls.

    Args:
        online: The run.
        nodes: The names of its nodes.
        robots: Those of them that are robots.
        prefix: Comes before the names that users read, where plain ones may be taken.
        stop: The emergency stop's topic, if there is one.
    """

    def __init__(
        self, online: Online, nodes: list[str], robots: Sequence[str], prefix: str, stop: str | None
    ) -> None:
        own, learners = topics.OWN, online.learners
        self.observations = Topic(prefix + topics.OBSERVATIONS, Float64MultiArray, lossless=True)
        self.decisions = Topic(prefix + topics.DECISIONS, Float64MultiArray, lossless=True)
        self.reward = Topic(prefix + topics.REWARD, Float64MultiArray, lossless=True)
        self.settings = Topic(prefix + topics.SETTINGS, String, latched=True)
        self.performance = Topic(prefix + topics.PERFORMANCE, String, latched=True)
        self.episodes = Topic(prefix + "episodes", String, latched=True)
        self.policy = {x: Topic(prefix + topics.POLICY + x, String, latched=True) for x in learners}
        self.learned = {x: Topic(prefix + topics.LEARNED + x, String, True) for x in learners}
        self.loaded = Topic(prefix + topics.POLICY + topics.LOADED, String, latched=True)
        self.markers = Topic(prefix + "markers", MarkerArray)
        self.map = Topic(topics.MAP, OccupancyGrid, latched=True)
        self.status = {name: Topic(f"{own}{name}/status", String, depth=10) for name in nodes}
        self.progress = {name: Topic(f"{own}{name}/progress", UInt64, True) for name in nodes}
        self.mode = Topic(own + "mode", String, latched=True)
        self.orders = Topic(own + "orders", String, latched=True)
        self.tuning = Topic(own + "tuning", String, latched=True)
        self.plain_rewards = [Topic(f"{x}/{topics.REWARD}", Float64, depth=100) for x in robots]
        self.plain_controllers = [Topic(f"{x}/controller", String, depth=100) for x in robots]
        self.clock = Topic("clock", Clock)
        self.diagnostics = Topic(topics.DIAGNOSTICS, DiagnosticArray)
        self.emergency_stop = Topic(stop, Bool) if stop else None
        # Rows are led by the episode and the tick, and decisions also by the learners' versions.
        self.observation_rows = Rows(online.robots, online.observation_fields, 2)
        self.decision_rows = Rows(online.robots, online.decision_fields, 2 + len(learners))
        self.reward_rows = Rows(online.robots, ["reward"], 2)


class Graph(ABC):
    """A run over ROS: the nodes that act, and beside them learners, a supervisor and a recorder.

    Attributes:
        folder: Is given once the run is sure to start.
        lock_step: Whether a world node takes each step once its commands have come. Otherwise the
            run goes by the wall clock, and waits for nobody.
        guest: Whether it joins a graph that is someone else's, where any plain name may be taken.
        last: The node that knows when the run is over.
        robots: The nodes that hold a robot's state, and take orders such as `enable`.
        learners: The part of the policy that each learner's node learns, by the node's name.
        nodes: Where each node's class is, as `module:name`, by the node's name.
        started: The nodes that this launch starts. The others may run elsewhere.
    """

    folder: RunFolder
    guest = False
    last: str
    robots: tuple[str, ...] = ()

    def __init__(self, settings: Settings, online: Online) -> None:
        self.settings, self.online, self.launch = settings, online, settings.launch or Launch()
        self.namespace = "/" + self.launch.namespace.strip("/")
        self.lock_step, self.hardware = not settings.on_hardware, settings.wiring()
        self.learners = {f"{name.removesuffix('s')}_learner": name for name in online.learners}
        self.nodes = {
            **self.control_nodes(),
            **dict.fromkeys(self.learners, NODES + "learner:LearnerNode"),
            "supervisor": NODES + "supervisor:Supervisor",
            "recorder": NODES + "recorder:Recorder",
        }
        for name in self.launch.nodes or ():
            if name not in self.nodes:
                raise InputError(f"nodes: {unknown('node', name, self.nodes)}")
        self.started = [name for name in self.nodes if name in (self.launch.nodes or self.nodes)]
        prefix, stop = topics.OWN * self.guest, self.hardware.emergency_stop
        self.topics = RunTopics(online, list(self.nodes), self.robots, prefix, stop)

    @abstractmethod
    def control_nodes(self) -> dict[str, str]:
        """Return the nodes that act, and that judge the acts."""

    @abstractmethod
    def expendable(self) -> list[str]:
        """Return the nodes whose death does not end the run."""

    @abstractmethod
    def stop_commands(self) -> dict[str, tuple[Topic, Any]]:
        """Return each real controller's topic and the message that stops it, by its node's name.

        Other processes send that message if the node dies.
        """

    @abstractmethod
    def recorded(self) -> list[Topic]:
        """Return the topics that go into the bag."""

    def accounts(self) -> list[Topic]:
        """Return the topics that only tell of the run, so a bag may play them by their names."""
        run = self.topics
        results = [run.reward, run.episodes, run.performance, run.diagnostics]
        results += [*run.plain_rewards, *run.plain_controllers]
        return [run.settings, run.observations, run.decisions, *results]

    def blocks(self) -> dict[Topic, Topic]:
        """Return the topic of blocks in which a topic reaches patient nodes in other processes."""
        return {}

    def map(self) -> OccupancyGrid | None:
        """Return the map on which the run takes place, if it has one."""
        return None

    def frame(self) -> str:
        """Return the frame that its markers are in."""
        return "world"

    def binding(self) -> list[str]:
        """Return the constants that a policy must have been trained with, to run on hardware."""
        return []

    def node_name(self, node: str) -> str:
        """Return the name that ROS knows one of `nodes` by, such as `hbrl_recorder` in a guest."""
        return f"hbrl_{node}" if self.guest and node != self.last else node

    def service_names(self, service: str) -> list[str]:
        """Return the names under which the supervisor offers a service, such as `pause`.

        `hbrl call` uses the first, so it never reaches another program's `reset` or `pause`.
        """
        return [topics.OWN + service, *([] if self.guest else [service])]


class RobotGraph(Graph):
    """A node for each robot, an arbiter and a critic; and in a simulation, the world.

    Attributes:
        readings: The topics of the drivers, which all robots share.
        occasional: Those that real robots read too, and that may be silent.
        robot_topics: Each robot's own.
        digest: Of the constants, which must be the same on every computer.
    """

    online: RobotOnline

    def __init__(self, settings: Settings, online: RobotOnline) -> None:
        self.robots = tuple(f"robot_{index}" for index in range(online.robots))
        super().__init__(settings, online)
        self.last = "recorder" if self.lock_step else "arbiter"
        self.digest = zlib.crc32(repr(settings.constants).encode())
        self.readings = reading_topics(online.robot, compressed=self.hardware.compressed_images)
        self.occasional = [] if self.lock_step else occasional_topics(online.robot)
        self.robot_topics = [
            RobotTopics(name, online, command, stamped=not self.lock_step)
            for name, command in zip(self.robots, online.robot.commands, strict=True)
        ]
        if self.launch.backend == "gazebo" and not online.robot.in_gazebo:
            raise InputError("backend: Gazebo needs the robot's model; name one with model:=")
        for each in () if self.lock_step else online.robot.commands:
            if any(math.isinf(limits.speed) for limits in each.limits):
                raise InputError(f"{each.topic}: a real robot needs a limit on each speed")
        if self.hardware.reward_topic in (topics.REWARD, f"/{topics.REWARD}"):
            raise InputError("reward_topic: the critic itself publishes reward; name another")

    def control_nodes(self) -> dict[str, str]:
        """Return the nodes that act, and that judge the acts."""
        if self.lock_step:
            robots = dict.fromkeys(self.robots, "robot:SimulatedRobot")
            nodes = {"world": "world:WorldNode", **robots, "arbiter": "arbiter:LockStepArbiter"}
        else:
            robots = dict.fromkeys(self.robots, "real_robot:RealRobot")
            nodes = {**robots, "arbiter": "timed_arbiter:TimedArbiter"}
        return {name: NODES + each for name, each in (nodes | {"critic": "critic:Critic"}).items()}

    def expendable(self) -> list[str]:
        """Return, on hardware, all that only learn or record. In lock-step each is waited for."""
        return [] if self.lock_step else ["critic", *self.learners, "recorder"]

    def stop_commands(self) -> dict[str, tuple[Topic, Any]]:
        """Return zeros for each controller that would go on with its last speed."""
        if self.lock_step or self.launch.shadow:
            return {}
        return {
            name: (each.controller, each.for_controller([0.0] * len(each.command.limits), 0))
            for name, each in zip(self.robots, self.robot_topics, strict=True)
            if not each.command.holds_still
        }

    def recorded(self) -> list[Topic]:
        """Return the topics that go into the bag."""
        run, robots, left_out = self.topics, self.robot_topics, self.online.robot.unrecorded
        safety = [*filter(None, [run.emergency_stop]), run.orders, run.diagnostics]
        safety += [*(each.jog for each in robots), *(each.latency for each in robots)]
        return [
            *([run.clock] if self.lock_step else safety),
            *(
                topic
                for topic in self.readings + self.occasional
                if (topic.image or topic.name) not in left_out
            ),
            *([run.map] if self.online.robot.map else []),
            *(each.controller for each in robots),
            *(each.sensors for each in robots),
            *(run.observations, run.decisions),
            *(each.cmd_vel for each in robots),
            *(run.reward, run.settings, run.performance, run.episodes, run.loaded),
            *run.policy.values(),
            *run.learned.values(),
        ]

    def accounts(self) -> list[Topic]:
        """Add each robot's latencies."""
        return [*super().accounts(), *(each.latency for each in self.robot_topics)]

    def blocks(self) -> dict[Topic, Topic]:
        """In lock-step, give each node's topics of every tick its own, if this launch starts it."""
        run, started = self.topics, self.started
        if not self.lock_step or {"critic", "recorder", *self.learners}.isdisjoint(started):
            return {}
        commands = [each.cmd_vel for each in self.robot_topics]
        sent = {
            "world": [run.clock, *(x for x in self.readings if "Image" not in x.kind.__name__)],
            "arbiter": [run.observations, run.decisions, *commands],
            # Only an arbiter's block has the critic send its own at once.
            "critic": [run.reward] * ("arbiter" in started),
        }
        for name, each in zip(self.robots, self.robot_topics, strict=True):
            sent[name] = [each.sensors, each.controller]
        return {
            topic: Topic(f"{topics.OWN}{node}/blocks", UInt8MultiArray, depth=BLOCKS_KEPT)
            for node in sent.keys() & started
            for topic in sent[node]
            if not topic.name.startswith("~")
        }

    def map(self) -> OccupancyGrid | None:
        """Return the robot's."""
        return map_message(known) if (known := self.online.robot.map) else None

    def frame(self) -> str:
        """Return the map's, if there is one, so that RViz shows both with no transform."""
        return "map" if self.online.robot.map else "world"

    def binding(self) -> list[str]:
        """Return those that the robot names."""
        return list(self.online.robot.binding)

    def nanoseconds(self, episode: int, tick: int) -> int:
        """Return the simulated time, which runs on across episodes."""
        return self.online.step(episode, tick) * round(self.online.dt * 1e9)


def graph_for(settings: Settings) -> Graph:
    """Make a run's graph."""
    kind: Any = part_of(settings.task, "graph") or RobotGraph
    graph: Graph = kind(settings, start_method(settings).online())
    return graph
