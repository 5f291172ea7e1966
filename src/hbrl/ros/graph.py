"""The nodes and topics of a run: the one description that both front doors start."""

from collections.abc import Callable
from functools import partial

from geometry_msgs.msg import TwistStamped
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Float64MultiArray, String, UInt64

from hbrl.ros.bus import Bus
from hbrl.ros.node import Node
from hbrl.ros.nodes.arbiter import Arbiter
from hbrl.ros.nodes.critic import Critic
from hbrl.ros.nodes.learner import Learner
from hbrl.ros.nodes.recorder import Recorder
from hbrl.ros.nodes.world import World
from hbrl.ros.rigs import rig_for
from hbrl.ros.topic import Rows, Topic
from hbrl.runs.families import start_training
from hbrl.runs.folder import RunFolder
from hbrl.runs.settings import Launch, Settings


class Graph:
    """A run over ROS.

    Attributes:
        nodes: How to make each node, by its name.
        followers: The nodes that no command waits for, and the topics that tell how far they are.
    """

    folder: RunFolder
    """Given once the run is sure to start."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.launch = settings, settings.launch or Launch()
        self.namespace = "/" + self.launch.namespace.strip("/")
        self.online = online = start_training(settings).online()
        self.rig = rig_for(settings.task)(settings, online)
        robots = [f"robot_{index}" for index in range(online.robots)]
        learners = {f"{name.removesuffix('s')}_learner": name for name in online.learners}

        self.nodes: dict[str, Callable[[str, Graph, Bus], Node]] = {
            "world": World,
            **{name: partial(self.rig.robot, index) for index, name in enumerate(robots)},
            "arbiter": Arbiter,
            "critic": Critic,
            **{name: partial(Learner, learns) for name, learns in learners.items()},
            "recorder": Recorder,
        }

        command = TwistStamped if self.rig.axes else Float64MultiArray
        self.clock = Topic("clock", Clock)
        self.sensors = [Topic(f"{robot}/sensors", Float64MultiArray) for robot in robots]
        self.cmd_vel = [Topic(f"{robot}/cmd_vel", command) for robot in robots]
        self.observations = Topic("observations", Float64MultiArray)
        self.decisions = Topic("decisions", Float64MultiArray)
        self.reward = Topic("reward", Float64MultiArray)
        self.run_settings = Topic("settings", String, latched=True)
        self.performance = Topic("performance", String, latched=True)
        self.policy = {name: Topic(f"policy/{name}", String, True) for name in online.learners}
        self.learned = {name: Topic(f"learned/{name}", String, True) for name in online.learners}
        self.followers = {
            name: Topic(f"{name}/progress", UInt64, latched=True)
            for name in (*learners, "recorder")
        }

        # The team's rows are led by the episode and the tick, and decisions also by the versions.
        self.sensor_rows = Rows(1, online.observation_fields)
        self.observation_rows = Rows(online.robots, online.observation_fields, 2)
        self.decision_rows = Rows(online.robots, online.decision_fields, 2 + len(learners))
        self.reward_rows = Rows(online.robots, ["reward"], 2)

    def recorded(self) -> list[Topic]:
        """Return the topics that go into the bag."""
        return [
            self.clock,
            *self.rig.readings(),
            *self.rig.controllers(),
            *self.sensors,
            self.observations,
            self.decisions,
            *self.cmd_vel,
            self.reward,
            self.run_settings,
            self.performance,
            *self.policy.values(),
            *self.learned.values(),
        ]

    def nanoseconds(self, episode: int, tick: int) -> int:
        """Return the simulated time, which runs on across episodes."""
        return self.online.step(episode, tick) * round(self.online.dt * 1e9)
