"""The user's home, and a place for caches and logs where it cannot be written."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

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
