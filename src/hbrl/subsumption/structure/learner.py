"""The structure learner: any search, kept below the pinned layers."""

from typing import Any

import numpy as np

from hbrl.core.experience import Experience
from hbrl.subsumption.learner import Learner, Plan
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.structure import SEARCHES
from hbrl.subsumption.structure.search import Problem, Structure


class StructureLearner(Learner):
    """Runs the trials of a search. Pinned layers are added here, so no search can move them."""

    name = "structure"
    owns = ("structure",)

    def __init__(self, search: str, problem: Problem, options: Any) -> None:
        self._pinned = problem.pinned
        self._search = SEARCHES[search](problem, options)
        # A state is of use only to the same search over the same behaviors.
        self._identity = {"search": search, "free": list(problem.free)}

    def plan(self, plan: Plan) -> Plan:
        """Put the search's next trial in the plan."""
        trial = self._search.trial()
        return Plan(self._with(trial.structure, plan.policy), trial.start)

    def learn(self, experience: Experience, policy: Policy) -> None:
        """Tell the search how its trial went."""
        self._search.learn(experience)

    def best(self, policy: Policy) -> Policy:
        """Put the search's best structure in the policy."""
        return self._with(self._search.best(), policy)

    def state(self) -> dict[str, Any]:
        """Return the search's state, and what it was searching."""
        return self._identity | self._search.state()

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from the same search's state. Another's is passed over: its structure is enough."""
        if all(state[key] == value for key, value in self._identity.items()):
            self._search.restore(state)

    def _with(self, structure: Structure, policy: Policy) -> Policy:
        return policy._replace(structure=np.array([*self._pinned, *structure], dtype=np.int64))
