"""Train the patrol on some maps, and compare it with its hand design and with its peers.

    python benchmarks/studies/patrol.py depot.yaml maze.yaml warehouse.yaml

Every result is scored on starts that no training sees. A map takes about seven CPU minutes. PPO
runs only where Stable-Baselines3 is installed.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import sys
import tempfile
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np

import hbrl
from hbrl.core.randomness import TESTS, mix
from hbrl.runs.families import inspect_policy
from hbrl.runs.settings import Launch
from hbrl.runs.subsumption.optimizing import fitting_episodes
from hbrl.runs.worlds import evaluate_in_gazebo
from hbrl.runs.yaml_file import read_mapping
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.trials import TrialRunner
from hbrl.tasks.starters import write_starter
from peers import dynamic_window
from peers.tuners import Tpe

SEEDS, PEER_SEEDS, TEST_SEED = range(3), range(2), 1000
TEST_EPISODES, GAZEBO_EPISODES, PPO_STEPS = 500, 7, 245_760
WINDOWS = list(product((0.7, 1.0, 1.4), (0.06, 0.1), (0.1, 0.5), (0.3, 0.6, 1.2)))
"""The horizons, margins and two weights among which the dynamic window is tuned."""


def show(place, controller, rewards, collisions, remark=""):
    spread = f"{min(rewards):.1f} to {max(rewards):.1f}" if len(rewards) > 1 else ""
    cells = place, controller, f"{np.mean(rewards):.2f}", spread, collisions, remark
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def show_scores(place, controller, scores, remark=""):
    collisions = f"{np.mean([each['collisions'] for each in scores]):.3f}"
    show(place, controller, [each["reward"] for each in scores], collisions, remark)


def in_gazebo(place, policies):
    scores, shares = [], []
    for seed, policy in enumerate(policies):
        file = policy.path / "policy.yaml"
        stored = inspect_policy(read_mapping(file), "", file)
        scores.append(evaluate_in_gazebo(stored, GAZEBO_EPISODES, seed, lambda *_: None, Launch()))
        shares.append(scores[-1]["reward"] / policy.evaluate(GAZEBO_EPISODES, seed)["reward"])
    reached, missed = (
        round(GAZEBO_EPISODES * sum(each[key] for each in scores))
        for key in ("performance", "missed_goals")
    )
    remark = f"{np.mean(shares):.0%} of the twin; {reached} goals reached, {missed} given up"
    show_scores(place, "hbrl, in Gazebo", scores, remark)


def optuna(hand, seed):
    task = hand.task
    policy, episodes = make_policy(task, task.indices(hand.structure)), fitting_episodes(task)
    start = hbrl.Design(task.indices(hand.structure), policy.tuned)
    space = hbrl.SearchSpace(task, start, task.indices(task.pinned), True, True, episodes, seed)
    search, run = Tpe(space, {"starts": 48}), TrialRunner(task, policy, seed)
    for _ in range(episodes // 48):
        search.tell(trials := search.ask(), run(trials))
    structure, tuned = search.best()
    numbers = {each.name: float(x) for each, x in zip(task.tunables, tuned, strict=True)}
    return hand.evaluate(TEST_EPISODES, TEST_SEED, structure=task.names(structure), **numbers)


def window(place, task):
    run = dynamic_window.runner(task)
    best = max(WINDOWS, key=lambda options: run(options, 0, 0, 16, task.record)[:, 0].mean())
    reward, collisions = run(best, mix(TEST_SEED, TESTS), 0, 200, task.record).mean(axis=0)
    show(place, "Dynamic window", [reward], f"{collisions:.3f}", best)


def study(map_file, folder):
    file = write_starter(str(folder / "patrol"), "mobile", map_file)
    hand, place = hbrl.hand_design(file), map_file.stem
    show_scores(place, "Hand design", [hand.evaluate(TEST_EPISODES, TEST_SEED)])
    policies = [hbrl.train(file, out=folder / str(seed), seed=seed) for seed in SEEDS]
    kept = sum(not each.summary["comparison"]["ahead"] for each in policies)
    scores = [each.evaluate(TEST_EPISODES, TEST_SEED) for each in policies]
    show_scores(place, "hbrl", scores, f"the start was kept {kept} times")
    in_gazebo(place, policies)
    show_scores(place, "Optuna", [optuna(hand, seed) for seed in PEER_SEEDS])
    window(place, hand.task)
    if find_spec("stable_baselines3"):
        from peers import learners_ppo

        _, score = learners_ppo.learn(PPO_STEPS, hand.task, 0)
        show(place, "PPO", [score(40, TEST_SEED)[0].mean()], "")


if __name__ == "__main__":
    print("| Map | Controller | Reward | Over seeds | Collisions an episode | |")
    print("|---|---|--:|--:|--:|---|")
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as temporary:
            study(Path(name), Path(temporary))
