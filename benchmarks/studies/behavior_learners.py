"""Compare the ways to learn and evolve tables, and print Markdown tables.

    python benchmarks/studies/behavior_learners.py empty given stalls values evolution [--seeds 20]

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
STALLED = 0.8
"""A run on `lifting` has stalled if its performance ends below this."""

LIFTS, FORAGER = "config/hardware/lifts.yaml", "task=examples/forager/forager.py"
EMPTY = "from_scratch=true"
FROM_EMPTY_TABLES = (
    ("Lifts, 2 ticks late as shipped", LIFTS, f"learn=behaviors {EMPTY}"),
    ("Lifts, no delay", LIFTS, f"learn=behaviors {EMPTY} delay=0"),
    ("Lifts, 10 ticks late", LIFTS, f"learn=behaviors {EMPTY} delay=0.2"),
    ("Lifts, `method=values`", LIFTS, f"learn=behaviors {EMPTY} method=values"),
    ("Lifts, `learn=both`", LIFTS, f"learn=both {EMPTY}"),
    ("`lifting`", "behaviors", EMPTY),
    ("Forager", "behaviors", f"{FORAGER} {EMPTY}"),
    ("Forager, `method=values`", "behaviors", f"{FORAGER} {EMPTY} method=values"),
    ("`rings`", "behaviors", f"task=rings {EMPTY} episodes=2000"),
    ("`grid`", "behaviors", f"task=grid {EMPTY}"),
    ("`grid`, `method=values`", "behaviors", f"task=grid {EMPTY} method=values"),
)
SHORT_EVOLUTION = f"{FORAGER} generations=5 evaluations=60"
FROM_A_DESIGN = (
    ("Lifts, `learn=behaviors`", LIFTS, "learn=behaviors"),
    ("`lifting`, `learn=behaviors`", "behaviors", ""),
    ("`lifting`, `learn=both`", "concurrent", ""),
    ("`lifting`, `learn=coevolution`", "coevolution", ""),
    ("Forager, `learn=behaviors`", "behaviors", FORAGER),
    ("Forager, `learn=both`", "concurrent", FORAGER),
    ("Forager, `learn=coevolution`", "coevolution", SHORT_EVOLUTION),
    ("The same, from a learned policy", "coevolution", SHORT_EVOLUTION, ("concurrent", FORAGER)),
)
"""A row's fourth item is a run whose policy it starts from, in place of the hand design."""
STALLS = (
    ("The race of tables", "concurrent", EMPTY),
    ("The race of tables, short", "concurrent", f"{EMPTY} episodes=200"),
    ("`lifting-concurrent`", "lifting-concurrent", ""),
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


def settings_of(experiment, assignments):
    return resolve([*from_experiment(experiment), *map(from_assignment, assignments.split())])


def train(settings):
    """Return the learner's policy file, and its outcome."""
    began = time.process_time()
    training = start_training(settings)
    for step in range(training.steps):
        last = training.advance(step, map)
    seconds = time.process_time() - began
    file = training.policy()
    task = file.configured_task()
    return file, Outcome(*score(task, file.policy(task)), last["performance"], seconds)


def compare(seeds, experiment, assignments, earlier=None):
    """Return the steps of a run, each seed's outcome by field, and the scores to compare with.

    Those are the hand design's, or with an `earlier` run, those of its policy.
    """
    settings = settings_of(experiment, assignments)
    warm = start_training(settings)
    warm.advance(0, map)
    task = warm.policy().configured_task()
    start = score(task, make_policy(task, task.indices(task.hand_design)))
    if earlier:
        file, start = train(settings_of(*earlier))
        settings = settings.changed({"policy": file.model_dump(mode="json")})
    outcomes = [train(settings.changed({"seed": seed}))[1] for seed in range(seeds)]
    return warm.steps, Outcome(*np.transpose(outcomes)), start


def spread(values, digits):
    return f"{values.mean():.{digits}f} ± {values.std():.{digits}f}"


def empty_row(steps, runs, hand):
    rewards = f"{hand[0]:.1f}", spread(runs.reward, 1), f"{runs.reward.min():.1f}"
    reached = np.sum(runs.reward >= 0.95 * hand[0])
    return f"{steps:,}", *rewards, str(reached), spread(runs.performance / hand[1], 2)


def given_row(steps, runs, start):
    rewards = f"{start[0]:.2f}", spread(runs.reward, 2), f"{runs.reward.min():.2f}"
    return f"{steps:,}", *rewards, str(np.sum(runs.reward < 0.98 * start[0]))


def stalls_row(steps, runs, _hand):
    performances = spread(runs.performance, 3), f"{runs.performance.min():.3f}"
    stalled = np.sum(runs.performance < STALLED)
    return f"{steps:,}", spread(runs.reward, 1), *performances, str(stalled)


def values_row(steps, runs, hand):
    near = np.mean(runs.performance >= hand[1] - NEAR)
    return f"{steps:,}", spread(runs.reward, 1), spread(runs.performance, 3), f"{near:.0%}"


def evolution_row(_steps, runs, hand):
    scores = spread(runs.last_performance, 3), spread(runs.reward, 1), spread(runs.performance, 3)
    return *scores, f"{np.mean(runs.reward >= hand[0]):.0%}", f"{np.median(runs.seconds):.1f}"


TABLES = {
    "empty": (
        FROM_EMPTY_TABLES,
        empty_row,
        "Episodes | Hand design | Reward | Worst seed | Seeds at 95% | Performance over the hand's",
    ),
    "given": (FROM_A_DESIGN, given_row, "Steps | Start | Reward | Worst seed | Seeds 2% below"),
    "stalls": (STALLS, stalls_row, "Episodes | Reward | Performance | Worst | Seeds stalled"),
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
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--only", default="", help="run the rows with this in their name")
    given = parser.parse_args()
    for table in given.tables:
        rows, measure, columns = TABLES[table]
        print(f"\n| {table}, {given.seeds} seeds | {columns} |")
        print("|---" * (columns.count("|") + 2) + "|")
        for name, *run in rows:
            if given.only in name:
                cells = measure(*compare(given.seeds, *run))
                print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
