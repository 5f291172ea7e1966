"""Users' task files, each known by a name that says which version it is: `rover.1f0c93ab.py`.

A file is read once, and from then on settings and policies hold that name. A run's folder keeps a
copy under it, so the name is also a path beside them. Nothing here runs a file.
"""

import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple, TypeGuard, TypeVar

from hbrl.core.errors import InputError

MAX_BYTES = 1_000_000
T = TypeVar("T")


class TaskFile(NamedTuple):
    """One version of a user's file."""

    path: str
    """Where it was first read, which is what messages name."""
    source: str


FILES: dict[str, TaskFile] = {}
"""Those that this process has read or been sent, by name. The latest to be read comes last."""


def is_file(task: object) -> TypeGuard[str]:
    """Tell a task's file from a built-in task's name."""
    return isinstance(task, str) and task.endswith(".py")


def is_copy(name: str) -> bool:
    """Tell the copy that a run has kept from any other file."""
    return is_file(name) and name != f"{stem(name)}.py"


def stem(task: str) -> str:
    """Return what all versions of a task have in common: `rover` for `a/rover.1f0c93ab.py`."""
    return re.sub(r"(\.[0-9a-f]{8})?\.py$", "", Path(task).name)


def same_task(first: object, second: object) -> bool:
    """Say if two tasks are one, or versions of one file."""
    return stem(first) == stem(second) if is_file(first) and is_file(second) else first == second


def identify(task: T, where: str = "", beside: Path | None = None) -> T | str:
    """Read a task's file, and return the name of that version. Any other value is left as it is.

    Args:
        task: What a user gave as a task.
        where: The start of a refusal.
        beside: The file that names it, if one does. Otherwise paths start at the working directory.
    """
    if not is_file(task) or (beside is None and task in FILES):
        return task
    path = (beside.parent if beside else Path()) / os.path.expanduser(task)  # noqa: PTH111
    source = _read(path, f"{where}task: {path}: ")
    name = f"{stem(task)}.{hashlib.sha256(source.encode()).hexdigest()[:8]}.py"
    FILES[name] = FILES.pop(name, TaskFile(str(path.absolute()), source))
    return name


def copies(*tasks: str) -> dict[str, str]:
    """Return the files that a folder needs beside settings that name these tasks."""
    return {task: FILES[task].source for task in tasks if task in FILES}


def _read(path: Path, where: str) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            source = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{where}{error.strerror}") from None
    except ValueError:
        raise InputError(f"{where}is not UTF-8 text") from None
    if len(source.encode()) > MAX_BYTES:
        raise InputError(f"{where}is larger than the limit of {MAX_BYTES:,} bytes")
    return source
