"""A bag's files. metadata.yaml is not needed, since a killed recorder leaves none."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from hbrl.bags.mcap import mcap_topics, read_mcap
from hbrl.bags.sqlite import read_sqlite
from hbrl.bags.storage import ZSTD_MAGIC, Message, Note, Wanted, ZstdError, from_zstd
from hbrl.core.errors import InputError

READERS: dict[str, Callable[[Path, Wanted, Note], Iterator[Message]]] = {
    ".mcap": read_mcap,
    ".db3": read_sqlite,
}


def bag_files(path: Path) -> list[Path]:
    """List in order the files of a bag's folder, of a run's bag, or the one file named."""
    folder = path / "bag" if (path / "bag").is_dir() else path
    found: dict[Path, Path] = {}
    # A file sorts before its compressed copy, which is unfinished as long as both exist.
    for file in sorted(folder.iterdir() if folder.is_dir() else [path], key=_by_number):
        if file.is_file() and _plain(file).suffix in READERS:
            found.setdefault(_plain(file), file)
    return list(found.values())


def list_topics(path: Path, note: Note) -> dict[str, str]:
    """Return the type of each of a bag's topics. Only a file that has no index is read through."""
    found: dict[str, str] = {}

    def wanted(name: str, kind: str) -> bool:
        found[name] = kind
        return False

    for file in _checked_files(path):
        if not (file.suffix == ".mcap" and mcap_topics(file, wanted)):
            list(READERS[_plain(file).suffix](file, wanted, note))
    return found


def _checked_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: No such file or directory")
    files = bag_files(path)
    if not files:
        raise InputError(f"{path}: is no bag; give a bag's folder, or an .mcap or .db3 file")
    if len({re.sub(r"_\d+$", "", _plain(file).stem) for file in files}) > 1:
        raise InputError(f"{path}: holds the files of several bags; give one, such as {files[0]}")
    return files


def read_messages(path: Path, wanted: Wanted, note: Note) -> Iterator[Message]:
    """Yield a bag's wanted messages, each topic's in order."""
    for file in _checked_files(path):
        for message in READERS[_plain(file).suffix](file, wanted, note):
            # No serialized message starts as a compressed one does.
            if not message[2].startswith(ZSTD_MAGIC):
                yield message
                continue
            try:
                yield message[0], message[1], from_zstd(message[2])
            except ZstdError:
                note(f"{file.name} has damaged messages, which were left out.")


def _plain(file: Path) -> Path:
    return file.with_name(file.name.removesuffix(".zstd"))


def _by_number(file: Path) -> str:
    """Put bag_10 after bag_9."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name)
