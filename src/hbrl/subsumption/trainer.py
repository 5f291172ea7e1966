"""Learning in the twin: run what the learners plan, and hand them the experience."""

from collections.abc import Sequence
from functools import cache

from hbrl.core.errors import check_finite
from hbrl.core.experience import blank_experience, running_total
from hbrl.core.task import Task
from hbrl.subsumption.episode import AfterTick, Episode, episode_loop, learn_nothing, twin_episode
from hbrl.subsumption.learner import Learner, Plan
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.tick import stages


class Trainer:
    """Runs episodes of the twin for some learners, of which at most one learns every tick."""

    def __init__(self, task: Task, policy: Policy, learners: Sequence[Learner], seed: int) -> None:
        self._task, self._policy, self._learners, self._seed = task, policy, learners, seed
        self._experience = blank_experience(task)

        @cache
        def episode_with(after_tick: AfterTick) -> Episode:
            return task.runnable(twin_episode(task, episode_loop(stages(task), after_tick)))

        self._episode_with = episode_with

    def run(self, episode: int) -> tuple[Policy, float, float]:
        """Run one episode, counted from 0. Return its policy, its reward and its performance."""
        plan = Plan(self._policy)
        for learner in self._learners:
            plan = learner.plan(plan)
        start = episode if plan.start is None else plan.start
        ticking = ((each.after_tick, each.memory) for each in self._learners if each.after_tick)
        after_tick, memory = next(ticking, (learn_nothing, None))
        performance = self._episode_with(after_tick)(
            self._experience, plan.policy, memory, self._seed, episode, start, self._task.record
        )
        reward = running_total(self._experience.rewards)
        check_finite({"reward": reward}, f"episode {episode + 1}: ")
        for learner in self._learners:
            learner.learn(self._experience, plan.policy)
        return plan.policy, reward, performance
