"""What a learner is. The twin's trainer and the learners' nodes drive it in the same way."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from hbrl.core.errors import check_finite
from hbrl.core.experience import Experience, blank_experience, running_total
from hbrl.core.task import Task
from hbrl.subsumption.episode import AfterTick, Episode, episode_loop, learn_nothing, twin_episode
from hbrl.subsumption.loops import twin_loop
from hbrl.subsumption.policy import Policy
from hbrl.subsumption.tick import stages
from hbrl.subsumption.trials import Outcomes, Trials

FIRST_TEST_START = 2**40
"""The starts from this number on are kept for a run's closing test, so no learner meets them."""
REVIEWS = 20
"""Into about how many blocks an episode is cut for a learner that `reviews`."""


def review_ticks(ticks: int) -> range:
    """Return the counts of ticks after which an episode of this length is reviewed."""
    block = math.ceil(ticks / REVIEWS)
    return range(block, ticks, block)


class EpisodePlan(NamedTuple):
    """What to run next."""

    policy: Policy
    start: int | None = None
    """The number of the start state to run it from. None takes a fresh one."""


class Learner(ABC):
    """Takes experience, and gives back the next policy. It never drives a world.

    Each episode goes `plan`, then `after_tick` for every tick, then `learn`. A learner with no
    `after_tick` takes its experience in blocks of one episode. One that needs only each episode's
    outcome can also offer many at once, by `pending` and `record`, and the twin then runs them side
    by side. Both ways must teach it the same.
    """

    name: str
    """What it learns: the key of its state in a policy file, and the name of its topic."""
    owns: tuple[str, ...]
    """The fields of `Policy` that it sets."""

    after_tick: AfterTick | None = None
    """A plain function, which the twin compiles into its loop and a node calls once a tick."""
    memory: Any = None
    """The first argument of `after_tick`."""
    reviews = False
    """Whether it may cut an episode short, by `review`."""

    @abstractmethod
    def plan(self, plan: EpisodePlan) -> EpisodePlan:
        """Fill in its own part of the next episode's plan, exploration included."""

    @abstractmethod
    def learn(self, experience: Experience, policy: Policy) -> None:
        """Take the episode that `policy` has just run. The arrays are reused afterwards."""

    @abstractmethod
    def best(self, policy: Policy) -> Policy:
        """Fill in its own part of the best policy that it knows. This changes nothing."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Return, as plain data, all that it needs to go on exactly from an episode's end."""

    @abstractmethod
    def restore(self, state: dict[str, Any]) -> None:
        """Go on from a `state`, raising ValueError, KeyError or TypeError if it does not fit."""

    def review(self, experience: Experience, ticks: int) -> Policy | None:
        """Judge the running episode by its first `ticks`, which are one of `review_ticks`.

        Returns:
            The policy that is to take over for the rest of it, or None to leave it as it is.
        """
        return None

    def pending(self) -> Trials | None:
        """Return the episodes that it would plan next, if they may run side by side."""
        return None

    def record(self, outcomes: Outcomes) -> None:  # noqa: B027 - only for those with `pending`
        """Take the outcomes of the pending trials, in place of their experience."""

    def pass_over(self) -> None:  # noqa: B027 - most learners keep no count
        """Note that one of the run's episodes has gone by, and taught it nothing."""

    def untested(self) -> list[int]:
        """Return the layers of its best policy that never had a say."""
        return []


class Trainer:
    """Runs episodes of the twin for some learners, of which at most one learns every tick."""

    def __init__(self, task: Task, policy: Policy, learners: Sequence[Learner], seed: int) -> None:
        self._task, self._policy, self._learners, self._seed = task, policy, learners, seed
        self._experience = blank_experience(task)

        @cache
        def episode_with(after_tick: AfterTick) -> Episode:
            return task.runnable(twin_episode(task, twin_loop(task, after_tick)))

        self._episode_with = episode_with

    def run(self, episode: int) -> tuple[Policy, float, float]:
        """Run one episode, counted from 0. Return its policy, its reward and its performance."""
        plan = EpisodePlan(self._policy)
        for learner in self._learners:
            plan = learner.plan(plan)
        start = episode if plan.start is None else plan.start
        ticking = ((each.after_tick, each.memory) for each in self._learners if each.after_tick)
        after_tick, memory = next(ticking, (learn_nothing, None))
        performance = self._episode_with(after_tick)(
            self._experience, plan.policy, memory, self._seed, episode, start, self._task.record
        )
        if (cut := self._cut()) is not None:
            # The same episode again, which goes as it did up to the cut.
            performance = self._handing_over(
                self._experience,
                (plan.policy, *cut),
                None,
                self._seed,
                episode,
                start,
                self._task.record,
            )
        reward = running_total(self._experience.rewards)
        check_finite({"reward": reward}, f"episode {episode + 1}: ")
        for learner in self._learners:
            learner.learn(self._experience, plan.policy)
        return plan.policy, reward, performance

    def _cut(self) -> tuple[Policy, int] | None:
        """Return the policy that a learner has take over the episode, and after how many ticks."""
        for learner in (each for each in self._learners if each.reviews):
            for ticks in review_ticks(self._task.constants.ticks):
                if (policy := learner.review(self._experience, ticks)) is not None:
                    return policy, ticks
        return None

    @cached_property
    def _handing_over(self) -> Callable[..., float]:
        """An `Episode` whose policy is a tuple: two policies, and the second one's first tick."""
        usual = stages(self._task)
        decide_by = usual.decide

        def decide(experience: Experience, tick: int, policies: Any, key: int, c: Any) -> None:
            first, second, cut = policies
            decide_by(experience, tick, first if tick < cut else second, key, c)

        loop = episode_loop(usual._replace(decide=decide))
        return self._task.runnable(twin_episode(self._task, loop))
