"""The camera robot in Gazebo against its twin: the retina, the rate of targets, the switch, speed.

python benchmarks/studies/trails_gazebo.py [--seeds N] [--cycles N] [--floor NAME]
"""

import argparse
import time
from contextlib import closing

import numpy as np

from hbrl.robots.camera.constants import TrailsConstants
from hbrl.robots.camera.gazebo import TrailsWorld
from hbrl.robots.camera.living import AdultLiving
from hbrl.robots.camera.motion import RADIUS
from hbrl.robots.camera.solo import Solo
from hbrl.robots.camera.vision import Camera, Frame
from hbrl.robots.camera.world import CM, Place, TwinFloor
from hbrl.runs.resolving import Given, resolve

POSES = 300
SETTLED = 0.8
"""The adult has found a trail's macro action in the first episode that gives it this share."""


def agreement(gazebo, twin, floor):
    """Return the share of the retina's points that agree, at each of some random poses."""
    height, width = floor.colours.shape
    low, high = [RADIUS, RADIUS, -np.pi], [width - RADIUS, height - RADIUS, np.pi]
    places = np.random.default_rng(0).uniform(low, high, (POSES, 3)) * [CM, CM, 1]
    seen = []
    for world in (gazebo, twin):
        camera = Camera(world.corners, floor.palette)
        seen.append([camera.retina(Frame.of(world.put(Place(*x)).image)) for x in places])
    return np.mean(np.equal(*seen), axis=1)


def life(world, seed, options):
    """Return a life's rate of targets, the cycles to find each trail, and its share of the rest."""
    values = {"task": "trails", "seed": seed, "cycles": options.cycles, "floor": options.floor}
    online = AdultLiving(resolve(Given(*each) for each in values.items())).online()
    solo = Solo(online, world)
    rows = [online.metrics(solo.live(number)) for number in range(online.episodes)]
    delays, shares = [], []
    for k, trail in enumerate(online.life.floor.names[1:]):
        right = np.array([row[f"macro_{k + 1}"] for row in rows if row["trail"] == trail])
        found = next((i for i, share in enumerate(right) if share >= SETTLED), len(right))
        delays.append(found * online.ticks)
        shares.append(right.mean())
    return np.mean([row["performance"] for row in rows]), delays, shares


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--cycles", type=int, default=4000)
    parser.add_argument("--floor", default="paper")
    options = parser.parse_args()
    constants = TrailsConstants(floor=options.floor)
    floor, twin = constants.load_floor(), TwinFloor(constants)

    print("| Seed | Twin | Gazebo | Ratio | Cycles to each trail | Right picks | CPU ms a cycle |")
    print("|---|---|---|---|---|---|---|")
    with closing(TrailsWorld(floor)) as gazebo:
        for seed in range(options.seeds):
            in_twin, began = life(twin, seed, options)[0], time.process_time()
            rate, delays, shares = life(gazebo, seed, options)
            cost = (time.process_time() - began) / options.cycles * 1e3
            print(
                f"| {seed} | {in_twin:.2f} | {rate:.2f} | {rate / in_twin:.2f}"
                f" | {', '.join(map(str, delays))} | {', '.join(f'{x:.0%}' for x in shares)}"
                f" | {cost:.1f} |",
                flush=True,
            )
        agreed = agreement(gazebo, twin, floor)
    print(f"\nThe retinas agree at {agreed.mean():.1%} of points over {POSES} random poses.")


if __name__ == "__main__":
    main()
