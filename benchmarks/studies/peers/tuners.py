"""CMA-ES and Optuna's TPE as hbrl's optimizers, so that they share its runner.

Both search the unit cube. It holds the numbers, on the default learner's scales, and a priority for
each behavior that is not pinned. A priority under `LEFT_OUT` leaves its behavior out.
"""

import numpy as np

from hbrl.subsumption.optimizer import Design, Optimizer
from hbrl.subsumption.trials import Trials
from hbrl.subsumption.tuning.scales import Scales

LEFT_OUT = 0.2


class BlackBox(Optimizer):
    def __init__(self, space, options):
        super().__init__(space, options)
        self.scales, self.count = Scales(space.task.tunables), len(space.task.behaviors)
        self.free = np.array([each for each in range(self.count) if each not in space.pinned])
        layers, priorities = space.start.structure[len(space.pinned) :], np.full(self.count, 0.1)
        priorities[list(layers)] = np.linspace(0.95, 0.3, len(layers))
        self.first = np.concatenate([priorities[self.free], self.scales.places(space.start.tuned)])

    def design(self, point):
        priorities, places = np.split(np.asarray(point), [len(self.free)])
        order = np.argsort(-priorities, kind="stable")
        layers = self.free[order[priorities[order] >= LEFT_OUT]].tolist()
        return Design((*self.space.pinned, *layers), self.scales.values(places))

    def trials(self, points, starts):
        structures, designs = np.full((len(points), self.count), -1), map(self.design, points)
        tuned = np.empty((len(points), len(self.space.start.tuned)))
        for row, (structure, values) in enumerate(designs):
            structures[row, : len(structure)], tuned[row] = structure, values
        each = (np.repeat(rows, len(starts), axis=0) for rows in (structures, tuned))
        return Trials(*each, np.tile(starts, len(points)))

    def state(self):
        raise NotImplementedError

    def restore(self, state):
        raise NotImplementedError


class CmaEs(BlackBox):
    """Each generation shares `starts` fresh starts. The result is the distribution's mean.

    When it has converged it starts again from its mean, with twice the starts.
    """

    def __init__(self, space, options):
        super().__init__(space, options)
        self.starts, self.used = options["starts"], 0
        self.search = self.begin(self.first, options["step"])

    def begin(self, mean, step):
        import cma

        settings = {"seed": self.space.seed + self.used + 1, "verbose": -9, "bounds": [0, 1]}
        return cma.CMAEvolutionStrategy(mean, step, settings)

    def ask(self):
        self.points = self.search.ask()
        return self.trials(self.points, self.used + np.arange(self.starts))

    def tell(self, trials, outcomes):
        self.used += self.starts
        self.search.tell(self.points, list(-outcomes.reward.reshape(-1, self.starts).mean(axis=1)))
        if self.search.sigma < 1e-4:
            self.starts *= 2
            self.search = self.begin(self.search.result.xfavorite, self.options["step"])

    def best(self):
        return self.design(self.search.result.xfavorite)


class Tpe(BlackBox):
    """The start is the first trial, and all trials share `starts` starts. The best one wins."""

    def __init__(self, space, options):
        import optuna

        super().__init__(space, options)
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = optuna.samplers.TPESampler(seed=space.seed)
        self.study = optuna.create_study(direction="maximize", sampler=sampler)
        unit = optuna.distributions.FloatDistribution(0.0, 1.0)
        self.axes = {f"x{axis}": unit for axis in range(len(self.first))}
        self.study.enqueue_trial(dict(zip(self.axes, self.first.tolist(), strict=True)))

    def ask(self):
        self.trial = self.study.ask(self.axes)
        point = [self.trial.params[axis] for axis in self.axes]
        return self.trials([point], np.arange(self.options["starts"]))

    def tell(self, trials, outcomes):
        self.study.tell(self.trial, outcomes.reward.mean())

    def best(self):
        return self.design([self.study.best_params[axis] for axis in self.axes])
