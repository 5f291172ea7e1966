"""Count the runs that end more than 2% below their start, and print Markdown tables.

    python benchmarks/studies/never_worse.py [--tasks lifting,patrol] [--budgets 20,300,10000]
        [--seeds 20] [--cache FILE]

Each task of the suite is trained from its hand design in every way that it allows. A kept policy
that differs from the start is scored beside it, on fresh episodes that had no part in the choice.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import json
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

import suite
from hbrl import InputError
from hbrl.runs.families import FAMILIES, SUBSUMPTION, start_training
from hbrl.runs.given import Given
from hbrl.runs.resolving import resolve
from hbrl.runs.subsumption.family import FAMILY
from hbrl.tasks import TASKS

FIRST_SEED, SCORING_SEED, SCORING_EPISODES = 200, 10**6, 2048
LOSS = 0.02
WAYS = {learn: {"learn": learn} for learn in FAMILY.trainings if learn != "none"}
WAYS["structure, by race"] = {"learn": "structure", "learner": "race"}


def register(name):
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


def run(task, way, episodes, seed):
    """Return the verdict, and what the learned and the kept policy gain on the start, as shares."""
    values = {"task": task, "seed": seed, **WAYS[way], **sized(way, episodes)}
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


def print_table(title, groups):
    print(f"\n| {title} | Runs | Learner's own result over 2% below | Kept policy over 2% below | Worst kept | Mean kept |")  # noqa: E501  # fmt: skip
    print("|---|--:|--:|--:|--:|--:|")
    for name, runs in groups.items():
        _, learned, kept = zip(*runs, strict=True)
        below = (sum(gain < -LOSS for gain in gains) for gains in (learned, kept))
        cells = f"{len(runs):,}", *below, f"{min(kept):+.1%}", f"{sum(kept) / len(kept):+.1%}"
        print(f"| {name} | {' | '.join(map(str, cells))} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--tasks", default=",".join(suite.NAMES))
    parser.add_argument("--budgets", default="20,100,1000,10000")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--cache", type=Path, default=Path(os.devnull))
    given, done = parser.parse_args(), {}
    given.cache.touch()
    for line in given.cache.read_text().splitlines():
        done |= json.loads(line)
    tables = {title: defaultdict(list) for title in ("Task", "`learn`", "Episodes", "In all")}
    for name in given.tasks.split(","):
        task = register(name)
        for way in WAYS:
            try:
                resolve([Given("task", task), Given("learn", WAYS[way]["learn"])], in_twin=True)
            except InputError:  # The task has no table to learn.
                continue
            for episodes in map(int, given.budgets.split(",")):
                for seed in range(FIRST_SEED, FIRST_SEED + given.seeds):
                    if (key := json.dumps([name, way, episodes, seed])) not in done:
                        done[key] = run(task, way, episodes, seed)
                        with given.cache.open("a") as file:
                            print(json.dumps({key: done[key]}), file=file)
                    for table, row in zip(
                        tables.values(), (name, way, episodes, "all"), strict=True
                    ):
                        table[row].append(done[key])
    for title, groups in tables.items():
        print_table(title, groups)


if __name__ == "__main__":
    main()
