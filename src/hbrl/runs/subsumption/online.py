"""What the nodes need of a run that learns a structure, beside what they need of any task's."""

import sys
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Protocol

from hbrl.core.errors import InputError
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.subsumption.best_so_far import BestSoFar
from hbrl.runs.subsumption.policy_file import SubsumptionFile
from hbrl.runs.task_online import Episodes, TaskOnline
from hbrl.subsumption.policy import Policy


class LayeredEpisodes(Episodes, Protocol):
    """What `SubsumptionOnline` takes from a `Learning`."""

    pinned: list[str]
    best_so_far: BestSoFar

    def best(self) -> Policy: ...  # noqa: D102


class SubsumptionOnline(TaskOnline):
    """The parts of a `Learning`."""

    _learning: LayeredEpisodes

    def __init__(self, learning: LayeredEpisodes) -> None:
        super().__init__(learning)
        self.tunables = learning.task.tunables
        self._news = ""
        self._noted: Counter[str] = Counter()
        self._marked: defaultdict[int, dict[str, Any]] = defaultdict(dict)
        """The states that have come of each count of episodes at which the best policy is kept."""

    def whole(self, policy: PolicyFile | None) -> Mapping[str, Any]:
        """Return all of a policy. The run's pinned layers stay on top."""
        arrays, pinned = self._learning.start, self._learning.pinned
        if policy is not None:
            if not isinstance(policy, SubsumptionFile):
                raise InputError("the run has a structure of behaviors, and so must the policy")
            below = [name for name in policy.structure if name not in pinned]
            arrays = policy.changed({"structure": pinned + below}).policy(self.task)
        return {field: array.tolist() for field, array in arrays._asdict().items()}

    def note_state(self, learner: str, state: dict[str, Any]) -> None:
        """Keep the best policy where the twin's training would, and tell a learner's news once."""
        if (news := state.get("news", self._news)) != self._news:
            self._news = news
            with suppress(OSError):  # Whoever read it may have gone.
                print(news, file=sys.stderr, flush=True)
        self._noted[learner] += 1
        learning, count = self._learning, self._noted[learner]
        if count in learning.best_so_far.marks:
            self._marked[count][learner] = state
            if len(self._marked[count]) == len(self.learners):
                learning.restore(self._marked.pop(count))
                learning.best_so_far.note(count, count, learning.best)
