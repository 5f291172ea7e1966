"""The arbiter on the wall clock: ticks, episodes, and the way back to a start."""

import math
from collections.abc import Iterator
from functools import partial

from std_msgs.msg import Float64MultiArray, String

from hbrl.core.arrays import Floats
from hbrl.core.guard import State
from hbrl.ros.graph import RobotGraph
from hbrl.ros.node import HEARTBEAT
from hbrl.ros.nodes.arbiter import Arbiter
from hbrl.ros.nodes.streams import PolicyUpdates
from hbrl.ros.transport.bus import MALFORMED, Bus
from hbrl.ros.transport.topic import pack_record, unpack_record

REST = 1.0
"""The most seconds that the robots stand between episodes, for a learner's next update."""
RIGHT_OF_WAY = 0.002
"""Seconds after a tick's commands in which the arbiter publishes nothing else."""
LAST_REST = 1.5
"""Seconds that they stand after the last episode, to come to rest within their limits."""


class TimedArbiter(Arbiter):
    """Commands every robot at each tick: by the policy in an episode, and otherwise to stand.

    An episode that is interrupted is dropped, and the next one has the next number.
    """

    def __init__(self, name: str, graph: RobotGraph, bus: Bus) -> None:
        super().__init__(name, graph, bus)
        online = graph.online
        self._metronome = Metronome(online.dt, self.clock.now())
        self._fresh: set[int] = set()
        self._heard = [-math.inf] * online.robots
        self._sensed = [0.0] * online.robots
        self._stamps = [0] * online.robots
        """The stamps of the readings that the last commands answer."""
        self._enabled = [graph.launch.shadow] * online.robots
        self._stand: list[list[float]] = [[]] * online.robots
        self._done, self._last_done, self._ended_at = 0, -1, self.clock.now()
        self._activity, self._commanded_at = "starting", 0.0
        self._unexplained: tuple[int, int, Floats] | None = None
        self._script: Iterator[str] | None = None

        self._updates = PolicyUpdates(self, online.learners, lambda: None)
        self._send_order = self.sender(graph.topics.orders)
        for robot, each in enumerate(graph.robots):
            if not graph.launch.shadow:
                self.listen(graph.topics.status[each], partial(self._on_status, robot))
        # Compile now, and not while a robot waits for its first command.
        online.decider().decide(0, 0, self.observations)
        online.way_to(0)

    def activity(self) -> str:
        """Say what the robots are doing."""
        return self._activity

    def tend(self) -> None:
        """Take a tick that no fresh reading has taken, or repeat a slow task's last command."""
        self._explain()
        self.wake_at(self._metronome.deadline)
        now = self.clock.now()
        if now >= self._metronome.deadline:
            self._take_tick(now)
        elif now - self._commanded_at > HEARTBEAT:
            self._commanded_at = now
            self.command(self.commands, self._stamps)

    def on_sensors(self, robot: int, message: Float64MultiArray) -> None:
        """Take one robot's observation, and the tick if all are fresh and it is about due."""
        sensed, *observation = message.data
        if len(observation) != len(self.online.observation_fields) or not 0 <= sensed < 2**31:
            raise ValueError("it is not a time and an observation")
        self._sensed[robot], self.observations[robot] = sensed, observation
        self._heard[robot] = now = self.clock.now()
        self._fresh.add(robot)
        if len(self._fresh) == self.online.robots:
            self._fresh.clear()
            if self._metronome.is_open(now):
                self._take_tick(now)

    def _on_status(self, robot: int, message: String) -> None:
        self._enabled[robot] = unpack_record(message)["state"] == State.ENABLED
        if not self._enabled[robot]:
            self._drop_episode()

    def _take_tick(self, now: float) -> None:
        self._explain()
        self._stamps = [round(1e9 * each) for each in self._sensed]
        if hold := self._hold(now):
            self._drop_episode()
            self.command(self._stand, self._stamps)
            self._activity = hold
        else:
            self._script = self._script or self._episodes()
            try:
                self._activity = next(self._script)
            except MALFORMED as error:  # as from an update that was made for another task
                self._trip(f"the policy has failed: {error!r:.200}")
                self._drop_episode()
                self.command(self._stand, self._stamps)
        self._metronome.beat(now)
        self._commanded_at = now
        self.wake_at(min(now + RIGHT_OF_WAY, self._metronome.deadline))

    def _hold(self, now: float) -> str:
        """Return why no episode may run now, if there is a reason."""
        if self._done == self.online.episodes:
            self.finished = now - self._ended_at > LAST_REST
            return "finished"
        # A robot that has lost a sensor names it better, so it gets a heartbeat's start.
        if now - min(self._heard) > self.graph.hardware.sensor_timeout + HEARTBEAT:
            name = self.graph.robots[self._heard.index(min(self._heard))]
            if self._script:
                self._trip(f"the arbiter does not hear {name}")
            return f"waiting for the sensors of {name}"
        if not all(self._enabled) or not self.supervised:
            return "waiting to be enabled"
        return "paused" if self.mode.paused else ""

    def _trip(self, cause: str) -> None:
        self._send_order(pack_record({"order": "trip", "cause": cause}))
        self._enabled, self._activity = [self.graph.launch.shadow] * self.online.robots, cause

    def _drop_episode(self) -> None:
        if self._script:
            self._script = None
            self.episode, self.tick = self.episode + (self.tick > 0), 0

    def _episodes(self) -> Iterator[str]:
        """Run episodes a tick at a time: each `yield` ends a tick, and says what it did."""
        online = self.online
        while True:
            while self._awaits_updates():
                self.command(self._stand, self._stamps)
                yield "waiting for a learner"
            updates = self._updates.latest()
            starts = (update.start for update in updates.values() if update.start is not None)
            yield from self._return_to(next(starts, self.episode))
            while self.tick < online.ticks:
                self.adopt(self.episode, self.tick, updates)
                self._decide_tick()
                self.tick += 1
                yield "running"
                updates = self._updates.within(self.episode)
            self._decide_tick()
            self._done, self._last_done = self._done + 1, self.episode
            self.episode, self.tick, self._ended_at = self.episode + 1, 0, self.clock.now()
            yield "running"

    def _decide_tick(self) -> None:
        self.decide(self.episode, self.tick, self._stamps)
        self._unexplained = self.episode, self.tick, self.observations.copy()

    def _explain(self) -> None:
        """Publish the last tick's rows. They have waited, to leave the cores to the robots."""
        if self._unexplained:
            (episode, tick, observations), self._unexplained = self._unexplained, None
            self.report(episode, tick, observations)
            self.explain(episode, tick)

    def _awaits_updates(self) -> bool:
        news = sum(update.episode > self._last_done for update in self._updates.latest().values())
        return news < len(self.online.learners) and self.clock.now() - self._ended_at < REST

    def _return_to(self, start: int) -> Iterator[str]:
        if homeward := self.graph.online.way_to(start):
            while (commands := homeward(self.observations)) is not None:
                self.command(commands.tolist(), self._stamps)
                yield "returning to the start"
            # One tick of standing, so that the first observation is of robots told to stand.
            self.command(self._stand, self._stamps)
            yield "returning to the start"


class Metronome:
    """Gives each tick a window, from half a tick early to a whole tick late.

    The first fresh reading in the window takes the tick, and the window's end takes it otherwise.
    The window is longer than a tick, so drivers at the task's rate settle inside it.
    """

    def __init__(self, dt: float, now: float) -> None:
        self._dt, self._due = dt, now

    @property
    def deadline(self) -> float:
        """The time at which the tick is to be taken on old readings."""
        return self._due + self._dt

    def is_open(self, now: float) -> bool:
        """Whether a fresh reading may take the tick."""
        return now >= self._due - self._dt / 2

    def beat(self, now: float) -> None:
        """Take the tick. Ticks that a hold-up has missed are not made up for in a burst."""
        self._due = self._due + self._dt if now < self._due + 2 * self._dt else now + self._dt
