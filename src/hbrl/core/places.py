"""Where things are: the user's home, hbrl's caches and logs, its shipped files and its checkout."""

import os
import stat
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from hbrl.core.errors import MissingError

PLACES = {"XDG_CACHE_HOME": ".cache", "XDG_CONFIG_HOME": ".config", "ROS_HOME": ".ros"}
"""The variable that moves each folder which numba, Matplotlib or ROS must write to."""


def at_home(path: str | Path) -> Path:
    """Expand `~` as a shell does, which unlike `Path.expanduser` leaves an unknown user's be."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def stand_in_for_home() -> None:
    """Move each of `PLACES` that cannot be written, unless the user has said where it is."""
    home = at_home("~")
    for variable, name in PLACES.items():
        usable = os.access(home, os.W_OK) or os.access(home / name, os.W_OK)
        if not usable and not os.environ.get(variable):
            with suppress(OSError):  # With no temporary folder either, nothing is kept.
                os.environ[variable] = str(_spare_folder() / name)


def _spare_folder() -> Path:
    """Return the same folder every time, unless others could put code into it."""
    folder = Path(tempfile.gettempdir(), f"hbrl-{os.getuid()}")
    try:
        folder.mkdir(0o700)
    except FileExistsError:
        found = folder.lstat()
        if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
            return Path(tempfile.mkdtemp(prefix="hbrl-"))
    return folder


@cache
def share_folder() -> Path:
    """Return the checkout, or `share/hbrl` under the prefix that hbrl is installed in."""
    package = Path(__file__).resolve().parents[1]
    if package.parent.name == "src":
        return package.parents[1]
    for prefix in package.parents:
        if (prefix / "share/hbrl/package.xml").is_file():
            return prefix / "share/hbrl"
    raise MissingError(f"no share/hbrl folder above {package}; install hbrl again")


def checkout() -> Path | None:
    """Return the checkout that hbrl runs from or colcon built it from. A wheel has none."""
    share = share_folder()
    record = share / "checkout"  # written by setup.py
    folder = Path(os.fsdecode(record.read_bytes())) if record.is_file() else share
    return folder if (folder / "Makefile").is_file() else None
