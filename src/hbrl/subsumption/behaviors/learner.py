"""The behavior learner: each behavior values its actions and NoAction in each of its states."""

import math
from collections.abc import Iterable
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, field_validator

from hbrl.core.arrays import Integers
from hbrl.core.compiling import compiled
from hbrl.core.errors import unknown
from hbrl.core.experience import Experience
from hbrl.core.packing import pack, unpack
from hbrl.core.schema import NotNegative, Positive, Schema, Share, Whole
from hbrl.core.task import Task
from hbrl.subsumption.behaviors.credit import Memory, immediate, monte_carlo, table_filler
from hbrl.subsumption.behaviors.selection import SELECTIONS
from hbrl.subsumption.learner import Learner, Plan
from hbrl.subsumption.policy import Policy, make_policy, table_rows
from hbrl.subsumption.tables import choice_counts, learnable

PREFERENCE = 1e-100
"""The value of a choice that a user's table makes: it wins ties, and yields to any experience."""


class BehaviorOptions(Schema):
    """How behaviors learn. Episodes count from 1."""

    update: Literal["tick", "episode"] = "episode"
    """Learn each tick's reward as it comes, or each tick's return when the episode has ended."""
    discount: Share = 0.0
    """γ of the Monte Carlo return. 0 learns the immediate reward."""
    selection: str = "epsilon_greedy"
    exploration: NotNegative = 0.5
    """ε, or Boltzmann's temperature, is this over ln(episode + 1)."""
    alpha: Annotated[Positive, Field(le=1)] | None = None
    """The learning rate. None takes 1/visits."""
    alpha_period: Annotated[Whole, Field(ge=1)] | None = None
    """With this, α = alpha/(1 + ⌊episode/alpha_period⌋)."""

    @field_validator("selection")
    @classmethod
    def _known(cls, name: str) -> str:
        if name not in SELECTIONS:
            raise ValueError(unknown("selection", name, SELECTIONS))
        return name

    @field_validator("discount")
    @classmethod
    def _needs_the_episode(cls, discount: float, others: Any) -> float:
        if discount and others.data.get("update") == "tick":
            raise ValueError("a return is known only when the episode ends; set update=episode")
        return discount

    @field_validator("alpha_period")
    @classmethod
    def _needs_a_rate(cls, period: int | None, others: Any) -> int | None:
        if period and others.data.get("alpha") is None:
            raise ValueError("slows a fixed learning rate; set alpha too")
        return period

    def schedule(self, episode: int) -> tuple[float, float]:
        """Return an episode's `Memory.schedule`."""
        slowing = 1 + episode // self.alpha_period if self.alpha_period else 1
        return (self.alpha or 0.0) / slowing, self.exploration / math.log(episode + 1)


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
        select = SELECTIONS[options.selection]
        self._fill, self._monte_carlo = compiled(table_filler(select)), compiled(monte_carlo)
        if options.update == "tick":
            self.after_tick = immediate(select)

    def follow(self, policy: Policy) -> None:
        """Start from a policy's tables: where it would choose otherwise, forget what it knows."""
        new = (policy.tables.argmax(axis=1) != self._greedy()) | (self._episodes == 0)
        for behavior, rows in zip(self._behaviors, self._rows.values(), strict=True):
            if policy.tabled[behavior]:
                self.memory.values[rows][new[rows]] = PREFERENCE * policy.tables[rows][new[rows]]
                self.memory.visits[rows][new[rows]] = 0.0

    def plan(self, plan: Plan) -> Plan:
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

    def best(self, policy: Policy) -> Policy:
        """Put the greedy tables in the policy. NoAction wins a tie."""
        policy, learned = self._tabled(policy), self.memory.counts > 0
        policy.tables[learned] = np.eye(policy.tables.shape[1])[self._greedy()[learned]]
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
        offered = np.arange(self.memory.values.shape[1]) < self.memory.counts[:, None]
        chosen: Integers = np.where(offered, self.memory.values, -np.inf).argmax(axis=1)
        return chosen

    def _tabled(self, policy: Policy) -> Policy:
        """Copy a policy, since `after_tick` writes in its tables."""
        tabled = policy.tabled.copy()
        tabled[self._behaviors] = True
        return policy._replace(tabled=tabled, tables=policy.tables.copy())
