"""An episode of a generation's lives in JAX.

The scan gives out every tick's controllers and rewards, and NumPy sums them afterwards. Carrying
each behavior's value through the scan takes half as long again.
"""

import jax

from peers.lifting_jax import jitted, scanned


def episode(heights, layers, masks, extras, width=None):
    """Return each life's performance, and (ticks, robots, lives) of controllers and rewards."""
    return jax.device_get(jitted(run, width)(heights, (layers, masks), extras=extras))


def run(z, policy, extras, atan):
    (*_, performance), ticks = scanned(z, policy, extras, atan)
    return performance, *ticks
