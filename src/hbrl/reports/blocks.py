"""What a page is made of: tables, texts and charts, with one look for every figure."""

import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hbrl.reports.ticks import NOBODY_NAME
from hbrl.runs.folder import write_rows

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


PAGE_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "svg.fonttype": "none",  # text stays text, to search for and to edit
    "svg.hashsalt": "hbrl",
    "pdf.fonttype": 42,
    "axes.formatter.useoffset": False,
}
"""Goes on top of the style of every figure."""
WIDTH = 7.8
"""Of a chart, in inches."""
NEUTRAL = "#b4b9c0"

_PALETTE = [*matplotlib.color_sequences["tab20"][::2], *matplotlib.color_sequences["tab20"][1::2]]
_COLOURS = [colour for colour in _PALETTE if len(set(colour)) > 1]


class Table(NamedTuple):
    """Text in rows. The first cell of each row names it."""

    caption: str
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    tones: Sequence[str] = ()
    """For rows of sentences that end in a verdict: whether each is `good`, `bad` or `unsure`."""


class Words(NamedTuple):
    """A paragraph, perhaps after a label."""

    text: str
    label: str = ""


class Text(NamedTuple):
    """Lines to show as they are. With a title, they are folded away under it."""

    lines: str
    title: str = ""
    wrapped: bool = False
    """Whether long lines break, and do not scroll."""


class Chart(NamedTuple):
    """A figure as files, by suffix: SVG, PDF and its data as CSV, or a PNG made earlier."""

    name: str
    caption: str
    files: dict[str, bytes]

    @classmethod
    def of(
        cls,
        name: str,
        caption: str,
        figure: Figure,
        rows: Iterable[dict[str, Any]],
        png: bool = False,
    ) -> "Chart":
        """Draw a figure, if asked also as a PNG. The same figure always gives the same bytes."""
        svg, pdf, data = io.BytesIO(), io.BytesIO(), io.StringIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # a browser has other fonts
            figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type")))
            figure.set_layout_engine("none")
            figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        write_rows(data, list(rows))
        table = data.getvalue().encode(errors="replace")
        files = {"svg": svg.getvalue(), "pdf": pdf.getvalue(), "csv": table}
        if png:
            figure.savefig(picture := io.BytesIO(), format="png", dpi=90)
            files["png"] = picture.getvalue()
        return cls(name, caption, files)

    @classmethod
    def from_png(cls, path: Path, caption: str) -> "Chart":
        """Take a figure that was drawn earlier."""
        return cls(path.stem, caption, {"png": path.read_bytes()})


Block = Table | Words | Text | Chart


def colour(index: int) -> Any:
    """Return a series' colour. None is grey, which is kept for what did not act."""
    return _COLOURS[index % len(_COLOURS)]


def colour_of(name: str, names: Iterable[str]) -> Any:
    """Return a controller's colour, which is the same in every chart that knows the same names."""
    return "k" if name == NOBODY_NAME else colour(sorted({*names} - {NOBODY_NAME}).index(name))


def count_ticks(axis: Any, most: int = 5) -> None:
    """Mark an axis of episodes or generations with few and whole numbers."""
    axis.set_major_locator(MaxNLocator(most, integer=True, min_n_ticks=1, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter("{x:,.0f}")


def new_figure(height: float, width: float = WIDTH) -> Figure:
    """Start a chart's figure."""
    return Figure((width, height), layout="constrained")


def short(name: str, length: int = 36) -> str:
    """Fit a user's name on an axis, and keep out what XML cannot hold."""
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return name if len(name) <= length else f"…{name[1 - length :]}"
