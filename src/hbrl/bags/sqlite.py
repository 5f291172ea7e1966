"""Read rosbag2's SQLite storage, without the writes that opening a database can make."""

import shutil
import signal
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hbrl.bags.storage import Message, Note, Wanted, ZstdError, cut_off, open_file
from hbrl.core.errors import InputError


def read_sqlite(path: Path, wanted: Wanted, note: Note) -> Iterator[Message]:
    """Yield the wanted messages in the order in which they were written."""
    with scratch_folder() as scratch:
        try:
            with closing(_connect(path, scratch / "bag.db3", note)) as database:
                # With this, SQLite reads a file that is shorter than its header says.
                database.execute("PRAGMA writable_schema = ON")
                topics = {
                    key: name
                    for key, name, kind in database.execute("SELECT id, name, type FROM topics")
                    if wanted(str(name), str(kind))
                }
                yield from _messages(database, topics, path, note)
        except sqlite3.DatabaseError as error:
            raise InputError(f"{path}: is not a bag's database: {error}") from None


def _connect(path: Path, copy: Path, note: Note) -> sqlite3.Connection:
    """Open the file, or a copy if it must be decompressed or have its log played into it."""
    log = Path(f"{path}-wal")
    if log.exists():
        note(cut_off(path))
        shutil.copyfile(path, copy)
        shutil.copyfile(log, f"{copy}-wal")
        return sqlite3.connect(copy)
    if path.suffix != ".zstd":
        return _untouched(path)
    with open_file(path) as source, copy.open("wb") as target, suppress(EOFError, ZstdError):
        shutil.copyfileobj(source, target)
    database = _untouched(copy)
    copy.unlink()  # it may be gigabytes, and now goes however this process ends
    return database


def _untouched(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro&immutable=1", uri=True)


def _messages(
    database: sqlite3.Connection, topics: dict[int, str], path: Path, note: Note
) -> Iterator[Message]:
    marks = ",".join("?" * len(topics))
    query = (
        f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({marks}) ORDER BY id"
    )
    try:
        for key, time, data in database.execute(query, list(topics)):
            yield topics[key], time, data
    except sqlite3.DatabaseError:
        note(cut_off(path))


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Make a temporary folder that also goes if a signal ends the process with no clean-up."""
    with TemporaryDirectory() as folder, ExitStack() as stack:

        def end(number: int, _frame: object) -> None:
            shutil.rmtree(folder, ignore_errors=True)
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

        if threading.current_thread() is threading.main_thread():  # no other may set a handler
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) is signal.SIG_DFL:
                    stack.callback(signal.signal, number, signal.signal(number, end))
        yield Path(folder)
