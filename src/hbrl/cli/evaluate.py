"""`hbrl evaluate`."""

import json
from contextlib import ExitStack
from enum import StrEnum
from typing import Annotated

import typer

from hbrl.cli.options import PolicyArgument
from hbrl.core.errors import check_finite


class Backend(StrEnum):
    """Where a policy can be scored."""

    twin = "twin"
    gazebo = "gazebo"


def evaluate(
    policy: PolicyArgument,
    backend: Annotated[Backend, typer.Option(help="Where to run it.")] = Backend.twin,
    episodes: Annotated[
        int | None,
        typer.Option(
            min=1, max=10_000_000, help="How many episodes, or for trails how many lives."
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**62 - 1, help="Picks the start states.")] = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Score a frozen policy. One seed gives the same starts in the twin and in Gazebo."""
    from hbrl.gazebo.simulators import open_simulator
    from hbrl.runs.families import family_of, read_policy
    from hbrl.runs.progress import compile_notice, progress_bar

    stored = read_policy(policy)
    with ExitStack() as stack:
        if backend is Backend.gazebo:
            constants = family_of(stored.task).constants(stored.task).changed(stored.constants)
            simulator = stack.enter_context(open_simulator(stored.task, constants))
            progress = stack.enter_context(progress_bar("episode"))
            scores = stored.evaluate(episodes, seed, simulator, progress)
        else:
            stack.enter_context(compile_notice())
            scores = stored.evaluate(episodes, seed)
    check_finite(scores, f"{policy}: ")
    scores = {"task": stored.task, "backend": backend.value, "seed": seed} | scores
    if as_json:
        print(json.dumps(scores))
        return
    for name, value in scores.items():
        if not isinstance(value, list):
            print(f"{name + ':':<17}{value:{'.3f' if isinstance(value, float) else ''}}")
