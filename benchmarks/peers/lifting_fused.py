"""`lifting` fused by hand in numba: every constant in the code, and episodes innermost."""

import math
from functools import cache

import numba
import numpy as np

from hbrl.robots.lifts.twin import arctangent

TICKS, DT, GOAL = 300, 0.005, 3.0
LANES = 64

inlined = numba.njit(forceinline=True, error_model="numpy")
atan = inlined(arctangent)


def evaluate(starts, layers=None, masks=None):
    """Return each episode's reward and performance; see `lifting_numpy.evaluate`."""
    return kernel(len(starts))(starts, layers, masks)


@inlined
def by_rules(z, v, tilted, lowest, highest):
    v = v - 0.5 if v > 5.0 else 1.0
    v = 1.0 if tilted & lowest else v
    v = -1.0 if tilted & highest else v
    return 0.0 if z >= GOAL - 0.2 else v


@inlined
def contend(best, v, policy, behavior, lane, state, command):
    layer, mask = policy[0, behavior, lane], policy[1, behavior, lane]
    wins = ((mask >> state) & 1 == 1) & (layer < best)
    return (layer if wins else best), (command if wins else v)


@inlined
def by_tables(z, v, tilted, lowest, highest, policy, lane):
    posture = (0 if lowest else 4 if highest else 2) + tilted
    speed, slower = math.ceil(min(max(v, 0.0), 5.0)), max(v - 0.5, 0.0)
    best, v = contend(5, v, policy, 0, lane, 0, 1.0)
    best, v = contend(best, v, policy, 1, lane, speed, slower)
    best, v = contend(best, v, policy, 2, lane, int(z >= GOAL - 0.2), 0.0)
    best, v = contend(best, v, policy, 3, lane, posture, 1.0)
    return contend(best, v, policy, 4, lane, posture, -1.0)[1]


@cache
def kernel(robots):  # noqa: C901 - one loop is the point
    # All rows are in one array, so that the compiler can see that none overlap.
    tilt, low, high, reward, performance = range(2 * robots, 2 * robots + 5)

    @inlined
    def measure(s, lane):
        first = lowest = highest = s[0, lane]
        total = squares = 0.0
        for robot in range(1, robots):
            z = s[robot, lane]
            lowest, highest = min(lowest, z), max(highest, z)
            total, squares = total + (z - first), squares + (z - first) ** 2
        s[low, lane], s[high, lane] = lowest, highest
        s[tilt, lane] = math.degrees(
            atan(math.sqrt(6.0 * (robots * squares - total**2)), robots * 1.0)
        )
        return first + total * (1.0 / robots)

    @numba.njit(error_model="numpy")
    def run(starts, layers, masks):
        results = np.empty((2, starts.shape[1]))
        for first in range(0, starts.shape[1], LANES):
            s, policy = np.zeros((performance + 1, LANES)), np.zeros((2, 5, LANES), np.int64)
            s[:robots] = starts[:, first : first + LANES]
            if layers is not None:
                policy[0], policy[1] = (
                    layers[:, first : first + LANES],
                    masks[:, first : first + LANES],
                )
            for lane in range(LANES):
                measure(s, lane)
            for tick in range(1, TICKS + 1):
                for robot in range(robots):
                    for lane in range(LANES):
                        z, v = s[robot, lane], s[robots + robot, lane]
                        seen = z, v, s[tilt, lane] > 5.0, z == s[low, lane], z == s[high, lane]
                        v = by_rules(*seen) if layers is None else by_tables(*seen, policy, lane)
                        moved = min(max(z + DT * v, 0.0), 4.5)
                        resting = (abs(moved - GOAL) < 0.2) & (abs(moved - z) < 0.001)
                        own = 0.1 * resting + 5.0 * (moved - z) * (moved < GOAL) - 0.1 * (v > 5.0)
                        s[robot, lane], s[robots + robot, lane] = moved, v
                        s[reward, lane] += own * (1.0 / robots)
                weight = (1.0 if 3 * tick <= 2 * TICKS else 2.0) / (2 * TICKS)
                for lane in range(LANES):
                    before = s[tilt, lane]
                    near, after = abs(measure(s, lane) - GOAL) < 0.5, s[tilt, lane]
                    s[reward, lane] -= 0.5 * (after - before) * (after > 5.0)
                    s[performance, lane] += weight * (near + 0.5 * (after < 10.0))
            results[:, first : first + LANES] = s[reward:]
        return results

    return run
