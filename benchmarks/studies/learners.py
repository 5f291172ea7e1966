"""Compare the default learner with a hand order, random structures, CMA-ES and PPO.

    python benchmarks/studies/learners.py

Every result is scored on the same starts, which no training sees. A step is one tick of the team.
PPO takes about four CPU minutes, and runs only where Stable-Baselines3 is installed.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import hbrl
from hbrl.core.experience import blank_experience, episode_reward
from hbrl.runs.families import start_training
from hbrl.runs.given import Given
from hbrl.runs.resolving import resolve
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.tick import stages
from peers import learners_cma

FORAGER = str(Path(__file__).parents[2] / "examples/forager/forager.py")
BUDGETS = {FORAGER: (1000, 10_000), "lifting": (50, 10_000, 100_000)}
RANDOM_ORDERS = {FORAGER: 10_000, "lifting": 50}
CMA_EPISODES, PPO_STEPS = 10_000, 245_760
SEEDS, COSTLY_SEEDS = range(5), range(3)
TEST_SEED, TEST_EPISODES = 1000, 500
FINALISTS, FINAL_EPISODES = 0.01, 100
INSTALL = "pip install torch stable-baselines3"


def scorer(task, structure):
    return partial(evaluate, task, make_policy(task, structure))


def hand_order(task, _seed):
    return 0, scorer(task, task.indices(task.hand_design))


def default_learner(episodes, task, seed):
    values = {"task": task.name, "episodes": episodes, "seed": seed}
    training, step = start_training(resolve(Given(*pair) for pair in values.items())), 0
    while step < episodes:
        step = training.advance_many(step, map)[-1]["episode"]
    kept = training.conclude().policy.policy(task)
    return episodes * task.constants.ticks, partial(evaluate, task, kept)


def best_random(count, final_episodes, task, seed):
    """Give each random order one episode, and then perhaps the best 1% many more."""
    random, pinned = np.random.default_rng(seed), task.indices(task.pinned)
    free = [each for each in range(len(task.behaviors)) if each not in pinned]
    episode = task.runnable(twin_episode(task, episode_loop(stages(task, with_proposals=False))))
    experience = blank_experience(task)

    def reward(structure, starts):
        policy, total = make_policy(task, structure), 0.0
        for start in starts:
            episode(experience, policy, None, seed, start, start, task.record)
            total += episode_reward(experience.rewards)
        return total

    orders = [[*pinned, *random.permutation(free)] for _ in range(count)]
    ranked = np.argsort([-reward(order, [start]) for start, order in enumerate(orders)])
    finalists = [orders[place] for place in ranked[: max(2, int(FINALISTS * count))]]
    best = max(finalists, key=lambda order: reward(order, range(count, count + final_episodes)))
    return (count + len(finalists) * final_episodes) * task.constants.ticks, scorer(task, best)


def row(label, task, learn, seeds):
    spent, results = [], []
    for seed in seeds:
        began = time.process_time()
        steps, score = learn(task, seed)
        spent.append(time.process_time() - began)
        results.append(np.mean(score(TEST_EPISODES, TEST_SEED)[:2], axis=1))
    reward, performance = np.transpose(results)
    spread = f" ({reward.min():.2f} to {reward.max():.2f})" if len(seeds) > 1 else ""
    # The median leaves out the first seed's compiling.
    cost = f"{len(seeds)} | {steps:,} | {np.median(spent):.2f}"
    print(
        f"| {label} | {cost} | {reward.mean():.2f}{spread} | {performance.mean():.2f} |", flush=True
    )


def main():
    for name, budgets in BUDGETS.items():
        task, most = hbrl.load_task(name), RANDOM_ORDERS[name]
        print(f"\n{Path(name).stem}:\n")
        print("| Learner | Seeds | Steps | CPU s | Reward (range) | Performance |")
        print("|---|---|---|---|---|---|")
        row("Hand order", task, hand_order, [0])
        for episodes in budgets:
            row(f"hbrl, {episodes:,} episodes", task, partial(default_learner, episodes), SEEDS)
        row(f"Best of {most:,} random orders", task, partial(best_random, most, 0), SEEDS)
        rescored = partial(best_random, most, FINAL_EPISODES)
        row("The same, with the best scored again", task, rescored, SEEDS)
        row("CMA-ES", task, partial(learners_cma.learn, CMA_EPISODES), COSTLY_SEEDS)
        if find_spec("stable_baselines3"):
            from peers import learners_ppo

            row("PPO", task, partial(learners_ppo.learn, PPO_STEPS), COSTLY_SEEDS)
        else:
            print(f"\nPPO was left out. For it, in an environment of its own: {INSTALL}")


if __name__ == "__main__":
    main()
