"""One look for every figure, drawn with no display."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "legend.frameon": False,
    "lines.markersize": 4,
    "text.parse_math": False,  # a user's names stay text
}


@contextmanager
def panels(path: Path, count: int, height: float = 4.0, **layout: Any) -> Iterator[list[Any]]:
    """Give a row of axes to draw on, and then save them. `layout` is that of `subplots`."""
    with matplotlib.rc_context(STYLE):
        figure = Figure((3.5 + 3.5 * count, height), layout="constrained")
        yield list(figure.subplots(1, count, squeeze=False, **layout)[0])
        figure.savefig(path, dpi=110)
