"""What one column of a report is about: a run, one variant of a set, or a bag."""

import csv
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.core.errors import InputError
from hbrl.core.experience import NOBODY
from hbrl.core.schema import Real, Schema, Whole
from hbrl.reports.recording import Order, Recording
from hbrl.reports.ticks import Ticks
from hbrl.runs.subsumption.explanation import Explanation
from hbrl.subsumption.analysis.tally import paths_within

LAYER_SEPARATOR = " > "
EXPLANATION = "explanation.json"


class Evaluation(Schema):
    """What `hbrl evaluate --out` says of the episodes that it has recorded."""

    episodes: Whole
    """How many they were picked from."""
    by: str
    mean: dict[str, Real]
    worst: list[dict[str, Real]]
    """The worst first: each one's `episode`, its reward and its measures."""


@dataclass
class History:
    """One run's metrics, a value for each episode or generation."""

    unit: str
    steps: Floats
    curves: dict[str, Floats]
    structures: list[tuple[str, ...]]
    """Top layer first. Empty if the run has none."""


@dataclass
class Recorded:
    """A bag's part of a subject."""

    recording: Recording
    ticks: Ticks
    names: list[str]
    """Of the controllers."""
    orders: list[Order | None]
    """The structures that the ticks refer to. None is unknown."""

    @property
    def paths(self) -> list[str]:
        """The names of the paths of control. Nobody comes last, as in `names`."""
        nested = self.recording.paths != self.recording.behaviors
        return [*self.recording.paths, self.names[-1]] if nested else self.names

    def paths_of(self, controller: int) -> list[int]:
        """List a controller's paths."""
        if controller == NOBODY or self.paths is self.names:
            return [controller]
        return paths_within(self.names[controller], self.paths)

    def layers(self, structure: int) -> list[int]:
        """List the controllers of one of the `orders`, from its top."""
        return [each for each in self.orders[structure] or () if 0 <= each < len(self.names) - 1]

    def ranked(self, structure: int) -> list[int]:
        """List all controllers: those of a structure from its top, the others, and nobody."""
        return list(dict.fromkeys([*self.layers(structure), *range(len(self.names) - 1), NOBODY]))


@dataclass
class Subject:
    """All of it is plain data, which needs no task to be shown."""

    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    histories: list[History] = field(default_factory=list)
    best: list[History] = field(default_factory=list)
    """Each run's best.csv."""
    evaluation: Evaluation | None = None
    explanation: Explanation | None = None
    scores: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """Worded, by policy and then by score."""
    verdict: str = ""
    policy: str = ""
    structure: Sequence[str] | None = None
    """The policy's."""
    recording: Recording | None = None
    bag: Recorded | None = None
    """Only if the recording has decisions."""
    pictures: list[Path] = field(default_factory=list)
    """The figures that a command has left in its folder."""
    notes: list[str] = field(default_factory=list)

    def setting(self, section: str, key: str) -> Any:
        """Return a value from a section of the settings, or None."""
        values = self.settings.get(section)
        return values.get(key) if isinstance(values, dict) else None


def read_history(path: Path) -> History | None:
    """Read a metrics.csv or a best.csv, without a last line that a kill has cut.

    A spreadsheet may have saved it with semicolons or tabs, and then with decimal commas.
    """
    if not path.is_file():
        return None
    damaged = InputError(f"{path}: is damaged; it should be a header and rows like it")
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            delimiter = max(",;\t", key=file.readline().count)
            file.seek(0)
            whole = (line for line in file if line.endswith(("\n", "\r")))
            lines = filter(None, csv.reader(whole, delimiter=delimiter))
            columns = {name: cells for name, *cells in zip(*lines, strict=True) if cells}
    except (ValueError, csv.Error):
        raise damaged from None
    if not columns:
        return None
    orders, curves = columns.pop("structure", []), {}
    columns.pop("cycle", None)  # it only counts, as the first column does
    for name, cells in columns.items():
        with suppress(ValueError):  # a column of words
            curves[name] = np.array([cell.replace(",", ".") or "nan" for cell in cells], float)
    if (unit := next(iter(columns), "")) not in curves:
        raise damaged
    # A leading quote keeps a spreadsheet from taking a name for a formula.
    split = {each: _layers(each.removeprefix("'")) for each in set(orders)}
    return History(unit, curves.pop(unit), curves, [split[each] for each in orders])


def _layers(order: str) -> tuple[str, ...]:
    return tuple(order.split(LAYER_SEPARATOR)) if order else ()
