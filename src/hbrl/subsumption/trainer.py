"""Learning in the twin: run what the learners plan, and hand them the experience."""

from collections.abc import Sequence

from hbrl.core.errors import check_finite
from hbrl.core.experience import blank_experience, episode_reward
from hbrl.core.task import Task
from hbrl.subsumption.episode import episode_loop, learn_nothing, twin_episode
from hbrl.subsumption.learner import Learner, Plan
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.tick import stages


class Trainer:
    """Runs episodes of the twin for some learners, of which at most one learns every tick."""

    def __init__(self, task: Task, policy: Policy, learners: Sequence[Learner], seed: int) -> None:
        self._task, self._policy, self._learners, self._seed = task, policy, learners, seed
        self._experience = blank_experience(task)
        self._ticking = next((each for each in learners if each.after_tick), None)
        after_tick = (self._ticking and self._ticking.after_tick) or learn_nothing
        self._episode = task.runnable(twin_episode(task, episode_loop(stages(task), after_tick)))

    def run(self, episode: int) -> tuple[Policy, float, float]:
        """Run one episode, counted from 0. Return its policy, its reward and its performance."""
        plan = Plan(self._policy)
        for learner in self._learners:
            plan = learner.plan(plan)
        start = episode if plan.start is None else plan.start
        memory = self._ticking.memory if self._ticking else None
        performance = self._episode(
            self._experience, plan.policy, memory, self._seed, episode, start, self._task.record
        )
        reward = episode_reward(self._experience.rewards)
        check_finite({"reward": reward}, f"episode {episode + 1}: ")
        for learner in self._learners:
            learner.learn(self._experience, plan.policy)
        return plan.policy, reward, performance
