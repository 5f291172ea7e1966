"""How good an order the mux's learners find in a given robot time, and what a message costs.

The robot is never reset while it learns. Each order is scored, frozen, on `RUNS` fresh runs of ten
minutes. Every ± is half of a 95% interval.
"""

import time
from functools import cache
from itertools import count, permutations

import numpy as np

from hbrl.core.verdict import Difference, closing_pairs
from hbrl.mux.constants import MuxConstants
from hbrl.mux.family import MuxOnline, MuxSettings
from hbrl.mux.multiplexer import Multiplexer
from hbrl.runs.online import Transition
from mux_worlds import STEP, WORLDS, new_state, run

RUNS, SEEDS = 100, range(1000, 1100)
WINDOW = round(10 / STEP)
"""The steps of a window. The learner is told of each as one of its ticks."""
LEARNERS = (("race", 100, False), ("markov", 50, True), ("race", 50, True))
"""The learner, its windows, and whether those include a closing test. The first is 0.1.0's."""


def mux_of(world):
    topics = {
        name: {"topic": name, "timeout": 0.1, "priority": 100 - place}
        for place, name in enumerate(world.inputs)
    }
    return MuxConstants(topics=topics, reorder=list(topics), window=WINDOW / 10)


def drive(world, state, order, steps):
    """Return which inputs were active at each step, and the rewards."""
    active, rewards = np.zeros((steps, len(order)), bool), np.zeros(steps)
    indices = np.array([world.inputs.index(name) for name in order])
    run(world.wishes, world.drive, state, indices, active, rewards)
    return active, rewards


def acting(order):
    """Leave out the inputs below the one that never stops."""
    return tuple(order[: order.index("cruise") + 1])


@cache
def score(world, top):
    """Return the reward a minute of the order that begins with `top`."""
    order, steps = (*top, *(x for x in world.inputs if x not in top)), round(600 / STEP)
    totals = [drive(world, new_state(10**6 + x), order, steps)[1].sum() for x in range(RUNS)]
    return Difference.of(np.array(totals) / 10)


def learn(world, learner, windows, tested, seed):
    """Return the order that the mux keeps, the learner's own, and the verdict."""
    # A run with no test is a longer one that is stopped where its test would begin.
    planned = next(x for x in count(windows) if tested or x - 2 * closing_pairs(x) >= windows)
    settings = MuxSettings(
        task="mux", learn="structure", learner=learner, seed=seed, windows=planned
    )
    online, state = MuxOnline(mux_of(world), settings), new_state(seed)
    learner, names = online.learner("structure"), online.controllers
    for window in range(windows):
        order = list(learner.update(0)[0]["structure"])
        active, rewards = drive(world, state, [names[each] for each in order], WINDOW)
        active = active[:, [world.inputs.index(name) for name in names]]
        controllers = np.array(order)[active[:, order].argmax(axis=1)].reshape(-1, 1, 1)
        for tick in range(WINDOW):
            before, after = active[tick, None], active[min(tick + 1, WINDOW - 1), None]
            step = Transition(window, tick, (), before, controllers[tick], after)
            learner.take(step, rewards[tick, None], {})
    last = learner.state()
    kept = online.kept_order(last) if tested else last["structure"]
    return kept, last["structure"], last["verdict"]["verdict"]


def words(mean):
    return f"{mean.mean:.1f} ± {mean.margin():.1f}"


def print_ranking(name, world):
    tops = sorted({acting(each) for each in permutations(world.inputs)})
    tops.sort(key=lambda top: -score(world, top).mean)
    given = words(score(world, acting(world.inputs)))
    print(f"The best of the {len(tops)} orders of {name}, whose given order earns {given}:")
    for top in tops[:8]:
        print(f"    {words(score(world, top)):>12}  {' > '.join(top)}")


def print_row(name, world, learner, windows, tested):
    runs = (learn(world, learner, windows, tested, seed) for seed in SEEDS)
    *orders, verdicts = zip(*runs, strict=True)
    kept, learned = (np.array([score(world, acting(x)).mean for x in each]) for each in orders)
    given = score(world, acting(world.inputs)).mean
    counts = (str(verdicts.count(each)) for each in ("better", "undecided", "worse"))
    cells = (
        f"`{name}`",
        f"`{learner}`",
        windows,
        words(Difference.of(kept)),
        f"{np.median(kept):.1f}",
        (kept < given - 0.02 * abs(given)).sum(),
        words(Difference.of(learned)),
        " / ".join(counts) if tested else "no test",
    )
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main():
    for name, world in WORLDS.items():
        print_ranking(name, world)
    print(f"\nReward a minute over {len(SEEDS)} seeds:\n")
    print("| World | Learner | Windows | Kept: mean | Kept: median | Kept below the given", end="")
    print(" | Learned: mean | Better / undecided / worse |\n" + "|---" * 8 + "|")
    for name, world in WORLDS.items():
        for learner in LEARNERS:
            print_row(name, world, *learner)
    mux, began = Multiplexer(mux_of(WORLDS["room"])), time.process_time()
    for step in range(20_000):
        mux.take(step % 4, step * 0.01)
    print(f"\nDeciding on one message: {(time.process_time() - began) / 0.02:.0f} µs.")


if __name__ == "__main__":
    main()
