"""A life that goes on an episode at a time, in the twin's trainer or in a learner's node."""

from typing import Any

import numpy as np

from hbrl.core.experience import Experience
from hbrl.core.packing import pack, unpack
from hbrl.core.task import Task
from hbrl.macro.growth import PACE, after_each_tick, new_growth
from hbrl.macro.lives import Individual, Survey, childhood_pace, skill_shares
from hbrl.subsumption.learner import EpisodePlan, Learner

GROWN_PACE = 0.25
"""The share of a newborn's rate at which a skill that has already grown goes on learning."""


class SkillLearner(Learner):
    """Lets every skill learn from its reinforcer, and then the adult from the task's reward.

    Args:
        task: One that `with_skills` has made.
        survey: How its features are scaled.
        individual: What to go on from. It is changed in place.
        childhood: How many of the first episodes are a childhood. The others are an adulthood.
    """

    name = "skills"
    owns = ("actors", "preferences", "young")

    def __init__(self, task: Task, survey: Survey, individual: Individual, childhood: int) -> None:
        self.individual, self._task, self._childhood, self._done = individual, task, childhood, 0
        self.memory = new_growth(task, individual.reinforcers, survey.reward)
        self.after_tick = after_each_tick(task)

    def plan(self, plan: EpisodePlan) -> EpisodePlan:
        """Act with its own weights, as a child or as an adult."""
        child, pace = self._done < self._childhood, 1.0
        if child:
            pace = GROWN_PACE * childhood_pace(self._done, self._childhood)
        self.memory.numbers[PACE] = pace
        young = np.arange(len(self.individual.actors) if child else 0)
        return plan._replace(policy=self.best(plan.policy)._replace(young=young))

    def learn(self, experience: Experience, policy: Any) -> None:
        """Count the episode, and the skills' mean shares of adulthood."""
        self._done += 1
        if (grown := self._done - self._childhood) > 0:
            shares = self.individual.shares
            shares += (skill_shares(self._task, experience) - shares) / grown

    def pass_over(self) -> None:
        """Count the episode, so that childhood still ends on time."""
        self._done += 1

    def best(self, policy: Any) -> Any:
        """Fill in its weights."""
        own = self.individual
        return policy._replace(actors=own.actors, preferences=own.preferences)

    def state(self) -> dict[str, Any]:
        """Return the count of episodes, and all weights."""
        return {"done": self._done, "weights": [pack(each) for each in self._arrays()]}

    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`."""
        self._done = state["done"]
        for array, text in zip(self._arrays(), state["weights"], strict=True):
            array[:] = unpack(text, array)

    def _arrays(self) -> list[Any]:
        return [*self.individual, self.memory.evaluators, self.memory.numbers]
