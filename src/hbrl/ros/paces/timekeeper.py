"""The arbiter's conductor on the wall clock: ticks, episodes, and the way back to a start."""

import math
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from std_msgs.msg import Float64MultiArray, String

from hbrl.core.arrays import Floats
from hbrl.core.guard import State
from hbrl.core.metronome import Metronome
from hbrl.ros.bus import MALFORMED
from hbrl.ros.offers import Offers
from hbrl.ros.paces.pace import Conductor
from hbrl.ros.topic import pack_record, stamp, unpack_record
from hbrl.ros.watchdog import HEARTBEAT

if TYPE_CHECKING:
    from hbrl.ros.nodes.arbiter import Arbiter

REST = 1.0
"""The most seconds that the robots stand between episodes, for a learner's next offer."""
RIGHT_OF_WAY = 0.002
"""Seconds after a tick's commands in which the arbiter publishes nothing else."""
LAST_REST = 1.5
"""Seconds that they stand after the last episode, to come to rest within their limits."""


class Timekeeper(Conductor):
    """Commands every robot at each tick: by the policy in an episode, and otherwise to stand.

    An episode that is interrupted is dropped, and the next one has the next number.
    """

    def __init__(self, arbiter: "Arbiter") -> None:
        graph, online = arbiter.graph, arbiter.online
        self._arbiter, self._graph, self._online = arbiter, graph, online
        self._clock = arbiter.clock
        self._metronome = Metronome(online.dt, self._clock.now())
        self._fresh: set[int] = set()
        self._heard = [-math.inf] * online.robots
        self._sensed = [0.0] * online.robots
        self._stamps = [stamp(0)] * online.robots
        """The stamps of the readings that the last commands answer."""
        self._enabled = [graph.launch.shadow] * online.robots
        self._still = np.zeros((online.robots, len(online.command_fields)))
        self._done, self._last_done, self._ended_at = 0, -1, self._clock.now()
        self._activity, self._commanded_at = "starting", 0.0
        self._unexplained: tuple[int, int, Floats] | None = None
        self._script: Iterator[str] | None = None

        self._offers = Offers(arbiter, online.learners, lambda: None)
        self._send_order = arbiter.sender(graph.orders)
        for robot, name in enumerate(graph.robots):
            arbiter.listen(graph.sensors[robot], partial(self._on_sensors, robot))
            if not graph.launch.shadow:
                arbiter.listen(graph.status[name], partial(self._on_status, robot))
        # Compile now, and not while a robot waits for its first command.
        online.decider().decide(0, 0, arbiter.observations)
        graph.rig.way_to(0)

    def activity(self) -> str:
        """Say what the robots are doing."""
        return self._activity

    def tend(self) -> None:
        """Take a tick that no fresh reading has taken, or repeat a slow task's last command."""
        self._explain()
        self._arbiter.wake_at(self._metronome.deadline)
        now = self._clock.now()
        if now >= self._metronome.deadline:
            self._take_tick(now)
        elif now - self._commanded_at > HEARTBEAT:
            self._commanded_at = now
            self._arbiter.command(self._arbiter.commands, self._stamps)

    def _on_sensors(self, robot: int, message: Float64MultiArray) -> None:
        sensed, *observation = message.data
        if len(observation) != len(self._online.observation_fields) or not 0 <= sensed < 2**31:
            raise ValueError("it is not a time and an observation")
        self._sensed[robot], self._arbiter.observations[robot] = sensed, observation
        self._heard[robot] = now = self._clock.now()
        self._fresh.add(robot)
        if len(self._fresh) == self._online.robots:
            self._fresh.clear()
            if self._metronome.is_open(now):
                self._take_tick(now)

    def _on_status(self, robot: int, message: String) -> None:
        self._enabled[robot] = unpack_record(message)["state"] == State.ENABLED
        if not self._enabled[robot]:
            self._drop_episode()

    def _take_tick(self, now: float) -> None:
        self._explain()
        self._stamps = [stamp(round(1e9 * each)) for each in self._sensed]
        if hold := self._hold(now):
            self._drop_episode()
            self._arbiter.command(self._still, self._stamps)
            self._activity = hold
        else:
            self._script = self._script or self._episode()
            try:
                self._activity = next(self._script)
            except MALFORMED as error:  # as from an offer that was made for another task
                self._trip(f"the policy has failed: {error!r:.200}")
                self._drop_episode()
                self._arbiter.command(self._still, self._stamps)
        self._metronome.beat(now)
        self._commanded_at = now
        self._arbiter.wake_at(min(now + RIGHT_OF_WAY, self._metronome.deadline))

    def _hold(self, now: float) -> str:
        """Return why no episode may run now, if there is a reason."""
        if self._done == self._online.episodes:
            self._arbiter.finished = now - self._ended_at > LAST_REST
            return "finished"
        # A robot that has lost a sensor names it better, so it gets a heartbeat's start.
        if now - min(self._heard) > self._graph.hardware.sensor_timeout + HEARTBEAT:
            name = self._graph.robots[self._heard.index(min(self._heard))]
            if self._script:
                self._trip(f"the arbiter does not hear {name}")
            return f"waiting for the sensors of {name}"
        if not all(self._enabled) or not self._arbiter.supervised:
            return "waiting to be enabled"
        return "paused" if self._arbiter.mode.paused else ""

    def _trip(self, cause: str) -> None:
        self._send_order(pack_record({"order": "trip", "cause": cause}))
        self._enabled, self._activity = [self._graph.launch.shadow] * self._online.robots, cause

    def _drop_episode(self) -> None:
        if self._script:
            self._script = None
            self.episode, self.tick = self.episode + (self.tick > 0), 0

    def _episode(self) -> Iterator[str]:
        """Run episodes a tick at a time: each `yield` ends a tick, and says what it did."""
        arbiter, online = self._arbiter, self._online
        while True:
            while self._awaits_offers():
                arbiter.command(self._still, self._stamps)
                yield "waiting for a learner"
            offers = self._offers.latest()
            starts = (offer.start for offer in offers.values() if offer.start is not None)
            yield from self._return_to(next(starts, self.episode))
            while self.tick < online.ticks:
                arbiter.adopt(self.episode, self.tick, offers)
                self._decide()
                self.tick += 1
                yield "running"
                offers = self._offers.within(self.episode)
            self._decide()
            self._done, self._last_done = self._done + 1, self.episode
            self.episode, self.tick, self._ended_at = self.episode + 1, 0, self._clock.now()
            yield "running"

    def _decide(self) -> None:
        self._arbiter.decide(self.episode, self.tick, self._stamps)
        self._unexplained = self.episode, self.tick, self._arbiter.observations.copy()

    def _explain(self) -> None:
        """Publish the last tick's rows. They have waited, to leave the cores to the robots."""
        if self._unexplained:
            (episode, tick, observations), self._unexplained = self._unexplained, None
            self._arbiter.report(episode, tick, observations)
            self._arbiter.explain(episode, tick)

    def _awaits_offers(self) -> bool:
        news = sum(offer.episode > self._last_done for offer in self._offers.latest().values())
        return news < len(self._online.learners) and self._clock.now() - self._ended_at < REST

    def _return_to(self, start: int) -> Iterator[str]:
        if self._graph.settings.repeatable:
            homeward = self._graph.rig.way_to(start)
            while (commands := homeward(self._arbiter.observations)) is not None:
                self._arbiter.command(commands, self._stamps)
                yield "returning to the start"
            # One tick of zero, so that the first observation is of robots told to stand.
            self._arbiter.command(self._still, self._stamps)
            yield "returning to the start"
