"""A published experiment: a set of runs, perhaps an analysis of them, and its claims."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hbrl.core.errors import InputError
from hbrl.reports.blocks import Block
from hbrl.reports.figures import draw_figures
from hbrl.reproduce.claim import Claim
from hbrl.reproduce.evidence import ANALYSIS, METHOD, Evidence
from hbrl.runs.folder import RunFolder, replace_text
from hbrl.runs.formats import FORMAT
from hbrl.runs.resolving import Given, from_assignment, from_experiment, resolve
from hbrl.runs.run_set import RunSet, create_set, holds_set
from hbrl.runs.sweep import Variant
from hbrl.runs.training import Map


class Size(NamedTuple):
    """How large an experiment is."""

    runs: int
    """Of each method."""
    seconds: float
    """Of CPU for all of it, roughly, on an AMD EPYC (Zen 5). It is only for the forecast."""
    changes: str = ""
    """Settings that go on top of each method's."""


class Experiment(NamedTuple):
    """One experiment, as published and as we read it."""

    name: str
    """Of its folder."""
    title: str
    published: str
    """What the publication says was run."""
    reading: str
    """What it leaves open, and how we fill that in."""
    methods: Mapping[str, str]
    """By name: a built-in experiment and then settings, as `hbrl train` and `--set` take them."""
    full: Size
    quick: Size
    claims: Sequence[Claim]
    figures: Callable[[Evidence], Iterable[Block]]
    analyse: Callable[[Evidence, Map], dict[str, Any]] | None = None
    """What to measure once the runs have finished. It has its numbers for each run in `runs`."""

    def variants(self, size: Size, seed: int) -> list[Variant]:
        """Resolve each method's settings."""
        found = []
        for method, words in self.methods.items():
            base, *changes = f"{words} {size.changes}".split()
            given = [*from_experiment(base), *map(from_assignment, changes), Given("seed", seed)]
            found.append(Variant({METHOD: method} if method else {}, resolve(given)))
        return found

    def open(self, size: Size, seed: int, path: Path) -> RunSet:
        """Return its set of runs at `path`: the one that is there, or else a new one."""
        wanted = self.variants(size, seed)
        runs = RunSet(path if holds_set(path) else create_set(wanted, size.runs, path))
        if (runs.variants, runs.runs) != (wanted, size.runs):
            raise InputError(
                f"{path}: holds other runs than this experiment's; move it, or name a new --out"
            )
        return runs

    def conclude(self, runs: RunSet, spread: Map) -> None:
        """Do what is left once the runs have finished."""
        draw_figures(runs, spread)
        if self.analyse and not (runs.path / ANALYSIS).exists():
            results = {"format": FORMAT} | self.analyse(Evidence(runs), spread)
            replace_text(runs.path / ANALYSIS, json.dumps(results, indent=2) + "\n")

    def finished(self, path: Path) -> bool:
        """Tell whether its claims can be tested."""
        last = path / ANALYSIS if self.analyse else RunFolder(path).summary
        return last.exists()

    def seconds_left(self, size: Size, path: Path) -> float:
        """Estimate the CPU time of the runs that have not finished."""
        done = sum(1 for _ in path.glob("**/seed-*/summary.json"))
        return size.seconds * max(0.0, 1 - done / (size.runs * len(self.methods)))
