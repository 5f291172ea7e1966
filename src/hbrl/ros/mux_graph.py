"""The graph of a mux. One node forwards commands, and it waits for none of the others."""

from collections.abc import Callable, Sequence

from std_msgs.msg import String

from hbrl.ros.bus import Bus
from hbrl.ros.graph import Graph
from hbrl.ros.node import Node
from hbrl.ros.nodes.mux import Mux
from hbrl.ros.nodes.mux_reward import MuxReward
from hbrl.ros.paces.wall_clock import WallClock
from hbrl.ros.rigs.mux import MuxRig
from hbrl.ros.topic import Topic
from hbrl.runs.hardware.mux import MuxHardware
from hbrl.runs.mux.online import MuxOnline
from hbrl.runs.settings import Settings


class _MuxPace(WallClock):
    last = "mux"

    def expendable(self, learners: Sequence[str]) -> list[str]:
        return ["reward", *learners, "supervisor", "recorder"]


class MuxGraph(Graph):
    """The mux stands for the robots and the arbiter, and a reward topic for the critic."""

    guest = True
    rig: MuxRig
    online: MuxOnline
    hardware: MuxHardware

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.pace, self.robots = _MuxPace(), []
        self.controller = Topic("mux/controller", String, latched=True)

    def control_nodes(self) -> dict[str, Callable[[str, Graph, Bus], Node]]:
        """Return the mux, and the reward node if windows need one."""
        own_reward = self.online.episodes and not self.hardware.reward_topic
        return {"mux": Mux, **({"reward": MuxReward} if own_reward else {})}

    def recorded(self) -> list[Topic]:
        """Return the topics that go into the bag."""
        return [
            *self.rig.recorded(),
            *self.rig.controllers(),
            self.controller,
            self.diagnostics,
            self.observations,
            self.decisions,
            self.reward,
            self.run_settings,
            self.episodes,
            *self.policy.values(),
            *self.learned.values(),
        ]
