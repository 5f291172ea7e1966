"""Time the lifting twin beside batched NumPy, JAX and a loop fused by hand, on one core.

    python benchmarks/twin.py

All score frozen policies in float64, from the same starts, and must agree on the means.
"""

import os
import tempfile

# Before JAX counts the cores, and before numba looks for code from an earlier run.
os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
CACHE = tempfile.TemporaryDirectory()
os.environ["NUMBA_CACHE_DIR"] = CACHE.name

# ruff: noqa: E402
import time
import timeit
from functools import partial

import numpy as np

from hbrl.core.columns import LANES, copy
from hbrl.core.compiling import compiled
from hbrl.core.experience import blank_experience
from hbrl.core.randomness import TESTS, mix
from hbrl.robots.lifts import twin
from hbrl.subsumption.batch import blank_batch, twin_batch
from hbrl.subsumption.episode import episode_loop, twin_episode
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.policy import make_policy, table_rows
from hbrl.subsumption.tick import stages
from peers import lifting_fused, lifting_jax, lifting_numpy
from peers.lifting_work import LIFTING, SIZES, masks_of, start_heights

PEERS = {
    "NumPy": lifting_numpy.evaluate,
    "JAX": lifting_jax.evaluate,
    "JAX, tuned, 256 bits": partial(lifting_jax.evaluate, width=256),
    "JAX, tuned, 512 bits": partial(lifting_jax.evaluate, width=512),
}
FUSED = "Fused by hand"
REPEATS, SEED = 3, mix(0, TESTS)
LONG = 0.3
"""Work of this many seconds is timed only once."""


def hand_design(task, episodes):
    policy = make_policy(task, task.indices(task.hand_design))
    return partial(evaluate, task, policy, episodes), ()


def own_tables(task, episodes):
    """Give each episode a random structure and random tables, as co-evolution does."""
    random, rows = np.random.default_rng(0), table_rows(task)
    layers = random.random((len(rows), episodes)).argsort(axis=0)
    choices = random.integers(2, size=(rows[-1].stop, episodes))
    batch, run = blank_batch(task), twin_batch(task, [True] * len(rows))
    batch.seeds[:] = SEED

    @compiled
    def run_all(batch, layers, choices, c):
        results = np.empty((2, layers.shape[1]))
        for first in range(0, layers.shape[1], LANES):
            copy(layers[:, first : first + LANES], batch.policies.layers)
            copy(choices[:, first : first + LANES], batch.policies.choices)
            copy(np.arange(first, first + LANES), batch.starts)
            run(batch, None, c)
            copy(batch.reward, results[0, first:])
            copy(batch.performance, results[1, first:])
        return results

    return partial(run_all, batch, layers, choices, task.record), (layers, masks_of(task, choices))


def seconds(work, number=1):
    """Return the median CPU time of some work that has been compiled."""
    timer = timeit.Timer(work, timer=time.process_time)
    times = [timer.timeit(number)]
    if times[0] < LONG:
        times += timer.repeat(REPEATS - 1, number)
    return np.median(times) / number


def check(name, ours, theirs):
    error = ours.std(axis=1) / np.sqrt(ours.shape[1])
    if not (abs(ours.mean(axis=1) - theirs.mean(axis=1)) < error).all():
        raise SystemExit(f"{name} gives {theirs.mean(axis=1)}, and hbrl {ours.mean(axis=1)}")


def compare(label, work, robot_episodes, robots, behaviors):
    (task, extras), episodes = SIZES[behaviors], robot_episodes // robots
    task = task.configured({"robots": robots})
    starts = start_heights(task, np.array([SEED]), episodes)[..., 0].T.copy()
    ours, policies = work(task, episodes)
    began = time.process_time()
    results, first_call = np.array(ours()), time.process_time() - began
    own, nanoseconds = seconds(ours), 1e9 / (episodes * task.constants.ticks)
    cells = [label, str(robots), str(behaviors), f"{own * nanoseconds:.1f}"]
    peers = {name: partial(peer, extras=extras) for name, peer in PEERS.items()}
    for name, peer in (peers if extras else peers | {FUSED: lifting_fused.evaluate}).items():
        theirs = partial(peer, starts, *policies)
        check(name, results, theirs())
        taken = seconds(theirs)
        cells.append(f"{taken * nanoseconds:.1f} ({taken / own:.2f}x)")
    cells += [""] * bool(extras) + [f"{first_call:.1f}"]
    print(f"| {' | '.join(cells)} |", flush=True)


def other_costs():
    """Yield some work with its label, how often to do it, and the unit for one call's seconds."""
    yield "Starting an evaluation", hand_design(LIFTING, LANES)[0], 10, (1e3, "ms")
    c, experience = LIFTING.record, blank_experience(LIFTING)
    policy = make_policy(LIFTING, LIFTING.indices(LIFTING.hand_design))
    episode = compiled(twin_episode(LIFTING, episode_loop(stages(LIFTING))))
    noted = partial(episode, experience, policy, None, 0, 0, 0, c)
    yield "A team tick of one episode, with all its experience", noted, 500, (1e9 / c.ticks, "ns")
    drive = partial(compiled(twin.drive), np.zeros(3, twin.LIFT), 0, 1.0, c)
    yield "Calling `drive` from Python", drive, 50_000, (1e6, "µs")
    decide = partial(compiled(stages(LIFTING).decide), experience, 0, policy, 0, c)
    yield "Calling `decide` from Python", decide, 50_000, (1e6, "µs")


def main():
    print("CPU nanoseconds a team tick, and each peer's time as a multiple of hbrl's.\n")
    columns = ["Policy", "Lifts", "Behaviors", "hbrl", *PEERS, FUSED, "hbrl's first call, s"]
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for size in (3, 5), (12, 5), (30, 5), (3, 40), (12, 40):
        compare("Hand design", hand_design, 122_880, *size)
    for size in (3, 5), (12, 5):
        compare("Own tables in each episode", own_tables, 30_720, *size)
    print("\n| Work | CPU time |\n|---|---|")
    for label, work, number, (scale, unit) in other_costs():
        work()
        print(f"| {label} | {scale * seconds(work, number):.3g} {unit} |", flush=True)


if __name__ == "__main__":
    main()
