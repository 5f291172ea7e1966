"""All that a report needs of a bag, in one pass and in a few bytes a tick."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hbrl.core.arrays import Integers
from hbrl.core.experience import NO_ACTION
from hbrl.reports.bags.cdr import Rows, position_of, text_of
from hbrl.reports.bags.run_bag import TEAM_TOPICS, Batch, RunBag, moments
from hbrl.reports.views import Signal, view_of
from hbrl.runs import topics

STRUCTURE = topics.POLICY + "structure"
ODOMETRY = "odom"
CHOICE = ".choice"
"""What follows a behavior's name in the column of its choice."""

_READ = (
    *TEAM_TOPICS,
    topics.PERFORMANCE,
    STRUCTURE,
    ODOMETRY,
    rf"{topics.LEARNED}\w+",
    rf"robot_\d+({topics.SENSORS}|{topics.CMD_VEL})",
)


class Recording:
    """A run's topics as arrays, each in the order recorded.

    Attributes:
        behaviors: The names that the decisions' columns give.
        commands: The names of the command's fields.
        structures: Behaviors, top layer first, by the structure learner's version.
        performance: By episode.
        states: Each learner's last.
    """

    def __init__(self, bag: RunBag) -> None:
        self.settings = bag.settings()
        self.view = view_of(self.settings.get("task", ""))
        self.behaviors: list[str] = []
        self.commands: list[str] = []
        self.signals: list[Signal] = []
        self.structures: dict[int, tuple[int, ...]] = {}
        self.performance: dict[int, float] = {}
        self.states: dict[str, Any] = {}
        self._columns: dict[str, tuple[list[str], int, int]] = {}
        self._parts: defaultdict[tuple[str, str], list[NDArray[Any]]] = defaultdict(list)
        self._distinct: dict[tuple[int, ...], tuple[int, ...]] = {}
        for batch in bag.batches("|".join(_READ)):
            for topic in batch.data:
                with bag.decoding(topic):
                    self._take(topic, batch)
        self._arrays = {key: np.concatenate(self._parts.pop(key)) for key in list(self._parts)}

    def has(self, topic: str) -> bool:
        """Tell whether any of a topic's messages were recorded."""
        return (topic, "times") in self._arrays

    def array(self, topic: str, name: str = "values") -> NDArray[Any]:
        """Return a topic's `times` in ns, its `moments`, its `values`, or a part of decisions."""
        return self._arrays[topic, name]

    def _take(self, topic: str, batch: Batch) -> None:
        data, arrays = batch.data[topic], {"times": batch.times[topic]}
        if topic in batch.rows:
            arrays |= self._reduced(topic, batch.rows[topic])
        elif topic == ODOMETRY:
            arrays["values"] = np.array([position_of(each) for each in data], np.float32)
        elif topic == STRUCTURE:
            for offer in map(json.loads, map(text_of, data)):
                order = tuple(map(int, offer["part"]["structure"]))
                self.structures.setdefault(
                    offer["version"], self._distinct.setdefault(order, order)
                )
        elif topic == topics.PERFORMANCE:
            for record in map(json.loads, map(text_of, data)):
                self.performance[int(record["episode"])] = float(record["value"])
        elif topic.startswith(topics.LEARNED):
            self.states[topic.removeprefix(topics.LEARNED)] = json.loads(text_of(data[-1]))["state"]
        for name, array in arrays.items():
            self._parts[topic, name].append(array)

    def _reduced(self, topic: str, rows: Rows) -> dict[str, NDArray[Any]]:
        layout = rows.columns, rows.leading.shape[1], rows.values.shape[1]
        if self._columns.setdefault(topic, layout) != layout:
            raise ValueError("its layout changes")
        arrays: dict[str, NDArray[Any]] = {"moments": moments(rows.leading)}
        if topic == topics.DECISIONS:
            return arrays | self._decisions(rows)
        if topic == topics.REWARD:
            return arrays | {"values": rows.values[:, :, 0].copy()}
        self.signals = self.view.signals_in(rows.columns)
        places = [rows.columns.index(signal.field) for signal in self.signals]
        return arrays | {"values": rows.values[:, :, places].astype(np.float32)}

    def _decisions(self, rows: Rows) -> dict[str, NDArray[Any]]:
        columns, values = rows.columns, rows.values
        choices = [place for place, name in enumerate(columns) if name.endswith(CHOICE)]
        self.behaviors, self.commands = behaviors_in(columns), _command_fields(columns)
        versions: Integers = rows.leading[:, 2:3].copy()  # the structure learner comes first
        return {
            "controllers": values[:, :, columns.index("controller")].astype(np.int16),
            "values": values[:, :, 1 : 1 + len(self.commands)].astype(np.float32),
            "active": values[:, :, choices] != NO_ACTION,
            "versions": versions,
        }


def behaviors_in(columns: Sequence[str]) -> list[str]:
    """Return the behaviors that the columns of a decision name."""
    return [name.removesuffix(CHOICE) for name in columns if name.endswith(CHOICE)]


def _command_fields(columns: list[str]) -> list[str]:
    """Return the plain names that follow `controller` in the columns of a decision."""
    ends = (place for place, name in enumerate(columns) if "." in name)
    return columns[1 : next(ends, len(columns))]
