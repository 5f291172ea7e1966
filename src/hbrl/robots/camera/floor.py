"""The floor: its colours, its trails' centre lines, and the tables that the twin reads."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbrl.core.lanes import Lanes, Words
from hbrl.core.lanes_math import clip


class Floor(NamedTuple):
    """A floor of one pixel a cm, with the origin at its bottom left corner and y pointing up."""

    colours: NDArray[np.uint8]
    """The colour at [y, x]: 0 for the background, and 1 + k for trail k."""
    palette: NDArray[np.uint8]
    """The red, green and blue of each colour, shape (colours, 3)."""
    names: tuple[str, ...]
    """The name of each colour."""
    lines: NDArray[np.float32]
    """Evenly spread (x, y) on each trail's centre line, unordered: shape (trails, points, 2)."""
    lengths: tuple[float, ...]
    """The length of each centre line."""

    @property
    def trails(self) -> int:
        """The number of trails, and so of reinforcers."""
        return len(self.lengths)

    def picture(self) -> NDArray[np.uint8]:
        """Return the floor as a sharp RGB image, top row first."""
        return self.palette[self.colours[::-1]]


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
