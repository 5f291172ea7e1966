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
    pixels: NDArray[np.uint32]
    """The framed floor row by row, eight pixels a word, so that it stays in the CPU's cache."""
    lines: NDArray[np.float32]
    """The centre lines, shape (trails, 2, points)."""


def build_arena(floor: Floor) -> Arena:
    """Pack a floor."""
    height, width = floor.colours.shape
    flat = np.pad(floor.colours, _BORDER).ravel().astype(np.uint32)
    eights = np.pad(flat, (0, -len(flat) % 8)).reshape(-1, 8)
    pixels = np.bitwise_or.reduce(eights << np.arange(0, 32, 4, dtype=np.uint32), axis=1)
    lines = np.ascontiguousarray(floor.lines.transpose(0, 2, 1))
    return Arena(float(width), float(height), pixels, lines)


def colour_at(arena: Arena, x: Lanes, y: Lanes) -> Words:
    """Return the floor's colour at a point; beyond the walls it is the background."""
    column = clip(x + _BORDER, 0.0, arena.width + _BORDER).astype(np.uint32)
    row = clip(y + _BORDER, 0.0, arena.height + _BORDER).astype(np.uint32)
    pixel = row * (int(arena.width) + 2 * _BORDER) + column
    colour: Words = (np.take(arena.pixels, pixel >> 3) >> ((pixel & 7) << 2)) & 15
    return colour
