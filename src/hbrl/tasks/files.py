"""Users' task files and images, each known by a name that gives its version: `rover.1f0c93ab.py`.

A file is read once, and from then on settings and policies hold that name. A run's folder keeps a
copy under it, so the name is also a path beside them. The modules and data that a task needs
stand beside it in `rover.1f0c93ab.zip`, and count in its version. Nothing here runs a file.
"""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard, TypeVar

from hbrl.core.errors import InputError
from hbrl.core.places import at_home

MAX_BYTES = 1_000_000
MAX_IMAGE_BYTES = 40_000_000
T = TypeVar("T")


class TaskFile(NamedTuple):
    """One version of a user's file."""

    path: str
    """Where it was read, which is what messages name."""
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


def is_image(name: object) -> TypeGuard[str]:
    """Tell an image's file from any other value."""
    return isinstance(name, str) and Path(name).suffix.lower() in (".png", ".jpg", ".jpeg")


def is_copy(name: str) -> bool:
    """Tell the copy that a run has kept from any other file."""
    kept = is_file(name) or is_image(name) or name.endswith(".zip")
    return kept and Path(name).stem != stem(name)


def archive_of(task: str) -> str:
    """Return the name of the archive that holds what a version of a task needs."""
    return f"{task.removesuffix('.py')}.zip"


def stem(task: str) -> str:
    """Return what all versions of a task have in common: `rover` for `a/rover.1f0c93ab.py`."""
    return re.sub(r"(\.[0-9a-f]{8})?\.\w+$", "", Path(task).name)


def same_task(first: object, second: object) -> bool:
    """Say if two tasks are one, or versions of one file."""
    return stem(first) == stem(second) if is_file(first) and is_file(second) else first == second


def identify(task: T, where: str = "", beside: Path | None = None, key: str = "task") -> T | str:
    """Read a task's file, and return the name of that version. Any other value is left as it is.

    Args:
        task: What a user gave as a task.
        where: The start of a refusal.
        beside: The file that names it, if one does. Otherwise paths start at the working directory.
        key: The setting that names it, which is `learner` for a learner's file.
    """
    if not is_file(task) or (beside is None and task in FILES):
        return task
    path = _found(task, beside)
    where = f"{where}{key}: {path}: "
    try:
        source = TextIOWrapper(BytesIO(_read(path, where, MAX_BYTES)), "utf-8-sig").read()
    except ValueError:
        raise InputError(f"{where}is not UTF-8 text") from None
    packed = path.with_suffix(".zip")
    archive = _read(packed, where, MAX_IMAGE_BYTES) if is_copy(task) and packed.exists() else b""
    return _unedited(remember(path, source.encode(), archive), path, where)


def identify_image(image: T, key: str, where: str = "", beside: Path | None = None) -> T | str:
    """Do for an image, which the setting `key` names, what `identify` does for a task's file."""
    if not is_image(image) or (beside is None and image in FILES):
        return image
    path = _found(image, beside)
    where = f"{where}{path}: cannot read the {key}: "
    return _unedited(remember(path, _read(path, where, MAX_IMAGE_BYTES)), path, where)


def copies(*names: str) -> dict[str, bytes]:
    """Return the files that a folder needs beside settings that name these tasks and images."""
    wanted = (each for name in names for each in (name, archive_of(name)))
    return {name: FILES[name].content for name in wanted if name in FILES}


def remember(path: Path, content: bytes, archive: bytes = b"") -> str:
    """Add a version of a file to `FILES`, and return its name.

    Args:
        path: Where it was read. A user's own file takes the place of a run's copy of it.
        content: Its bytes.
        archive: The files that it needs, if it is a task that needs any.
    """
    name = f"{stem(path.name)}.{hashlib.sha256(content + archive).hexdigest()[:8]}{path.suffix}"
    file = TaskFile(os.path.abspath(path), content)  # noqa: PTH100 - a link stays as it is named
    if archive:
        FILES[archive_of(name)] = TaskFile(archive_of(file.path), archive)
    known = FILES.pop(name, file)
    FILES[name] = known if path.name == name else file
    return name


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


def _unedited(name: str, path: Path, where: str) -> str:
    """Refuse a copy in a run's folder that is no longer the version that it is named after."""
    in_a_run = any(path.with_name(each).exists() for each in ("settings.yaml", "runs.json"))
    if in_a_run and is_copy(path.name) and name != path.name:
        archive = f", or {archive_of(path.name)} has or is gone" if is_file(name) else ""
        raise InputError(
            f"{where}has changed since the run began{archive}; put it back, and edit a copy under"
            " another name"
        )
    return name


_CODE = ("task", "learner")
_SECTIONS = ("constants", "policy")


def identified(values: Mapping[str, Any], where: str, beside: Path | None) -> dict[str, Any]:
    """Read each file that is named, beside the file of these values, and put in its version."""
    found = dict(values)
    for key, value in values.items():
        if key in _CODE:
            found[key] = identify(value, where, beside, key)
        elif key in _SECTIONS and isinstance(value, dict):
            found[key] = identified(value, where, beside)
        elif key != "policy":
            found[key] = identify_image(value, str(key).rpartition(".")[2], where, beside)
    return found


def names_in(values: Mapping[str, Any]) -> Iterator[str]:
    """Yield the task, the learner and the images, and those of the policy to start from."""
    for key, value in values.items():
        if isinstance(value, str) and (key in _CODE or is_image(value)):
            yield value
        elif key in _SECTIONS and isinstance(value, dict):
            yield from names_in(value)
