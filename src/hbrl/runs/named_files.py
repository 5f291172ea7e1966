"""The files that settings or a policy name: a task's or a learner's code, and a floor's image."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from hbrl.tasks.files import identify, identify_floor

_READERS: dict[str, Callable[[Any, str, Path | None], Any]] = {
    "task": identify,
    "learner": partial(identify, key="learner"),
    "floor": identify_floor,
    "constants.floor": identify_floor,
}
_SECTIONS = ("constants", "policy")


def identified(values: Mapping[str, Any], where: str, beside: Path | None) -> dict[str, Any]:
    """Read each file that is named, beside the file of these values, and put in its version."""
    found = dict(values)
    for key, value in values.items():
        if key in _READERS:
            found[key] = _READERS[key](value, where, beside)
        elif key in _SECTIONS and isinstance(value, dict):
            found[key] = identified(value, where, beside)
    return found


def names_in(values: Mapping[str, Any]) -> Iterator[str]:
    """Yield the task, the learner, the floor, and those of the policy to start from."""
    for key, value in values.items():
        if key in _READERS and isinstance(value, str):
            yield value
        elif key in _SECTIONS and isinstance(value, dict):
            yield from names_in(value)
