"""What the nodes that write a run's topics and the readers of its bag must agree on."""

import json
from collections.abc import Sequence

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


def label_of(columns: Sequence[str]) -> str:
    """Make the label of a `Float64MultiArray`'s last dimension."""
    return json.dumps(list(columns), separators=(",", ":"), ensure_ascii=False)


def columns_of(label: str) -> list[str]:
    """Undo `label_of`, or raise a `ValueError`."""
    columns = json.loads(label)
    if not isinstance(columns, list):
        raise ValueError("its label lists no columns")
    return [str(column) for column in columns]
