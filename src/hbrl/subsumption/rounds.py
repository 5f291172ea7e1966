"""Fit an `Optimizer`, which works in rounds, into the loop that goes by episodes."""

import json
from typing import Any

import numpy as np

from hbrl.core.errors import InputError
from hbrl.core.experience import NOBODY, Experience
from hbrl.subsumption.learner import FIRST_TEST_START, EpisodePlan, Learner
from hbrl.subsumption.optimizer import Optimizer, SearchSpace
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.trials import Outcomes, Trials, outcome_of, rows_of, trials_of
from hbrl.subsumption.tuning.designs import changeable_by_behavior


class OptimizerLearner(Learner):
    """Hands out an optimizer's trials, one at a time or all at once, and collects their outcomes.

    It also holds the optimizer to its search space. So no optimizer, a user's included, can move a
    pinned layer, change a number that one reads, or take a number out of its range.
    """

    name = "optimizer"
    owns = ("structure", "tuned")

    def __init__(self, optimizer: Optimizer, start: Policy) -> None:
        self._optimizer, self._space, self._start = optimizer, optimizer.space, start
        self._changeable = changeable_by_behavior(self._space).any(axis=0)
        self._round: Trials | None = None
        self._outcomes: list[Outcomes] = []
        self._before_round = ""
        """The optimizer's state as JSON, from which it asks for the same round again."""

    def pending(self) -> Trials | None:
        """Return the trials of this round that have yet to run."""
        return self._left()

    def record(self, outcomes: Outcomes) -> None:
        """Take the outcomes of the pending trials, or of as many as the budget had room for."""
        if self._round is not None and len(outcomes.reward) == len(self._left().starts):
            joined = Outcomes(*map(np.concatenate, zip(*self._outcomes, outcomes, strict=True)))
            joined.performance[:] = 0.0  # a robot does not know it, so no learner may
            self._optimizer.tell(self._round, joined)
        self._round, self._outcomes = None, []

    def plan(self, plan: EpisodePlan) -> EpisodePlan:
        """Put the next trial in the plan."""
        if self._round is None:
            self._before_round = json.dumps(self._optimizer.state())
        structure, tuned, start = (part[0] for part in self._left())
        policy = plan.policy._replace(structure=structure[structure != NOBODY], tuned=tuned)
        return EpisodePlan(policy, int(start) if self._space.repeatable else None)

    def learn(self, experience: Experience, policy: Policy) -> None:
        """Take the outcome of the planned trial. One whose reward is not finite runs again."""
        outcome = self._outcome(experience)
        if not np.isfinite(outcome.reward[0]):
            return
        if len(self._left().starts) == 1:
            self.record(outcome)
        else:
            self._outcomes.append(outcome)

    def best(self, policy: Policy) -> Policy:
        """Put the optimizer's best design in the policy."""
        structure, tuned = self._optimizer.best()
        best = policy._replace(structure=np.array(structure, np.int64), tuned=np.array(tuned))
        trial = self._allowed(trials_of(self._space.task, best, np.zeros(1, np.int64)))
        return best._replace(tuned=trial.tuned[0])

    def untested(self) -> list[int]:
        """Return the layers that never had a say."""
        return list(self._optimizer.untested())

    def state(self) -> dict[str, Any]:
        """Return the optimizer's state between two rounds, and the outcomes since."""
        between = json.loads(self._before_round) if self._round else self._optimizer.state()
        outcomes = [[part.tolist() for part in each] for each in self._outcomes]
        return {"optimizer": between, "outcomes": outcomes}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""
        self._optimizer.restore(state["optimizer"])
        self._round, self._outcomes = None, []
        if state["outcomes"]:
            self.plan(EpisodePlan(self._start))
            self._outcomes = [Outcomes(*map(np.array, each)) for each in state["outcomes"]]

    def _left(self) -> Trials:
        self._round = self._round or self._allowed(self._optimizer.ask())
        return rows_of(self._round, slice(len(self._outcomes), None))

    def _outcome(self, experience: Experience) -> Outcomes:
        return outcome_of(self._space.task, experience)

    def _allowed(self, asked: Trials) -> Trials:
        """Check some trials, and put back the numbers that may not change."""
        trials, first = _checked(asked, self._space), self._space.start.tuned
        return trials._replace(tuned=np.where(self._changeable, trials.tuned, first))


def _checked(asked: Trials, space: SearchSpace) -> Trials:
    """Refuse trials that leave the search space, and bring their numbers into range."""
    task, count = space.task, len(asked.starts)
    structures = np.array(asked.structures, np.int64, order="C")
    tuned, starts = np.array(asked.tuned, float, order="C"), np.array(asked.starts, np.int64)
    shapes = (count, len(task.behaviors)), (count, len(task.tunables))
    if not count or (structures.shape, tuned.shape) != shapes:
        raise InputError(
            f"learner: asked for {count} trials with structures of shape {structures.shape} and"
            f" numbers of shape {tuned.shape}; there should be one or more, of shapes {shapes}"
        )
    fixed = space.pinned if space.reorder else (*space.start.structure, NOBODY)[: shapes[0][1]]
    ordered = np.sort(structures, axis=1)
    faults = {
        "moves a layer that must keep its place": structures[:, : len(fixed)] != fixed,
        "has an unknown behavior": (structures < NOBODY) | (structures >= len(task.behaviors)),
        "has a behavior twice": (ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] != NOBODY),
        "has a number that is not finite": ~np.isfinite(tuned),
        "changes a number, and constants are not learned": (tuned != space.start.tuned)
        & (not space.tune),
        f"has a start outside 0 to {FIRST_TEST_START - 1}": (starts < 0)
        | (starts >= FIRST_TEST_START),
    }
    for fault, found in faults.items():
        if found.any():
            raise InputError(f"learner: gave a design that {fault}")
    if task.tunables and space.tune:
        _, _, low, high, whole = zip(*task.tunables, strict=True)
        tuned = np.where(whole, tuned.round(), tuned).clip(low, high)
    return Trials(structures, tuned, starts)
