"""What the nodes that write a run's topics and the readers of its bag must agree on."""

import json
from collections.abc import Sequence

SETTINGS = "settings"
OBSERVATIONS = "observations"
DECISIONS = "decisions"
REWARD = "reward"
PERFORMANCE = "performance"
POLICY = "policy/"
"""Followed by a learner's name, as is `LEARNED`."""
LEARNED = "learned/"
SENSORS = "/sensors"
"""Follows a robot's name, as does `CMD_VEL`."""
CMD_VEL = "/cmd_vel"


def label_of(columns: Sequence[str]) -> str:
    """Make the label of a `Float64MultiArray`'s last dimension."""
    return json.dumps(list(columns), separators=(",", ":"), ensure_ascii=False)


def columns_of(label: str) -> list[str]:
    """Undo `label_of`, or raise a `ValueError`."""
    columns = json.loads(label)
    if not isinstance(columns, list):
        raise ValueError("its label lists no columns")
    return [str(column) for column in columns]
