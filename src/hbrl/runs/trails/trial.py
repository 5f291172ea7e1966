"""Score reinforcers in a simulator, where a life of the paper's length would take half an hour.

Childhood passes in the twin. A fast adult then lives in the simulator, and again in the twin.
"""

from collections.abc import Callable

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.runs.policy_file import Scores
from hbrl.runs.trails.life import Life
from hbrl.runs.trails.life_file import LifeFile
from hbrl.runs.trails.online import TrailsOnline
from hbrl.runs.trails.schedule import ADULT
from hbrl.runs.trails.solo import Solo
from hbrl.tasks.trails.driving import TwinWorld, World
from hbrl.tasks.trails.target import par_rate

LIVES = 2
CYCLES = 2_000
"""On each trail, unless `adulthood` is less. The second half is scored."""


def score_in(
    world: World,
    policy: LifeFile,
    lives: int | None,
    seed: int,
    progress: Callable[[int, int], None],
) -> Scores:
    """Return each life's `fitness`, its mean `performance`, and the same in the twin."""
    count, constants = lives or LIVES, policy.trails_constants()
    newborn = policy.changed({"macro_actions": None, "learners": {}})
    pars = [par_rate(length) for length in constants.load_floor().lengths]
    cycles = min(constants.adulthood, CYCLES) * len(pars)
    rates = []
    for number in range(count):
        life = Life(newborn, (ADULT,), "fast", cycles, (seed, number))
        rates.append([_rates(life, each) for each in (world, TwinWorld(constants))])
        progress(number + 1, count)
    fitness, in_twin = (np.array(rates) / pars).mean(axis=-1).T
    return {
        "episodes": count,
        "reward": float(np.mean(rates, axis=(0, 2))[0]),
        "performance": float(fitness.mean()),
        "performance_std": float(fitness.std()),
        "twin_performance": float(in_twin.mean()),
        "fitness": fitness.tolist(),
        "twin_fitness": in_twin.tolist(),
    }


def _rates(life: Life, world: World) -> Floats:
    """Return the targets a cycle in the second half of each trail's turn."""
    solo = Solo(TrailsOnline(life, (ADULT,)), world)
    rewards = [solo.live(number).rewards for number in range(life.schedule.episodes)]
    turns = np.reshape(rewards, (life.floor.trails, -1))
    rates: Floats = turns[:, turns.shape[1] // 2 :].mean(axis=1)
    return rates
