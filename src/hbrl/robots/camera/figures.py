"""The paper's figures, from runs that evolved reinforcers."""

from collections.abc import Callable, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import TypeVar

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hbrl.core.errors import InputError
from hbrl.reports.blocks import STYLE
from hbrl.reports.subject import read_history
from hbrl.robots.camera.compiled_lives import Table, live
from hbrl.robots.camera.floor import Floor
from hbrl.robots.camera.policy_file import LIVES, TrailsFile
from hbrl.robots.camera.retina import as_grids
from hbrl.runs.families import read_policy
from hbrl.runs.folder import RunFolder, replace_bytes
from hbrl.runs.settings import Settings
from hbrl.runs.training import Map

TRACED = 3000
"""Cycles in each picture of the robot's path."""
_MACRO_COLOURS = ("k", "C1", "darkmagenta", "C9", "C5", "C6", "C8", "C0")
_BLANK_COLOUR = "w"

T = TypeVar("T")
Curves = Mapping[str, Table]
"""The `best` and the `mean` fitness of each generation."""


@matplotlib.rc_context(STYLE)
def draw(
    settings: Settings, runs: Mapping[int, RunFolder], together: Path | None, spread: Map
) -> None:
    """Write each run's four figures into its folder, and for a set also runs.png into `together`.

    Only evolution has figures. Finished work is left as it is, if its last figure is there.
    """
    last = together / "runs.png" if together else [*runs.values()][-1].path / "reinforcers.png"
    if settings.learn != "evolution" or last.exists():
        return
    curves, retests = [], []
    for seed, folder in runs.items():
        policy, history = read_policy(folder.path), read_history(folder.metrics)
        if history is None or not isinstance(policy, TrailsFile):
            raise InputError(f"{folder.path}: has lost its metrics or its reinforcers")
        curves.append(history.curves)
        retests.append(policy.lives(LIVES, seed, spread).fitness)
        _save(_alone(plot_fitness, curves[-1]), folder.path / "fitness.png")
        _save(_alone(plot_retests, retests[-1]), folder.path / "retests.png")
        _save(traces_figure(policy, seed), folder.path / "traces.png")
        _save(reinforcers_figure(policy), folder.path / "reinforcers.png")
    if together:
        _save(runs_figure(curves, retests), last)


def plot_fitness(axes: Axes, runs: Sequence[Curves]) -> None:
    """Plot each generation's best and mean fitness, like the paper's figure 3."""
    for curves in runs:
        _plot(axes, curves["best"], "C1")
        _plot(axes, curves["mean"], "C0")
    axes.legend(axes.lines[:2], ["best", "mean"], loc="lower right")
    _frame(axes, "generation")


def plot_retests(axes: Axes, runs: Sequence[Table]) -> None:
    """Plot the fitness of fresh lives in ascending order, like the paper's figure 4."""
    for fitness in runs:
        _plot(axes, np.sort(fitness), "C0")
    _frame(axes, "fresh lives of the result, in ascending order")


def runs_figure(curves: Sequence[Curves], retests: Sequence[Table]) -> Figure:
    """Put the fitness and the retests of several runs side by side, one line a run."""
    figure = Figure((10, 3.5), layout="constrained")
    left, right = figure.subplots(1, 2)
    plot_fitness(left, curves)
    plot_retests(right, retests)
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
        # Grey shows through the floor, so that white dots stand out from a white one too.
        axes.set(title=title, xticks=[], yticks=[], facecolor="lightgrey")
        axes.spines[:].set_visible(False)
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


def _alone(plot: Callable[[Axes, Sequence[T]], None], run: T) -> Figure:
    figure = Figure((5, 3.4), layout="constrained")
    plot(figure.subplots(), [run])
    return figure


def _plot(axes: Axes, values: Table, colour: str) -> None:
    marker = "o" if len(values) == 1 else ""  # one point makes no line
    axes.plot(range(1, len(values) + 1), values, color=colour, linewidth=0.9, marker=marker)


def _frame(axes: Axes, label: str) -> None:
    """Mark par, and start the scale at 0."""
    axes.axhline(1, color="grey", linestyle=":")
    axes.set(xlabel=label, ylabel="fitness", ylim=(0, 1.05 * max(1, axes.dataLim.ymax)))
    axes.locator_params("x", integer=True)


def _save(figure: Figure, path: Path) -> None:
    picture = BytesIO()
    figure.savefig(picture, format="png", dpi=90)
    replace_bytes(path, picture.getvalue())
