"""A set of runs: each variant on each seed, with a folder a run and a summary of them all."""

import json
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from hbrl.core.errors import InputError
from hbrl.core.schema import Schema, Whole
from hbrl.runs.checkpoint import Checkpoint
from hbrl.runs.comparison import compare, scores_csv
from hbrl.runs.conclusion import Stop
from hbrl.runs.families import start_training
from hbrl.runs.folder import RunFolder, claim_folder, locked, read_json, replace_text
from hbrl.runs.formats import FORMAT
from hbrl.runs.resolving import from_stored, resolve
from hbrl.runs.stint import Stint, Watcher, work_from
from hbrl.runs.sweep import Variant
from hbrl.runs.workers import Workers
from hbrl.tasks.files import names_in

PLAN = "runs.json"
"""The file that says what a set is to hold. Nothing else is needed to resume it."""
MAX_RUNS = 100_000


class _StoredVariant(Schema):
    values: dict[str, Any]
    settings: dict[str, Any]


class _Plan(Schema):
    format: int
    runs: Annotated[Whole, Field(ge=1, le=MAX_RUNS)]
    variants: Annotated[list[_StoredVariant], Field(min_length=1)]


def holds_set(path: Path) -> bool:
    """Tell a set's folder from any other."""
    return (path / PLAN).is_file()


def create_set(variants: Sequence[Variant], runs: int, out: Path | None) -> Path:
    """Claim `out`, or a new folder under runs/, for `runs` seeds of each variant."""
    if (count := runs * len(variants)) > MAX_RUNS:
        raise InputError(f"--runs: {count:,} runs are more than the limit of {MAX_RUNS:,}")
    first = variants[0].settings
    first.changed({"seed": first.seed + runs - 1}, "--runs: the last ")
    stored = [{"values": values, "settings": each.model_dump()} for values, each in variants]
    text = json.dumps({"format": FORMAT, "runs": runs, "variants": stored}, indent=2)
    names = [name for each in stored for name in names_in(each["settings"])]
    return claim_folder(out, names, PLAN, text + "\n")


class RunSet:
    """A set's folder. Workers do the runs' stints, and only this process writes files."""

    def __init__(self, path: Path) -> None:
        where = f"{path / PLAN}: "
        plan = _Plan.read(read_json(path / PLAN), where)
        self.path, self.runs = path, plan.runs
        self.variants = [
            Variant(each.values, resolve(from_stored(each.settings, where, path / PLAN)))
            for each in plan.variants
        ]
        trainings = [start_training(variant.settings) for variant in self.variants]
        units = {training.unit for training in trainings}
        self.unit = units.pop() if len(units) == 1 else "step"
        self.steps = self.runs * sum(training.steps for training in trainings)

    def complete(self, workers: Workers, watcher: Watcher | None = None) -> dict[str, Any] | None:
        """Do the runs that are left and return the summary, or None if it was stopped first."""
        progress, _, stop = watcher or Watcher()
        with locked(self.path):
            file = self.path / "summary.json"
            if file.exists():
                return read_json(file)
            runs = {each.name: list(self._checkpoints(each)) for each in self.variants}
            everything = [run for group in runs.values() for run in group]
            done = sum(run.mark.done for run in everything)
            for steps in _stints(everything, workers, stop):
                done += steps
                progress(done, self.steps)
            if any(run.summary is None for run in everything):
                return None
            summaries = {name: [run.summary or {} for run in group] for name, group in runs.items()}
            summary = compare(summaries)
            replace_text(self.path / "scores.csv", scores_csv(summaries))
            replace_text(file, json.dumps(summary, indent=2) + "\n")
            return summary

    def folders(self, variant: Variant) -> dict[int, RunFolder]:
        """Return a variant's runs, by seed."""
        seeds = range(variant.settings.seed, variant.settings.seed + self.runs)
        return {seed: RunFolder(self.path / variant.folder / f"seed-{seed}") for seed in seeds}

    def _checkpoints(self, variant: Variant) -> Iterator[Checkpoint]:
        for seed, folder in self.folders(variant).items():
            yield Checkpoint(folder, variant.settings.model_copy(update={"seed": seed}))


def _stints(runs: Sequence[Checkpoint], workers: Workers, stop: Stop) -> Iterator[int]:
    """Keep the workers busy with the unfinished runs, and yield the steps of each stint saved."""
    waiting = deque(run for run in runs if run.summary is None)
    busy: dict[Future[Stint], Checkpoint] = {}
    while busy or (waiting and not stop()):
        room = workers.capacity() - len(busy)
        for _ in range(0 if stop() else min(room, len(waiting))):
            run = waiting.popleft()
            busy[workers.submit(work_from, run.settings, run.mark, f"{run.folder.path}: ")] = run
        # The timeout lets workers that join a cluster later have work too.
        for future in wait(busy, timeout=1.0, return_when=FIRST_COMPLETED).done:
            run, stint = busy.pop(future), future.result()
            if not run.folder.settings.exists():
                RunFolder.create(run.settings, run.folder.path)
            steps = stint.mark.done - run.mark.done
            run.save(stint)
            if run.summary is None:
                waiting.appendleft(run)
            yield steps
