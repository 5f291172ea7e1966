"""Run a user's file, and take the task or the learner that it defines."""

import atexit
import shutil
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import chdir, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

from hbrl.core.errors import InputError
from hbrl.core.process import cleaned_up
from hbrl.core.task import Task
from hbrl.registry import PACKAGES
from hbrl.tasks import companions
from hbrl.tasks.blame import blaming, explain
from hbrl.tasks.contract import check_parts, check_robot
from hbrl.tasks.files import FILES, TaskFile, archive_of, remember
from hbrl.tasks.models import read_within
from hbrl.tasks.rehearsal import try_first_ticks

T = TypeVar("T")


class _Loaded(NamedTuple):
    version: str
    module: ModuleType
    digests: dict[Path, str]
    """The user's own files that it was made from, an edit to which makes another version."""
    relative: frozenset[Path] = frozenset()
    """Those of them that it named from the working directory."""


LOADED: dict[tuple[str, str], _Loaded] = {}
"""The files that this process has run, by name and path."""


def load_file(name: str) -> Task:
    """Return the `TASK` of a file that `identify` has named."""
    task = getattr(run_file(name), "TASK", None)
    if not isinstance(task, Task):
        raise InputError(f"{FILES[name].path}: should define TASK = hbrl.Task(...); see `hbrl new`")
    return task


def run_file(name: str) -> ModuleType:
    """Run a file that `identify` has named, once in a process, and return it as a module."""
    return _loaded(name).module


def whole_version(name: str) -> str:
    """Run a file, and return the name of a version that covers the modules and data it needs."""
    return _loaded(name).version


def _loaded(name: str) -> _Loaded:
    packed = archive_of(name) in FILES
    key = name, "" if packed else FILES[name].path
    known = LOADED.get(key)
    if known is None or companions.digests_of(known.digests) != known.digests:
        with companions.apart():
            LOADED[key] = _from_archive(name) if packed else _in_place(name)
    companions.note_read(LOADED[key].digests, LOADED[key].relative)
    return LOADED[key]


def _in_place(name: str) -> _Loaded:
    """Run a file where it stands, and pack what it needs. A run's copy stays the version it is."""
    file = FILES[name]
    path = Path(file.path)
    with companions.watching([path.parent], unpacked=False) as watch:
        module = _run(name, path)
    needed = () if path.name == name else companions.needed(watch, path, file.source)
    if digests := companions.digests_of(needed):
        name = remember(path, file.content, companions.pack(digests, watch, path.parent))
        _name_task(module, name)
        LOADED[name, ""] = _Loaded(name, module, {})
    return _Loaded(name, module, digests, frozenset(watch.relative & digests.keys()))


def _from_archive(name: str) -> _Loaded:
    """Run a file among the copies that its run has kept."""
    top = Path(tempfile.mkdtemp(prefix="hbrl-task-"))
    atexit.register(shutil.rmtree, top, ignore_errors=True)
    manifest = companions.unpack(FILES[archive_of(name)], top)
    place = top / manifest.folder / name
    with companions.watching([top / root for root in manifest.roots], unpacked=True) as watch:
        module = _run(name, place, top / manifest.working)
    outside = (path for path in companions.needed(watch, place, "") if top not in path.parents)
    companions.check_unchanged(outside, manifest)
    return _Loaded(name, module, {})


@cleaned_up()
def _run(name: str, place: Path, working: Path | None = None) -> ModuleType:
    """Run a file. If it defines a task, check that and try its first ticks.

    Args:
        name: The file's version.
        place: Its `__file__`.
        working: The working directory while its top level runs, if not the present one.
    """
    file = FILES[name]
    module = ModuleType(companions.MODULE_PREFIX + name.removesuffix(".py").replace(".", "_"))
    module.__file__ = str(place)
    sys.modules[module.__name__] = module  # where pydantic and numba look for its classes
    try:
        with chdir(working) if working else nullcontext():
            # Not an import, whose cache misses an edit that keeps the file's size and second.
            exec(compile(_migrated(file.source), file.path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(explain(error) or f"{file.path}: {error}") from error
    if task := _name_task(module, name):
        check_parts(task, f"{file.path}: TASK: ")
        with blaming():
            robot = task.wired(task.hardware.simulated("gazebo"))
        if robot:
            check_robot(robot, task, f"{file.path}: robot: ")
            for each in filter(None, (robot.model, robot.world)):
                read_within(task.folder / each, task.folder)
        try_first_ticks(task)
    return module


def _migrated(source: str) -> str:
    """Bring a file that release 0.1.0 wrote, with private names that have moved, up to date."""
    for package in PACKAGES if "from hbrl.tasks." in source else ():
        for old, new in package.moved.items():
            source = source.replace(old, new)
    return source


def _name_task(module: ModuleType, name: str) -> Task | None:
    """Name a module's task, if it has one, after the file's version, and return it."""
    task = vars(module).get("TASK")
    if not isinstance(task, Task):
        return None
    vars(module)["TASK"] = named = replace(
        task, name=name, folder=Path(str(module.__file__)).parent
    )
    return named


def with_files(function: Callable[..., T]) -> Callable[..., T]:
    """Make a function take the task files along to another process or machine."""
    return partial(_receive, dict(FILES), function) if FILES else function


def _receive(files: Mapping[str, TaskFile], function: Callable[..., T], *arguments: Any) -> T:
    FILES.update(files)
    with blaming():
        return function(*arguments)
