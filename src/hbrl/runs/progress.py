"""Tell the user how far a run is, on standard error, and what came of it, on standard output."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, Protocol

from numba.core import event

from hbrl.core.verdict import verdict_words
from hbrl.runs.policy_file import PolicyFile

LINE_EVERY = 2.0
"""Seconds between lines of progress, where there is no terminal to draw a bar in."""
DRAW_EVERY = 0.1
WARM_UP = 3
FORECAST_AFTER = 3.0
"""Seconds over which a run's pace is measured."""
SCORING = "scoring episode"
COMPILING = "Compiling; later runs load the result from disk."

_listening = ContextVar("listening", default=False)


class ProgressBar(Protocol):
    """Shows how far some work is."""

    def __call__(self, done: int, total: int, unit: str = "") -> None:
        """Take the count done and the total. A `unit` names other work than the bar began with."""


@contextmanager
def progress_bar(unit: str) -> Iterator[ProgressBar]:
    """Give a function to call with the count done and the total. Compiling is announced too."""
    with compile_notice():
        if not sys.stderr.isatty():

            def write(done: int, total: int, other: str) -> None:
                print(f"{other or unit} {done}/{total}", file=sys.stderr)

            yield _now_and_then(write, LINE_EVERY)
            return
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        console = Console(stderr=True)
        # It draws when it is called: a thread of its own could hold a lock while workers fork.
        with Progress(*columns, console=console, auto_refresh=False, redirect_stdout=False) as bar:
            console.show_cursor()  # or a killed run would leave the terminal without one
            task = bar.add_task(f"{unit}s", total=None)

            def draw(done: int, total: int, other: str) -> None:
                words = f"{other or unit}s"
                bar.update(task, description=words, completed=done, total=total, refresh=True)

            yield _now_and_then(draw, DRAW_EVERY)


@contextmanager
def compile_notice() -> Iterator[None]:
    """Say so, once, if numba has to compile anything that it does not find on disk."""
    if _listening.get():  # an outer one speaks
        yield
        return
    token = _listening.set(True)
    try:
        with event.install_listener("numba:compile", _CompileNotice()):
            yield
    finally:
        _listening.reset(token)


def outcome(policy: PolicyFile, summary: Mapping[str, Any], folder: Path, story: str = "") -> str:
    """Word the end of a run: the controller, its scores, the verdict, and its folder."""
    scores, lines = summary["scores"], []
    if scores:
        lines.append(f"{'in the twin':<14}" + "".join(f"{name:>13}" for name in scores["learned"]))
    for name, row in scores.items():
        lines.append(f"{name.replace('_', ' '):<14}" + "".join(f"{x:13.3f}" for x in row.values()))
    state = "Saved" if summary["finished"] else "Stopped early, and saved"
    verdict = verdict_words(summary) if "verdict" in summary else ""
    saved = f"{state} in {folder}"
    if (folder / "candidate.yaml").exists():
        measures = summary.get("comparison", {}).get("measures", {})
        risen = " and ".join(name for name, each in measures.items() if each["difference"] > 0)
        cause = f"has more {risen}" if risen else "is not shown to be ahead"
        saved = (
            f"What was learned {cause}, so the start, printed above, stays the policy. The learned"
            f" one is {folder / 'candidate.yaml'}.\n\n{saved}"
        )
    paragraphs = policy.describe_briefly(), "\n".join(lines), verdict, story, saved
    return "\n\n".join(filter(None, paragraphs))


class Forecast:
    """Says once, early in a run, how long the run will take at its pace so far, if that is long."""

    def __init__(self, total: int) -> None:
        self._total, self._said = total, False
        self._first: tuple[int, float] | None = None

    def note(self, done: int) -> None:
        """Take the count of steps done. The first few load and compile, so they are not timed."""
        if self._said or done < WARM_UP:
            return
        now = time.monotonic()
        first, began = self._first = self._first or (done, now)
        if done > first and now - began > FORECAST_AFTER:
            self._said = True
            minutes = (self._total - done) * (now - began) / (done - first) / 60
            if minutes > 0.5:
                span = f"{minutes:.0f} min" if minutes < 120 else f"{minutes / 60:.1f} hours"
                print(f"This run will take about {span}; Ctrl-C saves it.", file=sys.stderr)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    def __init__(self) -> None:
        self._speaker: int | None = os.getpid()  # forked workers keep quiet

    def on_start(self, _event: Any) -> None:
        if self._speaker == os.getpid():
            self._speaker = None
            print(COMPILING, file=sys.stderr)

    def on_end(self, _event: Any) -> None:
        pass


def _now_and_then(show: Callable[[int, int, str], None], seconds: float) -> ProgressBar:
    shown, last, last_unit = time.monotonic(), -1, ""

    def offer(done: int, total: int, unit: str = "") -> None:
        nonlocal shown, last, last_unit
        due = done != last and time.monotonic() - shown > seconds
        if due or done == total or unit != last_unit:
            show(done, total, unit)
            shown, last, last_unit = time.monotonic(), done, unit

    return offer
