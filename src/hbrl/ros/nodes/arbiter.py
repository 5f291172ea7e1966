"""The arbiter: runs the current policy, and says who controls."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from builtin_interfaces.msg import Time
from std_msgs.msg import String

from hbrl.core.arrays import Floats
from hbrl.core.experience import NOBODY
from hbrl.ros.bus import Bus
from hbrl.ros.commands import CommandMessages
from hbrl.ros.mode import UNUSED, Mode
from hbrl.ros.node import Node
from hbrl.ros.topic import pack_record, unpack_record
from hbrl.runs.online import Offer
from hbrl.runs.topics import LOADED

if TYPE_CHECKING:
    from hbrl.ros.graph import Graph


class Arbiter(Node):
    """Decides when its pace's conductor says so, with the policies that it is told to adopt."""

    def __init__(self, name: str, graph: "Graph", bus: Bus) -> None:
        super().__init__(name, graph, bus)
        online = self.online
        self.observations = np.zeros((online.robots, len(online.observation_fields)))
        self.commands = np.zeros((online.robots, len(online.command_fields)))
        self.mode = self._adopted = Mode()
        self.supervised = False
        """Whether the supervisor has spoken, which it does once every node is up."""
        self._decider = online.decider()
        self._messages = CommandMessages(online.command_fields, graph.rig.axes)
        self._decision = self._still = np.zeros((online.robots, len(online.decision_fields)))
        self._still[:, 0] = NOBODY
        self._versions = dict.fromkeys(online.learners, UNUSED)
        self._parts: dict[str, Mapping[str, Any]] = {}
        self._first_parts = self._parts
        self._episode: list[Floats] = []
        """The episode's decisions so far."""

        self._send_settings = self.sender(graph.run_settings)
        self._send_observations = self.sender(graph.observations)
        self._send_decisions = self.sender(graph.decisions)
        self._send_loaded, self._send_end = self.sender(graph.loaded), self.sender(graph.episodes)
        self._send_commands = [self.sender(topic) for topic in graph.cmd_vel]
        self.listen(graph.mode, self._on_mode)
        self._conductor = graph.pace.conductor(self)

    def start(self) -> None:
        """Publish the settings, so that any bag of the run explains itself."""
        self._send_settings(String(data=self.graph.folder.settings.read_text(encoding="utf-8")))

    def tend(self) -> None:
        """Let the conductor do what is due."""
        self._conductor.tend()

    def status(self) -> dict[str, Any]:
        """Say who controls each robot, and what it senses and is told."""
        conductor = self._conductor
        running = (activity := conductor.activity()) == "running"
        controllers = (self._decision if running else self._still)[:, 0]
        return {
            "activity": activity,
            "episode": conductor.episode,
            "tick": conductor.tick,
            "versions": self._versions | {LOADED: self._adopted.version},
            "controllers": [self.online.controller_name(int(each)) for each in controllers],
            "observations": self.observations.tolist(),
            "commands": self.commands.tolist(),
        }

    def is_frozen(self, tick: int) -> bool:
        """Whether offers are passed over. A freeze starts at once, and ends between episodes."""
        return self.mode.frozen or (self._adopted.frozen and tick > 0)

    def adopt(self, episode: int, tick: int, offers: Mapping[str, Offer]) -> None:
        """Take the policy that decides from this tick on."""
        if self.mode is not self._adopted and (self.mode.frozen or tick == 0):
            self._load(episode, tick)
        if not self._adopted.frozen:
            for learner, offer in offers.items():
                if offer.version != self._versions[learner]:
                    self._versions[learner], self._parts[learner] = offer.version, offer.part
                    self._decider.adopt(learner, offer.part)
        if tick == 0:
            self._first_parts, self._episode = dict(self._parts), []

    def report(self, episode: int, tick: int, observations: Floats) -> None:
        """Publish the team's observations."""
        rows = self.graph.observation_rows
        self._send_observations(rows.pack(observations, (episode, tick)))

    def decide(self, episode: int, tick: int, stamps: Sequence[Time]) -> None:
        """Command the robots. After an episode's last tick, they stand still."""
        ended = tick == self.online.ticks
        decision = self._still if ended else self._decider.decide(episode, tick, self.observations)
        self.command(self.online.commands(decision), stamps)
        self._decision = decision

    def explain(self, episode: int, tick: int) -> None:
        """Publish the last decision, and after an episode's last tick its summary."""
        decision, leading = self._decision, (episode, tick, *self._versions.values())
        self._send_decisions(self.graph.decision_rows.pack(decision, leading))
        if tick == self.online.ticks:
            counts = Counter(np.array(self._episode)[:, :, 0].ravel().tolist())
            control = {self.online.controller_name(int(x)): count for x, count in counts.items()}
            end = {"episode": episode, "parts": self._first_parts, "control": control}
            self._send_end(pack_record(end))
        else:
            self._episode.append(decision)

    def command(self, commands: Floats, stamps: Sequence[Time]) -> None:
        """Send each robot its row, stamped with the time of the reading that it answers."""
        self.commands = commands
        for send, command, time in zip(self._send_commands, commands.tolist(), stamps, strict=True):
            send(self._messages.pack(command, time))

    def _load(self, episode: int, tick: int) -> None:
        mode, before, self._adopted = self.mode, self._adopted, self.mode
        if mode.version != before.version:
            self._decider.adopt(LOADED, mode.part)
            self._versions, self._parts = dict.fromkeys(self._versions, UNUSED), {LOADED: mode.part}
            offer = Offer(mode.version, episode, tick, 0, None, mode.part)
            self._send_loaded(pack_record(offer._asdict()))

    def _on_mode(self, message: String) -> None:
        self.mode, self.supervised = Mode(**unpack_record(message)), True
