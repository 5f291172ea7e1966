"""`hbrl analyze`."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from hbrl.cli.options import AssignmentsOption, WorkersOption
from hbrl.core.errors import InputError

analyze = typer.Typer(
    help="See which layers control, or what errors in the reward do.", no_args_is_help=True
)


def _a_number(value: float) -> float:
    if math.isnan(value):  # which passes every range
        raise typer.BadParameter("nan is not a number.")
    return value


def _real(most: float, words: str) -> Any:
    return typer.Option(min=0, max=most, help=words, callback=_a_number)


Policy = Annotated[
    Path | None, typer.Argument(metavar="POLICY", help="A policy file, or a run's folder.")
]
Out = Annotated[
    Path | None, typer.Option(help="The folder for the results; by default a new one under runs/.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**62 - 1, help="With POLICY: picks the starts.")]


@analyze.command()
def control(
    policy: Policy = None,
    layers: Annotated[int, typer.Option(min=1, max=100, help="How many layers.")] = 10,
    excited: Annotated[float, _real(1, "The probability that a layer is excited.")] = 1.0,
    times: Annotated[float, _real(1000, "The multiplied bias: NoAction's weight.")] = 5.0,
    plus: Annotated[float, _real(1, "The added bias: goes on P(NoAction).")] = 0.1,
    selection: Annotated[
        str, typer.Option(help="With POLICY: epsilon_greedy or boltzmann.")
    ] = "epsilon_greedy",
    exploration: Annotated[float, _real(1e9, "With POLICY: ε, or the temperature.")] = 0.0,
    seed: Seed = 0,
    out: Out = None,
) -> None:
    """Say how likely each layer is to control.

    The layers are POLICY's, or else behaviors that act at random.
    """
    from hbrl.reports.control import (
        depth_figure,
        depth_results,
        depth_text,
        layers_figure,
        layers_text,
    )
    from hbrl.runs.progress import compile_notice
    from hbrl.runs.subsumption.analyses import control_of

    if policy is not None:
        with compile_notice():
            results = control_of(policy, selection, exploration, seed)
        _publish("control", results, layers_text, layers_figure, out)
        return
    _publish("control", depth_results(layers, excited, times, plus), depth_text, depth_figure, out)


@analyze.command()
def noise(
    policy: Policy = None,
    errors: Annotated[
        list[float] | None,
        typer.Option("--error", metavar="δ", help="A size of error; by default four that fit."),
    ] = None,
    runs: Annotated[int, typer.Option(min=1, max=1000, help="How many seeds to learn on.")] = 10,
    assignments: AssignmentsOption = None,
    workers: WorkersOption = None,
    out: Out = None,
) -> None:
    """Say what errors in the reward do to learned tables.

    It shows each choice's margin, and learns again from rewards that are in error. Without POLICY,
    it learns the tables of lifting under the hand design's structure.
    """
    from hbrl.reports.noise import noise_figure, noise_text
    from hbrl.runs.folder import check_free
    from hbrl.runs.progress import compile_notice
    from hbrl.runs.resolving import from_assignment
    from hbrl.runs.subsumption.analyses import noise_of
    from hbrl.runs.workers import local_workers

    for error in errors or ():
        if not 0 < error <= 1e100:
            raise InputError(f"--error: should be above 0 and at most 1e100, not {error}")
    check_free(out)
    changes = [*map(from_assignment, assignments or ())]
    with compile_notice(), local_workers(workers) as pool:
        results = noise_of(policy, changes, errors or (), runs, pool)
    _publish("noise", results, noise_text, noise_figure, out)


def _publish(
    name: str,
    results: dict[str, Any],
    text: Callable[[Any], str],
    draw: Callable[[Any, Path], None],
    out: Path | None,
) -> None:
    from hbrl.runs.folder import claim_folder

    folder = claim_folder(out, [name], f"{name}.json", json.dumps(results, indent=2) + "\n")
    draw(results, folder / f"{name}.png")
    print(f"{text(results)}\n\nSaved with its figure in {folder}")
