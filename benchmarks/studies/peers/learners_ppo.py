"""Stable-Baselines3's PPO through `hbrl.TaskEnv`, with observations and rewards normalized.

It keeps the library's defaults, but for larger batches from more worlds, which suit one CPU.
"""

from functools import partial

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import hbrl

WORLDS, ROLLOUT, BATCH = 16, 128, 256
TEST_WORLDS = 20


def learn(steps, task, seed):
    """Return the steps taken, and the function that scores the policy's mean action."""
    torch.set_num_threads(1)
    worlds = VecNormalize(DummyVecEnv([partial(hbrl.TaskEnv, task.name)] * WORLDS))
    model = PPO("MlpPolicy", worlds, n_steps=ROLLOUT, batch_size=BATCH, seed=seed * WORLDS)
    model.learn(steps)
    return model.num_timesteps, partial(_score, task, model, worlds.normalize_obs)


def _score(task, model, normalize, episodes, seed):
    worlds, rounds = [hbrl.TaskEnv(task.name) for _ in range(TEST_WORLDS)], episodes // TEST_WORLDS
    seen = [world.reset(seed=seed)[0] for world in worlds]
    for place, world in enumerate(worlds):  # each takes its own stretch of the seed's starts
        for _ in range(place * rounds):
            seen[place], _ = world.reset()
    scores = np.zeros((2, rounds, TEST_WORLDS))
    for number in range(rounds):
        for _ in range(task.constants.ticks):
            actions, _ = model.predict(normalize(np.array(seen)), deterministic=True)
            steps = [world.step(action) for world, action in zip(worlds, actions, strict=True)]
            seen, rewards, _, _, infos = zip(*steps, strict=True)
            scores[0, number] += rewards
        scores[1, number] = [info["performance"] for info in infos]
        seen = [world.reset()[0] for world in worlds]
    return scores.reshape(2, -1)
