"""CMA-ES on a small network that every robot runs, compiled into the same twin as our policies."""

import math
from dataclasses import replace
from functools import partial

import cma
import numpy as np
from pydantic import create_model

from hbrl.core.experience import blank_experience, episode_reward
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.tick import stages

HIDDEN, STARTS, SIGMA = 8, 2, 0.1
"""Tanh units, the episodes of each candidate, and the first step size."""


def networked(task):
    """Return the task with one behavior: a network, whose weights are among the constants."""
    inputs, outputs = len(task.blank_observation), len(task.zero_command)
    seen = blank_experience(task)
    hand = make_policy(task, task.indices(task.hand_design))
    episode_of(task)(seen, hand, None, 0, 0, 0, task.record)
    mean, spread = seen.observations.mean(axis=(0, 1)), seen.observations.std(axis=(0, 1))
    scale, reach = 1 / np.where(spread > 0, spread, 1), np.array(task.command_range)[:, 1].copy()
    unit = inputs + 1 + outputs

    def network(o, c):
        command = np.empty(outputs)
        for k in range(outputs):
            command[k] = c.weights[HIDDEN * unit + k]
        for at in range(0, HIDDEN * unit, unit):
            total = c.weights[at + inputs]
            for i in range(inputs):
                total += c.weights[at + i] * (o[i] - mean[i]) * scale[i]
            activity = math.tanh(total)
            for k in range(outputs):
                command[k] += c.weights[at + inputs + 1 + k] * activity
        for k in range(outputs):
            command[k] = reach[k] * math.tanh(command[k])
        return command

    weights = (tuple[float, ...], (0.0,) * (HIDDEN * unit + outputs))
    constants = create_model("Weighted", __base__=type(task.constants), weights=weights)
    own = constants(**task.constants.model_dump())
    return replace(task, constants=own, behaviors=[network], hand_design=(), pinned=())


def episode_of(task):
    return task.runnable(twin_episode(task, episode_loop(stages(task, with_proposals=False))))


def learn(episodes, task, seed):
    """Return the steps taken, and the function that scores the mean of the last generation."""
    task = networked(task)
    episode, experience, c = episode_of(task), blank_experience(task), task.record
    policy = make_policy(task, [0])

    def cost(weights, first):
        c["weights"][:], total = weights, 0.0
        for start in range(first, first + STARTS):
            episode(experience, policy, None, seed, start, start, c)
            total -= episode_reward(experience.rewards)
        return total

    search = cma.CMAEvolutionStrategy(c["weights"].copy(), SIGMA, {"seed": seed + 1, "verbose": -9})
    generations = episodes // (STARTS * search.popsize)
    for generation in range(generations):
        candidates = search.ask()
        search.tell(candidates, [cost(each, generation * STARTS) for each in candidates])
    c["weights"][:] = search.mean
    steps = generations * search.popsize * STARTS * task.constants.ticks
    return steps, partial(evaluate, task, policy)
