"""The pace of real robots: the task's tick on the wall clock, and no waiting for anyone."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Float64

from hbrl.core.arrays import Floats
from hbrl.ros.bus import LOSSLESS
from hbrl.ros.node import Node
from hbrl.ros.paces.guarded_gate import GuardedGate
from hbrl.ros.paces.pace import Conductor, Gate, Pace
from hbrl.ros.paces.timekeeper import Timekeeper
from hbrl.ros.topic import Topic, pack_record
from hbrl.runs.online import Transition

if TYPE_CHECKING:
    from hbrl.ros.nodes.arbiter import Arbiter
    from hbrl.ros.nodes.robot import Robot


class WallClock(Pace):
    """Control needs only the robots and the arbiter, and stops when any of them is in doubt."""

    simulated = False
    last = "arbiter"

    def qos(self, topic: Topic) -> tuple[QoSProfile, QoSProfile]:
        """Keep only the newest readings and commands, with a QoS that matches any driver's."""
        if topic.latched or topic.lossless:
            return LOSSLESS, LOSSLESS
        asked = QoSProfile(depth=topic.depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        return QoSProfile(depth=topic.depth), asked

    def gate(self, robot: "Robot") -> Gate:
        """Let through only what the safety rules allow."""
        return GuardedGate(robot)

    def conductor(self, arbiter: "Arbiter") -> Conductor:
        """Decide at the task's tick, as fresh sensors arrive."""
        return Timekeeper(arbiter)

    def judge(self, critic: Node) -> Callable[[Transition], Floats]:
        """Give the task's reward or the user's, and score each episode, as there is no world."""
        return _Judge(critic)

    def clock(self, recorder: Node) -> Callable[[], int]:
        """Give the time of receipt."""
        return recorder.clock.stamp

    def expendable(self, learners: Sequence[str]) -> list[str]:
        """Return all that only learn or record."""
        return ["critic", *learners, "recorder"]


class _Judge:
    def __init__(self, critic: Node) -> None:
        self._online, self._score = critic.online, critic.graph.rig.scorer()
        self._send_performance = critic.sender(critic.graph.performance)
        self._performance = self._given = 0.0
        self._next: tuple[int, int] | None = None
        """The episode and tick that would go on from the last one that it scored."""
        topic = critic.graph.hardware.reward_topic
        self._reward = self._collect if topic else self._online.judge()
        if topic:
            critic.listen(Topic(topic, Float64, depth=100), self._on_reward)
        # Compile now, and not while the first episode's messages pile up.
        blank = np.zeros((self._online.robots, len(self._online.observation_fields)))
        decision = np.zeros((self._online.robots, len(self._online.decision_fields)))
        self._online.judge()(Transition(0, 0, (), blank, decision, blank))
        self._score(blank, 1)

    def __call__(self, transition: Transition) -> Floats:
        episode, tick = transition[:2]
        if tick == 0:
            self._performance, self._given, self._next = 0.0, 0.0, (episode, 0)
        # An episode of which a tick was lost has no score.
        if self._next == (episode, tick):
            self._next = episode, tick + 1
            self._performance += self._score(transition.after, tick + 1)
            if tick + 1 == self._online.ticks:
                record = {"episode": episode, "value": self._performance}
                self._send_performance(pack_record(record))
        return self._reward(transition)

    def _on_reward(self, message: Float64) -> None:
        if np.isfinite(message.data):
            self._given += message.data

    def _collect(self, _transition: Transition) -> Floats:
        given, self._given = self._given, 0.0
        return np.full(self._online.robots, given)
