"""How near `hbrl fit` comes to hidden constants, and how often its intervals hold them.

    python benchmarks/studies/fit.py [ROBOTS]

Each robot is simulated in steps of 1 ms by code that shares nothing with the twin. Someone drives
it by joystick for five minutes. Its bag loses 2% of the messages, and its odometry is noisy.
"""

import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np

import hbrl

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "tests"))

from bags import write_bag  # noqa: E402
from driven_robots import Base, lifts  # noqa: E402

SECONDS, FIRST_SEED = 300, 100


def base(random, seed):
    robot = Base(*random.uniform([0, 0.02, 0.6, 0.6], [0.5, 0.6, 1.4, 1.4]).tolist())
    hertz, noise = random.choice([10, 20, 30, 50]), random.uniform(0.005, 0.03)
    return asdict(robot), robot.messages(seed, SECONDS, hertz, noise, loss=0.02)


def team(random, seed):
    drawn = random.uniform([0, 0.0002, 0.02], [0.3, 0.003, 0.3]).tolist()
    truth = dict(zip(("delay", "height_noise", "tilt_noise"), drawn, strict=True))
    return truth, lifts(seed, SECONDS, **truth, hertz=50)


def study(make, task, dt, robots):
    rows, seconds = [], []
    for seed in range(FIRST_SEED, FIRST_SEED + robots):
        truth, messages = make(np.random.default_rng([seed, 1]), seed)
        with tempfile.TemporaryDirectory() as folder:
            bag, began = write_bag(Path(folder, "bag"), messages), time.process_time()
            found = hbrl.fit(task, bag, dt=dt).constants
            seconds.append(time.process_time() - began)
        rows.append([(true, *found[name][1:]) for name, true in truth.items()])
    true, value, low, high, told = np.moveaxis(np.array(rows), 2, 0)
    errors, ticks = np.abs(value - true), [dt * (name in ("delay", "lag")) for name in truth]
    near = (told > 0) & (errors <= np.maximum(0.1 * true, ticks))
    print(f"\nAll near on {near.all(axis=1).sum()} of {robots} robots.", end=" ")
    print(f"A fit takes {np.median(seconds):.1f} CPU seconds, and at most {max(seconds):.1f}.")
    print("| Constant | Median error | Worst error | Median half-width | Interval holds it |")
    for x, name in enumerate(truth):
        sizes = np.median(errors[:, x]), errors[:, x].max(), np.median(high - low, axis=0)[x] / 2
        held = np.sum((told > 0) & (low <= true) & (true <= high), axis=0)[x]
        print(f"| `{name}` | {' | '.join(f'{each:.2g}' for each in sizes)} | {held} of {robots} |")


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 60
    study(base, ROOT / "config/tasks/patrol.py", 0.1, count)
    study(team, "lifting", 0.02, count // 6)
