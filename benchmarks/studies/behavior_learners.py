"""Compare the ways to learn and evolve tables, and print Markdown tables.

    python benchmarks/studies/behavior_learners.py empty hand values evolution [--seeds 10]

Run it from the checkout's top. Each learner's own result is scored, whatever the closing test made
of it, frozen, on the same episodes, which no run has seen.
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

LIFTS, FORAGER = "config/hardware/lifts.yaml", "task=examples/forager/forager.py"
EMPTY = "from_scratch=true"
RACES = (
    *(
        (f"Lifts, {ticks} ticks late", LIFTS, f"learn=behaviors {EMPTY} delay={ticks * 0.02}")
        for ticks in (0, 2, 5, 10)
    ),
    ("Lifts, `method=values`", LIFTS, f"learn=behaviors {EMPTY} method=values"),
    ("Lifts, `learn=both`", LIFTS, f"learn=both {EMPTY}"),
    ("`lifting`", "behaviors", EMPTY),
    ("`lifting`, `learn=both`", "concurrent", EMPTY),
    ("Forager", "behaviors", f"{FORAGER} {EMPTY}"),
    ("Forager, `method=values`", "behaviors", f"{FORAGER} {EMPTY} method=values"),
    ("`rings`", "behaviors", f"task=rings {EMPTY} episodes=2000"),
    ("`grid`", "behaviors", f"task=grid {EMPTY}"),
    ("`grid`, `method=values`", "behaviors", f"task=grid {EMPTY} method=values"),
)
FROM_THE_HAND_DESIGN = (
    ("Lifts, `learn=behaviors`", LIFTS, "learn=behaviors"),
    ("`lifting`, `learn=behaviors`", "behaviors", ""),
    ("`lifting`, `learn=both`", "concurrent", ""),
    ("`lifting`, `learn=coevolution`", "coevolution", ""),
    ("Forager, `learn=behaviors`", "behaviors", FORAGER),
    ("Forager, `learn=both`", "concurrent", FORAGER),
    ("Forager, `learn=coevolution`", "coevolution", f"{FORAGER} generations=5"),
)
PLAIN = "credit=all exploration=0.5 discount=0"
TICK = f"{PLAIN} behaviors.update=tick"
OPTIMISTIC = (
    "episodes=50 learner=zero_order rate=0.06 decay=0.99 hold=3 options.update=tick"
    " initial_value=1 optimism=0 playoff=0"
)
VALUES = (
    ("`lifting-behaviors`", "lifting-behaviors", ""),
    ("Boltzmann", "lifting-behaviors", "selection=boltzmann exploration=0.5"),
    ("`credit=explorer`", "lifting-behaviors", "credit=explorer"),
    ("Immediate, α = 0.1", "lifting-behaviors", f"{TICK} alpha=0.1"),
    ("Immediate, α = 1/visits", "lifting-behaviors", TICK),
    ("Monte Carlo, α = 0.1", "lifting-behaviors", f"{PLAIN} discount=0.9 alpha=0.1"),
    ("Monte Carlo, α = 1/visits", "lifting-behaviors", f"{PLAIN} discount=0.9"),
    ("`lifting-concurrent`", "lifting-concurrent", ""),
    ("Concurrent, `credit=all`", "lifting-concurrent", "credit=all"),
    ("Concurrent, `learner=race`", "lifting-concurrent", "learner=race"),
    ("Concurrent, `learner=halving`", "lifting-concurrent", "learner=halving"),
    ("Concurrent, `learner=first_order`", "lifting-concurrent", "learner=first_order"),
    ("Concurrent, `recency=0`", "lifting-concurrent", "recency=0"),
    (
        "Concurrent as in the thesis, α = 0.1",
        "lifting-concurrent",
        f"{TICK} {OPTIMISTIC} alpha=0.1",
    ),
    (
        "Concurrent as in the thesis, α = 1/visits",
        "lifting-concurrent",
        f"{TICK} {OPTIMISTIC} recency=0",
    ),
    ("`rings-behaviors`", "rings-behaviors", ""),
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
    ("Default on `grid`", "coevolution", f"task=grid {EMPTY}"),
    (
        "Default on `grid`, `keep_tables=false`",
        "coevolution",
        f"task=grid {EMPTY} keep_tables=false",
    ),
)


class Outcome(NamedTuple):
    reward: float
    performance: float
    last_performance: float
    seconds: float


def score(task, policy):
    scores = evaluate(task, policy, TEST_EPISODES, TEST_SEED)
    return scores.reward.mean(), scores.performance.mean()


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


def race_row(name, experiment, assignments, seeds):
    steps, runs, hand = compare(experiment, assignments, seeds)
    reached = np.mean(runs.reward >= 0.95 * hand[0])
    rewards = f"{hand[0]:.1f}", spread(runs.reward, 1), f"{runs.reward.min():.1f}"
    return name, f"{steps:,}", *rewards, f"{reached:.0%}", f"{runs.performance.min():.3f}"


def values_row(name, experiment, assignments, seeds):
    steps, runs, hand = compare(experiment, assignments, seeds)
    near = np.mean(runs.performance >= hand[1] - NEAR)
    return name, f"{steps:,}", spread(runs.reward, 1), spread(runs.performance, 3), f"{near:.0%}"


def evolution_row(name, experiment, assignments, seeds):
    _, runs, hand = compare(experiment, assignments, seeds)
    scores = spread(runs.last_performance, 3), spread(runs.reward, 1), spread(runs.performance, 3)
    return name, *scores, f"{np.mean(runs.reward >= hand[0]):.0%}", f"{np.median(runs.seconds):.1f}"


RACE_COLUMNS = "Steps | Hand design | Reward | Worst seed | Reach 95% | Worst performance"
TABLES = {
    "empty": (RACES, race_row, RACE_COLUMNS),
    "hand": (FROM_THE_HAND_DESIGN, race_row, RACE_COLUMNS),
    "values": (VALUES, values_row, f"Episodes | Reward | Performance | Within {NEAR} of hand"),
    "evolution": (
        EVOLUTION,
        evolution_row,
        "Last generation's performance | Reward | Performance | At least hand | CPU seconds",
    ),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("tables", nargs="+", choices=TABLES)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--only", default="", help="run the rows with this in their name")
    given = parser.parse_args()
    for table in given.tables:
        rows, measure, columns = TABLES[table]
        print(f"\n| {table}, {given.seeds} seeds | {columns} |")
        print("|---" * (columns.count("|") + 2) + "|")
        for row in rows:
            if given.only in row[0]:
                print(f"| {' | '.join(measure(*row, given.seeds))} |", flush=True)


if __name__ == "__main__":
    main()
