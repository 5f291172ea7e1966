"""Compare the default learner with CMA-ES and Optuna, and print Markdown tables.

    python benchmarks/studies/tuning.py [--tasks lifting,patrol] [--budgets 300,1000,10000]
        [--cache FILE]

Every result is scored on the same fresh starts, which no run has seen. The peers get twice the
episodes and no closing test. For each task and budget their settings are chosen on seeds of their
own. All of it takes about half an hour on one core, and `--cache` keeps the runs that are done.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import time
from functools import cache
from pathlib import Path

import numpy as np

import suite
from hbrl.core.verdict import closing_pairs, judge
from hbrl.subsumption.optimizer import Design, SearchSpace
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.trials import TrialRunner, trials_of
from hbrl.subsumption.tuning import DEFAULT_OPTIMIZER
from peers.tuners import CmaEs, Tpe
from suite.cache import Cache

TEST_EPISODES = 512
CLOSING_STARTS, TEST_STARTS, STARTS_A_SEED = 2**23, 2**39, 2**24
SEEDS = {"hbrl": range(100, 110), "CMA-ES": range(100, 110), "Optuna": range(100, 104)}
"""No default and no peer's setting was chosen on these."""
TUNING_SEEDS = {"CMA-ES": range(3), "Optuna": range(2)}
PEERS = {"CMA-ES": CmaEs, "Optuna": Tpe}
LADDER = (30, 100, 300, 1000, 3000, 10_000)
"""The budgets among which the default learner's least that matches a peer is sought."""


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
        return float(self.rewards(design, TEST_STARTS, TEST_EPISODES).mean())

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
        pairs, first = closing_pairs(episodes), seed * STARTS_A_SEED + CLOSING_STARTS
        options = DEFAULT_OPTIMIZER.Options()
        result = self.search(DEFAULT_OPTIMIZER, options, episodes - 2 * pairs, seed)
        both = (self.rewards(each, first, pairs)[:, None] for each in (result, self.start))
        return result if judge(*both)["comparison"]["ahead"] else self.start


arena = cache(Arena)


def run(name, learner, options, episodes, seed):
    """Return the reward of one run's result, and the run's CPU seconds."""
    place, began = arena(name), time.process_time()
    if learner in PEERS:
        design = place.search(PEERS[learner], options, episodes, seed)
    else:
        design = place.train(episodes, seed)
    seconds = time.process_time() - began
    return place.score(design), seconds


def settings(learner, episodes):
    """List the settings among which a peer's are chosen."""
    if learner == "Optuna":
        return [{"starts": max(1, episodes // trials)} for trials in (60, 200)]
    fewest = max(1, round((episodes / 600) ** 0.5))
    return [{"step": step, "starts": fewest * n} for step in (0.07, 0.15, 0.3) for n in (1, 3, 9)]


def results(runs, name, learner, episodes):
    """Return each seed's reward, and each seed's seconds."""

    def merit(options):
        return sum(runs(name, learner, options, episodes, x)[0] for x in TUNING_SEEDS[learner])

    options = max(settings(learner, episodes), key=merit) if learner in PEERS else None
    return np.transpose([runs(name, learner, options, episodes, x) for x in SEEDS[learner]])


def print_rewards(runs, names, budgets):
    """Print the means with their standard errors, the highest in bold."""
    print("| Task | Start | Episodes | hbrl | CMA-ES, twice as many | Optuna, twice as many |")
    print("|---|--:|--:|--:|--:|--:|")
    wins = dict.fromkeys(budgets, 0)
    for name in names:
        start = arena(name).score(arena(name).start)
        for episodes in budgets:
            rewards = [results(runs, name, "hbrl", episodes)[0]]
            rewards += [results(runs, name, peer, 2 * episodes)[0] for peer in PEERS]
            cells = [f"{x.mean():.2f} ± {x.std(ddof=1) / len(x) ** 0.5:.2f}" for x in rewards]
            best = int(np.argmax([x.mean() for x in rewards]))
            cells[best] = f"**{cells[best]}**"
            wins[episodes] += best == 0
            head = f"{name} | {start:.2f}" if episodes == budgets[0] else "|"
            print(f"| {head} | {episodes:,} | {' | '.join(cells)} |", flush=True)
    for episodes, count in wins.items():
        print(f"\nAt {episodes:,} episodes, hbrl has the highest mean on {count} of {len(names)}.")


def print_seconds(runs, names, budgets):
    """Print hbrl's seconds to reach a peer's mean reward, as a share of that peer's seconds."""
    columns = [(peer, 2 * episodes) for peer in PEERS for episodes in budgets]
    print(f"\n| Task | {' | '.join(f'{peer}, {episodes:,}' for peer, episodes in columns)} |")
    print("|---|" + "--:|" * len(columns))
    for name in names:
        cells = []
        for peer, episodes in columns:
            target, theirs = results(runs, name, peer, episodes).mean(axis=1)
            ours = (results(runs, name, "hbrl", each).mean(axis=1) for each in LADDER)
            seconds = next((seconds for reward, seconds in ours if reward >= target), None)
            cells.append("never" if seconds is None else f"{seconds / theirs:.2f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tasks", default=",".join(suite.NAMES))
    parser.add_argument("--budgets", default="300,1000,10000")
    parser.add_argument("--cache", type=Path)
    given = parser.parse_args()
    runs, budgets = Cache(run, given.cache), [int(each) for each in given.budgets.split(",")]
    for print_table in (print_rewards, print_seconds):
        print_table(runs, given.tasks.split(","), budgets)


if __name__ == "__main__":
    main()
