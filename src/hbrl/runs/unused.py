"""Give back the folder of a run that never began, so that its name can be used again.

`ros2 launch` reads this, so it needs only the standard library.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hbrl.core.errors import InputError
from hbrl.tasks.blame import blaming
from hbrl.tasks.files import is_copy


def discard_if_unused(folder: Path) -> None:
    """Remove a folder that holds only what the claim of a run, or of a set of runs, wrote."""
    found = list(folder.iterdir())
    names = [path.name for path in found if not is_copy(path.name)]
    if names in (["settings.yaml"], ["runs.json"]):
        for path in found:
            path.unlink()
        with suppress(OSError):  # `.`, a link or a mount point stays, and is empty again
            folder.rmdir()


@contextmanager
def discarded_if_refused(folder: Path) -> Iterator[None]:
    """Give a new folder back after bad input. A run that ends in any other way can be resumed."""
    try:
        with blaming():
            yield
    except InputError:
        discard_if_unused(folder)
        raise
