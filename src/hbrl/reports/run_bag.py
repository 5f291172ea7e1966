"""The topics of one run in a bag that may hold anything else too, a batch at a time."""

import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hbrl.bags.files import read_messages
from hbrl.bags.messages import KINDS, ROWS, STRING, Rows, rows_of, text_of
from hbrl.bags.topics import (
    DECISIONS,
    DIAGNOSTICS,
    MUX_REWARD,
    OBSERVATIONS,
    OWN,
    RECORDED,
    REWARD,
    SETTINGS,
)
from hbrl.core.arrays import Integers
from hbrl.core.errors import InputError
from hbrl.runs import formats as migrations
from hbrl.runs.yaml_file import MAX_BYTES, parse

BATCH_BYTES = 2**22
TEAM_TOPICS = (OBSERVATIONS, DECISIONS, REWARD)


class Batch(NamedTuple):
    """A stretch of a bag. Each mapping goes by a topic's name within the run's namespace."""

    times: dict[str, Integers]
    data: dict[str, list[bytes]]
    rows: dict[str, Rows]
    """The team's topics, decoded."""


def moments(leading: Integers) -> Integers:
    """Make one number of each episode and tick, in their order. The next tick's is one more."""
    return (leading[:, 0] << 32) + leading[:, 1]


class RunBag:
    """One run in a bag.

    Args:
        path: A bag's folder, one of its files, or a run's folder.
        namespace: The run's. None takes that of the first run found.
    """

    def __init__(self, path: Path, namespace: str | None = None) -> None:
        self.path = path
        self.notes: list[str] = []
        """What the reader should know of the bag's gaps, once it has been read."""
        self.prefix = self._first_prefix(namespace)
        """What comes before the names of the run's topics. A mux's ends in `OWN`."""

    def note(self, sentence: str) -> None:
        """Add a note, once."""
        if sentence not in self.notes:
            self.notes.append(sentence)

    def settings(self) -> dict[str, Any]:
        """Return the run's settings as plain data, or nothing if they were not recorded."""
        name = self.prefix + SETTINGS
        for _, _, data in read_messages(self.path, lambda *t: t == (name, STRING), self.note):
            with self.decoding(SETTINGS):
                return _settings_in(data, f"{self.path}: {name}: ")
        return {}

    def batches(self, pattern: str) -> Iterator[Batch]:
        """Yield the topics whose names match, until the bag ends or the run is launched again."""
        last = dict.fromkeys(TEAM_TOPICS, np.array([-2, -1]))
        for messages in self._gathered(re.compile(pattern)):
            batch, restarts = self._decoded(messages), []
            for topic, rows in batch.rows.items():
                order = np.append(last[topic], moments(rows.leading))
                # A message that has only been overtaken by the next still follows the one before.
                again = (order[2:] < order[1:-1]) & (order[2:] <= order[:-2])
                restarts += batch.times[topic][again].tolist()
                last[topic] = order[-2:]
            if restarts:
                self.note("The run starts again part of the way through; only the first was read.")
                before = {
                    topic: [message for message in each if message[0] < min(restarts)]
                    for topic, each in messages.items()
                }
                yield _in_order(self._decoded(before))
                return
            yield _in_order(batch)

    @contextmanager
    def decoding(self, topic: str) -> Iterator[None]:
        """Refuse by its name a topic whose messages are not what they should be."""
        try:
            yield
        except (ValueError, LookupError, TypeError, RecursionError, struct.error) as error:
            name = topic if topic == DIAGNOSTICS else self.prefix + topic
            raise InputError(f"{self.path}: {name}: is not as hbrl writes it: {error}") from None

    def _gathered(self, pattern: re.Pattern[str]) -> Iterator[dict[str, list[tuple[int, bytes]]]]:
        def wanted(name: str, kind: str) -> bool:
            if _is_decisions(name, kind) and name != self.prefix + DECISIONS:
                other = name.removesuffix(DECISIONS).strip("/") or "/"
                self.note(f"The bag holds another run too; read it with --namespace {other}.")
            inside = name.removeprefix(RECORDED).startswith(self.prefix)
            ours = kind in KINDS and (inside or name == DIAGNOSTICS)
            return ours and bool(pattern.fullmatch(within(name)))

        def within(name: str) -> str:
            name = name.removeprefix(RECORDED)
            topic = name if name == DIAGNOSTICS else name.removeprefix(self.prefix)
            return REWARD if topic == MUX_REWARD else topic

        messages: defaultdict[str, list[tuple[int, bytes]]] = defaultdict(list)
        size = 0
        for name, time, data in read_messages(self.path, wanted, self.note):
            messages[within(name)].append((time, data))
            size += len(data)
            if size > BATCH_BYTES:
                yield messages
                messages, size = defaultdict(list), 0
        yield messages

    def _decoded(self, messages: dict[str, list[tuple[int, bytes]]]) -> Batch:
        batch = Batch({}, {}, {})
        for topic, pairs in messages.items():
            if pairs:
                times, data = zip(*pairs, strict=True)
                batch.times[topic], batch.data[topic] = np.array(times, np.int64), list(data)
        for topic in batch.data.keys() & TEAM_TOPICS:
            with self.decoding(topic):
                batch.rows[topic] = rows = rows_of(batch.data[topic])
                if rows.leading.shape[1] < 2:
                    raise ValueError("no episode and tick lead its rows")
        return batch

    def _first_prefix(self, namespace: str | None) -> str:
        named = f"/{(namespace or '').strip('/')}/".replace("//", "/")

        def wanted(name: str, kind: str) -> bool:
            if namespace is not None and name.rpartition("/")[0] + "/" not in (named, named + OWN):
                return False
            return _is_decisions(name, kind) or (name.endswith(f"/{SETTINGS}") and kind == STRING)

        for name, _, data in read_messages(self.path, wanted, self.note):
            folder, _, topic = name.rpartition("/")
            with suppress(InputError, ValueError, struct.error):  # another program's topic
                if rows_of([data]) if topic == DECISIONS else _settings_in(data, ""):
                    return f"{folder}/"
        if namespace is not None:
            return named
        causes = "".join(f" {note}" for note in self.notes)
        raise InputError(
            f"{self.path}: holds no run of hbrl: it has no {DECISIONS} and no {SETTINGS}.{causes}"
        )


def _in_order(batch: Batch) -> Batch:
    """Put the team's rows in the order of their ticks. The times stay, and so go on rising."""
    for topic, (columns, leading, values) in batch.rows.items():
        if np.any(np.diff(order := moments(leading)) < 0):
            places = np.argsort(order, kind="stable")
            batch.rows[topic] = Rows(columns, leading[places], values[places])
    return batch


def _is_decisions(name: str, kind: str) -> bool:
    return name.endswith(f"/{DECISIONS}") and kind == ROWS


def _settings_in(data: bytes, where: str) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise InputError(f"{where}is larger than the limit of {MAX_BYTES:,} bytes")
    values = parse(text_of(data), where)
    if not isinstance(values, dict) or not isinstance(values.get("task"), str):
        raise InputError(f"{where}names no task")
    return migrations.migrated(values, migrations.SETTINGS, where)
