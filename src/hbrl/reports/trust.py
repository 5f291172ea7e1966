"""Settings come from bags and folders that anyone may have made, and a task can be a program.

So only a built-in task is ever loaded on their word.
"""

from collections.abc import Mapping
from typing import Any

from hbrl.core.errors import InputError
from hbrl.runs.families import FAMILIES
from hbrl.runs.resolving import Given, Source, resolve
from hbrl.runs.settings import Settings
from hbrl.tasks.files import is_file


def is_built_in(task: object) -> bool:
    """Tell whether loading a task runs only hbrl's own code."""
    return isinstance(task, str) and task in FAMILIES


def resolve_recorded(values: Mapping[str, Any], where: str, task: str | None = None) -> Settings:
    """Check recorded settings, with the `task` that the user named in place of their own."""
    if task is None:
        task = values["task"]
        if not is_built_in(task):
            raise InputError(
                f"{where}task: {task!r:.200} is not built in, and a bag's word is not enough to"
                " run a file; name the task's file with --task"
            )
    policy = values.get("policy")
    if policy is not None and not isinstance(policy, dict):
        raise InputError(f"{where}policy: should be a whole policy, not {policy!r:.60}")
    changed = {**values, "task": task, "policy": policy and policy | {"task": task}}
    if is_file(changed.get("learner")):
        # What a learner chose is in the bag, so the usual one can stand in for a user's file.
        changed = {key: changed[key] for key in changed if key not in ("learner", "options")}
    return resolve(Given(str(key), each, where, Source.STORED) for key, each in changed.items())
