"""The built-in tasks by name, and users' tasks by the paths of their files."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from hbrl.core.errors import InputError, unknown
from hbrl.registry import gathered
from hbrl.tasks.files import identify, is_file

if TYPE_CHECKING:
    from hbrl.core.task import Task

TASKS = gathered("tasks")


def load_task(name: str) -> "Task":
    """Return the task of this name or file, with its default constants. A file is run."""
    if is_file(name):
        from hbrl.tasks.loading import load_file

        return load_file(identify(name))
    if name not in TASKS:
        raise InputError(f"{unknown('task', name, TASKS)}, or give a .py file")
    task: Task = resolve_name(TASKS[name])
    return task
