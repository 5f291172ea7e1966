"""Compare the default learner with CMA-ES and Optuna, and print Markdown tables.

    python benchmarks/studies/tuning.py [--tasks lifting,patrol] [--budgets 300,1000,10000]
        [--tables peers,seconds,safety,real] [--cache FILE]

Every result is scored on the same fresh starts, which no run has seen. The peers get twice the
episodes and no closing test. For each task and budget their settings are chosen on seeds of their
own. All of it takes about half an hour on one core, and `--cache` keeps the runs that are done.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import json
import time
from functools import cache
from pathlib import Path

import numpy as np

import suite
from hbrl.subsumption.optimizer import Design, SearchSpace
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.trials import TrialRunner, trials_of
from peers.tuners import CmaEs, Tpe

TEST_EPISODES = 1024
CLOSING_STARTS, TEST_STARTS, STARTS_A_SEED = 2**23, 2**39, 2**24
SEEDS = {"hbrl": range(100, 120), "CMA-ES": range(100, 120), "Optuna": range(100, 106)}
"""No default and no peer's setting was chosen on these."""
TUNING_SEEDS = {"CMA-ES": 6, "Optuna": 2}
PEERS = {"CMA-ES": CmaEs, "Optuna": Tpe}


class Arena:
    """A task, its hand design, and the runner that all learners share."""

    def __init__(self, name):
        self.task = task = suite.load(name)
        self.policy = make_policy(task, task.indices(task.hand_design))
        self.start = Design(task.indices(task.hand_design), self.policy.tuned)
        self.runner = TrialRunner(task, self.policy, 0)
        self.rewards(self.start, 0, 1)  # compiles

    def rewards(self, design, first, count):
        structure = np.array(design.structure, dtype=np.int64)
        policy = self.policy._replace(structure=structure, tuned=design.tuned)
        return self.runner(trials_of(self.task, policy, first + np.arange(count))).reward

    def score(self, design):
        count = TEST_EPISODES if self.task.compiles else TEST_EPISODES // 16
        return float(self.rewards(design, TEST_STARTS, count).mean())

    def search(self, kind, options, episodes, seed):
        pinned = self.task.indices(self.task.pinned)
        space = SearchSpace(self.task, self.start, pinned, True, True, episodes, seed)
        optimizer = kind(space, options)
        while episodes and len((trials := optimizer.ask()).starts) <= episodes:
            episodes -= len(trials.starts)
            own = trials._replace(starts=trials.starts + seed * STARTS_A_SEED)
            optimizer.tell(trials, self.runner(own))
        return optimizer.best()

    def train(self, episodes, seed):
        """Search, and then keep the start unless the result is ahead in the closing test."""
        from hbrl.core.verdict import judge, test_pairs
        from hbrl.subsumption.tuning import DEFAULT_OPTIMIZER

        pairs, first = test_pairs(episodes), seed * STARTS_A_SEED + CLOSING_STARTS
        options = DEFAULT_OPTIMIZER.Options()
        result = self.search(DEFAULT_OPTIMIZER, options, episodes - 2 * pairs, seed)
        both = (self.rewards(each, first, pairs)[:, None] for each in (result, self.start))
        return result if judge(*both)["comparison"]["ahead"] else self.start


arena = cache(Arena)
done = {}


def run(name, learner, options, episodes, seed):
    """Return the reward of one run's result, and the run's CPU seconds."""
    key = json.dumps([name, learner, options, episodes, seed])
    if key not in done:
        place, began = arena(name), time.process_time()
        if learner in PEERS:
            design = place.search(PEERS[learner], options, episodes, seed)
        else:
            design = place.train(episodes, seed)
        seconds = time.process_time() - began
        done[key] = place.score(design), seconds
        if ARGUMENTS.cache:
            with ARGUMENTS.cache.open("a") as file:
                print(json.dumps({key: done[key]}), file=file)
    return done[key]


def settings(learner, episodes):
    """List the settings among which a peer's are chosen."""
    if learner == "Optuna":
        return [{"starts": max(1, episodes // trials)} for trials in (40, 100, 250)]
    fewest = max(1, round((episodes / 600) ** 0.5))
    return [{"step": step, "starts": fewest * n} for step in (0.07, 0.15, 0.3) for n in (1, 3, 9)]


def results(name, learner, episodes):
    """Return each seed's reward and seconds. A real environment takes its twin's settings."""
    twin, seeds, options = name.removeprefix("real:"), SEEDS[learner], None
    if learner in PEERS:
        costly = name == "forager" and episodes > 2000
        tuning = range(TUNING_SEEDS[learner] // (2 if costly else 1))
        options = max(
            settings(learner, episodes),
            key=lambda each: sum(run(twin, learner, each, episodes, seed)[0] for seed in tuning),
        )
    seeds = seeds if name == twin else seeds[:3]
    return np.array([run(name, learner, options, episodes, seed) for seed in seeds]).T


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tasks", default=",".join(suite.NAMES))
    parser.add_argument("--budgets", default="300,1000,10000")
    parser.add_argument("--tables", default="peers,seconds,safety,real")
    parser.add_argument("--cache", type=Path)
    ARGUMENTS = parser.parse_args()
    if ARGUMENTS.cache and ARGUMENTS.cache.exists():
        for line in ARGUMENTS.cache.read_text().splitlines():
            done |= json.loads(line)
