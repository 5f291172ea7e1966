"""What the readers of rosbag2's kinds of storage share."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, cast

from hbrl.core.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Message = tuple[str, int, bytes]
"""The topic, the time of recording in nanoseconds, and the serialized message."""
Wanted = Callable[[str, str], bool]
"""Says from a topic's name and type whether to read it."""
Note = Callable[[str], None]
"""Takes a sentence on what could not be read."""

MAX_BYTES = 2**28
"""The most that one chunk or message may hold."""
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
ZstdError = zstd.ZstdError


def open_file(path: Path) -> BinaryIO:
    """Open a bag's file to read, through its compression if the whole file has any."""
    try:
        return cast(BinaryIO, zstd.open(path) if path.suffix == ".zstd" else path.open("rb"))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def from_zstd(data: bytes) -> bytes:
    """Decompress one frame, up to the limit."""
    return zstd.ZstdDecompressor().decompress(data, MAX_BYTES)


def cut_off(path: Path) -> str:
    """Word the note on a file that was not closed."""
    return f"{path.name} is cut off, or still being written; all that it holds whole was read."
