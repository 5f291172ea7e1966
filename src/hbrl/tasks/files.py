"""Users' task files and floors, each known by a name that gives its version: `rover.1f0c93ab.py`.

A file is read once, and from then on settings and policies hold that name. A run's folder keeps a
copy under it, so the name is also a path beside them. Nothing here runs a file.
"""

import hashlib
import re
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import NamedTuple, TypeGuard, TypeVar

from hbrl.core.errors import InputError
from hbrl.core.home import at_home

MAX_BYTES = 1_000_000
MAX_IMAGE_BYTES = 40_000_000
T = TypeVar("T")


class TaskFile(NamedTuple):
    """One version of a user's file."""

    path: str
    """Where it was first read, which is what messages name."""
    content: bytes

    @property
    def source(self) -> str:
        """A task's code."""
        return self.content.decode()


FILES: dict[str, TaskFile] = {}
"""Those that this process has read or been sent, by name. The latest to be read comes last."""


def is_file(task: object) -> TypeGuard[str]:
    """Tell a task's file from a built-in task's name."""
    return isinstance(task, str) and task.endswith(".py")


def is_image(floor: object) -> TypeGuard[str]:
    """Tell a floor's file from a built-in floor's name."""
    return isinstance(floor, str) and Path(floor).suffix.lower() in (".png", ".jpg", ".jpeg")


def is_copy(name: str) -> bool:
    """Tell the copy that a run has kept from any other file."""
    return (is_file(name) or is_image(name)) and Path(name).stem != stem(name)


def stem(task: str) -> str:
    """Return what all versions of a task have in common: `rover` for `a/rover.1f0c93ab.py`."""
    return re.sub(r"(\.[0-9a-f]{8})?\.\w+$", "", Path(task).name)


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
    path = _found(task, beside)
    where = f"{where}task: {path}: "
    try:
        source = TextIOWrapper(BytesIO(_read(path, where, MAX_BYTES)), "utf-8-sig").read()
    except ValueError:
        raise InputError(f"{where}is not UTF-8 text") from None
    return _remember(path, source.encode())


def identify_floor(floor: T, where: str = "", beside: Path | None = None) -> T | str:
    """Do for a floor's image what `identify` does for a task's file."""
    if not is_image(floor) or (beside is None and floor in FILES):
        return floor
    path = _found(floor, beside)
    where = f"{where}{path}: cannot read the floor: "
    return _remember(path, _read(path, where, MAX_IMAGE_BYTES))


def copies(*names: str) -> dict[str, bytes]:
    """Return the files that a folder needs beside settings that name these tasks and floors."""
    return {name: FILES[name].content for name in names if name in FILES}


def _found(name: str, beside: Path | None) -> Path:
    return (beside.parent if beside else Path()) / at_home(name)


def _read(path: Path, where: str, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except (OSError, ValueError) as error:  # the second for a NUL in the name
        raise InputError(f"{where}{getattr(error, 'strerror', error)}") from None
    if len(content) > limit:
        raise InputError(f"{where}is larger than the limit of {limit:,} bytes")
    return content


def _remember(path: Path, content: bytes) -> str:
    name = f"{stem(path.name)}.{hashlib.sha256(content).hexdigest()[:8]}{path.suffix}"
    FILES[name] = FILES.pop(name, TaskFile(str(path.absolute()), content))
    return name
