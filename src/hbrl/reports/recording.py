"""All that a report needs of a bag, in one pass and in a few bytes a tick."""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hbrl.bags import topics
from hbrl.bags.messages import ROWS, STATUSES, Rows, decoded, map_of, text_of
from hbrl.core.control_paths import PathColumns
from hbrl.core.experience import NO_ACTION
from hbrl.core.robot import OccupancyMap
from hbrl.reports.run_bag import TEAM_TOPICS, Batch, RunBag, moments
from hbrl.reports.views import CONTACT, PLACE, Signal, view_of

LOADED = topics.POLICY + topics.LOADED
CHOICE = ".choice"
"""What follows a behavior's name in the column of its choice."""
Order = tuple[int, ...]
"""A structure: behaviors, top layer first."""

_READ = (
    *TEAM_TOPICS,
    *(topics.PERFORMANCE, topics.DIAGNOSTICS, topics.MAP),
    rf"{topics.POLICY}\w+",
    rf"{topics.LEARNED}\w+",
    rf"robot_\d+{topics.LATENCY}",
)


class Event(NamedTuple):
    """A change in what a node says of itself."""

    time: int
    node: str
    words: str


class Recording:
    """A run's topics as arrays, each in the order recorded.

    Attributes:
        behaviors: The names that the decisions' columns give.
        paths: The names of the paths of control, if the behaviors have names.
        fields: The names of the observation's fields. `signals` are those `wanted` of them.
        commands: The names of the command's fields.
        structures: By the version of the learner that owns the structure.
        loaded: The structures of loaded policies, by the moment from which each decided.
        performance: By episode.
        states: Each learner's last.
        latencies: In seconds, from a reading to its command, as each robot measured them.
    """

    def __init__(self, bag: RunBag, wanted: Sequence[str] = ()) -> None:
        self.settings, self._wanted = bag.settings(), wanted
        self.fields: list[str] = []
        self.paths: list[str] = []
        self.view = view_of(self.settings.get("task", ""))
        self.behaviors: list[str] = []
        self.commands: list[str] = []
        self.signals: list[Signal] = []
        self.structures: dict[int, Order] = {}
        self.loaded: dict[int, Order] = {}
        self.performance: dict[int, float] = {}
        self.states: dict[str, Any] = {}
        self.latencies: list[NDArray[Any]] = []
        self.events: list[Event] = []
        self.map: OccupancyMap | None = None
        spaces = bag.prefix, bag.prefix.removesuffix(f"/{topics.OWN}")
        self._namespaces = {"/" + each.strip("/") for each in spaces}
        self._layouts: dict[str, tuple[list[str], int, int]] = {}
        self._gists: dict[str, str] = {}
        self._parts: defaultdict[tuple[str, str], list[NDArray[Any]]] = defaultdict(list)
        for batch in bag.batches("|".join(_READ)):
            for topic in batch.data:
                with bag.decoding(topic):
                    self._take(topic, batch)
        self._arrays = {key: np.concatenate(self._parts.pop(key)) for key in list(self._parts)}

    def has(self, topic: str, name: str = "times") -> bool:
        """Tell whether there is such an `array`."""
        return (topic, name) in self._arrays

    def array(self, topic: str, name: str = "values") -> NDArray[Any]:
        """Return a team topic's `times` in ns, its `moments`, its `values`, or another part."""
        return self._arrays[topic, name]

    def _take(self, topic: str, batch: Batch) -> None:
        data = batch.data[topic]
        if topic in batch.rows:
            arrays = {"times": batch.times[topic]} | self._reduced(topic, batch.rows[topic])
            for name, array in arrays.items():
                self._parts[topic, name].append(array)
        elif topic == topics.DIAGNOSTICS:
            for time, message in zip(batch.times[topic].tolist(), data, strict=True):
                self._note_news(time, message)
        elif topic == topics.MAP:
            self.map = map_of(data[-1])
        elif topic.endswith(topics.LATENCY):
            self.latencies.append(np.concatenate([decoded(each, ROWS).data for each in data]))
        elif topic.startswith(topics.LEARNED):
            self.states[topic.removeprefix(topics.LEARNED)] = json.loads(text_of(data[-1]))["state"]
        else:
            for time, message in zip(batch.times[topic].tolist(), data, strict=True):
                # Of the learners' many updates, only those that hold a structure matter here.
                if topic in (topics.PERFORMANCE, LOADED) or b'"structure"' in message:
                    self._note_record(topic, json.loads(text_of(message)), time)

    def _note_record(self, topic: str, record: dict[str, Any], time: int) -> None:
        if topic == topics.PERFORMANCE:
            self.performance[int(record["episode"])] = float(record["value"])
            return
        order = tuple(map(int, record["part"].get("structure", ())))
        if topic != LOADED:
            self.structures.setdefault(int(record["version"]), order)
        else:
            episode, tick = int(record["episode"]), int(record["tick"])
            self.loaded[int(moments(np.array([[episode, tick]]))[0])] = order
            words = f"was handed a whole policy at episode {episode + 1}, tick {tick}"
            self.events.append(Event(time, "arbiter", words))

    def _note_news(self, time: int, message: bytes) -> None:
        """Keep each change in a robot's state, and each fault of another node with its end."""
        for status in decoded(message, STATUSES).status:
            node = status.name.removeprefix(topics.NODE_MARK)
            if node != status.name and status.hardware_id in self._namespaces:
                telling = status.level or node.startswith("robot_")
                gist = re.sub(r"\d", "", status.message) if telling else ""
                if gist != self._gists.get(node, ""):
                    self._gists[node] = gist
                    self.events.append(Event(time, node, status.message))

    def _reduced(self, topic: str, rows: Rows) -> dict[str, NDArray[Any]]:
        layout = rows.columns, rows.leading.shape[1], rows.values.shape[1]
        if self._layouts.setdefault(topic, layout) != layout:
            raise ValueError("its layout changes")
        arrays: dict[str, NDArray[Any]] = {"moments": moments(rows.leading)}
        if topic == topics.DECISIONS:
            return arrays | self._decisions(rows)
        if topic == topics.REWARD:
            return arrays | {"values": rows.values[:, :, 0].copy()}
        self.fields, self.signals = rows.columns, self.view.signals_in(rows.columns, self._wanted)
        if set(PLACE) <= set(rows.columns):
            arrays["places"] = _picked(rows, [*PLACE, *{CONTACT} & {*rows.columns}])
        return arrays | {"values": _picked(rows, [signal.field for signal in self.signals])}

    def _decisions(self, rows: Rows) -> dict[str, NDArray[Any]]:
        self.behaviors = behaviors_in(rows.columns)
        self.commands = self.view.commands_in(rows.columns)
        paths = PathColumns(self.behaviors, rows.columns)
        self.paths = paths.names
        return {
            "paths": paths.taken(rows.values).astype(np.int16),
            "controllers": rows.values[:, :, rows.columns.index("controller")].astype(np.int16),
            "values": _picked(rows, self.commands),
            "active": _picked(rows, [name + CHOICE for name in self.behaviors]) != NO_ACTION,
            "versions": rows.leading[:, 2:3].copy(),  # a structure learner comes first
        }


def behaviors_in(columns: Sequence[str]) -> list[str]:
    """Return the behaviors that the columns of a decision name."""
    return [name.removesuffix(CHOICE) for name in columns if name.endswith(CHOICE)]


def _picked(rows: Rows, names: Sequence[str]) -> NDArray[np.float32]:
    return rows.values[:, :, [rows.columns.index(name) for name in names]].astype(np.float32)
