"""The arbiter: runs the current policy, and says who controls."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from std_msgs.msg import Float64MultiArray, String

from hbrl.bags.topics import LOADED
from hbrl.core.arrays import Floats
from hbrl.core.experience import NOBODY
from hbrl.ros.graph import RobotGraph
from hbrl.ros.node import Node
from hbrl.ros.nodes.streams import UNUSED, Mode, Performance, PolicyUpdates
from hbrl.ros.nodes.tuning import TunableParameters
from hbrl.ros.transport.bus import Bus
from hbrl.ros.transport.topic import pack_record, unpack_record
from hbrl.runs.online import PolicyUpdate, Transition


class Arbiter(Node, ABC):
    """Decides with the policies that it is told to adopt. A subclass says when a tick is due."""

    graph: RobotGraph
    episode = tick = 0
    tunes = True

    def __init__(self, name: str, graph: RobotGraph, bus: Bus) -> None:
        super().__init__(name, graph, bus)
        online = graph.online
        self.observations = np.zeros((online.robots, len(online.observation_fields)))
        self.commands: Sequence[Sequence[float]] = [()] * online.robots
        """Each robot's last command. An empty one is to stand still, whatever the fields mean."""
        self.mode = self._adopted = Mode()
        self.supervised = False
        """Whether the supervisor has spoken, which it does once every node is up."""
        self._decider = online.decider()
        self.decision = self._still = np.zeros((online.robots, len(online.decision_fields)))
        self._still[:, 0] = NOBODY
        self._versions = dict.fromkeys(online.learners, UNUSED)
        self._parts: dict[str, Mapping[str, Any]] = {}
        self._first_parts = self._parts
        self._episode: list[Floats] = []
        """The episode's decisions so far."""

        self._tunables = TunableParameters(self)
        self._send_settings = self.sender(graph.topics.settings)
        self._send_observations = self.sender(graph.topics.observations)
        self._send_decisions = self.sender(graph.topics.decisions)
        self._send_loaded, self._send_end = (
            self.sender(graph.topics.loaded),
            self.sender(graph.topics.episodes),
        )
        self._send_commands = [(x.pack_cmd_vel, self.sender(x.cmd_vel)) for x in graph.robot_topics]
        self.listen(graph.topics.mode, self._on_mode)
        for robot, each in enumerate(graph.robot_topics):
            self.listen(each.sensors, partial(self.on_sensors, robot))

    @abstractmethod
    def on_sensors(self, robot: int, message: Float64MultiArray) -> None:
        """Take one robot's observation."""

    @abstractmethod
    def activity(self) -> str:
        """Say in a few words what the robots are doing."""

    def start(self) -> None:
        """Publish the settings, so that any bag of the run explains itself."""
        self._send_settings(String(data=self.graph.folder.settings.read_text(encoding="utf-8")))

    def status(self) -> dict[str, Any]:
        """Say who controls each robot, and what it senses and is told."""
        still = [0.0] * len(self.online.command_fields)
        running = (activity := self.activity()) == "running"
        return {
            "activity": activity,
            "episode": self.episode,
            "tick": self.tick,
            "versions": self._versions | {LOADED: self._adopted.version},
            "controllers": self.online.paths_of(self.decision if running else self._still),
            "observations": self.observations.tolist(),
            "commands": [list(each) or still for each in self.commands],
        }

    def is_frozen(self, tick: int) -> bool:
        """Whether updates are passed over. A freeze starts at once, and ends between episodes."""
        return self.mode.frozen or (self._adopted.frozen and tick > 0)

    def adopt(self, episode: int, tick: int, updates: Mapping[str, PolicyUpdate]) -> None:
        """Take the policy that decides from this tick on."""
        if self.mode is not self._adopted and (self.mode.frozen or tick == 0):
            self._load(episode, tick)
        if not self._adopted.frozen:
            for learner, update in updates.items():
                if update.version != self._versions[learner]:
                    self._versions[learner], self._parts[learner] = update.version, update.part
                    self._decider.adopt(learner, update.part)
                    self._tunables.note(update.part)
        if tick == 0:
            self._first_parts, self._episode = dict(self._parts), []

    def report(self, episode: int, tick: int, observations: Floats) -> None:
        """Publish the team's observations."""
        rows = self.graph.topics.observation_rows
        self._send_observations(rows.pack(observations, (episode, tick)))

    def decide(self, episode: int, tick: int, stamps: Sequence[int]) -> None:
        """Command the robots. After an episode's last tick, they stand still."""
        ended = tick == self.online.ticks
        decision = self._still if ended else self._decider.decide(episode, tick, self.observations)
        commands = self.graph.online.commands(decision).tolist()
        if not self.graph.lock_step:  # With no active behavior, a real robot stands still.
            commands = [
                x * (y != NOBODY) for x, y in zip(commands, decision[:, 0].tolist(), strict=True)
            ]
        self.command(commands, stamps)
        self.decision = decision

    def explain(self, episode: int, tick: int) -> None:
        """Publish the last decision, and after an episode's last tick its summary."""
        decision, leading = self.decision, (episode, tick, *self._versions.values())
        self._send_decisions(self.graph.topics.decision_rows.pack(decision, leading))
        self._tunables.show()
        if tick == self.online.ticks:
            counts = Counter(np.array(self._episode)[:, :, 0].ravel().tolist())
            control = {self.online.controller_name(int(x)): count for x, count in counts.items()}
            end = {"episode": episode, "parts": self._first_parts, "control": control}
            self._send_end(pack_record(end))
        else:
            self._episode.append(decision)

    def command(self, commands: Sequence[Sequence[float]], stamps: Sequence[int]) -> None:
        """Send each robot its command, with the nanoseconds of the reading that it answers."""
        self.commands = commands
        for (pack, send), command, time in zip(self._send_commands, commands, stamps, strict=True):
            send(pack(command, time))

    def _load(self, episode: int, tick: int) -> None:
        mode, before, self._adopted = self.mode, self._adopted, self.mode
        if mode.version != before.version:
            self._decider.adopt(LOADED, mode.part)
            self._tunables.note(mode.part)
            self._versions, self._parts = dict.fromkeys(self._versions, UNUSED), {LOADED: mode.part}
            update = PolicyUpdate(mode.version, episode, tick, 0, None, mode.part)
            self._send_loaded(pack_record(update._asdict()))

    def _on_mode(self, message: String) -> None:
        self.mode, self.supervised = Mode(**unpack_record(message)), True


class LockStepArbiter(Arbiter):
    """Decides once every robot's sensors, and every learner's policy, are in.

    Nothing is lost and nothing times out, so a result does not depend on the machine's load.
    """

    def __init__(self, name: str, graph: RobotGraph, bus: Bus) -> None:
        super().__init__(name, graph, bus)
        self._heard: set[int] = set()
        self._updates = PolicyUpdates(self, self.online.learners, self.tend)
        # Not the critic, which users may replace.
        self._performance = (
            None if graph.online.scored_by_world else Performance(self, graph.online)
        )
        self._before = self.observations

    def activity(self) -> str:
        """Say whether it is paused."""
        return "paused" if self.mode.paused else "running"

    def on_sensors(self, robot: int, message: Float64MultiArray) -> None:
        """Take one robot's observation, and the tick if it is the last."""
        self.observations[robot] = message.data
        self._heard.add(robot)
        if len(self._heard) == self.online.robots:
            # These go out first: a learner may need them to answer for this very tick.
            self.report(self.episode, self.tick, self.observations)
            if self._performance:
                before, self._before = self._before, self.observations.copy()
                if self.tick:
                    moment = self.episode, self.tick - 1, ()
                    self._performance.add(Transition(*moment, before, self.decision, self._before))
            self.tend()

    def tend(self) -> None:
        """Take the tick, if nothing is missing for it."""
        online, now = self.online, (self.episode, self.tick)
        if len(self._heard) < online.robots or self.mode.paused:
            return
        if self.tick < online.ticks:
            updates = self._updates.at(*now)
            if updates is None and not self.is_frozen(self.tick):
                self.flush()
                return
            self.adopt(*now, updates or {})
        self.decide(*now, [self.graph.nanoseconds(*now)] * online.robots)
        self.explain(*now)
        if self.tick == online.ticks:  # The next episode waits for the learners.
            self.flush()
        self._heard.clear()
        self.episode, self.tick = online.following(*now)
