"""The walled floor, packed into the tables that the twin's rules read."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbrl.core.lanes import Lanes, Words
from hbrl.core.lanes_math import clip
from hbrl.tasks.trails.floor import Floor

_BORDER = 1  # a frame of background pixels, which stands for everything beyond the walls


class Arena(NamedTuple):
    """What all lives on one floor share."""

    width: float
    height: float
    pixels: NDArray[np.uint8]
    """The framed floor's colours, row by row."""
    lines: NDArray[np.float32]
    """The centre lines, shape (trails, 2, points)."""


def build_arena(floor: Floor) -> Arena:
    """Pack a floor."""
    height, width = floor.colours.shape
    pixels = np.pad(floor.colours, _BORDER).ravel()
    lines = np.ascontiguousarray(floor.lines.transpose(0, 2, 1))
    return Arena(float(width), float(height), pixels, lines)


def pixel_at(arena: Arena, x: Lanes, y: Lanes) -> Words:
    """Return a point's index in `pixels`."""
    column = clip(x + _BORDER, 0.0, arena.width + _BORDER).astype(np.uint32)
    row = clip(y + _BORDER, 0.0, arena.height + _BORDER).astype(np.uint32)
    return row * (int(arena.width) + 2 * _BORDER) + column
