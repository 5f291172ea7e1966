"""A life that is lived online, cut into episodes. The robot does not stop between two."""

import math
from collections.abc import Mapping
from typing import NamedTuple

CHILD, ADULT = "child", "adult"
LONGEST_EPISODE = 250
"""In cycles. Metrics and the policy are saved after each episode."""


class Period(NamedTuple):
    """Where an episode stands in the life."""

    stage: str
    """`CHILD` or `ADULT`."""
    trail: int
    """The trail that the targets are on, or the child's reinforcer."""
    cycle: int
    """The count of its first cycle. At 0 the robot starts anew; otherwise it just goes on."""


class Schedule:
    """Each stage in turn, and in it each trail in turn.

    Args:
        usual: The cycles that each stage usually spends on a trail, in the order of the stages.
        trails: How many trails there are.
        cycles: The cycles of the whole life, which the stages share in their usual proportion.
            They are rounded up if they cannot be cut into equal episodes.
    """

    def __init__(self, usual: Mapping[str, int], trails: int, cycles: int | None) -> None:
        whole = sum(usual.values())
        each = math.ceil(cycles / trails) if cycles else whole
        fewest = max(math.ceil(each / LONGEST_EPISODE), len(usual))
        count = min(range(fewest, 3 * fewest + 1), key=lambda n: n * math.ceil(each / n))
        self.ticks, self.episodes = math.ceil(each / count), count * trails
        self._trails = trails
        *earlier, last = usual
        self._counts = {x: min(max(round(count * usual[x] / whole), 1), count - 1) for x in earlier}
        self._counts[last] = count - sum(self._counts.values())

    def __getitem__(self, number: int) -> Period:
        """Return an episode's period. The last goes on, for robots that have dropped episodes."""
        stage, *later = self._counts
        while later and number >= self._counts[stage] * self._trails:
            number -= self._counts[stage] * self._trails
            stage = later.pop(0)
        trail = min(number // self._counts[stage], self._trails - 1)
        before = number - trail * self._counts[stage] if stage == CHILD else number
        return Period(stage, trail, before * self.ticks)
