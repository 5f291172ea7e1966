"""A life in a few lines: a new one whenever the targets move, or another macro action leads."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from hbrl.core.arrays import Floats
from hbrl.runs.trails.life_file import in_control, macro_names
from hbrl.runs.trails.schedule import ADULT

MOST_LINES = 30


@dataclass
class _Span:
    about: tuple[str, str, int]
    """The stage, the trail, and the macro action that was picked most."""
    first: int
    last: int
    sums: Floats
    """Of the reward, the performance and each macro action's picks, over its episodes."""
    episodes: int


class Story:
    """Takes the rows of metrics.csv in order, and keeps the last `MOST_LINES` spans of them."""

    def __init__(self, trails: int) -> None:
        self._names = macro_names(trails)
        self._spans: deque[_Span] = deque(maxlen=MOST_LINES)

    def add(self, row: Mapping[str, Any]) -> None:
        """Take an episode's row."""
        picks = [row[name] for name in self._names]
        about = row["stage"], row["trail"], int(np.argmax(picks))
        sums = np.array([row["reward"], row["performance"], *picks])
        last = self._spans[-1] if self._spans else None
        if last and last.about == about:
            last.last, last.sums, last.episodes = row["cycle"], last.sums + sums, last.episodes + 1
        else:
            self._spans.append(_Span(about, last.last + 1 if last else 1, row["cycle"], sums, 1))

    def text(self) -> str:
        """Return the table, or nothing before the first episode has ended."""
        header = f"{'cycles':>15}  {'task':<22}{'result':<22}in control"
        return "\n".join([header, *map(_line, self._spans)]) if self._spans else ""


def _line(span: _Span) -> str:
    stage, trail, _ = span.about
    reward, performance, *picks = span.sums / span.episodes
    if stage == ADULT:
        task, result = f"targets on {trail}", f"{performance:.2f} of par"
    else:
        task, result = f"childhood for {trail}", f"{reward:.2f} reward a cycle"
    cycles = f"{span.first:,}-{span.last:,}"
    return f"{cycles:>15}  {task:<22}{result:<22}{in_control(picks)}".rstrip()
