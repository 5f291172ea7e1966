"""The files of a run over ROS, put together from what its nodes say, in whatever order."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.runs.folder import RunFolder
from hbrl.runs.online import Episode, Offer, Online
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.training import Metrics


@dataclass
class _Episode:
    rewards: list[Floats] = field(default_factory=list)
    parts: dict[str, Any] = field(default_factory=dict)
    states: dict[str, Any] = field(default_factory=dict)
    performance: float | None = None


class Journal:
    """Keeps metrics.csv and policy.yaml as of the last episode that every node has reported on."""

    def __init__(self, online: Online, folder: RunFolder, seed: int) -> None:
        self._online, self._folder, self._seed = online, folder, seed
        self._episodes: defaultdict[int, _Episode] = defaultdict(_Episode)
        self._rows: list[Metrics] = []
        self._states: dict[str, Any] = {}
        self.done = 0

    @property
    def finished(self) -> bool:
        """Whether the run's last episode is in."""
        return self.done == self._online.episodes

    def note_reward(self, episode: int, tick: int, rewards: Floats) -> None:
        """Take the robots' rewards for the tick that led to this observation."""
        if tick > 0:
            self._episodes[episode].rewards.append(rewards)
        if tick == self._online.ticks:
            self._settle()

    def note_offer(self, learner: str, offer: Offer) -> None:
        """Take a learner's offer."""
        if offer.tick == 0:
            self._episodes[offer.episode].parts[learner] = offer.part
            self._settle()

    def note_state(self, learner: str, episode: int, state: dict[str, Any]) -> None:
        """Take a learner's state at an episode's end."""
        self._episodes[episode].states[learner] = state
        self._settle()

    def note_performance(self, episode: int, value: float) -> None:
        """Take the world's score of an episode."""
        self._episodes[episode].performance = value
        self._settle()

    def save(self) -> None:
        """Write what has come since the last time."""
        if self._rows:
            self._folder.add_metrics(self._rows)
            self._folder.save_policy(self._online.policy(self._states))
            self._rows = []

    def finish(self) -> tuple[PolicyFile, dict[str, Any]]:
        """Write the last files, and return the policy and the summary."""
        self._folder.add_metrics(self._rows)
        policy = self._online.policy(self._states)
        done = {f"{self._online.unit}s": self.done, "finished": self.finished}
        return policy, self._folder.finish(policy, self._seed, done)

    def story(self) -> str:
        """Return what is worth telling of the episodes so far."""
        return self._online.story()

    def _settle(self) -> None:
        online = self._online
        while (
            (episode := self._episodes[self.done]).performance is not None
            and len(episode.rewards) == online.ticks
            and len(episode.parts) == len(episode.states) == len(online.learners)
        ):
            del self._episodes[self.done]
            rewards = np.array(episode.rewards)
            row = online.metrics(
                Episode(self.done, episode.parts, episode.states, rewards, episode.performance)
            )
            self.done += 1
            self._rows.append({online.unit: self.done} | row)
            self._states = episode.states
