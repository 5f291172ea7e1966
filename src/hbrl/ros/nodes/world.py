"""The world: Gazebo or the twin, standing where a real robot's drivers and controllers stand."""

import time
from functools import partial
from typing import TYPE_CHECKING, Any

from rosgraph_msgs.msg import Clock

from hbrl.ros.bus import Bus
from hbrl.ros.following import Leader
from hbrl.ros.node import Node
from hbrl.ros.offers import Offers
from hbrl.ros.topic import pack_record, stamp

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph


class World(Node):
    """Moves on when every command for its tick has arrived, and never by the wall clock."""

    def __init__(self, name: str, graph: "Graph", bus: Bus) -> None:
        super().__init__(name, graph, bus)
        self._commands: dict[int, Any] = {}
        self._episode = self._tick = 0
        """What it will publish next."""
        self._performance = self._due = 0.0
        self._answered, self._stopped = True, False

        self._send_clock = self.sender(graph.clock)
        self._send_performance = self.sender(graph.performance)
        self._leader = Leader(self, self._advance)
        self._offers = Offers(self, self.online.learners, self._advance)
        for robot, topic in enumerate(graph.rig.controllers()):
            self.listen(topic, partial(self._on_command, robot))
        self._drivers = graph.rig.drivers(self)

    def start(self) -> None:
        """Begin the first episode, if no learner has a say in it."""
        self._advance()

    def stop(self) -> None:
        """Take no more steps."""
        self._stopped = True

    def close(self) -> None:
        """Free the simulator."""
        self._drivers.close()

    def _on_command(self, robot: int, message: Any) -> None:
        self._commands[robot] = message
        if len(self._commands) == self.online.robots:
            self._answered = True
            self._advance()

    def _advance(self) -> None:
        online, episode, tick = self.online, self._episode, self._tick
        if not self._answered or self._stopped or episode == online.episodes:
            return
        if online.step(episode, tick) >= self._leader.limit or not self._move():
            return
        self._answered = False
        self._commands.clear()
        self._episode, self._tick = online.following(episode, tick)
        if self.graph.launch.gui:
            self._keep_real_time()
        now = stamp(self.graph.nanoseconds(episode, tick))
        self._send_clock(Clock(clock=now))
        self._drivers.publish(now)
        if tick == online.ticks:
            self._send_performance(pack_record({"episode": episode, "value": self._performance}))

    def _move(self) -> bool:
        """Take a step, or go to an episode's start once the learners have chosen it."""
        if self._tick > 0:
            self._drivers.step([self._commands[robot] for robot in range(self.online.robots)])
            self._performance += self._drivers.score(self._tick)
            return True
        if (offers := self._offers.at(self._episode, 0)) is None:
            return False
        starts = (offer.start for offer in offers.values() if offer.start is not None)
        self._drivers.reset(next(starts, self._episode))
        self._performance = 0.0
        return True

    def _keep_real_time(self) -> None:
        """Wait for the tick's time, without hurrying to make up for a hold-up."""
        now = time.monotonic()
        self._due = max(self._due + self.online.dt, now - self.online.dt)
        time.sleep(max(0.0, self._due - now))
