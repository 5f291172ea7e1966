"""A reproduction's folder: a set of runs for each experiment, and what they were asked for with."""

import json
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Self

from hbrl.core.errors import InputError, unknown
from hbrl.core.places import at_home
from hbrl.registry import gathered
from hbrl.reproduce.experiment import Experiment, Size
from hbrl.runs.folder import REPRODUCTION, claim_folder, read_json
from hbrl.runs.formats import FORMAT
from hbrl.runs.run_set import RunSet

PUBLICATIONS = {name: resolve_name(part) for name, part in gathered("publications").items()}


def chosen(names: Sequence[str]) -> list[Experiment]:
    """Return the experiments that are named, by themselves or by publication, or else all."""
    everything = [each for experiments in PUBLICATIONS.values() for each in experiments]
    groups = {**PUBLICATIONS, **{each.name: (each,) for each in everything}}
    for name in names:
        if name not in groups:
            raise InputError(f"--only: {unknown('publication or experiment', name, groups)}")
    wanted = {each.name for name in names or PUBLICATIONS for each in groups[name]}
    return [each for each in everything if each.name in wanted]


class Reproduction:
    """All of one folder's experiments are of one size, and start from one seed."""

    def __init__(self, path: Path, quick: bool, seed: int) -> None:
        self.path, self.quick, self.seed = path, quick, seed

    @classmethod
    def claim(cls, out: Path | None, quick: bool, seed: int) -> Self:
        """Go on in `out` if it holds the same reproduction, or else take an empty or new folder."""
        plan = {"format": FORMAT, "quick": quick, "seed": seed}
        if out is None or not (at_home(out) / REPRODUCTION).is_file():
            text = json.dumps(plan, indent=2) + "\n"
            return cls(claim_folder(out, ["reproduction"], REPRODUCTION, text), quick, seed)
        stored = read_json(at_home(out) / REPRODUCTION)
        if stored | {"format": FORMAT} != plan:
            begun = cls(out, bool(stored.get("quick")), stored.get("seed", 0))
            raise InputError(
                f"--out: {out} was begun with another size or seed; name a new folder, or go on"
                f" with: {begun.command()}"
            )
        return cls(at_home(out), quick, seed)

    def command(self, only: Sequence[str] = ()) -> str:
        """Word the command that goes on with it."""
        words = ["--quick"] * self.quick + ["--seed", str(self.seed)] * bool(self.seed)
        words += [word for name in only for word in ("--only", name)]
        return shlex.join(["hbrl", "reproduce", *words, "--out", str(self.path)])

    def size(self, experiment: Experiment) -> Size:
        """Return an experiment's size here."""
        return experiment.quick if self.quick else experiment.full

    def runs(self, experiment: Experiment) -> RunSet:
        """Return an experiment's set of runs, which is begun if it is new."""
        return experiment.open(self.size(experiment), self.seed, self.path / experiment.name)

    def finished(self, experiment: Experiment) -> bool:
        """Tell whether an experiment's claims can be tested."""
        return experiment.finished(self.path / experiment.name)

    def forecast(self, experiments: Sequence[Experiment]) -> float:
        """Estimate the CPU seconds that some experiments still need."""
        return sum(
            each.seconds_left(self.size(each), self.path / each.name) for each in experiments
        )

    def __iter__(self) -> Iterator[tuple[str, Experiment]]:
        """Yield every experiment, run or not, after its publication's name."""
        return ((name, each) for name, experiments in PUBLICATIONS.items() for each in experiments)
