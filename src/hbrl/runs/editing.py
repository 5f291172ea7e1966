"""A policy with another structure or other constants, for `hbrl evaluate --set` and Python."""

from collections.abc import Iterable, Iterator
from typing import Any

from hbrl.core.errors import InputError, unknown
from hbrl.core.tunables import tunables_of
from hbrl.runs.families import family_of, parse_policy
from hbrl.runs.formats import FORMAT
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.resolving import Given
from hbrl.tasks import load_task
from hbrl.tasks.files import identified


def hand_design_of(name: str) -> PolicyFile:
    """Return the hand design of a built-in task, or of a task's file, which is run."""
    task = load_task(name)
    return parse_policy({"format": FORMAT, "task": task.name, "structure": task.hand_design})


def edited(policy: PolicyFile, changes: Iterable[Given]) -> PolicyFile:
    """Return a checked copy of a policy, with some of its values replaced.

    A key is `structure`, `tuned.NAME` or `constants.NAME`. A bare name means `tuned.NAME` if the
    constant is tunable, so that the world and the reward stay as they were.
    """
    values, where = policy.values(), ""
    constants = family_of(policy.task).constants(policy.task)
    tunes = "tuned" in type(policy).model_fields
    tunable = [each.name for each in tunables_of(constants) if tunes]
    keys = dict.fromkeys(type(constants).model_fields, "constants")
    keys |= dict.fromkeys(tunable, "tuned")
    layered = ["structure"] if "structure" in type(policy).model_fields else []
    for key, value, where in _opened(changes):
        section, _, name = key.rpartition(".")
        if key in layered:
            layers = [x.strip() for x in value.split(",")] if isinstance(value, str) else value
            values |= {"structure": layers, "pinned": [], "untested": []}
        elif name in keys and section in ("", "constants", keys[name]):
            section = section or keys[name]
            if "tuned" in values:
                values["tuned"].pop(name, None)
            values[section] = values.get(section, {}) | {name: value}
        else:
            choices = tunable if section == "tuned" else [*layered, *keys]
            raise InputError(f"{where}{key}: {unknown('key', name, choices)}")
    return parse_policy(identified(values, where, None), where)


def _opened(changes: Iterable[Given]) -> Iterator[tuple[str, Any, str]]:
    """Give each key, value and place, with the values of a whole section as `section.key`."""
    for each in changes:
        if each.key in ("tuned", "constants") and isinstance(each.value, dict):
            yield from ((f"{each.key}.{key}", x, each.where) for key, x in each.value.items())
        else:
            yield each.key, each.value, each.where
