"""A run's folder, and the files in it. Nothing here ever replaces another run's file."""

import csv
import fcntl
import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, Self, TextIO

from hbrl.core.errors import InputError
from hbrl.core.places import at_home
from hbrl.runs.formats import FORMAT, WRITTEN, check_format, ending_in_format
from hbrl.runs.settings import Settings
from hbrl.runs.training import Metrics
from hbrl.runs.yaml_file import to_text
from hbrl.tasks.files import copies, names_in, stem

REPRODUCTION = "reproduction.json"
"""The file that marks a folder of `hbrl reproduce`."""


class RunFolder:
    """Where one run keeps its settings, policy, metrics, summary, checkpoint and bag."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings = path / "settings.yaml"
        self.policy = path / "policy.yaml"
        self.candidate = path / "candidate.yaml"
        self.metrics = path / "metrics.csv"
        self.summary = path / "summary.json"
        self.checkpoint = path / "checkpoint.json"
        self.bag = path / "bag"

    @classmethod
    def create(cls, settings: Settings, out: Path | None = None) -> Self:
        """Claim `out`, or a new folder under runs/, and write the settings there."""
        values = settings.model_dump(exclude={"format"})
        # Every other null is written, since its key's default may change.
        last = {
            key: value for key in ("hardware", "launch", "policy") if (value := values.pop(key))
        }
        text = ending_in_format(WRITTEN + to_text(values | last))
        return cls(claim_folder(out, [*names_in(values | last)], "settings.yaml", text))

    def add_metrics(self, rows: Sequence[Metrics]) -> int:
        """Append rows to metrics.csv, and return the file's size."""
        with self.metrics.open("a", encoding="utf-8", newline="") as file:
            write_rows(file, rows)
            return file.tell()

    def save_policies(self, files: Mapping[str, str]) -> None:
        """Replace the run's policy and its candidate by the `files` of a `Conclusion`."""
        for name, text in files.items():
            replace_text(self.path / name, text)
        if self.candidate.name not in files:
            self.candidate.unlink(missing_ok=True)

    def summarise(self, task: str, seed: int, results: Mapping[str, Any]) -> dict[str, Any]:
        """Write the summary, and return it."""
        summary = {"format": FORMAT, "task": task, "seed": seed, **results}
        replace_text(self.summary, json.dumps(summary, indent=2) + "\n")
        return summary


def claim_folder(out: Path | None, names: Sequence[str], marker: str, text: str) -> Path:
    """Take an empty or new folder by writing the file `marker` in it, which only one run can.

    `names` are its task and then all else that it names. The user's files among them are copied.
    """
    sources = copies(*names)
    try:
        path = _new_folder(stem(names[0])) if out is None else at_home(out)
        path.mkdir(parents=True, exist_ok=True)
        with locked(path):
            # Drafts and copies are all that a claim leaves if it is killed.
            drafts = {_draft(path / name) for name in (*sources, marker)}
            for found in set(path.iterdir()) - drafts:
                if found.name not in sources or found.read_bytes() != sources[found.name]:
                    raise FileExistsError
            for name, content in (sources | {marker: text.encode()}).items():
                replace_bytes(path / name, content)
    except FileExistsError:
        raise _taken(out) from None
    except OSError as error:
        raise InputError(f"out: {error.filename}: {error.strerror}") from None
    return path


def first_free(name: Path, suffix: str, create: Callable[[Path], None]) -> Path:
    """Create NAME, or NAME-2 and so on for as long as `create` finds that they exist."""
    for attempt in count(1):
        path = Path(f"{name}{suffix}" if attempt == 1 else f"{name}-{attempt}{suffix}")
        with suppress(FileExistsError):
            create(path)
            break
    return path


def check_free(out: Path | None) -> None:
    """Refuse a folder that is taken, before work that claims it only when it is done."""
    if out is not None and any(at_home(out).glob("*")):
        raise _taken(out)


def _taken(out: Path | None) -> InputError:
    return InputError(f"out: {out} is taken, and is never overwritten; name a new folder")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes from working in a folder. The lock ends with this process."""
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(handle)
        raise InputError(f"{folder}: is taken by a run that is still going") from None
    try:
        yield
    finally:
        fcntl.flock(handle, fcntl.LOCK_UN)  # forked workers have the handle too
        os.close(handle)


def replace_text(path: Path, text: str) -> None:
    """Replace a file at once with UTF-8 text."""
    replace_bytes(path, text.encode())


def replace_bytes(path: Path, content: bytes) -> None:
    """Replace a file at once, so that a kill or a power cut leaves the old one or the new."""
    with _draft(path).open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    _draft(path).replace(path)


def read_json(path: Path) -> dict[str, Any]:
    """Read one of the JSON files that a run has written."""
    try:
        values = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        values = None
    if not isinstance(values, dict):
        raise InputError(f"{path}: is damaged or cut off")
    check_format(values, f"{path}: ")
    return values


def write_rows(file: TextIO, rows: Sequence[Metrics]) -> None:
    """Add rows to a CSV file, after a header if it is empty."""
    if rows:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        if file.tell() == 0:
            writer.writeheader()
        writer.writerows({key: csv_cell(each) for key, each in row.items()} for row in rows)


def _draft(path: Path) -> Path:
    return path.with_name(f".{path.name}.draft")


def _new_folder(task: str) -> Path:
    name = Path("runs", f"{task}-{datetime.now():%Y%m%d-%H%M%S}")
    return first_free(name, "", lambda path: path.mkdir(parents=True))


def csv_cell(value: Any) -> Any:
    """Keep a spreadsheet from reading a user's text as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
