"""What a task must know of its Gymnasium environment, handed down to the processes of a launch.

Every node loads the task, and only those that run episodes should start the user's simulator.
"""

import json
import os
from collections.abc import Callable
from typing import Any, NamedTuple

_VARIABLE = "HBRL_ENVIRONMENT_SIZES"


class Sizes(NamedTuple):
    """The counts of numbers in an observation and in an action, and of ticks in an episode."""

    observation: int
    action: int
    time_limit: int | None
    limits: tuple[tuple[float, float, bool], ...]
    """The least and the greatest of each number of an action, and whether it is whole."""


_measured: dict[str, set[Sizes]] = {}


def sizes_of(name: str, measure: Callable[[], Sizes]) -> Sizes:
    """Return the sizes that the parent process found for an environment, or else measure them."""
    given = _from_parent().get(name)
    sizes = Sizes(given[0], given[1], given[2], tuple(map(tuple, given[3]))) if given else measure()
    _measured.setdefault(name, set()).add(sizes)
    return sizes


def handed_down() -> bool:
    """Tell whether the parent process has already opened the task's environment, and tried it."""
    return bool(_from_parent())


def for_children() -> dict[str, str]:
    """Return the variables that hand this process's findings down, for names that mean one size."""
    known = {name: next(iter(found)) for name, found in _measured.items() if len(found) == 1}
    return {_VARIABLE: json.dumps(known)}


def _from_parent() -> dict[str, list[Any]]:
    known: dict[str, list[Any]] = json.loads(os.environ.get(_VARIABLE, "{}"))
    return known
