"""The paper's figures, from a run that evolved reinforcers."""

import csv
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from hbrl.reports.figure import STYLE
from hbrl.runs.folder import RunFolder
from hbrl.runs.trails.policy_file import LIVES, TrailsFile
from hbrl.tasks.trails.floor import Floor
from hbrl.tasks.trails.life import live
from hbrl.tasks.trails.retina import as_grids

TRACED = 3000
"""Cycles in each picture of the robot's path."""
_MACRO_COLOURS = ("k", "C1", "C4", "C9", "C5", "C6", "C8", "C0")
_BLANK_COLOUR = "w"


@matplotlib.rc_context(STYLE)
def draw(folder: RunFolder, policy: TrailsFile, seed: int) -> None:
    """Write fitness.png, retests.png, traces.png and reinforcers.png into a run's folder."""
    if (folder.path / "reinforcers.png").exists():  # the last; a finished run is left as it is
        return
    figures = {
        "fitness": fitness_figure(folder.metrics),
        "retests": retests_figure(policy, seed),
        "traces": traces_figure(policy, seed),
        "reinforcers": reinforcers_figure(policy),
    }
    for name, figure in figures.items():
        draft = folder.path / f".{name}.png.draft"  # so that a kill leaves no half of one
        figure.savefig(draft, format="png", dpi=90)
        draft.replace(folder.path / f"{name}.png")


def fitness_figure(metrics: Path) -> Figure:
    """Plot each generation's best and mean fitness, like the paper's figure 3."""
    with metrics.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    figure = Figure((5, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, width in {"best": 0.8, "mean": 2.2}.items():
        values = [float(row[name]) for row in rows]
        axes.plot(range(1, len(rows) + 1), values, "k", linewidth=width, label=name)
    axes.axhline(1, color="grey", linestyle=":", label="par")
    axes.set(xlabel="generation", ylabel="fitness", ylim=(0, None))
    axes.legend(loc="lower right")
    return figure


def retests_figure(policy: TrailsFile, seed: int) -> Figure:
    """Plot the fitness of fresh lives in ascending order, like the paper's figure 4."""
    figure = Figure((5, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.bar(range(1, LIVES + 1), np.sort(policy.lives(LIVES, seed).fitness), 1, color="C0")
    axes.axhline(1, color="k", linestyle=":")
    axes.set(xlabel="fresh lives, in ascending order", ylabel="fitness", xlim=(0.5, LIVES + 0.5))
    return figure


def traces_figure(policy: TrailsFile, seed: int) -> Figure:
    """Colour one life's path by macro action, like the paper's figures 5 and 6."""
    constants = policy.trails_constants()
    floor = constants.load_floor()
    # A shorter adulthood starts in just the same way.
    short = constants.changed({"adulthood": min(TRACED, constants.adulthood)})
    start, ends = (
        live(each, seed, [0], policy.reinforcers, traced=TRACED).trace[0]
        for each in (short, constants)
    )
    traces = {f"start, {floor.names[1]} targets": start[0]}
    traces |= {f"end, {name} targets": end for name, end in zip(floor.names[1:], ends, strict=True)}
    figure = Figure((3.3 * len(traces), 3.9), layout="constrained")
    labels = [*(f"macro action {k + 1}" for k in range(floor.trails)), "trainable"]
    colours = [*_MACRO_COLOURS[: floor.trails], _BLANK_COLOUR]
    for axes, title in zip(figure.subplots(1, len(traces)), traces, strict=True):
        axes.imshow(floor.picture(), extent=_extent(floor), alpha=0.4)
        x, y, macro = traces[title].T
        for k, (label, colour) in enumerate(zip(labels, colours, strict=True)):
            axes.plot(x[macro == k], y[macro == k], ".", color=colour, markersize=2, label=label)
        axes.set(title=title, xticks=[], yticks=[])
    figure.legend(
        handles=figure.axes[0].lines,
        loc="outside lower center",
        ncols=len(labels),
        markerscale=5,
        facecolor="lightgrey",
        frameon=True,
    )
    return figure


def reinforcers_figure(policy: TrailsFile) -> Figure:
    """Show each reinforcer's weights on the retina, a grid for each colour."""
    names, grids = policy.trails_constants().load_floor().names, as_grids(policy.reinforcers)
    limit = max(np.abs(grids).max(), 0.01)
    figure = Figure((1.7 * len(names) + 1.2, 1.7 * len(grids) + 0.6), layout="constrained")
    panels = figure.subplots(len(grids), len(names), squeeze=False)
    for (k, colour), axes in np.ndenumerate(panels):
        image = axes.imshow(grids[k, colour], cmap="PuOr_r", vmin=-limit, vmax=limit)
        axes.set(xticks=[], yticks=[], title=names[colour] if k == 0 else "")
        axes.set_ylabel(f"reinforcer {k + 1}" if colour == 0 else "")
    figure.colorbar(image, ax=panels, label="weight")
    figure.supxlabel("ahead is up, and left is left", fontsize="medium")
    return figure


def _extent(floor: Floor) -> tuple[int, int, int, int]:
    height, width = floor.colours.shape
    return 0, width, 0, height
