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
from dataclasses import replace
from functools import partial

import numpy as np

from hbrl.core.behavior import Behavior
from hbrl.core.columns import LANES
from hbrl.core.compiling import compiled
from hbrl.core.experience import blank_experience
from hbrl.core.randomness import TESTS, mix
from hbrl.subsumption.batch import blank_batch, twin_batch
from hbrl.subsumption.episode import episode_loop, twin_episode, world_stream
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.policy import make_policy, table_rows
from hbrl.subsumption.tick import stages
from hbrl.tasks import load_task
from hbrl.tasks.lifting import twin
from peers import lifting_fused, lifting_jax, lifting_numpy

LIFTING = load_task("lifting")
PEERS = {"NumPy": lifting_numpy, "JAX": lifting_jax, "Fused by hand": lifting_fused}
ROBOT_EPISODES, REPEATS, SEED = 49_152, 3, mix(0, TESTS)


def hand_design(task, episodes):
    policy = make_policy(task, task.indices(task.hand_design))
    return partial(evaluate, task, policy, episodes), ()


def own_tables(task, episodes):
    """Give each episode a random structure and random tables, as co-evolution does."""
    random, rows = np.random.default_rng(0), table_rows(task)
    layers = random.random((len(rows), episodes)).argsort(axis=0)
    choices = random.integers(2, size=(rows[-1].stop, episodes))
    masks = np.array([2 ** np.arange(len(each)) @ choices[each] for each in rows])
    batch, run = blank_batch(task), compiled(twin_batch(task, [True] * len(rows)))
    batch.seeds[:] = SEED

    def ours():
        results = np.empty((2, episodes))
        for first in range(0, episodes, LANES):
            at = np.s_[:, first : first + LANES]
            batch.starts[:] = np.arange(first, first + LANES)
            batch.policies.layers[:], batch.policies.choices[:] = layers[at], choices[at]
            run(batch, None, task.record)
            results[at] = batch.reward, batch.performance
        return results

    return ours, (layers, masks)


def seconds(work, number=1):
    """Return the median CPU time of some work, once it is compiled."""
    work()
    times = timeit.repeat(work, timer=time.process_time, number=number, repeat=REPEATS)
    return np.median(times) / number


def check(name, ours, theirs):
    error = ours.std(axis=1) / np.sqrt(ours.shape[1])
    if not (abs(ours.mean(axis=1) - theirs.mean(axis=1)) < error).all():
        raise SystemExit(f"{name} gives {theirs.mean(axis=1)}, and hbrl {ours.mean(axis=1)}")


def compare(label, work, robots):
    task, episodes = LIFTING.configured({"robots": robots}), ROBOT_EPISODES // robots
    reset, c = compiled(task.reset), task.record
    starts = np.column_stack([reset(world_stream(SEED, i), c)["height"] for i in range(episodes)])
    ours, policies = work(task, episodes)
    own, nanoseconds = seconds(ours), 1e9 / (episodes * c.ticks)
    cells = [label, str(robots), f"{own * nanoseconds:.1f}"]
    for name, peer in PEERS.items():
        theirs = partial(peer.evaluate, starts, *policies)
        check(name, np.array(ours()), theirs())
        taken = seconds(theirs)
        cells.append(f"{taken * nanoseconds:.1f} ({taken / own:.2f}x)")
    print(f"| {' | '.join(cells)} |", flush=True)


def stop_above(height):
    return Behavior(f"stop_above_{height}", lambda o, c: 0.0 if o.height > height else None)


def other_costs():
    extra = [stop_above(3 + i / 50) for i in range(35)]
    forty = replace(LIFTING, behaviors=[*extra, *LIFTING.behaviors])
    score = partial(evaluate, forty, make_policy(forty, range(40)), 8192)
    yield (
        "Compiling an evaluation with 40 behaviors",
        timeit.timeit(score, timer=time.process_time, number=1),
        "s",
    )
    yield "A team tick with 40 behaviors", seconds(score) / (8192 * 300) * 1e9, "ns"
    c, experience = LIFTING.record, blank_experience(LIFTING)
    policy = make_policy(LIFTING, LIFTING.indices(LIFTING.hand_design))
    episode = compiled(twin_episode(LIFTING, episode_loop(stages(LIFTING))))
    noted = partial(episode, experience, policy, None, 0, 0, 0, c)
    yield (
        "A team tick of one episode, with all its experience",
        seconds(noted, 500) / 300 * 1e9,
        "ns",
    )
    drive = partial(compiled(twin.drive), np.zeros(3, twin.LIFT), 0, 1.0, c)
    yield "Calling `drive` from Python", seconds(drive, 50_000) * 1e6, "µs"
    decide = partial(compiled(stages(LIFTING).decide), experience, 0, policy, 0, c)
    yield "Calling `decide` from Python", seconds(decide, 50_000) * 1e6, "µs"


def main():
    print("CPU nanoseconds a team tick, and each peer's time as a multiple of hbrl's.\n")
    print(f"| Policy | Lifts | hbrl | {' | '.join(PEERS)} |\n|---|---|---|---|---|---|")
    for label, work in [("Hand design", hand_design), ("Own tables in each episode", own_tables)]:
        for robots in (3, 12):
            compare(label, work, robots)
    print("\n| Work | CPU time |\n|---|---|")
    for label, figure, unit in other_costs():
        print(f"| {label} | {figure:.3g} {unit} |", flush=True)


if __name__ == "__main__":
    main()
