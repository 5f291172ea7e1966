"""Any robot that is driven through a twist_mux: its inputs, its locks, and one output."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NoReturn, cast

from geometry_msgs.msg import Twist, TwistStamped
from std_msgs.msg import Bool, Float64

from hbrl.core.errors import InputError
from hbrl.ros.bus import Bus
from hbrl.ros.node import Node
from hbrl.ros.rigs.rig import Rig
from hbrl.ros.topic import Topic
from hbrl.runs.hardware.mux import OWN_REWARD, SHADOW_TOPIC, MuxHardware
from hbrl.runs.mux.online import MuxOnline
from hbrl.runs.online import Online
from hbrl.runs.settings import Settings
from hbrl.tasks.mux.task import no_twin

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph

DEPTH = 100
"""Every message counts, and not just the newest."""


class MuxRig(Rig):
    """The user's own nodes stand on both sides of it, whether the robot is real or simulated."""

    backends = ("hardware",)
    binding = ()

    def __init__(self, settings: Settings, online: Online) -> None:
        mux, wiring = cast(MuxOnline, online).mux, cast(MuxHardware, settings.wiring())
        twist = Twist if mux.use_stamped is False else TwistStamped
        shadow = settings.launch and settings.launch.shadow
        self.inputs = {x: Topic(each.topic, twist, depth=DEPTH) for x, each in mux.topics.items()}
        self.locks = {name: Topic(each.topic, Bool) for name, each in mux.locks.items()}
        self.output = Topic(SHADOW_TOPIC if shadow else wiring.cmd_vel_out, twist, depth=DEPTH)
        self.reward = Topic(wiring.reward_topic or OWN_REWARD, Float64, depth=DEPTH)
        self._namespace = PurePosixPath("/", settings.launch.namespace if settings.launch else "")
        self.check(self._full_name)

    def readings(self) -> list[Topic]:
        """Return the inputs, the locks and the reward, each once."""
        topics = [*self.inputs.values(), *self.locks.values(), self.reward]
        return list({self._full_name(topic.name): topic for topic in topics}.values())

    def controllers(self) -> list[Topic]:
        """Return the output."""
        return [self.output]

    def robot(self, index: int, name: str, graph: "Graph", bus: Bus) -> NoReturn:
        """Refuse: the mux itself commands the base."""
        no_twin()

    def drivers(self, world: Node) -> NoReturn:
        """Refuse: the user brings the simulator."""
        no_twin()

    def check(self, full_name: Callable[[str], str]) -> None:
        """Refuse a topic that has two uses. Only a node knows the names after remapping."""
        uses = {
            "an input": self.inputs.values(),
            "a lock": self.locks.values(),
            "the reward": [self.reward],
            "cmd_vel_out": [self.output],
        }
        first: dict[str, str] = {}
        for use, topics in uses.items():
            for name in (full_name(topic.name) for topic in topics):
                if first.setdefault(name, use) != use:
                    raise InputError(f"config: {name} is both {first[name]} and {use}")

    def _full_name(self, name: str) -> str:
        return str(self._namespace / name.replace("~", "mux"))
