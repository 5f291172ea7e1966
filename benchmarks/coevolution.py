"""Time co-evolution on `lifting` beside batched NumPy and JAX, on one core.

    python benchmarks/coevolution.py [--seeds 1]

All run the default experiment in float64: 200 lives of 25 episodes in a generation, each of which
learns its structure at every tick. The peers bring their own lives. Dealing and breeding are
NumPy already, so all use hbrl's, and all meet the same starts.
"""

import os

# Before JAX counts the cores.
os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

# ruff: noqa: E402
import argparse
import time
from functools import partial

import numpy as np

from hbrl.runs.resolving import Given, from_experiment, resolve
from hbrl.runs.subsumption.coevolution import CoevolutionTraining
from hbrl.subsumption.evolution.life import Lives, Terms
from hbrl.subsumption.policy import table_rows
from peers import coevolution_jax, coevolution_lives, coevolution_numpy, lifting_work
from peers.lifting_work import SIZES, masks_of, start_heights

TASKS = {5: "lifting", 40: lifting_work.__file__}
PEERS = {
    "NumPy": coevolution_numpy.episode,
    "JAX": coevolution_jax.episode,
    "JAX, tuned, 256 bits": partial(coevolution_jax.episode, width=256),
    "JAX, tuned, 512 bits": partial(coevolution_jax.episode, width=512),
}
ROWS = (3, 5, 10), (12, 5, 3), (3, 40, 2), (12, 40, 1)
"""Lifts, behaviors and generations."""
TEST_EPISODES, TEST_SEED = 1000, 1_000_000


class PeerTraining(CoevolutionTraining):
    def __init__(self, episode, settings):
        super().__init__(settings)
        self._episode = partial(episode, extras=SIZES[len(self._task.behaviors)][1])

    def _run(self, _spread, lives, terms):
        seeds, which = np.unique(lives.seeds, return_inverse=True)
        starts = start_heights(self._task, seeds, terms.episodes)[..., which]
        masks = masks_of(self._task, lives.choices.T)
        return coevolution_lives.live(self._episode, lives, terms, masks, starts)


SIDES = {"hbrl": CoevolutionTraining} | {x: partial(PeerTraining, PEERS[x]) for x in PEERS}


def check(settings, behaviors):
    """Have all sides live the same lives, with no equal values for a solver to choose between."""
    random, count, rows = np.random.default_rng(0), 200, table_rows(SIZES[behaviors][0])[-1].stop
    values = random.uniform(-0.05, 0.1, (count, behaviors, behaviors))
    choices, fixed = random.integers(2, size=(count, rows)), np.full((count, behaviors), -1)
    lives = Lives(choices, fixed, values, np.arange(count))
    terms = Terms(np.arange(behaviors), np.zeros(behaviors), episodes=2, scored=1)
    results = {name: side(settings)._run(map, lives, terms) for name, side in SIDES.items()}
    for name in PEERS:
        for field, ours, theirs in zip(
            results[name]._fields, results["hbrl"], results[name], strict=True
        ):
            # The peers break ties between heights in another way, which shows in a few lives.
            share = np.isclose(ours, theirs, atol=1e-6).reshape(count, -1).all(axis=1).mean()
            if share < 0.9:
                raise SystemExit(f"{name} has hbrl's {field} in only {share:.0%} of the lives")


def train(side, settings):
    """Return the CPU milliseconds of a generation, and the champion's reward on fresh episodes."""
    training, began = side(settings), time.process_time()
    for step in range(training.steps):
        training.advance(step, map)
    taken = 1e3 * (time.process_time() - began) / training.steps
    return taken, training.policy().evaluate(TEST_EPISODES, TEST_SEED)["reward"]


def compare(robots, behaviors, generations, seeds):
    values = {"task": TASKS[behaviors], "robots": robots, "generations": generations}
    settings = resolve(
        [*from_experiment("lifting-coevolution"), *(Given(*x) for x in values.items())]
    )
    check(settings, behaviors)  # and compile
    cells, own = [str(robots), str(behaviors), str(generations)], None
    for side in SIDES.values():
        runs = [train(side, settings.changed({"seed": seed})) for seed in range(seeds)]
        times, rewards = np.transpose(runs)
        taken = np.median(times)
        ratio = f" ({taken / own:.2f}x)" if own else ""
        spread = f" ± {rewards.std():.1f}" if seeds > 1 else ""
        cells.append(f"{taken:.0f}{ratio}; {rewards.mean():.1f}{spread}")
        own = own or taken
    print(f"| {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seeds", type=int, default=1)
    seeds = parser.parse_args().seeds
    print("CPU milliseconds a generation (as a multiple of hbrl's); the champion's reward.\n")
    print(
        f"| Lifts | Behaviors | Generations | {' | '.join(SIDES)} |\n|{'---|' * (3 + len(SIDES))}"
    )
    for row in ROWS:
        compare(*row, seeds)


if __name__ == "__main__":
    main()
