"""The designs that the learner may try, and the changes that lead from one to another.

A design is held as one row. It has each tunable's *offset* from the start's value, as a share of
its range, and then the structure's ranks.
"""

import numpy as np

from hbrl.core.arrays import Floats, Integers
from hbrl.core.dependencies import constants_read
from hbrl.subsumption.optimizer import Design, SearchSpace
from hbrl.subsumption.trials import Trials
from hbrl.subsumption.tuning.orders import Flags, Orders, ranks_of, renumbered, structures_of
from hbrl.subsumption.tuning.scales import Scales

STEPS = (0.02, 0.6)
"""The least and the greatest standard deviation of a change to an offset."""
RESETS = 0.1
"""The share of changes to numbers that put them back as they were at the start."""
REORDERS, MIXED = 0.5, 0.1
"""The share of changes that move a layer, where that is allowed, and that change numbers too."""


class Designs:
    """Converts rows to trials and to the model's features, and makes new rows from old ones."""

    def __init__(self, space: SearchSpace) -> None:
        self.orders, self._scales = Orders(space), Scales(space.task.tunables)
        self._first, self._origin = space.start.tuned, self._scales.places(space.start.tuned)
        self._reads = changeable_by_behavior(space)
        self.numbers = len(self._first)
        self.start = np.hstack([np.zeros((1, self.numbers)), self.orders.start])
        """The start, as one row."""

    def of(self, trials: Trials) -> Floats:
        """Return the rows of some trials."""
        offsets = self._scales.places(trials.tuned) - self._origin
        return np.hstack([offsets * (trials.tuned != self._first), ranks_of(trials.structures)])

    def trials(self, rows: Floats, starts: Integers) -> Trials:
        """Run every design from the first start, then every design from the next, and so on."""
        offsets, ranks = self._split(rows)
        structures = np.tile(structures_of(ranks), (len(starts), 1))
        tuned = np.tile(self._values(offsets), (len(starts), 1))
        return Trials(structures, tuned, np.repeat(starts, len(rows)))

    def design(self, row: Floats) -> Design:
        """Return one row's design, as users will read it."""
        offsets, ranks = self._split(row)
        return Design(self.orders.tidied(ranks), self._values(offsets))

    def features(self, rows: Floats) -> Floats:
        """Return what the model sees: the offsets, and how each pair differs from the start's."""
        offsets, ranks = self._split(np.vstack([self.start, rows]))
        pairs = self.orders.features(ranks)
        return np.hstack([offsets[1:], pairs[1:] - pairs[0]])

    def shuffled(
        self, count: int, random: np.random.Generator, like: Floats | None = None
    ) -> Floats:
        """Return some random orders of all behaviors, with one row's numbers or the start's."""
        offsets, _ = self._split(self.start if like is None else like)
        return self._joined(np.tile(offsets, (count, 1)), self.orders.shuffled(count, random))

    def reordered(self, rows: Floats, random: np.random.Generator) -> Floats:
        """Move a layer of each design at random."""
        offsets, ranks = self._split(rows)
        return self._joined(offsets, self.orders.moved(ranks, random))

    def varied(self, rows: Floats, reorder: Flags, random: np.random.Generator) -> Floats:
        """Change each design at random.

        A change to numbers takes from one to all of those that the acting layers read. That share,
        and the size of the step, are log-uniform, so the model always has every scale to pick from.

        Args:
            rows: The designs.
            reorder: Whether each one's structure may change. It always may if no number can.
            random: The source of the changes.
        """
        offsets, ranks = self._split(rows.copy())
        kinds, shares, sizes, resets = random.random((4, len(rows), 1))
        moving = (reorder & (kinds[:, 0] < REORDERS)) | (not self._reads.any())
        moving &= len(self.orders.pairs[0]) > 0
        ranks[moving] = self.orders.moved(ranks[moving], random)
        lots = random.random(offsets.shape) + ~self._read(ranks)
        first = lots.min(axis=1, keepdims=True, initial=1.0)
        chosen = lots <= np.maximum(max(self.numbers, 1) ** -shares, first)
        chosen &= ~moving[:, None] | (kinds < MIXED)
        steps = STEPS[0] * (STEPS[1] / STEPS[0]) ** sizes * random.standard_normal(offsets.shape)
        stepped = np.clip(offsets + steps, -self._origin, 1 - self._origin) * (resets >= RESETS)
        return self._joined(np.where(chosen, stepped, offsets), ranks)

    def blended(self, rows: Floats) -> Floats:
        """Return the design with the mean offsets of some, in the order of their mean ranks."""
        offsets, ranks = self._split(rows.mean(axis=0, keepdims=True))
        blend: Floats = self._joined(offsets, renumbered(ranks))[0]
        return blend

    def undone(self, row: Floats) -> Floats:
        """List the ways to undo one of a design's changes: to a number, or to a pair's order."""
        offsets, ranks = self._split(row)
        resets = offsets * (1 - np.eye(self.numbers)[offsets != 0])
        orders = self.orders.undone(ranks)
        return self._joined(
            np.vstack([resets, np.tile(offsets, (len(orders), 1))]),
            np.vstack([np.tile(ranks, (len(resets), 1)), orders]),
        )

    def _read(self, ranks: Floats) -> Flags:
        read: Flags = self.orders.acting(ranks) @ self._reads.astype(float) > 0
        return read

    def _joined(self, offsets: Floats, ranks: Floats) -> Floats:
        """Make rows, in which the numbers that no acting layer reads are as at the start."""
        return np.hstack([offsets * self._read(ranks), ranks])

    def _split(self, rows: Floats) -> tuple[Floats, Floats]:
        return rows[..., : self.numbers], rows[..., self.numbers :]

    def _values(self, offsets: Floats) -> Floats:
        return np.where(offsets == 0, self._first, self._scales.values(self._origin + offsets))


def changeable_by_behavior(space: SearchSpace) -> Flags:
    """Say, for each behavior and each tunable, if the one reads the other and it may change.

    A number that a pinned layer reads may not, since that would alter the layer.
    """
    c, names = space.task.constants, [each.name for each in space.task.tunables]
    reads = np.zeros((len(space.task.behaviors), len(names)), bool)
    for row, behavior in zip(reads, space.task.behaviors, strict=True):
        found = constants_read(behavior, c) + constants_read(behavior, c, tabled=True)
        row[:] = [name in found for name in names]
    held = reads[list(space.pinned)].any(axis=0) | (not space.tune)
    # A number that nobody seems to read may be read under a name that is put together,
    # unless it is there for the layers of a nested policy, which see their own.
    nested = np.array([any(x.has_own(name) for x in space.task.behaviors) for name in names], bool)
    changeable: Flags = (reads | ~(reads.any(axis=0) | nested)) & ~held
    return changeable
