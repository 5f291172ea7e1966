"""Run a user's file, and take the task that it defines."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from hbrl.core.errors import InputError
from hbrl.core.task import Task
from hbrl.tasks.blame import blaming, explain
from hbrl.tasks.contract import check_parts
from hbrl.tasks.files import FILES, TaskFile
from hbrl.tasks.rehearsal import Rehearsal

FIRST_TICKS = 3
"""Compiled code checks no index, so this many ticks run in Python before anything is compiled."""

T = TypeVar("T")


@cache
def load_file(name: str) -> Task:
    """Return the `TASK` of a file that `identify` has named."""
    file = FILES[name]
    module = ModuleType(f"hbrl_task_{name.removesuffix('.py').replace('.', '_')}")
    module.__file__ = file.path
    sys.modules[module.__name__] = module  # where pydantic and numba look for its classes
    try:
        # Not an import, whose cache misses an edit that keeps the file's size and second.
        exec(compile(file.source, file.path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        message = explain(error) or f"{file.path}: {error}"
        beside = isinstance(error, ModuleNotFoundError) and f"{error.name}.py"
        if beside and Path(file.path).with_name(beside).is_file():
            message += f"; a task is one file, so paste {beside} in or add its folder to PYTHONPATH"
        raise InputError(message) from error
    task = getattr(module, "TASK", None)
    if not isinstance(task, Task):
        raise InputError(f"{file.path}: should define TASK = hbrl.Task(...); see `hbrl new`")
    task = replace(task, name=name)
    check_parts(task, f"{file.path}: TASK: ")
    with blaming():
        Rehearsal(task).run(task.indices(task.hand_design), 0, ticks=FIRST_TICKS)
    return task


def with_files(function: Callable[..., T]) -> Callable[..., T]:
    """Make a function take the task files along to another process or machine."""
    return partial(_receive, dict(FILES), function) if FILES else function


def _receive(files: Mapping[str, TaskFile], function: Callable[..., T], *arguments: Any) -> T:
    FILES.update(files)
    with blaming():
        return function(*arguments)
