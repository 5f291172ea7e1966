"""The floor: which colour lies where, and the centre line of each trail."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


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
