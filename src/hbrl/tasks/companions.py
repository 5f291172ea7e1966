"""The modules and the data that a task's file needs, which a run keeps in one archive.

While a user's file is first run, in its own folder, we note each module beside it that it imports
and each file that it reads. A stored run unpacks them into a temporary folder and runs its task
there, so no later edit reaches it. Two kinds of file are still read where they were: one that is
named by an absolute path, and one too large to keep. Those are checked against their digests.
"""

import ast
import hashlib
import importlib
import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo

from pydantic import TypeAdapter

from hbrl.core.errors import InputError
from hbrl.tasks.files import TaskFile

MAX_KEPT = 20_000_000
"""The most bytes that a run keeps. The smallest files come first."""
MANIFEST = "hbrl-manifest.json"
MODULE_PREFIX = "hbrl_task_"
"""Starts the name of the module that a task's file is run as, which is no library."""
SYSTEM = ("/dev", "/etc", "/lib", "/opt/ros", "/proc", "/run", "/sys", "/usr", "/var/cache")


class Manifest(NamedTuple):
    """What an archive holds. Paths start at the folder that all of them have in common."""

    folder: str
    """Where the task's file stood."""
    working: str
    """Where its relative paths start."""
    roots: list[str]
    """Where its modules are imported from."""
    digests: dict[str, str]
    too_large: dict[str, str]
    """The absolute path of each file that was not kept."""


class Watch:
    """What a task's file opens while it is being loaded."""

    def __init__(self) -> None:
        self.read: set[Path] = set()
        self.written: set[Path] = set()
        self.relative: set[Path] = set()
        """Those files that were named from the working directory."""
        self.roots: list[Path] = []
        """The folders whose modules are the task's own."""


_watches: list[Watch] = []
_imported_from: list[Path] = []
"""The roots of the task that was loaded last, which stay on `sys.path` for its late imports."""


@contextmanager
def watching(roots: list[Path], unpacked: bool) -> Iterator[Watch]:
    """Let a task import afresh from its own folders, and note what it opens.

    Args:
        roots: The folders. The watch gets these, and any that the task adds to `sys.path`.
        unpacked: Whether they hold only what a run has kept, which then outranks all else.
            A user's folder comes last, so that no stray file in it hides a library.
    """
    _install_hook()
    watch, kept = Watch(), {path.stem for root in roots if unpacked for path in root.glob("*")}
    stale = _modules_in([*_imported_from, *roots]).keys() | kept & _modules_of_users()
    for name in [name for name in sys.modules if name.partition(".")[0] in stale]:
        del sys.modules[name]
    others = [each for each in sys.path if Path(each) not in _imported_from]
    added = [str(root) for root in roots if unpacked or str(root) not in others]
    sys.path[:] = before = [*added, *others] if unpacked else [*others, *added]
    importlib.invalidate_caches()
    # Python's cache of bytecode misses an edit that keeps a file's size and second.
    writes_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    watch.roots = roots
    _watches.append(watch)
    try:
        yield watch
    finally:
        _watches.remove(watch)
        sys.dont_write_bytecode = writes_bytecode
        own = [str(each) for each in sys.path if each not in before]
        _imported_from[:] = map(Path, [*added, *own])
        watch.roots = [*roots, *(Path(os.path.abspath(each)) for each in own)]  # noqa: PTH100


@contextmanager
def apart() -> Iterator[None]:
    """Keep the loading of a task from the task whose file asks for it, if there is one.

    That happens where a policy is a behavior. The two may have modules of the same name, and the
    folder that a stored task is unpacked into is no part of the other. See also `note_read`.
    """
    if not _watches:
        yield
        return
    watches, path, roots = _watches[:], sys.path[:], _imported_from[:]
    modules = dict(sys.modules)
    _imported_from.extend(root for watch in watches for root in watch.roots)  # to be hidden
    _watches.clear()
    try:
        yield
    finally:
        own = _modules_in(_imported_from)
        for name in [name for name in sys.modules if name.partition(".")[0] in own]:
            del sys.modules[name]
        sys.modules.update(
            {name: each for name, each in modules.items() if name not in sys.modules}
        )
        _watches[:], sys.path[:], _imported_from[:] = watches, path, roots


def note_read(paths: Iterable[Path], relative: Iterable[Path]) -> None:
    """Count files among those that the task which is being loaded needs, if one is."""
    for watch in _watches:
        watch.read.update(paths)
        watch.relative.update(relative)


def needed(watch: Watch, file: Path, source: str) -> set[Path]:
    """Return the user's files that a task needs, apart from its own.

    Args:
        watch: What it opened and imported while it was loaded.
        file: The task's file.
        source: Its text, whose strings and imports may name files beside it that are opened
            later, or by a library that is not written in Python.
    """
    own = _modules_in(watch.roots)
    found = watch.read | set(_named_in(source, file.parent))
    for place in own.values():
        found |= {place, *place.rglob("*.py")}
    libraries = [place for name, place in _top_modules().items() if name not in own]
    foreign = {*map(Path, (*SYSTEM, sys.prefix, sys.base_prefix)), *libraries} - {*file.parents}
    return {
        path
        for path in found - watch.written - {file}
        if foreign.isdisjoint([path, *path.parents])
        and not any(map(_is_hidden, Path(os.path.relpath(path, file.parent)).parts))
        and os.path.isfile(path)  # noqa: PTH113 - a string may be too long for a name
    }


def digests_of(paths: Iterable[Path]) -> dict[Path, str]:
    """Return a digest of each file's content, or "" for one that cannot be read."""
    found = {}
    for path in paths:
        try:
            with path.open("rb") as file:
                found[path] = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            found[path] = ""
    return found


def pack(digests: dict[Path, str], watch: Watch, folder: Path) -> bytes:
    """Make the archive of a task's files. The same files always give the same bytes.

    Args:
        digests: The files that it needs.
        watch: How it found them.
        folder: Where the task's own file is.
    """
    working = Path.cwd() if watch.relative & digests.keys() else folder
    top = os.path.commonpath([*watch.roots, working, *(path.parent for path in digests)])
    place = {path: str(path.relative_to(top)) for path in (*digests, *watch.roots, working)}
    manifest = Manifest(place[folder], place[working], [place[x] for x in watch.roots], {}, {})
    content, size = BytesIO(), 0
    with ZipFile(content, "w") as archive:
        for path in sorted(digests, key=lambda path: (path.stat().st_size, path)):
            manifest.digests[place[path]] = digests[path]
            if (size := size + path.stat().st_size) <= MAX_KEPT:
                archive.writestr(ZipInfo(place[path]), path.read_bytes())
            else:
                manifest.too_large[place[path]] = str(path)
        archive.writestr(ZipInfo(MANIFEST), json.dumps(manifest._asdict(), indent=2))
    return content.getvalue()


def unpack(file: TaskFile, top: Path) -> Manifest:
    """Lay an archive's files out under `top`, with a link to each that was too large to keep."""
    try:
        with ZipFile(BytesIO(file.content)) as archive:
            if sum(each.file_size for each in archive.infolist()) > len(file.content):
                raise ValueError("it is compressed")  # so its size is no bound on what it holds
            manifest = TypeAdapter(Manifest).validate_json(archive.read(MANIFEST))
            folders = (manifest.folder, manifest.working, *manifest.roots)
            for place in map(Path, (*folders, *manifest.too_large)):
                if place.is_absolute() or ".." in place.parts:
                    raise ValueError(f"{place} lies outside it")
            archive.extractall(top)
    except (BadZipFile, KeyError, ValueError):
        raise InputError(
            f"{file.path}: is damaged, or is not as hbrl wrote it; copy it from its run again"
        ) from None
    for folder in folders:
        (top / folder).mkdir(parents=True, exist_ok=True)
    check_unchanged(map(Path, manifest.too_large.values()), manifest)
    for link, original in manifest.too_large.items():
        (top / link).parent.mkdir(parents=True, exist_ok=True)
        (top / link).symlink_to(original)
    return manifest


def check_unchanged(paths: Iterable[Path], manifest: Manifest) -> None:
    """Refuse a file outside the archive that the task once read with another content."""
    known = {(Path(place).name, digest) for place, digest in manifest.digests.items()}
    names = {name for name, _ in known}
    for path, digest in digests_of(path for path in paths if path.name in names).items():
        if (path.name, digest) not in known:
            raise InputError(
                f"{path}: {'has changed' if digest else 'is gone'} since the run began, and its"
                " task reads it; put it back, or name the task's own file in a copy of the policy"
            )


@cache
def _install_hook() -> None:
    """Have Python report each file that is opened. Such a hook cannot be taken off again."""

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if _watches and event == "open" and not isinstance(arguments[0], int):
            name, _, flags = arguments
            path = Path(os.path.abspath(os.fsdecode(name)))  # noqa: PTH100 - links stay as named
            for watch in _watches:
                (watch.written if flags & (os.O_WRONLY | os.O_CREAT) else watch.read).add(path)
                if not Path(os.fsdecode(name)).is_absolute():
                    watch.relative.add(path)

    sys.addaudithook(note)


def _top_modules() -> dict[str, Path]:
    """Return the file of each top-level module that has been imported, or its package's folder."""
    found = {}
    for name, module in list(sys.modules.items()):
        if (
            "." not in name
            and not name.startswith(MODULE_PREFIX)
            and (values := getattr(module, "__dict__", {}))
        ):
            place = next(iter(values.get("__path__") or ()), values.get("__file__"))
            if isinstance(place, str):
                found[name] = Path(place).absolute()
    return found


def _modules_in(roots: list[Path]) -> dict[str, Path]:
    """Return the modules that were imported from some folders, unless libraries are kept there."""
    roots = [root for root in roots if root.name not in ("site-packages", "dist-packages")]
    return {
        name: place
        for name, place in _top_modules().items()
        if place.parent in roots and place.name.partition(".")[0] == name and name != "hbrl"
    }


def _modules_of_users() -> set[str]:
    """Return the modules that have been imported from outside Python's own folders."""
    installed = {Path(sys.prefix), Path(sys.base_prefix)}
    places = _top_modules().items()
    return {name for name, place in places if installed.isdisjoint(place.parents)} - {"hbrl"}


def _named_in(source: str, folder: Path) -> Iterator[Path]:
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield Path(os.path.normpath(folder / node.value))
        elif isinstance(node, ast.Import | ast.ImportFrom):
            names = (
                [node.module] if isinstance(node, ast.ImportFrom) else [x.name for x in node.names]
            )
            yield from (folder / f"{name}.py" for name in names if name not in sys.modules)


def _is_hidden(part: str) -> bool:
    """Tell the folders and files that hold caches, secrets and packages' records."""
    return part != ".." and (part.startswith((".", "__pycache__")) or part.endswith("-info"))
