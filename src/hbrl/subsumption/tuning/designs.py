"""The designs that the learner may try, as rows of numbers, and the random changes to them."""

import numpy as np

from hbrl.core.arrays import Floats, Integers
from hbrl.core.dependencies import constants_read
from hbrl.subsumption.optimizer import Design, SearchSpace
from hbrl.subsumption.trials import Trials
from hbrl.subsumption.tuning.model import knob
from hbrl.subsumption.tuning.orders import Flags, Orders, ranks_of, renumbered, structures_of
from hbrl.subsumption.tuning.scales import Scales


class Designs:
    """A design is one row: each tunable's offset from its place at the start, then the ranks."""

    def __init__(self, space: SearchSpace) -> None:
        self.orders, self._scales = Orders(space), Scales(space.task.tunables)
        self._first, self._origin = space.start.tuned, self._scales.places(space.start.tuned)
        self._reads = _reads(space)
        self.numbers = len(self._first)
        self.start = np.hstack([np.zeros((1, self.numbers)), self.orders.start])

    def of(self, trials: Trials) -> Floats:
        """Return the rows of some trials."""
        offsets = self._scales.places(trials.tuned) - self._origin
        return np.hstack([offsets * (trials.tuned != self._first), ranks_of(trials.structures)])

    def trials(self, rows: Floats, starts: Integers) -> Trials:
        """Run every design from the first start, then every design from the next, and so on."""
        offsets, ranks = self._split(rows)
        parts = structures_of(ranks), self._values(offsets)
        structures, tuned = (np.tile(part, (len(starts), 1)) for part in parts)
        return Trials(structures, tuned, np.repeat(starts, len(rows)))

    def design(self, row: Floats) -> Design:
        """Return one row's design."""
        offsets, ranks = self._split(row)
        return Design(self.orders.tidied(ranks), self._values(offsets))

    def features(self, rows: Floats) -> Floats:
        """Return what the model sees: the offsets, and how each pair differs from the start's."""
        offsets, ranks = self._split(rows)
        pairs = self.orders.features(ranks) - self.orders.features(self.orders.start)
        return np.hstack([offsets, pairs])

    def varied(self, rows: Floats, may: Flags, random: np.random.Generator) -> Floats:
        """Change each design's structure, or some of its numbers, or both."""
        offsets, ranks = self._split(rows.copy())
        count, kinds = len(rows), random.random(len(rows))
        reorder = (may & (kinds < knob("ps", 0.5))) | (not self._reads.any())
        ranks[reorder] = self.orders.moved(ranks[reorder], random)
        read = self.orders.acting(ranks) @ self._reads
        tune = ~reorder | (kinds < knob("both", 0.1)) | (not len(self.orders.pairs[0]))
        draws = random.random(offsets.shape) + ~read
        shares = max(self.numbers, 1) ** -random.random((count, 1))
        least = draws.min(axis=1, keepdims=True, initial=1.0)
        chosen = (draws <= np.maximum(shares, least)) & tune[:, None]
        steps = np.exp(random.uniform(*np.log([knob("lo", 0.02), knob("hi", 0.6)]), (count, 1)))
        stepped = offsets + steps * random.standard_normal(offsets.shape)
        stepped = np.clip(stepped, -self._origin, 1 - self._origin)
        stepped *= random.random((count, 1)) >= 0.1
        return np.hstack([np.where(chosen, stepped, offsets) * read, ranks])

    def blend(self, rows: Floats) -> Floats:
        """Return the design with the mean numbers of some, in the order of their mean ranks."""
        offsets, ranks = self._split(rows.mean(axis=0, keepdims=True))
        ranks = renumbered(ranks)
        return np.hstack([offsets * (self.orders.acting(ranks) @ self._reads), ranks])[0]

    def _split(self, rows: Floats) -> tuple[Floats, Floats]:
        return rows[..., : self.numbers], rows[..., self.numbers :]

    def _values(self, offsets: Floats) -> Floats:
        return np.where(offsets == 0, self._first, self._scales.values(self._origin + offsets))


def _reads(space: SearchSpace) -> Flags:
    """Say, for each behavior and each tunable, if the one reads the other and it may change."""
    names = [each.name for each in space.task.tunables]
    reads = np.zeros((len(space.task.behaviors), len(names)), bool)
    for row, behavior in zip(reads, space.task.behaviors, strict=True):
        found = constants_read(behavior, names) + constants_read(behavior, names, tabled=True)
        row[:] = [name in found for name in names]
    held = reads[list(space.pinned)].any(axis=0) | (not space.tune)
    # A number that nobody seems to read may be read under a name that is put together.
    changeable: Flags = (reads | ~reads.any(axis=0)) & ~held
    return changeable
