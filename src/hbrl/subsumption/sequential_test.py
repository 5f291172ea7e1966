"""Two policies take turns until one is surely better. The verdict may be read at any time."""

from typing import Any

import numpy as np

from hbrl.core.experience import Experience
from hbrl.core.randomness import LEARNING, fraction, mix
from hbrl.core.task import Task
from hbrl.core.verdict import judge, verdict_words
from hbrl.subsumption.closing_test import ClosingTest
from hbrl.subsumption.learner import EpisodePlan
from hbrl.subsumption.policy import Policy


class SequentialTest(ClosingTest):
    """Runs a candidate and the start in pairs of episodes, and judges them after each pair.

    A coin says which of a pair goes first. So if the policies are equal, each difference is as
    likely to be positive as negative, however the robot drifts or one episode bears on the next.
    Once the verdict is in, the policy that is kept runs the rest of the episodes.
    """

    name = "comparison"

    def __init__(self, task: Task, candidate: Policy, start: Policy, seed: int) -> None:
        super().__init__(task, candidate, start, 0)
        self._key = mix(seed, LEARNING)
        self._candidate_first = np.zeros(0, bool)
        self._found = self.verdict()

    @property
    def decided(self) -> bool:
        """Whether the verdict is in."""
        return bool(self._found["verdict"] != "undecided")

    def pending(self) -> None:
        """Let no episodes run side by side, since each pair may be the last."""

    def plan(self, plan: EpisodePlan) -> EpisodePlan:
        """Plan the policy whose turn it is."""
        return EpisodePlan(self.best(plan.policy)) if self.decided else super().plan(plan)

    def learn(self, experience: Experience, policy: Policy) -> None:
        """Note the episode, unless the verdict is in."""
        if not self.decided:
            super().learn(experience, policy)
            if self._judged() > self._found["comparison"]["pairs"]:
                self._found = self.verdict()

    def best(self, policy: Policy) -> Policy:
        """Return the start, unless the candidate has earned its place."""
        return self._result if self._found["comparison"]["ahead"] else self._start

    def verdict(self) -> dict[str, Any]:
        """Judge the candidate by the pairs so far."""
        ours, theirs = (rows[: self._judged()] for rows in self._pairs())
        return judge(ours, theirs, self._task.measure_names, sequential=True)

    def state(self) -> dict[str, Any]:
        """Return the episodes so far, and once the verdict is in, the news for the user."""
        if not self.decided:
            return super().state()
        kept = "candidate" if self._found["comparison"]["ahead"] else "start"
        news = f"{verdict_words(self._found)}\nThe {kept} runs from now on; Ctrl-C ends the run."
        return super().state() | {"news": news}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""
        super().restore(state)
        self._found = self.verdict()

    def _judged(self) -> int:
        """Count the pairs to judge by. Past 256 it grows in steps, to keep a long run linear."""
        pairs = len(self._rows) // 2
        return pairs - pairs % (1 << max(pairs.bit_length() - 8, 0))

    def _is_results(self, turn: Any) -> Any:
        tossed, pairs = len(self._candidate_first), int(np.max(turn, initial=0)) // 2 + 1
        coins = [fraction(mix(self._key, pair)) < 0.5 for pair in range(tossed, pairs)]
        if coins:
            self._candidate_first = np.append(self._candidate_first, coins)
        return self._candidate_first[turn // 2] == (turn % 2 == 0)
