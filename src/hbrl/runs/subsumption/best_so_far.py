"""The best policy that a run knew at some points on its way, scored beside the hand design.

What each episode earned as it ran is no learning curve, since most episodes are trials.
"""

import io
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from hbrl.core.task import Task
from hbrl.core.verdict import Difference
from hbrl.runs.conclusion import Progress
from hbrl.runs.folder import write_rows
from hbrl.subsumption.evaluation import evaluate_each
from hbrl.subsumption.policy import Policy, choices_of, make_policy, with_choices

POINTS, EPISODES = 12, 128
"""How many points there are, and how many episodes score each."""
SLOW_POINTS, SLOW_SHARE, FEWEST_EPISODES = 6, 1 / 30, 4
"""Where episodes run one by one, fewer points each get a share of the run's own, or none."""


class BestSoFar:
    """Keeps the best policy at each of its `marks`, which are closer where learning is fast.

    Attributes:
        marks: Counts of episodes, of which the last is the whole run's.

    Args:
        task: The run's task.
        episodes: The run's length.
        start: The policy that it begins with. None if it learns from nothing.
        quick: Whether its policies can be scored side by side.
    """

    def __init__(self, task: Task, episodes: int, start: Policy | None, *, quick: bool) -> None:
        self._task, self._start = task, start
        self._episodes = EPISODES if quick else min(EPISODES, int(SLOW_SHARE * episodes))
        points = POINTS if quick else SLOW_POINTS * (self._episodes >= FEWEST_EPISODES)
        self.marks = sorted(
            {round(episodes * (k / points) ** 2) for k in range(1, points + 1)} - {0}
        )
        self._found: dict[int, list[list[Any]]] = {}
        """Each policy's fields as lists, with a choice in place of each row of its tables."""

    def note(self, first: int, last: int, best: Callable[[], Policy]) -> None:
        """Take what `best` gives as the best policy after each count from `first` to `last`."""
        if due := [mark for mark in self.marks if first <= mark <= last]:
            self._found |= dict.fromkeys(due, _plain(best()))

    def table(self, seed: int, progress: Progress) -> str:
        """Score the policies on the first of the run's scoring episodes, and return a CSV file."""
        task, found = self._task, self._found
        if not found:
            return ""
        if self._start is not None:
            found = {0: _plain(self._start)} | found
        hand_design = make_policy(task, task.indices(task.hand_design))
        distinct = {repr(each): each for each in (_plain(hand_design), *found.values())}
        policies = {key: _policy(each, hand_design) for key, each in distinct.items()}

        def note(done: int, total: int) -> None:
            if not task.compiles:
                progress(done * self._episodes, total * self._episodes)

        results = evaluate_each(task, [*policies.values()], range(self._episodes), seed, note)
        scores = dict(zip(policies, results, strict=True))
        rows = []
        for mark, plain in sorted(found.items()):
            policy, row = policies[repr(plain)], dict[str, Any](episode=mark)
            columns = ["reward", *task.measure_names], scores[repr(plain)].T, results[0].T
            for name, own, other in zip(*columns, strict=True):
                row |= {name: own.mean(), f"{name}.hand_design": other.mean()}
                row[f"{name}.margin"] = Difference.of(own - other).margin()
            row |= {f"tuned.{x.name}": y for x, y in zip(task.tunables, policy.tuned, strict=True)}
            rows.append(row | {"structure": " > ".join(task.names(policy.structure))})
        write_rows(file := io.StringIO(), rows)
        return file.getvalue()

    def state(self) -> list[Any]:
        """Return the policies so far."""
        return [*self._found.items()]

    def restore(self, state: Iterable[Any]) -> None:
        """Go on from a `state`."""
        self._found = dict(state)


def _plain(policy: Policy) -> list[list[Any]]:
    structure, tabled, tables, tuned = policy
    return [each.tolist() for each in (structure, tabled, choices_of(tables), tuned)]


def _policy(plain: list[list[Any]], like: Policy) -> Policy:
    structure, tabled, choices, tuned = plain
    arrays = np.array(structure, np.int64), np.array(tabled, np.int8), like.tables, np.array(tuned)
    return with_choices(Policy(*arrays), np.array(choices, np.int64))
