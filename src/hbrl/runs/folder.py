"""A run's folder, and the files in it. Nothing here ever replaces another run's file."""

import csv
import json
import os
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, Self

from hbrl.core.errors import InputError
from hbrl.runs.formats import FORMAT
from hbrl.runs.policy_file import PolicyFile
from hbrl.runs.settings import Settings
from hbrl.runs.training import Metrics
from hbrl.runs.yaml_file import to_text


class RunFolder:
    """Where one run keeps its settings, policy, metrics, summary, checkpoint and bag."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.settings = path / "settings.yaml"
        self.policy = path / "policy.yaml"
        self.metrics = path / "metrics.csv"
        self.summary = path / "summary.json"
        self.checkpoint = path / "checkpoint.json"
        self.bag = path / "bag"

    @classmethod
    def create(cls, settings: Settings, out: Path | None = None) -> Self:
        """Claim `out`, or a new folder under runs/, and write the settings there."""
        values = settings.model_dump(exclude_none=True, exclude={"policy"})
        text = to_text(values | ({"policy": settings.policy} if settings.policy else {}))
        return cls(claim_folder(out, settings.task, "settings.yaml", text))

    def add_metrics(self, rows: Sequence[Metrics]) -> int:
        """Append rows to metrics.csv, and return the file's size."""
        with self.metrics.open("a", encoding="utf-8", newline="") as file:
            if rows:
                writer = csv.DictWriter(file, rows[0], lineterminator="\n")
                if file.tell() == 0:
                    writer.writeheader()
                writer.writerows({key: _cell(each) for key, each in row.items()} for row in rows)
            return file.tell()

    def save_policy(self, policy: PolicyFile) -> None:
        """Replace the run's policy."""
        replace_text(self.policy, policy.text())

    def finish(self, policy: PolicyFile, seed: int, done: Mapping[str, Any]) -> dict[str, Any]:
        """Save the last policy, score it beside its yardsticks, and return the summary."""
        self.save_policy(policy)
        summary = {"format": FORMAT, "task": policy.task, "seed": seed, **done}
        summary["scores"] = policy.compare(seed)
        replace_text(self.summary, json.dumps(summary, indent=2) + "\n")
        return summary


def claim_folder(out: Path | None, task: str, marker: str, text: str) -> Path:
    """Take an empty or new folder by writing the file `marker` in it, which only one run can."""
    try:
        path = _new_folder(task) if out is None else out.expanduser()
        path.mkdir(parents=True, exist_ok=True)
        if any(path.iterdir()):
            raise FileExistsError
        with (path / marker).open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(
            f"out: {out} is taken, and is never overwritten; name a new folder"
        ) from None
    except OSError as error:
        raise InputError(f"out: {error.filename}: {error.strerror}") from None
    return path


def replace_text(path: Path, text: str) -> None:
    """Replace a file at once, so that a kill or a power cut leaves the old one or the new."""
    draft = path.with_name(f".{path.name}.draft")
    with draft.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _new_folder(task: str) -> Path:
    stem = f"{Path(task).stem}-{datetime.now():%Y%m%d-%H%M%S}"
    for attempt in count(1):
        path = Path("runs", stem if attempt == 1 else f"{stem}-{attempt}")
        try:
            path.mkdir(parents=True)
        except FileExistsError:
            continue
        break
    return path


def _cell(value: Any) -> Any:
    """Keep a spreadsheet from reading a user's text as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
