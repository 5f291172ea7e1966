"""Where the worlds, models and config that ship with hbrl are, and its checkout."""

import os
from functools import cache
from pathlib import Path

from hbrl.core.errors import MissingError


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
