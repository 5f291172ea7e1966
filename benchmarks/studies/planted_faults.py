"""Plant a fault in a trained policy, and count how often `explain` and the report point at it.

    python benchmarks/studies/planted_faults.py [--tasks rover,lifting,patrol] [--seeds 20]

| Fault | Is | Found, if a finding of that kind names |
|---|---|---|
| Dead layer | A layer whose condition never holds, at a random place | That layer |
| Wrong order | A random move of one layer that costs 5% or more | A pair that the move exchanged |
| Dithering | A top layer that stops the robot above a speed, with no hold | That layer |

The report is given only the bag of `hbrl evaluate --out`. The last columns count the findings of a
wrong order that the policy gets with no fault planted.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import tempfile
from collections import Counter
from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np

import hbrl
from hbrl.reports.findings import findings_in
from hbrl.reports.reading import read_subjects
from hbrl.reports.worst_episodes import WorstEpisodes
from hbrl.runs.families import parse_policy, read_policy
from hbrl.runs.settings import Launch
from hbrl.runs.subsumption.explanation import explain

CONFIG = Path(__file__).parents[2] / "config/tasks"
TASKS = {
    "rover": (CONFIG / "rover.py", 0.8, "0.0"),
    "lifting": ("lifting", 0.8, "0.0"),
    "patrol": (CONFIG / "patrol.py", 0.35, "(0.0, 0.0)"),
}
"""Each task, the speed above which the planted layer stops its robot, and the command to stop."""
WITH_FAULTS = """
from dataclasses import replace

import hbrl

def never(o, c):
    return {stop} if o.speed > 1000.0 else None

def governor(o, c):
    return {stop} if o.speed > {limit} else None

BASE = hbrl.load_task({task!r})
TASK = replace(BASE, behaviors=[*BASE.behaviors, never, governor])
"""
FAULTS = ("dead layer", "wrong order", "dithering")
LOSS, FIRST_SEED, TRUTH_SEED = 0.05, 100, 10**6


def faults_of(name, folder):
    """Return the trained policy, and `plant(fault, random)`, which gives another and its test."""
    task, limit, stop = TASKS[name]
    file = folder / f"{name}_with_faults.py"
    file.write_text(WITH_FAULTS.format(task=str(task), limit=limit, stop=stop))
    # Training must not bring the faulty layers in, so it sees only the task as it is.
    trained = read_policy(hbrl.train(task, out=folder / name, episodes=3000, workers=1).path)
    values = {"format": 2, "task": str(file), "tuned": trained.tuned}
    good, pinned = trained.structure, len(trained.pinned or ())

    def policy(layers):
        return parse_policy(values | {"structure": list(layers)})

    @cache
    def reward(layers):
        return policy(layers).evaluate(64, TRUTH_SEED)["reward"]

    def plant(fault, random):
        if fault == "dead layer":
            place = random.integers(pinned, len(good))
            return policy([*good[:place], "never", *good[place:]]), lambda x: x[0] == "never"
        if fault == "dithering":
            return policy([*good[:pinned], "governor", *good[pinned:]]), lambda x: "governor" in x
        for place, to in random.permutation([*permutations(range(pinned, len(good)), 2)]):
            layers = list(good)
            layers.insert(to, layers.pop(place))
            if reward(tuple(layers)) < reward(tuple(good)) - LOSS * abs(reward(tuple(good))):
                return policy(layers), lambda x: good.index(x[0]) < good.index(x[1])
        raise SystemExit(f"{name}: no move costs enough")

    return policy(good), plant


def findings_of(policy, seed, out):
    """Return the findings of `explain`, and those of the report on a bag."""
    worst, scores = WorstEpisodes(policy, out), policy.evaluate(64, seed)
    worst.replay(scores, seed)
    (subject,) = read_subjects(worst.save(scores, seed, Launch(backend="twin")).bag)
    return explain(policy, seed=seed).findings, findings_in(subject.bag, subject)


def row_of(name, seeds, folder):
    (healthy, plant), found = faults_of(name, folder), Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + seeds):
        cases = {fault: plant(fault, np.random.default_rng(seed)) for fault in FAULTS}
        for case, (policy, is_it) in (cases | {"none": (healthy, lambda _: True)}).items():
            kind = "wrong order" if case == "none" else case
            both = findings_of(policy, seed, folder / f"{name}-{case}-{seed}")
            for side, findings in enumerate(both):
                found[case, side] += any(x.kind == kind and is_it(x.names) for x in findings)
    return [name, seeds, *(f"{found[x, 0]}, {found[x, 1]}" for x in (*FAULTS, "none"))]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tasks", default=",".join(TASKS))
    parser.add_argument("--seeds", type=int, default=20)
    given = parser.parse_args()
    print("Each cell counts the seeds for `explain`, and then for the report.\n")
    print("| Task | Seeds | Dead layer | Wrong order | Dithering | A wrong order, with no fault |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name in given.tasks.split(","):
            print(
                f"| {' | '.join(map(str, row_of(name, given.seeds, Path(folder))))} |", flush=True
            )


if __name__ == "__main__":
    main()
