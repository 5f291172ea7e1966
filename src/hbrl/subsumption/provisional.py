"""A learner of your own, in one file.

    hbrl train rover.py --set learner=hill_climber.py

In each round it makes one random change to its design, runs both from the same starts, and keeps
the one that earned more.
"""

import numpy as np

from hbrl.core.schema import Schema
from hbrl.subsumption.optimizer import Design, Optimizer
from hbrl.subsumption.trials import Trials


class HillClimber(Optimizer):
    class Options(Schema):
        starts: int = 4  # for each of the two designs, in a round
        step: float = 0.2  # the size of a change to a number, as a share of its range

    def __init__(self, space, options):
        super().__init__(space, options)
        self.round, self.design = 0, space.start

    def ask(self):
        designs = [self.design, self.changed()] * self.options.starts
        structures = np.full((len(designs), len(self.space.task.behaviors)), -1)
        for row, design in zip(structures, designs, strict=True):
            row[: len(design.structure)] = design.structure
        starts = self.round * self.options.starts + np.arange(len(designs)) // 2
        return Trials(structures, np.array([each.tuned for each in designs]), starts)

    def tell(self, trials, outcomes):
        if outcomes.reward[1::2].sum() > outcomes.reward[::2].sum():
            layers = trials.structures[1]
            self.design = Design(tuple(layers[layers >= 0].tolist()), trials.tuned[1])
        self.round += 1

    def changed(self):
        """Return the design with one number nudged, or with one behavior moved."""
        space, (structure, tuned) = self.space, self.design
        random = np.random.default_rng([space.seed, self.round])
        if space.tune and (not space.reorder or random.random() < 0.5):
            index, tuned = random.integers(len(tuned)), tuned.copy()
            tunable = space.task.tunables[index]
            tuned[index] += random.normal(0, self.options.step * (tunable.high - tunable.low))
            return Design(structure, tuned)  # hbrl brings the number back into its range
        free = [each for each in range(len(space.task.behaviors)) if each not in space.pinned]
        moved = int(random.choice(free))
        layers = [each for each in structure if each != moved]
        layers.insert(random.integers(len(space.pinned), len(layers) + 1), moved)
        return Design(tuple(layers), tuned)

    def best(self):
        return self.design

    def state(self):
        structure, tuned = self.design
        return {"round": self.round, "structure": list(structure), "tuned": tuned.tolist()}

    def restore(self, state):
        self.round = state["round"]
        self.design = Design(tuple(state["structure"]), np.array(state["tuned"]))


HillClimber.name = "climb"
DEFAULT_OPTIMIZER = HillClimber
