"""The graph of a mux. One node forwards commands, and it waits for none of the others."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from std_msgs.msg import Bool, Float64, String

from hbrl.core.errors import InputError
from hbrl.mux.family import OWN_REWARD, SHADOW_TOPIC, MuxHardware, MuxOnline
from hbrl.ros.graph import Graph
from hbrl.ros.transport.topic import Topic
from hbrl.runs.settings import Settings

DEPTH = 100
"""Every message counts, and not just the newest."""


class MuxGraph(Graph):
    """The user's own nodes stand on both sides of the mux, whether the robot is real or simulated.

    Attributes:
        inputs: The topic of each input, by its name.
        locks: The same for each lock.
        output: Where commands are forwarded to.
        earned: The reward, from the reward node or from the user's.
        controller: Names the input that has control.
    """

    guest, last = True, "mux"
    online: MuxOnline
    hardware: MuxHardware

    def __init__(self, settings: Settings, online: MuxOnline) -> None:
        super().__init__(settings, online)
        mux, wiring = online.mux, self.hardware
        twist = Twist if mux.use_stamped is False else TwistStamped
        self.inputs = {x: Topic(each.topic, twist, depth=DEPTH) for x, each in mux.topics.items()}
        self.locks = {name: Topic(each.topic, Bool) for name, each in mux.locks.items()}
        output = SHADOW_TOPIC if self.launch.shadow else wiring.cmd_vel_out
        self.output = Topic(output, twist, depth=DEPTH)
        self.earned = Topic(wiring.reward_topic or OWN_REWARD, Float64, depth=DEPTH)
        self.controller = Topic("mux/controller", String, latched=True)
        self.check(self._full_name)

    def control_nodes(self) -> dict[str, str]:
        """Return the mux, and the reward node if windows need one."""
        nodes = {"mux": "hbrl.mux.node:Mux"}
        if self.online.episodes and not self.hardware.reward_topic:
            nodes["reward"] = "hbrl.mux.reward_node:MuxReward"
        return nodes

    def expendable(self) -> list[str]:
        """Return all but the mux."""
        return ["reward", *self.learners, "supervisor", "recorder"]

    def stop_commands(self) -> dict[str, tuple[Topic, Any]]:
        """Return a twist of zeros for the base."""
        return {} if self.launch.shadow else {"mux": (self.output, self.output.kind())}

    def recorded(self) -> list[Topic]:
        """Return the topics that go into the bag, each once."""
        run, heard = self.topics, [*self.inputs.values(), *self.locks.values(), self.earned]
        return [
            *{self._full_name(topic.name): topic for topic in heard}.values(),
            *(self.output, self.controller, run.diagnostics),
            *(run.observations, run.decisions, run.reward, run.settings, run.episodes),
            *run.policy.values(),
            *run.learned.values(),
        ]

    def check(self, full_name: Callable[[str], str]) -> None:
        """Refuse a topic that has two uses. Only a node knows the names after remapping."""
        uses = {
            "an input": self.inputs.values(),
            "a lock": self.locks.values(),
            "the reward": [self.earned],
            "cmd_vel_out": [self.output],
        }
        first: dict[str, str] = {}
        for use, topics in uses.items():
            for name in (full_name(topic.name) for topic in topics):
                if first.setdefault(name, use) != use:
                    raise InputError(f"config: {name} is both {first[name]} and {use}")

    def _full_name(self, name: str) -> str:
        return str(PurePosixPath(self.namespace) / name.replace("~", "mux"))
