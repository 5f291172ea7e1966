"""Learners that take turns: each stage of a run begins from the best policy of the one before."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from hbrl.core.experience import Experience
from hbrl.subsumption.learner import EpisodePlan, Learner
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.trials import Outcomes, Trials, rows_of


class Stage(NamedTuple):
    """A part of a run."""

    episodes: int
    make: Callable[[Policy], Sequence[Learner]]
    """Gives the learners that work together in it, from the policy that it begins with."""


class Schedule(Learner):
    """A run's stages as one learner, which over ROS is one node.

    Attributes:
        learners: Those of the stages that have begun.
        base: The policy that the current stage began with.

    Args:
        name: What its node and its topics are named after.
        start: The policy that the first stage begins with.
        stages: In their order. The last goes on for as long as the run does.
    """

    def __init__(self, name: str, start: Policy, stages: Sequence[Stage]) -> None:
        self.name, self._start, self._stages = name, start, stages
        self._done = self._lost = 0
        self._ends = list(accumulate(stage.episodes for stage in stages))
        self._rewind()
        tables = any("tables" in learner.owns for learner in self.learners)
        self.owns = Policy._fields if tables else ("structure", "tuned")

    def pending(self) -> Trials | None:
        """Return the trials that may now run side by side, up to the end of the stage."""
        trials = self._current[0].pending() if len(self._current) == 1 else None
        return trials and rows_of(trials, slice(self._ends[self._stage] - self._done))

    def record(self, outcomes: Outcomes) -> None:
        """Take the outcomes of the pending trials."""
        self._current[0].record(outcomes)
        self._count(len(outcomes.reward))

    def plan(self, plan: EpisodePlan) -> EpisodePlan:
        """Have the current stage's learners plan."""
        plan = EpisodePlan(self.base)
        for learner in self._current:
            plan = learner.plan(plan)
        return plan

    def review(self, experience: Experience, ticks: int) -> Policy | None:
        """Have the current stage's learner review the episode, if it works alone."""
        return self._current[0].review(experience, ticks) if self.reviews else None

    def learn(self, experience: Experience, policy: Policy) -> None:
        """Have the current stage's learners learn."""
        for learner in self._current:
            learner.learn(experience, policy)
        self._count(1)

    def pass_over(self) -> None:
        """Shorten a stage by an episode that taught nothing, so that the last keeps its share."""
        self._lost += 1

    def best(self, policy: Policy) -> Policy:
        """Return the best policy so far."""
        policy = self.base
        for learner in self._current:
            policy = learner.best(policy)
        return policy

    def untested(self) -> list[int]:
        """Return the layers that a learner says never had a say."""
        return [behavior for learner in self.learners for behavior in learner.untested()]

    def state(self) -> dict[str, Any]:
        """Return the count of episodes, and the state of each learner that has begun."""
        return {"done": self._done} | {learner.name: learner.state() for learner in self.learners}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`, stage by stage."""
        self._rewind()
        self._done = state.get("done", 0)
        while True:
            for learner in self._current:
                learner.restore(state[learner.name])
            if not self._move_on():
                break

    def _count(self, episodes: int) -> None:
        before_last = self._ends[-1] - self._stages[-1].episodes
        self._done += episodes
        self._done, self._lost = max(self._done, min(self._done + self._lost, before_last)), 0
        while self._move_on():
            pass

    def _rewind(self) -> None:
        self.learners: list[Learner] = []
        self._done = self._lost = 0
        self._begin(0, self._start)

    def _move_on(self) -> bool:
        """Begin the next stage, if there is one and this one is over."""
        over = self._stage + 1 < len(self._stages) and self._done >= self._ends[self._stage]
        if over:
            self._begin(self._stage + 1, self.best(self.base))
        return over

    def _begin(self, stage: int, base: Policy) -> None:
        self._stage, self.base, self._current = stage, base, self._stages[stage].make(base)
        self.learners += self._current
        self.reviews = len(self._current) == 1 and self._current[0].reviews
        ticking = next((each for each in self._current if each.after_tick), None)
        self.after_tick, self.memory = (
            (ticking.after_tick, ticking.memory) if ticking else (None, None)
        )
