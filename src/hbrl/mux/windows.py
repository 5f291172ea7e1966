"""Cut a mux's time into windows, each of which tries one order and adds up its reward."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hbrl.mux.family import MuxOnline
from hbrl.mux.multiplexer import Multiplexer, Pulse
from hbrl.runs.online import PolicyUpdate

SILENT = "learning is frozen, as the reward is silent"
SETTLE = 0.1
"""The share of a window to wait after a person or a lock, whose effects take time to fade."""


class Sample(NamedTuple):
    """One tick of a window."""

    window: int
    tick: int
    active: list[bool]
    controller: int
    reward: float
    """All that has come since the tick before."""


class Windows:
    """Runs the learner's trial inside a window, and the best order at all other times.

    A window that is hindered is dropped there and then, and its trial is run again from the start.

    Args:
        multiplexer: What it reorders.
        online: The run.
        silence: The most seconds between two rewards.
    """

    def __init__(self, multiplexer: Multiplexer, online: MuxOnline, silence: float) -> None:
        self._multiplexer, self._online, mux = multiplexer, online, online.mux
        self._overrides = [multiplexer.names.index(name) for name in mux.overrides()]
        self._listed = [multiplexer.names.index(name) for name in mux.reorder or mux.topics]
        self._lowest = min(mux.topics[name].priority for name in mux.reorder or mux.topics)
        self._reward, self._earned, self._sampled = Pulse(silence), 0.0, -math.inf
        self._order: Sequence[str] = mux.order()
        self._began, self._intervened = 0.0, Pulse(SETTLE * mux.window)
        self.best: Sequence[str] = self._order
        """The given order, until a closing test shows another to be ahead."""
        self.held: Sequence[str] | None = None
        """An order that the user has frozen or loaded."""
        self.update: PolicyUpdate | None = None
        self.window = self.tick = self.done = self.dropped = 0
        self.last_done = -1
        self.control: Counter[str] = Counter()
        self.hindrance = ""
        """Why no window is running."""

    def reward(self, value: float, now: float) -> None:
        """Add to the reward. A value that is not finite counts as silence."""
        if math.isfinite(value):
            self._reward.beat(now)
            self._earned += value

    def spoil(self, now: float) -> None:
        """Drop the running window, and let the robot settle, as after a simulator's reset."""
        self._drop()
        self._intervened.beat(now)

    def samples(self, now: float) -> Iterator[Sample]:
        """Put the right order in force, and yield the ticks that are due."""
        multiplexer, online = self._multiplexer, self._online
        self.hindrance = self._hindrance(now)
        if self.hindrance:
            self._drop()
            self._adopt(self.held or self.best)
            return
        if self.tick == 0:
            trial = self.update.part["structure"] if self.update else ()
            self._adopt([multiplexer.names[index] for index in trial] or self.best)
            self._began, self._earned, self.control = now, 0.0, Counter()
        while now >= self._began + self.tick * online.dt:
            ended = self.tick == online.ticks
            if ended and self._reward.heard <= self._sampled:
                return  # or a reward that has just died would pass for one of zero
            controller, earned = multiplexer.controller(now), self._earned
            yield Sample(self.window, self.tick, multiplexer.active(now), controller, earned)
            self._earned, self._sampled = 0.0, now
            if ended:
                self.last_done, self.done = self.window, self.done + 1
                self.window, self.tick = self.window + 1, 0
                return
            self.control[online.controller_name(controller)] += 1
            self.tick += 1

    def _hindrance(self, now: float) -> str:
        online = self._online
        if self.done == online.episodes:
            return "learning is done" if online.learners else "learning is off"
        if self.held:
            return "learning is frozen"
        if self._reward.expired(now):
            return SILENT
        if cause := self._intervention(now):
            self._intervened.beat(now)
            return cause
        return "" if self.tick > 0 else self._delay(now)

    def _intervention(self, now: float) -> str:
        multiplexer, active = self._multiplexer, self._multiplexer.active(now)
        if multiplexer.floor(now) > max(self._lowest, 1):
            return "a lock holds"
        for index in self._overrides:
            if active[index] or index == multiplexer.standing:
                return f"{multiplexer.names[index]} has taken over"
        return ""

    def _delay(self, now: float) -> str:
        """Return why no new window may begin, if there is a reason."""
        online, active = self._online, self._multiplexer.active(now)
        if not self._intervened.expired(now):
            return "settling"
        if online.learners and (self.update is None or self.update.episode <= self.last_done):
            return "waiting for the learner"
        # A parked robot would give every order the same reward, and use the windows up.
        if not any(active[index] for index in self._listed):
            return "waiting for an input"
        return ""

    def _drop(self) -> None:
        if self.tick > 0:
            self.window, self.tick, self.dropped = self.window + 1, 0, self.dropped + 1

    def _adopt(self, order: Sequence[str]) -> None:
        if order != self._order:
            self._order = order
            self._multiplexer.adopt(order)
