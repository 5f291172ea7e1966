"""The thesis's table learner: a behavior values each of its choices in each of its states."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats, Integers
from hbrl.core.compiling import compiled
from hbrl.core.experience import Experience
from hbrl.core.packing import pack, unpack
from hbrl.core.task import Task
from hbrl.subsumption.behaviors.credit import (
    CREDITS,
    Memory,
    age,
    immediate,
    monte_carlo,
    table_filler,
)
from hbrl.subsumption.behaviors.options import BehaviorOptions
from hbrl.subsumption.behaviors.selection import SELECTIONS
from hbrl.subsumption.learner import EpisodePlan, Learner
from hbrl.subsumption.policy import AS_RULE, BY_TABLE, Policy, choices_of, make_policy, table_rows
from hbrl.subsumption.tables import choice_counts, learnable

PREFERENCE = 1e-100
"""The value of a choice that a user's table makes: it wins ties, and yields to any experience."""


def offered_values(memory: Memory) -> Floats:
    """Return Q, with -∞ in the columns past each row's own choices."""
    offered = np.arange(memory.values.shape[1]) < memory.counts[:, None]
    return np.where(offered, memory.values, -np.inf)


class BehaviorLearner(Learner):
    """Learns the tables of some behaviors, and leaves every other behavior as it is."""

    name = "behaviors"
    owns = ("tabled", "tables")

    def __init__(self, task: Task, behaviors: Iterable[int], options: BehaviorOptions) -> None:
        self._behaviors, self._options = list(learnable(task, behaviors)), options
        rows = table_rows(task)
        self._rows = {
            task.behaviors[index].name: slice(rows[index].start, rows[index].stop)
            for index in self._behaviors
        }
        shape = make_policy(task, ()).tables.shape
        counts = choice_counts(task, self._behaviors)
        self.memory: Memory = Memory(np.zeros(shape), np.zeros(shape), counts, np.zeros(2))
        self._episodes = 0
        self._follows = np.full(len(self._behaviors), BY_TABLE)
        self._ruled = np.zeros(len(counts), np.bool_)
        """The rows that start as their rule."""
        credit, select = CREDITS[options.credit], SELECTIONS[options.selection]
        self._fill = compiled(table_filler(select))
        self._monte_carlo = compiled(monte_carlo(credit))
        if options.update == "tick":
            self.after_tick = immediate(credit, select)

    def follow(self, policy: Policy) -> None:
        """Start from a policy that is `ready_to_learn`, and forget what speaks against it."""
        given, learned = choices_of(policy.tables), self.memory.counts > 0
        new = learned & ((given != self._greedy()) | (self._episodes == 0))
        self.memory.values[new], self.memory.visits[new] = PREFERENCE * policy.tables[new], 0.0
        self._follows, self._ruled = policy.tabled[self._behaviors], learned & (given == AS_RULE)

    def plan(self, plan: EpisodePlan) -> EpisodePlan:
        """Put tables that explore in the plan."""
        self.memory.schedule[:] = self._options.schedule(self._episodes + 1)
        policy = self._tabled(plan.policy)
        self._fill(self.memory, policy.tables)
        return plan._replace(policy=policy)

    def learn(self, experience: Experience, policy: Policy) -> None:
        """Learn the episode's returns, unless each tick was learned as it came."""
        if self.after_tick is None:
            self._monte_carlo(self.memory, policy, experience, self._options.discount)
        self._episodes += 1
        age(self.memory, self._episodes, self._options.recency)

    def best(self, policy: Policy) -> Policy:
        """Put the greedy tables in the policy. NoAction wins a tie.

        A row that started as its rule stays so until each of its choices has been tried.
        """
        policy, learned = self._tabled(policy), self.memory.counts > 0
        policy.tables[learned] = np.eye(policy.tables.shape[1])[self._greedy()[learned]]
        untried = np.count_nonzero(self.memory.visits, axis=1) < self.memory.counts
        policy.tables[self._ruled & untried] = 0.0
        return policy

    def state(self) -> dict[str, Any]:
        """Return each behavior's values and visits."""
        values, visits = self.memory.values, self.memory.visits
        return {
            "episodes": self._episodes,
            "values": {name: pack(values[rows]) for name, rows in self._rows.items()},
            "visits": {name: pack(visits[rows]) for name, rows in self._rows.items()},
        }

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from saved values. A behavior that has none starts afresh."""
        if "method" in state:  # it is another learner's
            return
        self._episodes = state["episodes"]
        for name, rows in self._rows.items():
            if name in state["values"]:
                for key in ("values", "visits"):
                    array = getattr(self.memory, key)
                    array[rows] = unpack(state[key][name], array[rows])
        sound = np.isfinite(self.memory.values).all() and (self.memory.visits >= 0).all()
        if not (sound and isinstance(self._episodes, int) and 0 <= self._episodes < 2**62):
            raise ValueError("values should be finite, and counts not negative")

    def _greedy(self) -> Integers:
        chosen: Integers = offered_values(self.memory).argmax(axis=1)
        return chosen

    def _tabled(self, policy: Policy) -> Policy:
        """Copy a policy, since `after_tick` writes in its tables."""
        tabled = policy.tabled.copy()
        tabled[self._behaviors] = self._follows
        return policy._replace(tabled=tabled, tables=policy.tables.copy())
