"""The structure learner: any search, kept below the pinned layers."""

from typing import Any

import numpy as np

from hbrl.core.experience import Experience
from hbrl.subsumption.learner import EpisodePlan, Learner
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.structure import SEARCHES
from hbrl.subsumption.structure.search import Problem, Structure


class StructureLearner(Learner):
    """Runs the trials of a search. Pinned layers are added here, so no search can move them."""

    name = "structure"
    owns = ("structure",)

    def __init__(self, search: str, problem: Problem, options: Any) -> None:
        self._problem = problem
        self._search = SEARCHES[search](problem, options)
        self._initial = None if problem.initial is None else list(problem.initial)
        # A state is of use only to the same search over the same behaviors...
        self._identity = {"search": search, "free": list(problem.free)}
        # ...and its scores and schedule only to the same run.
        self._run = [problem.seed, problem.episodes, problem.repeatable, problem.world]

    def plan(self, plan: EpisodePlan) -> EpisodePlan:
        """Put the search's next trial in the plan."""
        trial = self._search.trial()
        return EpisodePlan(self._with(trial.structure, plan.policy), trial.start)

    def learn(self, experience: Experience, policy: Policy) -> None:
        """Tell the search how its trial went. A NaN would spoil its state, so is never told."""
        if np.isfinite(experience.rewards).all():
            self._search.learn(experience)

    def best(self, policy: Policy) -> Policy:
        """Put the search's best structure in the policy."""
        return self._with(self._search.best(), policy)

    def untested(self) -> list[int]:
        """Return the layers that the search has kept only because they were never active."""
        return self._search.untested()

    def state(self) -> dict[str, Any]:
        """Return the search's state, and what it was searching."""
        ends = {"initial": self._initial, "best": list(self._search.best())}
        return self._identity | {"run": self._run} | ends | self._search.state()

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from the same search's state. Another's is passed over: its structure is enough.

        So is the state in a policy whose structure was changed by hand, which the change outranks.
        """
        if any(state[key] != value for key, value in self._identity.items()):
            return
        if self._initial in (None, state["initial"], state["best"]):
            self._search.restore(state)
            if state["run"] != self._run:
                self._search.renew()

    def _with(self, structure: Structure, policy: Policy) -> Policy:
        layers = [*self._problem.pinned, *structure]
        return policy._replace(structure=np.array(layers, dtype=np.int64))
