"""Tell the user how far a run is, on standard error, and what came of it, on standard output."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from hbrl.runs.policy_file import PolicyFile

LINE_EVERY = 2.0
"""Seconds between lines of progress, where there is no terminal to draw a bar in."""


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[int, int], None]]:
    """Give a function to call with the count done and the total."""
    if not sys.stderr.isatty():
        yield _progress_lines(unit)
        return
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(f"{unit}s", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def outcome(policy: PolicyFile, summary: Mapping[str, Any], folder: Path) -> str:
    """Word the end of a run: the controller, its scores beside the yardsticks', and its folder."""
    scores = summary["scores"]
    lines = [f"{'in the twin':<14}" + "".join(f"{name:>13}" for name in scores["learned"])]
    for name, row in scores.items():
        lines.append(f"{name.replace('_', ' '):<14}" + "".join(f"{x:13.3f}" for x in row.values()))
    state = "Saved" if summary["finished"] else "Stopped early, and saved"
    return "\n".join([policy.describe(), "", *lines, "", f"{state} in {folder}"])


def _progress_lines(unit: str) -> Callable[[int, int], None]:
    shown = time.monotonic()

    def show(done: int, total: int) -> None:
        nonlocal shown
        if done == total or time.monotonic() - shown > LINE_EVERY:
            print(f"{unit} {done}/{total}", file=sys.stderr, flush=True)
            shown = time.monotonic()

    return show
