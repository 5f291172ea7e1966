"""Each tunable's range as the interval from 0 to 1, so that one step size suits them all."""

from collections.abc import Sequence

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.tunables import Tunable

WIDE = 10.0
"""A positive range whose ends differ by more than this factor is searched by its logarithm."""
FIGURES = 3


class Scales:
    """Converts between the tunables' values and their places in their ranges."""

    def __init__(self, tunables: Sequence[Tunable]) -> None:
        self._low = np.array([each.low for each in tunables], float)
        self._high = np.array([each.high for each in tunables], float)
        self._whole = np.array([each.whole for each in tunables], bool)
        self._logged = (self._low > 0) & (self._high > WIDE * self._low)
        self._origin = self._stretched(self._low)
        self._span = self._stretched(self._high) - self._origin

    def places(self, values: Floats) -> Floats:
        """Return (g(value) - g(low))/(g(high) - g(low)), where g is the logarithm or nothing."""
        within = np.clip(values, self._low, self._high)
        return (self._stretched(within) - self._origin) / self._span

    def values(self, places: Floats) -> Floats:
        """Return the values at some places, rounded to three figures or to whole numbers.

        A range that is narrow for its size, such as 1000 to 1001, gets the figures that it takes
        to tell a hundred values apart.
        """
        values = self._origin + self._span * places
        np.exp(values, out=values, where=self._logged)
        width = self._high - self._low
        size = np.where(self._logged, values, np.clip(np.abs(values), width / 10, width))
        decimals = np.where(self._whole, 0, FIGURES - 1 - np.floor(np.log10(size)))
        # Only whole powers of ten are exact, so this gives 0.3 and not 0.30000000000000004.
        up, down = 10.0 ** np.maximum(decimals, 0), 10.0 ** np.maximum(-decimals, 0)
        low = np.where(self._whole, np.ceil(self._low), self._low)
        high = np.where(self._whole, np.floor(self._high), self._high)
        return np.clip(np.rint(values * up / down) * down / up, low, high) + 0.0

    def _stretched(self, values: Floats) -> Floats:
        return np.log(values, out=np.array(values, float), where=self._logged)
