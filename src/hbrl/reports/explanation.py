"""An explanation of a policy, as text and as part of a page."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from hbrl.core.verdict import CONFIDENCE
from hbrl.reports.blocks import NEUTRAL, Block, Chart, Table, new_figure, short
from hbrl.reports.subject import Subject
from hbrl.runs.subsumption.explanation import Explanation
from hbrl.subsumption.analysis.findings import percent

GOOD, BAD = "#0072b2", "#d55e00"
MOST_PANELS = 4
WIDE = 20
"""An axis is logarithmic if its largest effect is this many times the median one."""


def explanation_text(found: Explanation) -> str:
    """Give the scores, the layers, the changes and the findings."""
    scores = ", ".join(f"{name} {value:.4g}" for name, value in found.scores.items())
    findings = [
        textwrap.fill(
            f"{each.kind.capitalize()}: {each.text}",
            100,
            subsequent_indent="  ",
            break_long_words=False,
            break_on_hyphens=False,
        )
        for each in found.findings
    ]
    paragraphs = [
        f"{found.task}, over {found.episodes:,} episodes in the twin: {scores}",
        *(_aligned(table) for table in (_layers(found), _changes(found))),
        "\n".join(findings) or "No fault was found.",
    ]
    return "\n\n".join(paragraphs)


def explanation_blocks(subject: Subject) -> Iterator[Block]:
    """Draw each change's effect with its interval, and tabulate the layers and the changes."""
    if (found := subject.explanation) is None:
        return
    names, changes = [*found.scores][:MOST_PANELS], found.changes
    figure, rows = new_figure(0.7 + 0.17 * len(changes)), []
    panels: Any = figure.subplots(1, len(names), sharey=True, squeeze=False)[0]
    for axes, name in zip(panels, names, strict=True):
        axes.axvline(0, color="k", linewidth=0.8)
        for place, change in enumerate(changes):
            if effect := change.effects.get(name):
                sure = abs(effect.difference) > effect.margin
                shade = GOOD if (effect.difference > 0) == (name == "reward") else BAD
                style = {"color": shade} if sure else {"color": "grey", "markerfacecolor": "w"}
                axes.errorbar(effect.difference, place, xerr=effect.margin, fmt="o", **style)
                rows.append({"change": change.words, "score": name} | effect.model_dump())
            if place and change.kind != changes[place - 1].kind:
                axes.axhline(place - 0.5, color=NEUTRAL, linewidth=0.6)
        sizes = [abs(x.effects[name].difference) for x in changes if name in x.effects]
        axes.set_xlabel(f"change in {short(name, 20)}{_scale(axes, sizes)}")
        axes.grid(axis="y", alpha=0.2)
        axes.tick_params(axis="y", length=0)
    panels[0].set_yticks(range(len(changes)), [short(x.words, 48) for x in changes], fontsize=8)
    panels[0].set_ylim(len(changes) - 0.4, -0.6)
    caption = (
        f"What each change does, with its {CONFIDENCE:.0%} interval, over {found.episodes:,}"
        " episodes in the twin. Blue is better, orange is worse, and a hollow mark is undecided."
    )
    yield Chart.of("changes", caption, figure, rows)
    yield _changes(found)
    yield _layers(found)


def _scale(axes: Any, sizes: Sequence[float]) -> str:
    """Keep a few large effects from hiding the rest, and return what the axis must then say."""
    usual = np.median([size for size in sizes if size] or [0.0])
    if max(sizes, default=0.0) <= WIDE * usual:
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        return ""
    linear = 10.0 ** np.ceil(np.log10(max(usual, max(sizes) / 300)))
    axes.set_xscale("symlog", linthresh=linear)
    axes.xaxis.set_major_formatter(lambda x, _: f"{x:g}".replace("-", "−"))
    return f"\n(logarithmic past ±{linear:g})"


def _layers(found: Explanation) -> Table:
    rows = [
        [x.behavior, "" if x.active is None else percent(x.active), percent(x.controls)]
        for x in found.layers
    ]
    return Table("Shares of the ticks, top layer first", ["layer", "active", "controls"], rows)


def _changes(found: Explanation) -> Table:
    rows = [
        [x.words, *(str(x.effects.get(key, "")) for key in found.scores)] for x in found.changes
    ]
    caption = f"What each change does, ± its {CONFIDENCE:.0%} interval"
    return Table(caption, ["change", *found.scores], rows)


def _aligned(table: Table) -> str:
    lines: list[Sequence[str]] = [table.head, *table.rows]
    first, *others = (max(map(len, column)) for column in zip(*lines, strict=True))
    return f"{table.caption}:\n" + "\n".join(
        name.ljust(first) + "".join(map(str.rjust, cells, (width + 3 for width in others)))
        for name, *cells in lines
    )
