"""The control analysis, as text and as a figure."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.ticker import FuncFormatter, MaxNLocator

from hbrl.reports.blocks import panels
from hbrl.subsumption.analysis.control import by_depth, random_no_action

ACTIONS = (1, 5, 10, 20)
"""The numbers of actions that control is plotted for."""


def depth_results(layers: int, excited: float, times: float, plus: float) -> dict[str, Any]:
    """Work out control against depth: with no bias to NoAction, a multiplied and an added one."""
    biases = {
        "Random choice": (1.0, 0.0),
        f"NoAction's weight × {times:g}": (times, 0.0),
        f"P(NoAction) + {plus:g}": (1.0, plus),
    }
    choices = {
        name: {n: by_depth(layers, excited, random_no_action(n, *bias)).tolist() for n in ACTIONS}
        for name, bias in biases.items()
    }
    return {"excited": excited, "choices": choices}


def depth_text(results: Mapping[str, Any]) -> str:
    """Tabulate control against depth, for each way of choosing."""
    lines = [f"P(a layer controls), where each is excited with probability {results['excited']:g}"]
    for name, curves in results["choices"].items():
        lines += ["", name, "layer" + "".join(f"{f'|A| = {size}':>11}" for size in curves)]
        for layer, row in enumerate(zip(*curves.values(), strict=True), start=1):
            lines.append(f"{layer:5}" + "".join(f"{value:11.2e}" for value in row))
    return "\n".join(lines)


def depth_figure(results: Mapping[str, Any], path: Path) -> None:
    """Plot control against depth, one panel for each way of choosing."""
    choices = results["choices"]
    with panels(path, len(choices), sharey=True) as row:
        for axes, (name, curves) in zip(row, choices.items(), strict=True):
            for size, curve in curves.items():
                powers = [math.log10(each) if each else math.nan for each in curve]
                axes.plot(np.arange(len(curve)) + 1, powers, "o-", label=f"|A| = {size}")
            axes.set(title=name, xlabel="layer, from the top")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            axes.yaxis.set_major_formatter(FuncFormatter(lambda power, _: f"{10**power:.2g}"))
            axes.grid(axis="y", alpha=0.3)
        row[0].set_ylabel("probability of control")
        row[0].legend()


def layers_text(results: Mapping[str, Any]) -> str:
    """Tabulate a policy's layers."""
    layers = results["layers"]
    width = max(len(layer["behavior"]) for layer in layers) + 2
    titles = {"excited": "excited", "no_action": "NoAction", "formula": "formula"}
    titles |= {"controls": "controls"}
    lines = [_title(results), " " * width + "".join(f"{title:>10}" for title in titles.values())]
    for layer in layers:
        cells = "".join(f"{layer[key]:10.4f}" for key in titles)
        lines.append(f"{layer['behavior']:<{width}}{cells}")
    note = "`controls` is counted in the twin; `formula` takes the layers to be independent."
    return "\n".join([*lines, "", note])


def layers_figure(results: Mapping[str, Any], path: Path) -> None:
    """Draw how often each layer of a policy controls."""
    layers = results["layers"]
    places = np.arange(len(layers))
    with panels(path, 1, height=1.5 + 0.45 * len(layers)) as (axes,):
        bars = (("controls", "in the twin", -0.2), ("formula", "if layers were independent", 0.2))
        for key, label, shift in bars:
            drawn = axes.barh(places + shift, [layer[key] for layer in layers], 0.4, label=label)
            axes.bar_label(drawn, fmt="%.3f", padding=2, fontsize=8)
        axes.set_yticks(places, [layer["behavior"] for layer in layers])
        axes.invert_yaxis()
        axes.set(title=_title(results), xlabel="probability of control", xlim=(0, 1.1))
        axes.figure.legend(loc="outside lower center", ncols=2)


def _title(results: Mapping[str, Any]) -> str:
    how = f"{results['selection']} at {results['exploration']:g}"
    return f"{results['task']}, top layer first, " + (how if results["exploration"] else "greedy")
