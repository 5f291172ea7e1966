"""The files of a run over ROS, put together from what its nodes say, in whatever order."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.runs.conclusion import Progress, StoppedError
from hbrl.runs.folder import RunFolder
from hbrl.runs.interruption import Interruption
from hbrl.runs.online import Episode, Online, Parts
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.training import Metrics


@dataclass
class _Episode:
    rewards: list[Floats] = field(default_factory=list)
    parts: Parts | None = None
    control: dict[str, int] = field(default_factory=dict)
    performance: float | None = None


class RunLog:
    """Keeps a row of metrics.csv for each whole episode, and the learners' last policy.yaml."""

    def __init__(self, online: Online, folder: RunFolder, seed: int) -> None:
        self._online, self._folder, self._seed = online, folder, seed
        self._episodes: defaultdict[int, _Episode] = defaultdict(_Episode)
        self._rows: list[Metrics] = []
        self._states: dict[str, Any] = {}
        self._learned = dict.fromkeys(online.learners, -1)
        self._changed, self._last = False, -1
        self.done = 0
        """How many episodes the arbiter has ended."""

    @property
    def finished(self) -> bool:
        """Whether every node has reported on the run's last episode."""
        learned = all(episode == self._last for episode in self._learned.values())
        return self.done == self._online.episodes and learned and not self._episodes

    def note_reward(self, episode: int, tick: int, rewards: Floats) -> None:
        """Take the robots' rewards for the tick that led to this observation."""
        if tick > 0:
            self._episodes[episode].rewards.append(rewards)
        if tick == self._online.ticks:
            self._settle(episode)

    def note_end(self, episode: int, parts: Parts, control: dict[str, int]) -> None:
        """Take the arbiter's word that an episode ran whole, starting with these parts."""
        self._episodes[episode].parts, self._episodes[episode].control = parts, control
        self.done, self._last = self.done + 1, episode
        self._settle(episode)

    def note_state(self, learner: str, episode: int, state: dict[str, Any]) -> None:
        """Take a learner's state at an episode's end."""
        self._states[learner], self._learned[learner], self._changed = state, episode, True
        self._online.note_state(learner, state)

    def note_performance(self, episode: int, value: float) -> None:
        """Take the score of an episode."""
        self._episodes[episode].performance = value
        self._settle(episode)

    def save(self) -> None:
        """Write what has come since the last time."""
        if self._rows or self._changed:
            self._folder.add_metrics(self._rows)
            self._folder.save_policies(self._online.conclude(self._states).files())
            self._rows, self._changed = [], False

    def finish(
        self, progress: Progress = lambda _done, _total: None
    ) -> tuple[PolicyFile, dict[str, Any]]:
        """Write the last files, and return the kept policy and the summary.

        A slow twin's scoring is told to `progress`, and left out if the user has stopped the run.
        """
        online, conclusion = self._online, self._online.conclude(self._states)
        self._folder.add_metrics(self._rows)
        self._folder.save_policies(conclusion.files())
        finished = self.done == online.episodes
        scores: dict[str, Any] = {"scores": {}} | (conclusion.verdict or {})
        head = {f"{online.unit}s": self.done, "finished": finished}
        # Scoring may have to compile, for longer than a launch that has been stopped waits.
        self._folder.summarise(conclusion.policy.task, self._seed, head | scores)
        with Interruption() as stopped, suppress(StoppedError):
            conclusion, scores = conclusion.scored(
                self._seed, progress, lambda: bool(stopped) or not finished
            )
            self._folder.save_policies(conclusion.files())
        policy = conclusion.policy
        return policy, self._folder.summarise(policy.task, self._seed, head | scores)

    def story(self) -> str:
        """Return what is worth telling of the episodes so far."""
        return self._online.story()

    def _settle(self, number: int) -> None:
        online, episode = self._online, self._episodes[number]
        if episode.parts is None or episode.performance is None:
            return
        if len(episode.rewards) == online.ticks:
            rewards = np.array(episode.rewards)
            row = online.metrics(
                Episode(number, episode.parts, episode.control, rewards, episode.performance)
            )
            self._rows.append({online.unit: number + 1} | row)
            # Any earlier one was dropped, or has lost a message.
            for each in [each for each in self._episodes if each <= number]:
                del self._episodes[each]
