"""Count the runs that end more than 2% below their start, and print Markdown tables.

    python benchmarks/studies/never_worse.py [--tasks lifting,patrol] [--budgets 20,300,10000]
        [--seeds 20,20,5] [--cache FILE]

Each task of the suite is trained from its hand design in every way that it allows. A kept policy
that differs from the start is scored beside it, on fresh episodes that had no part in the choice.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import cycle, product
from pathlib import Path
from statistics import median

import suite
from hbrl import InputError
from hbrl.runs.families import FAMILIES, SUBSUMPTION, start_training
from hbrl.runs.given import Given
from hbrl.runs.resolving import resolve
from hbrl.runs.subsumption.family import FAMILY
from hbrl.tasks import TASKS
from suite.cache import Cache

FIRST_SEED, SCORING_SEED, SCORING_EPISODES = 200, 10**6, 2048
LOSS = 0.02
WAYS = [learn for learn in FAMILY.trainings if learn != "none"]


@cache
def registered(name):
    """Make a task of the suite a built-in one, since the twins of Gymnasium's have no files."""
    key = f"suite_{len(TASKS)}"
    globals()[key] = replace(suite.load(name), name=key)
    TASKS[key], FAMILIES[key] = f"__main__:{key}", SUBSUMPTION
    return key


def sized(way, episodes):
    """Give a run its budget. A life of co-evolution with a fixed structure has five episodes."""
    if way != "coevolution":
        return {"episodes": episodes}
    lives = min(max(episodes // 5, 4), 100)
    generations = max(1, episodes // (5 * lives))
    return {"generations": generations, "evaluations": lives, "population": min(lives, 20)}


def run(name, way, episodes, seed):
    """Return the verdict, and what the learned and the kept policy gain on the start, as shares."""
    values = {"task": registered(name), "seed": seed, "learn": way, **sized(way, episodes)}
    training = start_training(resolve((Given(*each) for each in values.items()), in_twin=True))
    step = 0
    while step < training.steps:
        step = training.advance_many(step, map)[-1][training.unit]
    conclusion = training.conclude()
    if conclusion.verdict is None:
        conclusion, _ = conclusion.scored(seed, lambda *_: None, lambda: False)
    start = reward_of(conclusion.start)
    learned, kept = (reward_of(each) for each in (conclusion.learned, conclusion.policy))
    return (
        conclusion.verdict["verdict"],
        (learned - start) / abs(start),
        (kept - start) / abs(start),
    )


def reward_of(policy):
    text = policy.model_dump_json(include={"task", "structure", "tables", "exceptions", "tuned"})
    return _reward_of(type(policy), text)


@cache
def _reward_of(kind, text):
    return kind.model_validate_json(text).evaluate(SCORING_EPISODES, SCORING_SEED)["reward"]


def ways_of(task):
    """List the values of `learn` that a task allows. Most have no table to learn."""
    for way in WAYS:
        with suppress(InputError):
            start_training(resolve([Given("task", task), Given("learn", way)], in_twin=True))
            yield way


def print_table(title, groups):
    print(f"\n| {title} | Runs | Learned is below | Kept is below | Worst kept | Median kept |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, runs in groups.items():
        _, learned, kept = zip(*runs, strict=True)
        below = (str(sum(gain < -LOSS for gain in gains)) for gains in (learned, kept))
        cells = f"{len(runs):,}", *below, f"{min(kept):+.1%}", f"{median(kept):+.1%}"
        print(f"| {name} | {' | '.join(cells)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tasks", default=",".join(suite.NAMES))
    parser.add_argument("--budgets", default="20,100,1000,10000")
    parser.add_argument("--seeds", default="20", help="for all budgets, or for each")
    parser.add_argument("--cache", type=Path)
    given = parser.parse_args()
    runs, names = Cache(run, given.cache), given.tasks.split(",")
    sizes = zip(map(int, given.budgets.split(",")), cycle(map(int, given.seeds.split(","))))
    tables = {title: defaultdict(list) for title in ("Task", "`learn`", "Episodes", "In all")}
    for (episodes, seeds), name in product(sizes, names):
        for way, seed in product(ways_of(registered(name)), range(seeds)):
            for table, row in zip(tables.values(), (name, way, episodes, "All"), strict=True):
                table[row].append(runs(name, way, episodes, FIRST_SEED + seed))
    for title, groups in tables.items():
        print_table(title, groups)


if __name__ == "__main__":
    main()
