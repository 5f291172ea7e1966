"""An episode of a generation's lives in batched NumPy.

With so few lives, each call costs more than its arithmetic. So the loop only moves the lifts, and
all that can wait is done for the whole episode at once.
"""

import numpy as np

from peers.lifting_numpy import DT, GOAL, TICKS, WEIGHTS, by_tables, tilt_of


def episode(heights, layers, masks, extras):
    """Return each life's performance, and (ticks, robots, lives) of controllers and rewards."""
    (robots, lives), decide = heights.shape, by_tables(layers, masks, extras)
    z, v = np.zeros((2, TICKS + 1, robots, lives))
    tilt, controllers = np.empty((TICKS + 1, lives)), np.empty((TICKS, robots, lives), np.intp)
    z[0], tilt[0] = heights, tilt_of(heights)
    for tick in range(TICKS):
        v[tick + 1], controllers[tick] = decide(z[tick], v[tick], tilt[tick])
        np.minimum(np.maximum(z[tick] + DT * v[tick + 1], 0.0), 4.5, out=z[tick + 1])
        tilt[tick + 1] = tilt_of(z[tick + 1])

    rise, tilting, z, v, tilt = np.diff(z, axis=0), np.diff(tilt, axis=0), z[1:], v[1:], tilt[1:]
    resting = (abs(z - GOAL) < 0.2) & (abs(rise) < 0.001)
    rewards = 0.1 * resting + 5.0 * rise * (z < GOAL) - 0.1 * (v > 5.0)
    rewards -= (0.5 * tilting * (tilt > 5.0))[:, None]
    performance = WEIGHTS @ ((abs(z.mean(axis=1) - GOAL) < 0.5) + 0.5 * (tilt < 10.0))
    return performance, controllers, rewards
