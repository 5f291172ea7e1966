"""What every node last said of itself, as `/diagnostics` and in the supervisor's log."""

import json
import math
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from std_msgs.msg import String

from hbrl.bags.topics import NODE_MARK
from hbrl.core.guard import State
from hbrl.ros.node import SILENCE, Node
from hbrl.ros.transport.topic import stamp, unpack_record

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
GONE = 20.0
"""Seconds after which a silent node is given up on. Compiling may take nearly as long."""
GRACE = 3.0
"""Seconds that a problem must last before it is logged, since nodes start at different times."""
PUBLISH_EVERY = 0.2
INNER = ("token", "refusal", "constants", "problems", "cause", "activity")
BY_ROBOT = ("controllers", "observations", "commands")


class Health:
    """Listens to the status of every node of the graph."""

    def __init__(self, node: Node) -> None:
        self._node, self._graph = node, node.graph
        self.statuses: dict[str, dict[str, Any]] = {}
        self._heard: dict[str, float] = {}
        self._verdicts: dict[str, tuple[bytes, str]] = {}
        self._news: dict[str, tuple[str, float]] = {}
        self._logged: dict[str, str] = {}
        self._published = -math.inf
        self._send = node.sender(node.graph.topics.diagnostics)
        for name, topic in node.graph.topics.status.items():
            node.listen(topic, partial(self._on_status, name))

    def starting(self) -> list[str]:
        """Return the nodes of this launch that have yet to speak."""
        return [name for name in self._graph.started if name not in self._heard]

    def gone(self, names: Iterable[str]) -> list[str]:
        """Return those of some nodes that have spoken, and have now been silent for long."""
        now = self._node.clock.now()
        return [name for name in names if now - self._heard.get(name, now) > GONE]

    def publish(self, now: float) -> None:
        """Publish the diagnostics, if it is time."""
        if now - self._published < PUBLISH_EVERY:
            return
        self._published, message = now, DiagnosticArray()
        message.header.stamp = stamp(self._node.clock.stamp())
        for name in self._graph.nodes:
            level, words = self._judge(name, now)
            values = [KeyValue(key=key, value=_text(value)) for key, value in self._values(name)]
            message.status.append(
                DiagnosticStatus(
                    level=level,
                    name=NODE_MARK + name,
                    message=words,
                    hardware_id=self._graph.namespace,
                    values=values,
                )
            )
            if not self._graph.lock_step:
                self._log(name, level, words, now)
        self._send(message)

    def _on_status(self, name: str, message: String) -> None:
        """Read all of a status at once, so that one that is malformed is not kept."""
        status = unpack_record(message)
        verdict = _verdict(status)
        if name == "arbiter":
            for robot in self._graph.robots:
                list(self._decision(robot, status))
        self.statuses[name], self._verdicts[name] = status, verdict
        self._heard[name] = self._node.clock.now()

    def _judge(self, name: str, now: float) -> tuple[bytes, str]:
        if name not in self._heard:
            return WARN, "not heard from yet"
        if now - self._heard[name] > SILENCE:
            return ERROR, "silent"
        return self._verdicts[name]

    def _values(self, name: str) -> Iterator[tuple[str, Any]]:
        if name in self._graph.robots and (arbiter := self.statuses.get("arbiter")):
            yield from self._decision(name, arbiter)
        status = self.statuses.get(name, {})
        yield from (item for item in status.items() if item[0] not in INNER + BY_ROBOT)

    def _decision(self, robot: str, arbiter: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        """Give what the arbiter's status says of one robot."""
        online, index = self._graph.online, self._graph.robots.index(robot)
        controller, observation, command = (arbiter[key][index] for key in BY_ROBOT)
        yield "controller", controller
        yield from zip((f"command.{x}" for x in online.command_fields), command, strict=True)
        yield from zip(online.observation_fields, observation, strict=True)

    def _log(self, name: str, level: bytes, words: str, now: float) -> None:
        """Print a node's news: an error at once, and a warning once it has lasted."""
        gist = "".join(letter for letter in words if not letter.isdigit())
        if self._news.get(name, ("", 0.0))[0] != gist:
            self._news[name] = gist, now
        ripe = level != WARN or now - self._news[name][1] > GRACE
        if ripe and self._logged.get(name, "running") != gist:
            self._logged[name] = gist
            print(f"{name}: {words}", file=sys.stderr)


def _verdict(status: dict[str, Any]) -> tuple[bytes, str]:
    """Return the level and the message of a node that is not silent."""
    if status.get("state") == State.TRIPPED:
        return ERROR, f"tripped: {status['cause']}"
    words = str(status.get("state") or status.get("activity") or "running")
    if problems := status.get("problems"):
        return WARN, f"{words}: {'; '.join(problems)}"
    return OK, words


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    return value if isinstance(value, str) else json.dumps(value)
