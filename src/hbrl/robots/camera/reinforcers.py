"""One smooth template for all of a robot's reinforcers, so that a search has 12 genes on any floor.

A colour plays one of three roles: the background, the reinforcer's own trail, or another trail.
Each role's weights on the retina are a sum of four patterns. Finer detail hardly shows in a life's
fitness, so a search would only let it drift, and that drift makes lives fail.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hbrl.robots.camera.retina import AHEAD, LEFT, POINTS

BACKGROUND, OWN, OTHER = range(3)

_AHEAD, _LEFT = np.meshgrid(AHEAD, LEFT, indexing="ij")
_SLOPES = [(each - each.mean()) / each.std() for each in (_LEFT, _AHEAD, np.abs(_LEFT))]
PATTERNS = 0.5 * np.array([np.ones(_LEFT.shape), *_SLOPES])
"""Level, leftward, forward and outward, of one strength each: shape (4, rows, columns)."""
TEMPLATE_GENES = 3 * len(PATTERNS)


def unfold(templates: ArrayLike, trails: int) -> NDArray[np.float64]:
    """Turn templates of shape (..., 12) into reinforcers of shape (..., trails, inputs).

    Gene 3·pattern + role is that pattern's part in that role. The own trail's level counts upwards
    from the other trails', whatever its sign, so that reinforcer k is the one for trail k.

    Every second reinforcer is mirrored from left to right. Adults do better with macro actions
    that favour opposite sides than with ones that favour the same.
    """
    genes = np.array(templates, float)
    genes[..., OWN] = genes[..., OTHER] + np.abs(genes[..., OWN])
    batch = genes.shape[:-1]
    grid = (genes.reshape(*batch, -1, 1, 1, 3) * PATTERNS[..., None]).sum(axis=-4)
    reinforcers = []
    for k in range(trails):
        roles = [BACKGROUND, *(OWN if trail == k else OTHER for trail in range(trails))]
        sided = np.flip(grid, axis=-2) if k % 2 else grid
        reinforcers.append(sided[..., roles].reshape(*batch, -1))
    return np.stack(reinforcers, axis=-2)


def hand_written(trails: int) -> NDArray[np.float64]:
    """Return one reinforcer for each trail: +0.25 on its colour and −0.25 on the others."""
    own = np.eye(1 + trails)[1:]
    return np.tile(0.5 * own - 0.25, POINTS)
