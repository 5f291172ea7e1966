"""Small muxes for tests."""

import numpy as np

from hbrl.mux.constants import MuxConstants
from hbrl.mux.family import MuxOnline, MuxSettings
from hbrl.mux.multiplexer import Multiplexer
from hbrl.mux.windows import Windows
from hbrl.runs.online import PolicyUpdate, Transition

STEP = 0.125


def sources(**pairs):
    return {
        name: {"topic": f"{name}_in", "timeout": timeout, "priority": priority}
        for name, (timeout, priority) in pairs.items()
    }


def mux_of(topics, locks=None, **more):
    return MuxConstants.read({"topics": sources(**topics), "locks": sources(**locks or {}), **more})


class Run:
    """A mux, its windows and its learner, with no ROS and on a clock of its own."""

    def __init__(self, mux, **more):
        settings = MuxSettings(task="mux", learn="structure", **more)
        self.online = MuxOnline(mux, settings)
        self.mux, self.now = Multiplexer(mux), 0.0
        self.windows = Windows(self.mux, self.online, 0.5)
        self.learner, self.samples = self.online.learner("structure"), []
        self._update(0)

    def _update(self, window):
        self.windows.update = PolicyUpdate(0, window, 0, 0, None, self.learner.update(0)[0])

    def step(self, *publishing, reward=lambda _forwarded: 1.0):
        self.now += STEP
        order = [name for name in self.mux.mux.order() if name in publishing]
        forwarded = [x for x in order if self.mux.take(self.mux.names.index(x), self.now)]
        self.windows.reward(reward(forwarded), self.now)
        for sample in self.windows.samples(self.now):
            if sample.tick:
                before = self.samples[-1]
                rows = (
                    np.array([before.active]),
                    np.array([[before.controller]]),
                    np.array([sample.active]),
                )
                transition = Transition(before.window, before.tick, (), *rows)
                self.learner.take(transition, np.array([sample.reward]), {})
            if sample.tick == self.online.ticks:
                self.windows.best = self.online.kept_order(self.learner.state())
                self._update(sample.window + 1)
            self.samples.append(sample)
        return forwarded

    def steps(self, count, *publishing, **options):
        for _ in range(count):
            self.step(*publishing, **options)
