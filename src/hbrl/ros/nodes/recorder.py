"""The recorder: writes the bag and the run's other files, and knows when the run is over."""

import shutil
import time
from contextlib import ExitStack, suppress
from functools import partial

from rosgraph_msgs.msg import Clock
from std_msgs.msg import Float64MultiArray, String

from hbrl.ros.graph import Graph
from hbrl.ros.node import Node
from hbrl.ros.nodes.plain import PlainTopics
from hbrl.ros.nodes.recording import RunRecording
from hbrl.ros.nodes.streams import Follower
from hbrl.ros.parameters import RUN
from hbrl.ros.transport.bus import Bus
from hbrl.ros.transport.topic import Topic, nanoseconds_of, unpack_record
from hbrl.runs.families import start_method
from hbrl.runs.progress import SCORING, Forecast, ProgressBar, outcome, progress_bar
from hbrl.runs.run_log import RunLog

SAVE_EVERY = 0.5
"""Seconds between writes to the disk."""


class Recorder(Node):
    """Stamps each message with the simulated time, or on hardware with that of its receipt."""

    patient = True
    shows = (RUN, "launch")

    def __init__(self, name: str, graph: Graph, bus: Bus) -> None:
        super().__init__(name, graph, bus)
        # The log restores past states into learners, so it must not share a learner node's.
        self._own = start_method(graph.settings).online()
        self._log = RunLog(self._own, graph.folder, graph.settings.seed)
        self._follower = Follower(self, name)
        self._topics = (
            _by_owner(graph, graph.recorded()) if graph.launch.record else [graph.topics.reward]
        )
        self._counts = {topic.name: 0 for topic in self._topics if not topic.latched}
        self._bag: RunRecording | None = None
        self._simulated, self._saved = 0, time.monotonic()
        self._tick = round(1e9 * self.online.dt)
        self._open = ExitStack()
        self._forecast = Forecast(self.online.step(self.online.episodes, 0))
        self._progress: ProgressBar | None = None
        self._plain = PlainTopics(self, self._time_of)
        self._map = graph.map()
        if self._map is not None:
            self._send_map = self.sender(graph.topics.map)

        if graph.lock_step:
            self.listen(graph.topics.clock, self._on_clock)
        self.listen(graph.topics.episodes, self._on_end)
        self.listen(graph.topics.reward, self._on_reward)
        self.listen(graph.topics.performance, self._on_performance)
        for learner in self.online.learners:
            self.listen(graph.topics.learned[learner], partial(self._on_learned, learner))
        for topic in self._topics:
            self.listen(topic, partial(self._record, topic.name), serialized=True)

    def start(self) -> None:
        """Open the bag and the progress bar, and publish the map."""
        self._progress = self._open.enter_context(progress_bar(self.online.unit))
        if self.graph.launch.record:
            self._bag = RunRecording(self, [*self._topics, *self._plain.topics])
            self._open.callback(self._bag.close)
        if self._map is not None:
            self._send_map(self._map)

    def tend(self) -> None:
        """Save now and then, and finish once every message of the last tick is in."""
        self._plain.tend(self._bag)
        online, steps = self.online, min(self._counts.values())
        whole = self._log.finished and steps >= online.step(online.episodes, 0)
        self.finished = whole and self.graph.last == self.get_name()
        if self.graph.lock_step:
            self._forecast.note(steps)
        if 0 < self._log.done < online.episodes:
            self._show(self._log.done, online.episodes)
        if time.monotonic() - self._saved > SAVE_EVERY:
            self._log.save()
            if self._bag:
                self._bag.flush()
                # Only a guest runs on past its episodes, and then for as long as its robot is on.
                if self.graph.guest and self._log.done >= online.episodes:
                    self._bag.bound(self._now())
            self._saved = time.monotonic()

    def close(self) -> None:
        """Close the bag, save the policy, and print what came of the run."""
        if self._progress is None:
            return
        if self.graph.lock_step and self._now() == 0:
            # The world never took a step, so there is no result, and the folder can be given back.
            self._open.close()
            if self._bag:
                shutil.rmtree(self.graph.folder.bag)
            return
        with self._open:
            self._plain.tend(self._bag)
            self._show(self._log.done, self.online.episodes)
            policy, summary = self._log.finish(partial(self._show, unit=SCORING))
        print(outcome(policy, summary, self.graph.folder.path, self._log.story()), flush=True)

    def _show(self, done: int, total: int, unit: str = "") -> None:
        # Printing fails once `ros2 launch` or `tee` has ended, and the files must still be written.
        with suppress(OSError):
            if self._progress:
                self._progress(done, total, unit)

    def _now(self) -> int:
        return self._simulated if self.graph.lock_step else self.clock.stamp()

    def _time_of(self, episode: int, tick: int) -> int:
        return self.online.step(episode, tick) * self._tick if self.graph.lock_step else self._now()

    def _on_clock(self, message: Clock) -> None:
        self._simulated = nanoseconds_of(message.clock)

    def _record(self, topic: str, data: bytes) -> None:
        count = self._counts.get(topic)
        if self._bag:
            # In lock-step such a topic has one message a tick, which may overtake its tick's time.
            counted = count is not None and self.graph.lock_step
            self._bag.write(topic, (count or 0) * self._tick if counted else self._now(), data)
        if count is not None:
            self._counts[topic] = count + 1
            if count % 10 == 9:
                self._follower.reach(min(self._counts.values()))

    def _on_end(self, message: String) -> None:
        self._log.note_end(**unpack_record(message))

    def _on_reward(self, message: Float64MultiArray) -> None:
        (episode, tick), rows = self.graph.topics.reward_rows.unpack(message)
        self._log.note_reward(episode, tick, rows[:, 0])
        self._plain.note_reward(episode, tick, rows[:, 0])

    def _on_performance(self, message: String) -> None:
        self._log.note_performance(**unpack_record(message))

    def _on_learned(self, learner: str, message: String) -> None:
        record = unpack_record(message)
        if not self.graph.lock_step:
            self._own.policy({learner: record["state"]})  # raises if it is not this run's
        self._log.note_state(learner, **record)


def _by_owner(graph: Graph, topics: list[Topic]) -> list[Topic]:
    """Spell out each `~/x`, which is private to a node that acts, and not to the recorder."""
    private = [
        topic._replace(name=graph.node_name(node) + topic.name[1:])
        for topic in topics
        if topic.name.startswith("~")
        for node in graph.control_nodes()
    ]
    return [topic for topic in topics if not topic.name.startswith("~")] + private
