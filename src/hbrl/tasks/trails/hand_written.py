"""Reinforcers written by hand, as a yardstick for evolved ones."""

import numpy as np
from numpy.typing import NDArray

from hbrl.tasks.trails.retina import POINTS


def hand_written(trails: int) -> NDArray[np.float64]:
    """Return one reinforcer for each trail: +0.25 on its colour and −0.25 on the others."""
    own = np.eye(1 + trails)[1:]
    return np.tile(0.5 * own - 0.25, POINTS)
