"""The world: Gazebo or the twin, standing where a real robot's drivers and controllers stand."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from rosgraph_msgs.msg import Clock

from hbrl.ros.graph import RobotGraph
from hbrl.ros.node import Node
from hbrl.ros.nodes.override import Override
from hbrl.ros.nodes.streams import Leader, PolicyUpdates
from hbrl.ros.parameters import RUN
from hbrl.ros.robot_topics import Drivers
from hbrl.ros.transport.bus import Bus
from hbrl.ros.transport.topic import pack_record, stamp
from hbrl.runs.worlds import TwinWorld


class WorldNode(Node):
    """Moves on when every command for its tick has arrived, and never by the wall clock."""

    graph: RobotGraph
    shows = (RUN, "constants", "launch")

    def __init__(self, name: str, graph: RobotGraph, bus: Bus) -> None:
        super().__init__(name, graph, bus)
        self._commands: dict[int, Sequence[float]] = {}
        self._episode = self._tick = 0
        """What it will publish next."""
        self._performance = self._due = 0.0
        self._answered, self._stopped = True, False

        self._send_clock = self.sender(graph.topics.clock)
        if graph.online.scored_by_world:
            self._send_performance = self.sender(graph.topics.performance)
        self._senders = {topic.name: self.sender(topic) for topic in graph.readings}
        self._leader = Leader(self, self._advance)
        self._updates = PolicyUpdates(self, self.online.learners, self._advance)
        for robot, each in enumerate(graph.robot_topics):
            override = Override(self, each.controller, each.command.read, len(each.command.limits))
            on_command = partial(self._on_command, robot, override)
            self.listen(each.controller, on_command, on_outside=override.hear)
        self._world = graph.online.world()
        self._drivers = Drivers(graph.online.robot, self._world, graph.readings)

    def start(self) -> None:
        """Begin the first episode, if no learner has a say in it."""
        self._advance()

    def stop(self) -> None:
        """Take no more steps."""
        self._stopped = True

    def close(self) -> None:
        """Free the simulator."""
        self._world.close()

    def _on_command(self, robot: int, override: Override, message: Any) -> None:
        self._commands[robot] = override.command(message)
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
        for topic, message in self._drivers.messages(now):
            self._senders[topic](message)
        if tick == online.ticks and self.graph.online.scored_by_world:
            self._send_performance(pack_record({"episode": episode, "value": self._performance}))

    def _move(self) -> bool:
        """Take a step, or go to an episode's start once the learners have chosen it."""
        if self._tick > 0:
            self._world.step([self._commands[robot] for robot in range(self.online.robots)])
            if isinstance(self._world, TwinWorld):
                self._performance += self._world.score(self._tick)
            return True
        if (updates := self._updates.at(self._episode, 0)) is None:
            return False
        starts = (update.start for update in updates.values() if update.start is not None)
        self._world.reset(self.graph.online.start(next(starts, self._episode)))
        self._performance = 0.0
        return True

    def _keep_real_time(self) -> None:
        """Wait for the tick's time, without hurrying to make up for a hold-up."""
        now = time.monotonic()
        self._due = max(self._due + self.online.dt, now - self.online.dt)
        time.sleep(max(0.0, self._due - now))
