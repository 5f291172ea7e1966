"""Time two users' task files beside the same episodes in loops fused by hand.

    python benchmarks/user_task.py

Both sides score one structure from the same starts, and must agree.
"""

import runpy
import time
import timeit
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numba
import numpy as np

import hbrl
from hbrl.core.compiling import compiled
from hbrl.core.experience import blank_experience
from hbrl.core.randomness import TESTS, mix
from hbrl.subsumption.episode import episode_loop, twin_episode, world_stream
from hbrl.subsumption.evaluation import evaluate
from hbrl.subsumption.policy import make_policy
from hbrl.subsumption.tick import stages

CHECKOUT = Path(__file__).parents[1]
ROVER, FORAGER = CHECKOUT / "config/tasks/rover.py", CHECKOUT / "examples/forager/forager.py"
SEED, REPEATS = mix(0, TESTS), 5


def fused_rover(task, episodes):
    """All of it in scalars, with the constants written in and the starts drawn beforehand."""
    reset = compiled(task.reset)
    starts = np.array([reset(world_stream(SEED, i), task.record)[0] for i in range(episodes)])

    @numba.njit
    def run(gaps):
        rewards = np.empty(len(gaps))
        for episode, start in enumerate(gaps):
            gap, speed, total = start, 0.0, 0.0
            for _ in range(100):
                wanted = -1.0 if gap < 0.5 * speed else 0.3 * gap if gap < 1.5 else 1.0
                speed += 0.1 * (wanted - speed)
                gap -= speed * 0.1
                total -= 0.1 * (gap if gap >= 0.0 else -20.0 * gap)
            rewards[episode] = total
        return rewards

    return partial(run, starts)


def fused_forager(task, episodes):
    """The file's own world, inlined, with one chain of ifs in place of the arbiter."""
    own = SimpleNamespace(**runpy.run_path(str(FORAGER)))
    reset, observe, step, reward = own.reset, own.observe, own.step, own.reward
    seen, toward, away = own.Observation, own.toward, own.away

    def decide(o, c):
        if o.bumped:
            return -0.5 * c.fast, away(o, c)
        if o.front < 0.6:
            return 0.3 * c.fast, away(o, c)
        if o.battery < c.low:
            return toward(o.charger_bearing, c)[:]
        if o.carrying:
            return toward(o.nest_bearing, c)[:]
        if o.food_range < c.sight:
            return toward(o.food_bearing, c)[:]
        return c.fast, 0.4 * (o.left - o.right)

    def run(count, c):
        rewards, commands = np.zeros(count), np.empty((1, 2))
        for episode in range(count):
            random = world_stream(SEED, episode)
            state = reset(random, c)
            before = seen(*observe(state, 0, c))
            for tick in range(c.ticks):
                commands[0, 0], commands[0, 1] = decide(before, c)
                step(state, commands, random, c)
                after = seen(*observe(state, 0, c))
                rewards[episode] += reward(before, None, after, tick, c)
                before = after
        return rewards

    return partial(compiled(run), episodes, task.record)


def seconds(work, number=1):
    work()
    times = timeit.repeat(work, timer=time.process_time, number=number, repeat=REPEATS)
    return np.median(times) / number


def compare(file, layers, fuse, episodes):
    task = hbrl.load_task(str(file))
    policy, ticks = make_policy(task, task.indices(layers.split())), task.constants.ticks
    ours, theirs = partial(evaluate, task, policy, episodes), fuse(task, episodes)
    np.testing.assert_allclose(ours().reward, theirs())
    own, fused = (1e9 * seconds(work) / (episodes * ticks) for work in (ours, theirs))
    episode, experience = (
        compiled(twin_episode(task, episode_loop(stages(task)))),
        blank_experience(task),
    )
    starts = iter(range(10**9))
    noted = seconds(lambda: episode(experience, policy, None, 0, 0, next(starts), task.record), 500)
    cells = f"{own:.1f} | {fused:.1f} | {own / fused:.2f} | {1e9 * noted / ticks:.0f}"
    print(f"| {file.stem} | {cells} |", flush=True)


if __name__ == "__main__":
    print("CPU nanoseconds a tick.\n")
    print("| Task | hbrl | Fused by hand | Ratio | hbrl, noting all experience for a learner |")
    print("|---|---|---|---|---|")
    compare(ROVER, "brake creep drive", fused_rover, 131_072)
    compare(FORAGER, "escape avoid recharge carry seek wander", fused_forager, 2048)
