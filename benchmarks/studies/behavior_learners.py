"""Compare the ways to learn and evolve tables, and print Markdown tables.

    python benchmarks/studies/behavior_learners.py [--seeds 100] [--evolutions 10] [--only WORD]

Each policy is scored, frozen, on the same episodes, which no run has seen. The defaults take about
a minute; the numbers shown above give the manual's rows.
"""

import argparse
import time
from typing import NamedTuple

import numpy as np

from hbrl.runs.families import start_training
from hbrl.runs.resolving import from_assignment, from_experiment, resolve
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.policy import make_policy

TEST_EPISODES, TEST_SEED = 1000, 1_000_000
NEAR = 0.01

PLAIN = "credit=all exploration=0.5 recency=0 discount=0"
TICK = f"{PLAIN} behaviors.update=tick"
OPTIMISTIC = (
    "episodes=50 learner=zero_order rate=0.06 decay=0.99 hold=3 options.update=tick"
    " initial_value=1 optimism=0 playoff=0"
)
LEARNING = (
    ("Behaviors, default", "lifting-behaviors", ""),
    ("Behaviors, Boltzmann", "lifting-behaviors", "selection=boltzmann exploration=0.5"),
    ("Behaviors, `credit=explorer`", "lifting-behaviors", "credit=explorer"),
    ("Immediate, α = 0.1", "lifting-behaviors", f"{TICK} alpha=0.1"),
    ("Immediate, α = 1/visits", "lifting-behaviors", TICK),
    ("Monte Carlo, α = 0.1", "lifting-behaviors", f"{PLAIN} discount=0.9 alpha=0.1"),
    ("Monte Carlo, α = 1/visits", "lifting-behaviors", f"{PLAIN} discount=0.9"),
    ("Concurrent, default", "lifting-concurrent", ""),
    ("Concurrent, `credit=all`", "lifting-concurrent", "credit=all"),
    ("Concurrent, `race`", "lifting-concurrent", "learner=race"),
    ("Concurrent, `halving`", "lifting-concurrent", "learner=halving"),
    ("Concurrent, `first_order`", "lifting-concurrent", "learner=first_order"),
    ("Concurrent, `recency=0`", "lifting-concurrent", "recency=0"),
    (
        "Concurrent as in the thesis, α = 0.1",
        "lifting-concurrent",
        f"{TICK} {OPTIMISTIC} alpha=0.1",
    ),
    ("Concurrent as in the thesis, α = 1/visits", "lifting-concurrent", f"{TICK} {OPTIMISTIC}"),
    ("Behaviors on `rings`", "rings-behaviors", ""),
)
EVOLUTION = (
    ("Uniform, memes (default)", "lifting-coevolution", ""),
    ("Uniform, learned structure", "lifting-coevolution", "memes=0"),
    ("Uniform, fixed structure", "lifting-coevolution", "structure=fixed"),
    ("Value-based, memes", "lifting-coevolution", "sharing=value_based"),
    ("Value-based, learned structure", "lifting-coevolution", "sharing=value_based memes=0"),
    ("Value-based, fixed structure", "lifting-coevolution", "sharing=value_based structure=fixed"),
    ("Value-based on `grid`", "grid-coevolution", ""),
    ("Uniform on `grid`", "grid-coevolution", "sharing=uniform"),
    ("Default on `grid`", "coevolution", "task=grid"),
    ("Default on `grid`, `keep_tables=false`", "coevolution", "task=grid keep_tables=false"),
)


class Outcome(NamedTuple):
    reward: float
    performance: float
    last_performance: float
    seconds: float


def score(task, policy):
    return [each.mean() for each in evaluate(task, policy, TEST_EPISODES, TEST_SEED)]


def train(settings):
    began = time.process_time()
    training = start_training(settings)
    for step in range(training.steps):
        last = training.advance(step, map)
    seconds = time.process_time() - began
    file = training.policy()
    task = file.configured_task()
    return Outcome(*score(task, file.policy(task)), last["performance"], seconds)


def compare(experiment, assignments, seeds):
    """Return the steps of a run, each seed's outcome by field, and the hand design's scores."""
    settings = resolve([*from_experiment(experiment), *map(from_assignment, assignments.split())])
    warm = start_training(settings)
    warm.advance(0, map)
    task = warm.policy().configured_task()
    hand = score(task, make_policy(task, task.indices(task.hand_design)))
    outcomes = [train(settings.changed({"seed": seed})) for seed in range(seeds)]
    return warm.steps, Outcome(*np.transpose(outcomes)), hand


def spread(values, digits):
    return f"{values.mean():.{digits}f} ± {values.std():.{digits}f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--evolutions", type=int, default=1, help="seeds for evolution")
    parser.add_argument("--only", default="", help="run the rows with this in their experiment")
    given = parser.parse_args()

    print(f"Mean ± standard deviation over {given.seeds} seeds.\n")
    print(f"| Method | Episodes | Reward | Performance | Within {NEAR} of hand design | Hand |")
    print("|---|---|---|---|---|---|")
    for name, experiment, assignments in LEARNING:
        if given.only in experiment:
            steps, runs, hand = compare(experiment, assignments, given.seeds)
            near = np.mean(runs.performance >= hand[1] - NEAR)
            print(
                f"| {name} | {steps:,} | {spread(runs.reward, 1)} | {spread(runs.performance, 3)}"
                f" | {near:.0%} | {hand[0]:.1f} / {hand[1]:.3f} |",
                flush=True,
            )

    print(f"\nMean ± standard deviation over {given.evolutions} seeds.\n")
    print(
        "| Co-evolution | Last generation's performance | Reward | Performance"
        " | Reward at least hand design's | Hand | CPU seconds |"
    )
    print("|---|---|---|---|---|---|---|")
    for name, experiment, assignments in EVOLUTION:
        if given.only in experiment:
            _, runs, hand = compare(experiment, assignments, given.evolutions)
            print(
                f"| {name} | {spread(runs.last_performance, 3)} | {spread(runs.reward, 1)}"
                f" | {spread(runs.performance, 3)} | {np.mean(runs.reward >= hand[0]):.0%}"
                f" | {hand[0]:.1f} / {hand[1]:.3f} | {np.median(runs.seconds):.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
