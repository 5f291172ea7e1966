"""One template for all of a robot's reinforcers, so that a search has only 48 genes on any floor.

It has three weights for each point of the retina: for the background, for the reinforcer's own
trail, and for any other trail.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hbrl.tasks.trails.retina import AHEAD, LEFT, POINTS

BACKGROUND, OWN, OTHER = range(3)
TEMPLATE_GENES = 3 * POINTS


def unfold(templates: ArrayLike, trails: int) -> NDArray[np.float64]:
    """Turn templates of shape (..., 48) into reinforcers of shape (..., trails, inputs).

    Every second reinforcer is mirrored from left to right. Adults do better with macro actions
    that favour opposite sides than with ones that favour the same.
    """
    genes = np.asarray(templates, float)
    grid = genes.reshape(*genes.shape[:-1], len(AHEAD), len(LEFT), 3)
    reinforcers = []
    for k in range(trails):
        roles = [BACKGROUND, *(OWN if trail == k else OTHER for trail in range(trails))]
        sided = np.flip(grid, axis=-2) if k % 2 else grid
        reinforcers.append(sided[..., roles].reshape(*genes.shape[:-1], -1))
    return np.stack(reinforcers, axis=-2)
