"""The last episodes of a run, in which its result meets its start on fresh start states."""

from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.experience import Experience
from hbrl.core.task import Task
from hbrl.core.verdict import judge
from hbrl.subsumption.learner import FIRST_TEST_START, EpisodePlan, Learner
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.tick import totals
from hbrl.subsumption.trials import Outcomes, Trials, trials_of


class ClosingTest(Learner):
    """Runs the two policies in pairs of episodes, and learns only which is better.

    Both episodes of a pair have one start state. The pairs take turns to begin with the result,
    so that a drift in the world, such as a battery that runs down, favours neither.
    """

    name = "closing_test"
    owns = Policy._fields

    def __init__(self, task: Task, result: Policy, start: Policy, episodes: int) -> None:
        self._task, self._result, self._start, self._episodes = task, result, start, episodes
        self._rows: list[list[float]] = []
        """Each episode's reward, and then its measures."""

    def pending(self) -> Trials | None:
        """Return the rest of the test, if the policies have the same tables, as lanes must."""
        result, start = self._result, self._start
        if (result.tabled != start.tabled).any() or (result.tables != start.tables).any():
            return None
        turns = np.arange(len(self._rows), self._episodes)
        ours, theirs = (trials_of(self._task, each, _start_of(turns)) for each in (result, start))
        for own, other in zip(ours, theirs, strict=True):
            own[~self._is_results(turns)] = other[~self._is_results(turns)]
        return ours

    def record(self, outcomes: Outcomes) -> None:
        """Take the outcomes of the pending trials."""
        self._rows += np.column_stack([outcomes.reward, outcomes.measures]).tolist()

    def plan(self, plan: EpisodePlan) -> EpisodePlan:
        """Plan the policy whose turn it is."""
        turn = len(self._rows)
        return EpisodePlan(self._result if self._is_results(turn) else self._start, _start_of(turn))

    def learn(self, experience: Experience, policy: Policy) -> None:
        """Note the episode. One whose reward is not finite runs again."""
        if np.isfinite(row := totals(self._task, experience)).all():
            self._rows.append(row.tolist())

    def best(self, policy: Policy) -> Policy:
        """Return the result, whatever the verdict."""
        return self._result

    def verdict(self) -> dict[str, Any]:
        """Judge the result by the pairs that are whole. If it is the start, any gap is noise."""
        found = judge(*self._pairs(), self._task.measure_names)
        if all(
            np.array_equal(getattr(self._result, x), getattr(self._start, x)) for x in self.owns
        ):
            found["verdict"] = "undecided"
            found["comparison"] |= {"more_pairs": None, "ahead": False}
        return found

    def state(self) -> dict[str, Any]:
        """Return the episodes so far."""
        return {"episodes": self._rows}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""
        self._rows = list(state["episodes"])

    def _pairs(self) -> tuple[Floats, Floats]:
        """Return the result's rows and the start's, of the pairs that are whole."""
        rows = np.reshape(self._rows, (-1, 1 + len(self._task.measures)))
        rows = rows[: len(rows) - len(rows) % 2]
        results = self._is_results(np.arange(len(rows)))
        return rows[results], rows[~results]

    def _is_results(self, turn: Any) -> Any:
        """Say if it is the result's turn. The order is result, start, start, result, and again."""
        return (turn + 1) % 4 < 2


def _start_of(turn: Any) -> Any:
    return FIRST_TEST_START + turn // 2
