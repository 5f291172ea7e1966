"""A batch of one episode, for a task that is not compiled. Its world may not allow two at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hbrl.core.experience import Experience, blank_experience, episode_reward
from hbrl.core.task import Task
from hbrl.subsumption.batch import Batch, Note, RunBatch, Tick
from hbrl.subsumption.batch_arbitration import structure_of
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.policy import Policy, make_policy, with_choices
from hbrl.subsumption.tick import stages


def single_lane(task: Task, tabled: Sequence[int], note: Note) -> RunBatch:
    """Make what `twin_batch` makes, in plain Python."""

    def after_tick(memory: Any, _policy: Policy, experience: Experience, tick: int) -> None:
        controllers, rewards = experience.controllers[tick], experience.rewards[tick]
        lane = np.newaxis  # no behavior below the controller is asked, so none is known as active
        active = np.zeros_like(controllers[:, lane])
        note(memory, Tick(tick, controllers[:, lane], rewards[:, lane], active))

    episode = twin_episode(task, episode_loop(stages(task, with_proposals=False), after_tick))

    def run(batch: Batch, memory: Any, c: Any) -> None:
        policy = make_policy(task, structure_of(batch.policies, 0))
        policy = with_choices(policy, batch.policies.choices[:, 0])
        policy.tabled[:], policy.tuned[:] = tabled, batch.policies.tuned[:, 0]
        experience, seed, start = blank_experience(task), int(batch.seeds[0]), int(batch.starts[0])
        batch.performance[0] = episode(experience, policy, memory, seed, start, start, c)
        batch.reward[0] = episode_reward(experience.rewards)

    return run
