"""The built-in tasks, by name."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from hbrl.core.errors import InputError, unknown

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
    """Return the task of this name, with its default constants."""
    if name not in TASKS:
        raise InputError(unknown("task", name, TASKS))
    task: Task = resolve_name(TASKS[name])
    return task
