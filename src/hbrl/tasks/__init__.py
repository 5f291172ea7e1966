"""The built-in tasks by name, and users' tasks by the paths of their files."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from hbrl.core.errors import InputError, unknown
from hbrl.tasks.files import identify, is_file

if TYPE_CHECKING:
    from hbrl.core.task import Task

TASKS = {
    "lifting": "hbrl.tasks.lifting.direct:TASK",
    "lifting-incremental": "hbrl.tasks.lifting.incremental:TASK",
    "lifting-20": "hbrl.tasks.lifting.distractors:DIRECT",
    "lifting-incremental-20": "hbrl.tasks.lifting.distractors:INCREMENTAL",
    "rings": "hbrl.tasks.rings.task:TASK",
    "grid": "hbrl.tasks.grid.task:TASK",
}


def load_task(name: str) -> "Task":
    """Return the task of this name or file, with its default constants. A file is run."""
    if is_file(name):
        from hbrl.tasks.loading import load_file

        return load_file(identify(name))
    if name not in TASKS:
        raise InputError(f"{unknown('task', name, TASKS)}, or give a .py file")
    task: Task = resolve_name(TASKS[name])
    return task


def robots_of(name: str) -> str:
    """Return the built-in task whose robots a task runs on, or "" if it has its own.

    A file that keeps the lifts' twin keeps their Gazebo world and their hardware too.
    """
    if not is_file(name):
        return name.partition("-")[0]
    ours, theirs = load_task("lifting"), load_task(name)
    parts = ("observation", "command", "observe", "step", "compiles")
    return "lifting" if all(getattr(ours, x) is getattr(theirs, x) for x in parts) else ""
