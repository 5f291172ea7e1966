"""What the nodes that write a run's topics and the readers of its bag must agree on."""

import json
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

from hbrl.core.robot import full_type

OWN = "hbrl/"
"""Comes before the names of topics and services that another program's must not meet."""
RECORDED = "/hbrl/recorded"
"""In a bag, comes before the full name of each topic that a controller or a node would obey."""
SETTINGS = "settings"
OBSERVATIONS = "observations"
DECISIONS = "decisions"
REWARD = "reward"
MUX_REWARD = "mux/reward"
"""In a bag of release 0.1.0, `REWARD` where a mux's user had a topic of that name."""
PERFORMANCE = "performance"
MAP = OWN + "map"
POLICY = "policy/"
"""Followed by a learner's name, as is `LEARNED`."""
LEARNED = "learned/"
LOADED = "loaded"
"""The name, beside the learners', of policies that the supervisor hands to the arbiter."""
LATENCY = "/latency"
"""Follows a robot's name."""
DIAGNOSTICS = "/diagnostics"
NODE_MARK = "hbrl: "
"""Comes before a node's name in the diagnostics, which other programs share."""


def message_class(message_type: str) -> Any:
    """Import the class of a type such as `sensor_msgs/Imu`."""
    package, _, name = full_type(message_type).split("/")
    return resolve_name(f"{package}.msg:{name}")


def label_of(columns: Sequence[str]) -> str:
    """Make the label of a `Float64MultiArray`'s last dimension."""
    return json.dumps(list(columns), separators=(",", ":"), ensure_ascii=False)


def columns_of(label: str) -> list[str]:
    """Undo `label_of`, or raise a `ValueError`."""
    columns = json.loads(label)
    if not isinstance(columns, list):
        raise ValueError("its label lists no columns")
    return [str(column) for column in columns]
