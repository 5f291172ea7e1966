"""A subsumption policy as it is stored: names and words, where the arbiter has indices."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np

from hbrl.core.behavior import NO_ACTION_LABEL, Behavior
from hbrl.core.errors import InputError, unknown
from hbrl.core.task import Task
from hbrl.runs.policy_file import PolicyFile, Scores
from hbrl.runs.settings import Section
from hbrl.runs.subsumption.wording import constants_in, table_words
from hbrl.subsumption.evaluation import evaluate, evaluate_in
from hbrl.subsumption.policy import Policy, make_policy, table_rows
from hbrl.tasks import load_task

TWIN_EPISODES, PYTHON_EPISODES, SIMULATOR_EPISODES = 1000, 100, 20
"""How many episodes a score is the mean of, unless the user says."""
LISTED_STATES = 12
"""How many of a table's states a refusal lists."""


class SubsumptionFile(PolicyFile):
    """A structure, with the tables and the learners' state that go with it."""

    structure: list[str]
    """Top layer first."""
    pinned: list[str] | None = None
    """The top layers that no learner may touch. None takes the task's."""
    tables: dict[str, dict[str, str]] = {}
    """The choice of each behavior that follows a table, by state. NoAction is left out."""
    learners: Section
    """Each learner's state, so that learning can go on."""

    @classmethod
    def of(
        cls, task: Task, policy: Policy, pinned: Sequence[str], learners: Mapping[str, Any]
    ) -> Self:
        """Store a policy, with the likeliest choice of each table's row."""
        chosen = policy.tables.argmax(axis=1)
        tables = {
            behavior.name: {
                state: behavior.table.choices[chosen[row]]
                for state, row in zip(behavior.table.states, rows, strict=True)
                if chosen[row]
            }
            for behavior, rows, tabled in zip(
                task.behaviors, table_rows(task), policy.tabled, strict=True
            )
            if tabled and behavior.table
        }
        return cls(
            task=task.name,
            structure=task.names(policy.structure),
            pinned=list(pinned) if pinned or task.pinned else None,
            tables=tables,
            constants=task.constants.model_dump(),
            learners=dict(learners),
        )

    def configured_task(self, where: str = "") -> Task:
        """Return its task, with its constants."""
        return load_task(self.task).configured(self.constants, f"{where}constants.")

    def policy(self, task: Task, where: str = "") -> Policy:
        """Return it as the arbiter runs it."""
        tabled = task.indices(self.tables, f"{where}tables")
        choices = {
            index: _choices(task.behaviors[index], table, f"{where}tables.{name}: ")
            for index, (name, table) in zip(tabled, self.tables.items(), strict=True)
        }
        return make_policy(task, task.indices(self.structure, f"{where}structure"), choices)

    def check(self, where: str) -> None:
        """Refuse unknown names, and pinned behaviors that are not the top layers."""
        task = self.configured_task(where)
        self.policy(task, where)
        pinned = task.names(task.indices(self.pinned_in(task), f"{where}pinned"))
        if self.structure[: len(pinned)] != pinned:
            raise InputError(f"{where}structure: should start with the pinned {', '.join(pinned)}")

    def pinned_in(self, task: Task) -> Sequence[str]:
        """Return its pinned behaviors, or else the task's."""
        return task.pinned if self.pinned is None else self.pinned

    def describe(self) -> str:
        """List the layers, each with its rule."""
        task = self.configured_task()
        width = max(map(len, self.structure), default=0)
        rules = [self._rule(task.behaviors[index]) for index in task.indices(self.structure)]
        lines = [f"{self.task}, top layer first:"]
        for layer, (name, rule) in enumerate(zip(self.structure, rules, strict=True), start=1):
            mark = " (pinned)" if name in self.pinned_in(task) else ""
            lines.append(f"{layer:3}. {name + ':':<{width + 1}} {rule}{mark}")
        notes = {
            "Left out": [each.name for each in task.behaviors if each.name not in self.structure],
            "Constants": constants_in(rules, task.constants),
        }
        lines += [f"{title}: {', '.join(items)}" for title, items in notes.items() if items]
        return "\n".join(lines)

    def evaluate(
        self,
        episodes: int | None,
        seed: int,
        simulator: Any = None,
        progress: Callable[[int, int], None] = lambda _done, _total: None,
    ) -> Scores:
        """Return the mean reward and performance, each with its standard deviation."""
        task = self.configured_task()
        if simulator is None:
            episodes = episodes or (TWIN_EPISODES if task.compiles else PYTHON_EPISODES)
            reward, performance = evaluate(task, self.policy(task), episodes, seed)
        else:
            episodes, rows = episodes or SIMULATOR_EPISODES, []
            for row in evaluate_in(simulator, task, self.policy(task), episodes, seed):
                rows.append(row)
                progress(len(rows), episodes)
            reward, performance = np.transpose(rows)
        return {
            "episodes": episodes,
            "reward": float(reward.mean()),
            "reward_std": float(reward.std()),
            "performance": float(performance.mean()),
            "performance_std": float(performance.std()),
        }

    def compare(self, seed: int) -> dict[str, dict[str, float]]:
        """Score it beside the hand design, on the same starts."""
        hand = self.changed({"structure": list(self.configured_task().hand_design), "tables": {}})
        rows = {"learned": self.evaluate(None, seed), "hand_design": hand.evaluate(None, seed)}
        return {
            name: {key: row[key] for key in ("reward", "performance")} for name, row in rows.items()
        }

    def _rule(self, behavior: Behavior) -> str:
        if behavior.table and behavior.name in self.tables:
            return table_words(behavior.table.states, self.tables[behavior.name])
        return behavior.description[:1].lower() + behavior.description[1:]


def _choices(behavior: Behavior, table: Mapping[str, str], where: str) -> list[int]:
    if behavior.table is None:
        raise InputError(f"{where}this behavior has no table")
    states, choices = dict.fromkeys(behavior.table.states), behavior.table.choices
    for state, choice in table.items():
        if state not in states:
            some = [*states][:LISTED_STATES] + ["..."] * (len(states) > LISTED_STATES)
            raise InputError(where + unknown("state", state, some))
        if choice not in choices:
            raise InputError(where + unknown("action", choice, choices))
    return [choices.index(table.get(state, NO_ACTION_LABEL)) for state in states]
