"""How many windows the mux needs to put a roaming robot's inputs right, and what a message costs.

The robot is a point in a square room, with the mux's own reward. It starts with the input that
never stops on top. Each order is scored, frozen, for ten minutes from a start of its own.
"""

import math
import sys
import time
from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np

from hbrl.subsumption.structure import SEARCHES
from hbrl.tasks.mux.multiplexer import Multiplexer
from hbrl.tasks.mux.progress import Pose, nearness, progress

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from muxes import STEP, Run, mux_of

GIVEN = ("cruise", "look", "avoid", "escape")
MUX = mux_of({name: (0.1, 40 - 10 * i) for i, name in enumerate(GIVEN)}, reorder=list(GIVEN))
HALF_SIDE, RADIUS = 2.0, 0.15
SEEDS = range(100, 110)


class Room:
    def __init__(self, seed):
        self.random, self.pose, self.bumped = np.random.default_rng(seed), Pose(0, 0, 1), False

    def ahead(self):
        x, y, heading = self.pose
        axes = (x, math.cos(heading)), (y, math.sin(heading))
        return min((math.copysign(HALF_SIDE, way) - at) / (way or 1e-9) for at, way in axes)

    def commands(self):
        wishes = {"cruise": (0.4, self.random.normal(0, 0.5))}
        if self.random.random() < 0.3:
            wishes["look"] = 0.0, self.random.normal(0, 1.0)
        if self.ahead() < 0.6:
            wishes["avoid"] = 0.1, 1.5
        if self.bumped:
            wishes["escape"] = -0.2, 1.5
        return wishes

    def drive(self, speed, turn):
        x, y, heading = before = self.pose
        x, y = x + speed * STEP * math.cos(heading), y + speed * STEP * math.sin(heading)
        was, self.bumped = self.bumped, max(abs(x), abs(y)) > HALF_SIDE - RADIUS
        self.pose = Pose(*(before[:2] if self.bumped else (x, y)), heading + turn * STEP)
        cost = nearness(np.array([self.ahead()]), 0.5) * STEP + 2 * (self.bumped > was)
        return progress(before, self.pose) - cost


@cache
def score(order):
    """Reward a minute."""
    room, total = Room(1000), 0.0
    for _ in range(round(600 / STEP)):
        wishes = room.commands()
        total += room.drive(*next(wishes[name] for name in order if name in wishes))
    return total / 10


def learned(learner, windows, seed):
    run, room = Run(MUX, learner=learner, windows=windows, seed=seed), Room(seed)
    while run.windows.done < windows:
        wishes = room.commands()
        run.step(*wishes, reward=lambda forwarded, w=wishes: room.drive(*w[forwarded[0]]))
    return score(tuple(run.windows.best))


def main():
    best = max(permutations(GIVEN), key=score)
    print(f"Given: {score(GIVEN):.1f} a minute. Best: {score(best):.1f} ({' > '.join(best)}).\n")
    print("| Learner | Windows | Reward a minute: median (least to most) | The best order |")
    print("|---|---|---|---|")
    for learner, windows in [("race", 30), *((each, 100) for each in SEARCHES)]:
        scores = np.array([learned(learner, windows, seed) for seed in SEEDS])
        spread = f"{np.median(scores):.1f} ({scores.min():.1f} to {scores.max():.1f})"
        good = (scores == score(best)).sum()
        print(f"| `{learner}` | {windows} | {spread} | {good} of {len(SEEDS)} |", flush=True)
    mux, began = Multiplexer(MUX), time.process_time()
    for step in range(20_000):
        mux.take(step % 4, step * 0.01)
    print(f"\nDeciding on one message: {(time.process_time() - began) / 0.02:.0f} µs.")


if __name__ == "__main__":
    main()
